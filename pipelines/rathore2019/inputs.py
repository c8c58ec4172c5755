"""The public tables, as the experiments need them."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from radiogenomics.io.tables.frames import find_column, read_table

SUBTYPES = {"CL": "Classical", "ME": "Mesenchymal", "NE": "Neural", "PN": "Proneural"}


def read_bakas(paths: Sequence[Path]) -> pd.DataFrame:
    """Bakas's feature tables, one under the other, as text."""
    return pd.concat([read_table(path) for path in paths], ignore_index=True)


def read_clinical(path: Path) -> pd.DataFrame:
    """Ceccarelli's Table S1, with a column for each experiment's label."""
    table = read_table(path, ["IDH status", "Transcriptome Subtype"])

    def column(name: str) -> pd.Series:
        return table[find_column(table, name, path)]

    glioblastoma = column("Study").str.contains("glioblastoma", case=False)
    idh = column("IDH status")
    return pd.DataFrame(
        {
            "patient": table.iloc[:, 0],
            "site": column("Tissue source site"),
            "age": column("Age (years at diagnosis)"),
            "subtype": column("Transcriptome Subtype").map(SUBTYPES).where(glioblastoma),
            "IDH": idh,
            "IDH_in_lower_grades": idh.where(~glioblastoma),
        }
    )
