"""Which rows of a table are of one patient."""

import re

import pandas as pd

from radiogenomics.core.cells import column_key, is_unknown
from radiogenomics.core.ids import id_key, parse_barcode
from radiogenomics.io.sources.collections import patient_of

_PERSON = re.compile(
    "(bcr)?(patient|subject|participant|person|pat|pt)(id|identifier|no|nr|num|number|code|barcode)?"
    "|(patient)?mrn(no|number)?|pid|(medicalrecord|hospital|nhs)(no|nr|num|number)|casesubmitterid"
)
# A hospital's own number, or yes and no under `patient`, would make a few patients of a whole cohort.
_MOST_ROWS_EACH = 5


def person_columns(table: pd.DataFrame) -> list[str]:
    """The columns whose names say that they hold patients' ids, such as `MRN` or `Subject ID`."""
    named = [str(name) for name in table.columns if _PERSON.fullmatch(column_key(str(name)))]
    return [name for name in named if _MOST_ROWS_EACH * table[name].nunique() >= table[name].count() > 0]


def patient_keys(ids: pd.Series) -> pd.Series:
    """Equal for the ids of one patient, such as UPENN-GBM's `_11` and `_21`. Rows with no id are left out."""
    return pd.Series(
        {row: id_key(patient_of(name) or name) for row, name in ids.dropna().items() if not is_unknown(name)},
        dtype=object,
    )


def visit(name: str) -> str:
    """Text that sorts a patient's ids with the primary tumour, or the first scan, first."""
    if barcode := parse_barcode(name):
        return f"{barcode.sample_type or 0:02}"
    return name[len(patient_of(name) or name) :].casefold()
