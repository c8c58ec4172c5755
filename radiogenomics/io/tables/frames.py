"""The one reader of users' tables."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from difflib import get_close_matches
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from radiogenomics.core.cells import (
    MISSING,
    NUMBER,
    UNKNOWN,
    column_key,
    plain_digits,
    possible_dates,
    possible_marks,
    possible_number,
    with_decimal_point,
)
from radiogenomics.core.errors import InputError
from radiogenomics.io import limits
from radiogenomics.io.tables.rows import HEAD_ROWS, Row, find_header, read_rows

_SUMMARY_ROW = re.compile(r"(grand )?(totals?|sum|mean|average):?", re.IGNORECASE)
_CAPTK_VERTICAL = re.compile("modality,roi(label)?,featurefamily,feature,value")
_NO_NUMBER = UNKNOWN | {"-", "none", "nd", "inf", "-inf", "+inf", "infinity", "-infinity", "1.#inf", "1.#ind"}
_PADDED_CODE = re.compile(r"(?:^|\n)0\d+(?:\n|$)")
_ACCOUNTANTS_MINUS = re.compile(r"\([\d.,]+\)|[\d.,]+-")
MOSTLY = 0.8  # a column with this share of numbers is meant to hold nothing else


def read_table(path: Path, expected: Iterable[str] = ()) -> pd.DataFrame:
    """Read a table as stripped text under its header, with missing cells as NA.

    Numbers are respelled with a decimal point and no digit groups. Columns named in `expected` help to find
    the header and the sheet; they need not exist.
    """
    path, expected = Path(path), tuple(expected)
    rows, separator = read_rows(path, expected)
    if not rows:
        raise InputError(f"{path} is empty.")
    start = find_header(rows, expected)
    header, body = rows[start], _data_rows(rows[start], rows[start + 1 :])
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
    cells = _respell_numbers([column[1:] for column in columns], separator)
    values = {}
    for name, column in zip(names, cells, strict=True):
        missing = ("",) if column_key(name) == "caseid" else MISSING  # a folder may be called NA
        values[name] = [None if cell in missing else cell for cell in column]
    table = pd.DataFrame(values, dtype=object)
    table.attrs["path"] = str(path)
    return table


def find_column(table: pd.DataFrame, name: str, path: Path) -> str:
    """The table's own spelling of a column name, whatever its letter case, spaces and punctuation."""
    column = optional_column(table, name)
    if column is None:
        names = [str(column) for column in table.columns]
        shown = names if len(names) <= 15 else get_close_matches(name, names, 8, 0.3) or names[:15]
        raise InputError(f"{path} has no column {name!r}. Its columns include: {', '.join(shown)}.")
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
        values, strays = _parse_numbers(cells)
        parsed = np.count_nonzero(np.isfinite(values))
        misspelt = all(_is_grouped(stray) or _ACCOUNTANTS_MINUS.fullmatch(stray) for stray in strays)
        if strays and (misspelt or parsed >= MOSTLY * (parsed + len(strays))):
            raise _stray_error(table, name, cells, strays[0])
        if not strays:
            numbers[name] = values
    return pd.DataFrame(numbers, table.index, [name for name in table.columns if name in numbers], float)


def number_column(table: pd.DataFrame, name: str) -> pd.Series:
    """A column that must hold numbers, as floats; NaN where a cell is missing or infinite."""
    cells = [str(cell) for cell in table[name].to_numpy(object, na_value="")]
    values, strays = _parse_numbers(cells)
    if strays:
        raise _stray_error(table, name, cells, strays[0])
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


def _data_rows(header: Row, rows: list[Row]) -> list[Row]:
    """Without TCGA's extra header rows, repeats of the header, a row of units and rows of totals."""
    for index, row in enumerate(rows[:3]):
        if row[0].startswith("CDE_ID"):
            rows = rows[index + 1 :]
    rows = [row for row in rows if row != header]
    if len(rows) > 1 and _holds_units(rows[0], rows[1:HEAD_ROWS]):
        rows = rows[1:]
    while len(rows) > 1 and _is_summary(rows[-1], rows[:-1]):
        rows = rows[:-1]
    return rows


def _is_summary(row: Row, others: list[Row]) -> bool:
    words = [(column, cell) for column, cell in enumerate(row) if cell and not possible_number(cell)]
    if len(words) != 1 or not _SUMMARY_ROW.fullmatch(words[0][1]):
        return False
    column, word = words[0]  # "total" is also an extent of resection
    return not any(row[:column]) and all(other[column : column + 1] != [word] for other in others)


def _holds_units(row: Row, others: list[Row]) -> bool:
    """Text above every number, and nothing that could be an id."""
    for column, cell in enumerate(row):
        below = [other[column] for other in others if column < len(other) and other[column] not in MISSING]
        bracketed = cell[:1] in "([" and cell[-1:] in ")]"
        if cell and not bracketed and (possible_number(cell) or not all(map(possible_number, below))):
            return False
    return row[0][:1] in "(["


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


def _respell_numbers(columns: list[Sequence[str]], separator: str) -> list[Sequence[str]]:
    """A column's own cells settle its decimal mark; else the other columns'; else the separator."""
    unusual = [bool(re.search(r"\d[^\w\n.:/+-]\d|\u2212|[\uff10-\uff19]", "\n".join(c))) for c in columns]
    if not any(unusual):
        return columns
    marks = [possible_marks(set(column)) if _mostly_numbers(column) else set() for column in columns]
    settled = {mark for found in marks if len(found) == 1 for mark in found}
    if len(settled) == 1:
        fallback = settled.pop()
    else:
        commas = (
            "," in cell for column, found in zip(columns, marks, strict=True) if found for cell in column
        )
        fallback = "," if separator == ";" and not settled and any(commas) else ""
    respelled = []
    for column, found, odd in zip(columns, marks, unusual, strict=True):
        mark = next(iter(found)) if len(found) == 1 else fallback if found else ""
        if found and not mark and not any("," in cell for cell in column):
            mark = "."
        if mark == "," and len(found) == 2 and not odd and separator in (",", ""):
            mark = "."  # here 1.234 was written by a program, whatever someone typed elsewhere
        respelled.append([with_decimal_point(cell, mark) for cell in column] if mark else column)
    return respelled


def _mostly_numbers(column: Sequence[str]) -> bool:
    present = [cell for cell in column if cell not in MISSING][:HEAD_ROWS]
    return 2 * sum(map(possible_number, present)) > len(present)


def _parse_numbers(cells: list[str]) -> tuple[np.ndarray, list[str]]:
    """The values, and the cells that are neither a number nor a way to say that there is none."""
    values, strays = np.full(len(cells), np.nan), []
    for row, cell in enumerate(cells):
        if NUMBER.fullmatch(cell := plain_digits(cell)):
            values[row] = float(cell)
        elif cell not in MISSING and cell.lower() not in _NO_NUMBER:
            strays.append(cells[row])
    values[np.isinf(values)] = np.nan
    return values, strays


def _is_grouped(cell: str) -> bool:
    return "," in cell and possible_number(cell)


def _stray_error(table: pd.DataFrame, name: str, cells: list[str], stray: str) -> InputError:
    cause = "may have a decimal comma or a digit group" if _is_grouped(stray) else "is not a number"
    return InputError(
        f"{_source(table)}, column {name!r}, data row {cells.index(stray) + 1}: {stray!r} {cause}. "
        "Write it as a plain number such as 1234.5, or empty the cell."
    )


def _source(table: pd.DataFrame) -> str:
    return str(table.attrs.get("path", "The table"))
