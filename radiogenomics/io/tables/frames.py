"""The one reader of users' tables."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import date
from difflib import get_close_matches
from itertools import zip_longest
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from radiogenomics.core.cells import (
    MISSING,
    NUMBER,
    column_key,
    is_unknown,
    plain_digits,
    possible_dates,
    possible_marks,
    possible_number,
    with_decimal_point,
)
from radiogenomics.core.decimals import UNSETTLED, ambiguity, decimal_marks, is_ambiguous
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.io import limits
from radiogenomics.io.tables.extra_rows import data_rows
from radiogenomics.io.tables.rows import Row, find_header, read_rows

_CAPTK_VERTICAL = re.compile("modality,roi(label)?,featurefamily,feature,value")
_NO_NUMBER = {"none", "inf", "-inf", "+inf", "infinity", "-infinity", "1.#inf", "1.#ind"}
_PADDED_CODE = re.compile(r"(?:^|\n)0\d+(?:\n|$)")
_ACCOUNTANTS_MINUS = re.compile(r"\([\d.,]+\)|[\d.,]+-")
MOSTLY = 0.8  # a column with this share of numbers is meant to hold nothing else


class _Marks(dict[str, str]):
    """Each column's decimal mark, which every part of the table keeps in its `attrs`."""

    def __deepcopy__(self, memo: object) -> Self:
        return self  # pandas copies `attrs` whenever a column is looked at


def read_table(path: Path, expected: Iterable[str] = (), decimal: str | None = None) -> pd.DataFrame:
    """A table as stripped text under its header, with missing cells as NA.

    Cells stay as they are written, so ids do; `to_numbers` and `number_column` read numbers from them.
    Columns named in `expected` help to find the header and the sheet; they need not exist.
    """
    path, expected = Path(path), tuple(expected)
    rows, separator, notes = read_rows(path, expected)
    if not rows:
        raise InputError(" ".join([f"{path} is empty.", *notes]))
    start = find_header(rows, expected)
    header = rows[start]
    body, summaries = data_rows(header, rows[start + 1 :])
    if summaries:
        notes += (f"{path.name}: skipped as a summary of the other rows: {some(summaries)}.",)
    if _CAPTK_VERTICAL.fullmatch(",".join(map(column_key, header[1:6]))):
        header, body = _widen_captk(header, body, path)
    elif separator != "," and body and all(len(row) == len(header) + 1 and row[-1] for row in body):
        header = ["", *header]  # R names no column of row names
    limits.enforce(path, len(header) * len(body), limits.MAX_TABLE_CELLS, "cells")
    for number, row in enumerate(body, 1):
        if any(row[len(header) :]):
            raise InputError(
                f"{path}: data row {number} has {len(row)} cells, but the header has {len(header)}. "
                f"Put quotation marks around any cell that holds a {separator!r}."
            )
    columns = [column for column in zip_longest(header, *body, fillvalue="") if any(column)]
    names = _distinct([column[0] or f"column {number}" for number, column in enumerate(columns, 1)])
    cells = [column[1:] for column in columns]
    values = {}
    for name, column in zip(names, cells, strict=True):
        missing = ("",) if column_key(name) == "caseid" else MISSING  # a folder may be called NA
        values[name] = [None if cell in missing else cell for cell in column]
    table = pd.DataFrame(values, dtype=object)
    marks = _Marks(zip(names, decimal_marks(cells, separator, decimal), strict=True))
    table.attrs = {"path": str(path), "notes": notes, "marks": marks}
    return table


def reading_notes(table: pd.DataFrame) -> list[str]:
    """What the user should be told of how the table was read: its sheet, and any rows that were skipped."""
    return list(table.attrs.get("notes", ()))


def find_column(table: pd.DataFrame, name: str, path: Path) -> str:
    """The table's own spelling of a column name, whatever its letter case, spaces and punctuation."""
    column = optional_column(table, name)
    if column is None:
        names = [str(column) for column in table.columns]
        shown = names if len(names) <= 15 else get_close_matches(name, names, 8, 0.3) or names[:15]
        problem = f"{path} has no column {name!r}. Its columns include: {', '.join(shown)}."
        raise InputError(" ".join([problem, *reading_notes(table)]))
    return column


def optional_column(table: pd.DataFrame, *names: str) -> str | None:
    """The table's own spelling of the first of these column names that it has."""
    for name in names:
        alike = [str(column) for column in table.columns if column_key(str(column)) == column_key(name)]
        found = [name] if name in alike else alike
        if len(found) > 1 or (found and f"{found[0]} (2)" in table.columns):
            raise InputError(f"{_source(table)} has more than one column named {name!r}. Rename one.")
        if found:
            return found[0]
    return None


