"""Our own CSV files. Needs no pandas, so commands that only write tables start sooner."""

import csv
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from radiogenomics.core.cells import clean_cell, escape_cell
from radiogenomics.io.files import replacing

if TYPE_CHECKING:
    import pandas as pd


def read_ours(path: Path) -> list[dict[str, str]]:
    """One mapping for each row of a table that is as we wrote it, so that nothing is guessed."""
    with path.open(encoding="utf-8", newline="") as stream:
        return [{name: clean_cell(cell) for name, cell in row.items()} for row in csv.DictReader(stream)]


def write_table(path: Path, table: pd.DataFrame) -> None:
    """Write a frame without its index."""
    cells = table.astype(object).where(table.notna(), None).to_numpy()
    rows = ([cell.item() if hasattr(cell, "dtype") else cell for cell in row] for row in cells)
    write_rows(path, [str(name) for name in table.columns], rows)


def write_rows(path: Path, columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a CSV atomically. None and NaN are empty, and no text can run as a formula."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8", errors="replace", newline="") as out:
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(map(_written, columns))
        writer.writerows(map(_written, row) for row in rows)


def write_records(path: Path, records: Sequence[Mapping[str, Any]], first: Sequence[str] = ()) -> None:
    """Write one row per mapping, under the `first` columns and then all others in order of appearance."""
    columns = list(dict.fromkeys([*first, *(key for record in records for key in record)]))
    write_rows(path, columns, ([record.get(column) for column in columns] for record in records))


def _written(value: Any) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else repr(float(value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else escape_cell(str(value).replace("\r", "\n"))
