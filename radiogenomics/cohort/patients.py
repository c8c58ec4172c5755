"""Which rows of a table are of one patient."""

import re

import pandas as pd

from radiogenomics.core.cells import column_key, is_unknown
from radiogenomics.core.ids import id_key, parse_barcode
from radiogenomics.io.sources.collections import patient_of
from radiogenomics.io.tables.frames import optional_column

_NUMBER = "(id|identifier|no|nr|num|number|code|barcode)"
_PERSON = re.compile(
    f"(bcr)?(patient|subject|participant|person|pat|pt){_NUMBER}|(patient)?mrn{_NUMBER}?|pid"
    f"|(medicalrecord|nhs){_NUMBER}|casesubmitterid"
)
# These may hold a hospital's own number, or yes and no, which would make a few patients of a whole cohort.
_MAYBE_PERSON = re.compile("patient|subject|participant|person|hospital(no|nr|num|number)")
_MOST_ROWS_EACH = 3


def person_columns(table: pd.DataFrame) -> list[str]:
    """The columns whose names say that they hold patients' ids, such as `MRN` or `Subject ID`."""
    return [
        name
        for name in table.columns
        if (_PERSON.fullmatch(key := column_key(name)) and table[name].count())
        or (_MAYBE_PERSON.fullmatch(key) and _MOST_ROWS_EACH * table[name].nunique() > table[name].count())
    ]


def collection_columns(table: pd.DataFrame) -> list[str]:
    """The columns of names from TCGA, UPENN-GBM and the like, which say whose scan or sample a row is."""
    return [name for name in table.columns if any(map(patient_of, table[name].dropna()[:20]))]


def patient_keys(ids: pd.Series) -> pd.Series:
    """Equal for the ids of one patient, such as UPENN-GBM's `_11` and `_21`. Rows with no id are left out."""
    return pd.Series(
        {row: id_key(patient_of(name) or name) for row, name in ids.dropna().items() if not is_unknown(name)},
        dtype=object,
    )


def visit_order(table: pd.DataFrame) -> pd.Series:
    """Each row's rank. Of a patient's rows, the primary tumour's or the first scan's has the lowest."""
    order = pd.Series("", table.index)
    for name in collection_columns(table):
        order += table[name].map(_visit, "ignore").fillna("").astype(str) + " "
    if kinds := optional_column(table, "sample_type"):  # cBioPortal's and the GDC's
        order += (
            table[kinds].fillna("").map(lambda kind: "0" if "primary" in kind.lower() else "1").astype(str)
        )
    return order.rank(method="dense")


def _visit(name: str) -> str:
    """What follows the patient in a collection's name."""
    if barcode := parse_barcode(name):
        return f"{barcode.sample_type or 0:02}"
    return name[len(patient_of(name) or name) :].casefold()