def to_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """The columns of a text table that hold numbers, as floats; NaN where a cell is missing or infinite.

    Columns of text, and of codes such as 007, are left out. Stray text among numbers is refused.
    """
    ready = table.select_dtypes(["number", "bool"]).astype(float).replace([np.inf, -np.inf], np.nan)
    numbers = dict(zip(ready.columns, ready.to_numpy().T, strict=True))
    text = table.drop(columns=ready.columns)
    for name, column in zip(text.columns, text.to_numpy(object, na_value="").T, strict=True):
        cells = [str(cell) for cell in column]
        if _PADDED_CODE.search("\n".join(cells)):
            continue
        values, strays = _parse_numbers(cells, _mark(table, name, cells))
        parsed = np.count_nonzero(np.isfinite(values))
        misspelt = all(possible_number(stray) or _ACCOUNTANTS_MINUS.fullmatch(stray) for stray in strays)
        if strays and (misspelt or parsed >= MOSTLY * (parsed + len(strays))):
            raise _stray_error(table, name, cells, strays)
        if not strays:
            numbers[name] = values
    return pd.DataFrame(numbers, table.index, [name for name in table.columns if name in numbers], float)


def number_column(table: pd.DataFrame, name: str) -> pd.Series:
    """A column that must hold numbers, as floats; NaN where a cell is missing or infinite."""
    cells = [str(cell) for cell in table[name].to_numpy(object, na_value="")]
    values, strays = _parse_numbers(cells, _mark(table, name, cells))
    if strays:
        raise _stray_error(table, name, cells, strays)
    return pd.Series(values, index=table.index, name=name)


def date_column(table: pd.DataFrame, name: str) -> list[date | None]:
    """A column of dates in any one spelling. 01/02/2024 is read only if another cell settles the order."""
    readings = [None if pd.isna(cell) else possible_dates(cell) for cell in table[name]]
    where = f"{_source(table)}, column {name!r}"
    if {} in readings:
        raise InputError(f"{where}: data row {readings.index({}) + 1} is no date. Write it as YYYY-MM-DD.")
    results = {
        tuple(reading and (reading.get("any") or reading[order]) for reading in readings)
        for order in ("dmy", "mdy")
        if all(reading is None or "any" in reading or order in reading for reading in readings)
    }
    if len(results) != 1:
        raise InputError(f"{where}: day and month cannot be told apart. Write dates as YYYY-MM-DD.")
    return [day or None for day in results.pop()]


def _widen_captk(header: Row, body: list[Row], path: Path) -> tuple[Row, list[Row]]:
    """CaPTk's vertical export, one row per value, as its horizontal one."""
    subjects: dict[str, dict[str, str]] = {}
    for row in body:
        subject, *parts, value = (row + [""] * 5)[:6]
        name = "_".join(parts)
        if subjects.setdefault(subject, {}).setdefault(name, value) != value:
            raise InputError(f"{path} gives {subject} two values of {name}.")
    names = list(dict.fromkeys(name for values in subjects.values() for name in values))
    limits.enforce(path, len(names) * len(subjects), limits.MAX_TABLE_CELLS, "cells")
    wide = [[subject, *(values.get(name, "") for name in names)] for subject, values in subjects.items()]
    return [header[0], *names], wide


def _distinct(names: list[str]) -> list[str]:
    seen = Counter[str]()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def _mark(table: pd.DataFrame, name: str, cells: list[str]) -> str:
    """As it was settled when the file was read. A DataFrame's numbers have a decimal point."""
    marks = table.attrs.get("marks", {})
    if name in marks:
        return marks[name]
    return decimal_marks([cells], "")[0] if any("," in cell for cell in cells) else "."


def _parse_numbers(cells: list[str], mark: str) -> tuple[np.ndarray, list[str]]:
    """The values, and the cells that are neither a number nor a way to say that there is none."""
    values, strays = np.full(len(cells), np.nan), []
    for row, cell in enumerate(cells):
        if mark == "." and NUMBER.fullmatch(plain := plain_digits(cell)):
            values[row] = float(plain)
        elif mark == UNSETTLED and (is_ambiguous(cell) or "," in cell):
            strays.append(cell)
        elif NUMBER.fullmatch(plain := with_decimal_point(cell, mark or ".")):
            values[row] = float(plain)
        elif not is_unknown(cell) and cell.lower() not in _NO_NUMBER:
            strays.append(cell)
    values[np.isinf(values)] = np.nan
    return values, strays


def _stray_error(table: pd.DataFrame, name: str, cells: list[str], strays: list[str]) -> InputError:
    marked = [stray for stray in strays if possible_number(stray)]
    if possible_marks(cells) and any(map(is_ambiguous, marked)):
        stray = next(filter(is_ambiguous, marked))
        problem = ambiguity(stray)
    else:
        stray = min(strays, key=is_ambiguous)
        cause = "has another decimal mark than the rest" if stray in marked else "is not a number"
        problem = f"{stray!r} {cause}. Write it as a plain number such as 1234.5, or empty the cell."
    return InputError(f"{_source(table)}, column {name!r}, data row {cells.index(stray) + 1}: {problem}")


def _source(table: pd.DataFrame) -> str:
    return str(table.attrs.get("path", "The table"))
