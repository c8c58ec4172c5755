"""The one table reader, and the one writer."""

from pathlib import Path

import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.io.atomic import replacing


def read_table(path: Path) -> pd.DataFrame:
    """Read a table as stripped text under its header, with missing cells as NA."""
    try:
        return pd.read_csv(path, sep=None, engine="python", dtype=str, encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a table: {error}") from error


def find_column(table: pd.DataFrame, name: str, path: Path) -> str:
    """The table's own spelling of a column name."""
    for column in table.columns:
        if column.casefold() == name.casefold():
            return str(column)
    raise InputError(f"{path} has no column {name!r}.")


def to_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """The columns of a text table that hold numbers, as floats; NaN where a cell is missing or infinite."""
    numbers = table.apply(pd.to_numeric, errors="coerce").astype(float)
    return numbers.loc[:, numbers.notna().any() | table.isna().all()]


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a CSV without the index, with booleans as true and false."""
    flags = {name: table[name].map({True: "true", False: "false"}) for name in table.select_dtypes("bool")}
    with replacing(path) as partial:
        table.assign(**flags).to_csv(partial, index=False)
