"""Table files as rows of text. It needs no pandas, so `extract` starts sooner."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from radiogenomics.core.cells import NUMBER, clean_cell, column_key
from radiogenomics.core.decimals import WorkbookNumber
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.io import limits

Row = list[str]

SEPARATORS = ("\t", ";", ",", "|")
HEAD_ROWS = 60  # separator and header are judged on these
_WORKBOOK, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class Rows(NamedTuple):
    rows: list[Row]
    separator: str  # empty for a workbook
    notes: tuple[str, ...] = ()  # for the user: which sheet this is


def read_rows(path: Path, expected: Iterable[str] = ()) -> Rows:
    """A table file's rows that are not empty.

    Of a workbook's visible sheets, the one with most of the `expected` columns is read, then the largest.
    """
    if is_workbook(path):
        return _choose_sheet(path, {column_key(name) for name in expected})
    content = read_text(path, limits.MAX_TABLE_BYTES)
    for mark in map(str.encode, (*SEPARATORS, "\n") if len(content) > limits.MAX_TABLE_CELLS else ()):
        limits.enforce(path, content.count(mark) if mark in content else 0, limits.MAX_TABLE_CELLS, "cells")
    separator = find_separator([line.decode() for line in islice(io.BytesIO(content), HEAD_ROWS)])
    try:
        rows = _cleaned(csv.reader(io.StringIO(content.decode()), delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as a table: {error}.") from error
    if any(cell.count("\n") > 1 and cell.count(separator) > 2 for cell in rows[-1:] and rows[-1][-1:]):
        raise InputError(f'{path} has a quotation mark (") that is never closed.')
    return Rows([row for row in rows if not row[0].startswith(("```", "sep="))], separator)


def read_content(path: Path) -> tuple[bytes, tuple[str, ...]]:
    """A large text file, gzipped file or workbook as UTF-8 with Unix line ends; and which sheet that is."""
    if is_workbook(path):
        rows, _, notes = read_rows(path)
        return "\n".join("\t".join(row) for row in rows).encode(), notes
    return read_text(path, limits.MAX_MATRIX_BYTES), ()


def is_workbook(path: Path) -> bool:
    with limits.reading(path), path.open("rb") as stream:
        magic = stream.read(4)
    if magic == _OLD_WORKBOOK:
        raise InputError(f"{path} is an .xls or password-protected workbook. Save it as .xlsx or CSV.")
    return magic == _WORKBOOK


def read_text(path: Path, limit: int) -> bytes:
    """A text file, gzipped or not, as UTF-8 with Unix line ends. It may be UTF-16 or Windows-1252."""
    if not (content := limits.read_within(path, limit)).isascii():
        from bs4.dammit import UnicodeDammit

        content = (
            UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
        ).encode()
    return content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def read_records(path: Path, expected: Sequence[str]) -> list[dict[str, str]]:
    """A small table as one mapping per row. The `expected` columns take that spelling, if they are there."""
    rows = read_rows(path, expected)[0]
    rows = rows[find_header(rows, expected) :] if rows else [[]]
    width, ours = max(map(len, rows)), {column_key(column): column for column in expected}
    header, *body = (row + [""] * (width - len(row)) for row in rows)
    header = [ours.get(column_key(name), name or f"column {n}") for n, name in enumerate(header, 1)]
    return [dict(zip(header, row, strict=True)) for row in body]


def find_separator(lines: Sequence[str]) -> str:
    """The separator that splits most of these lines, and most of them into the same number of cells."""

    def evidence(separator: str) -> int:
        unquoted = (re.sub(r'"[^"]*"', "", line) for line in lines)
        widths = Counter(line.count(separator) for line in unquoted if separator in line)
        return widths.total() + max(widths.values(), default=0)

    best = max(SEPARATORS, key=evidence)
    return best if evidence(best) else ","


def find_header(rows: Sequence[Row], expected: Iterable[str] = ()) -> int:
    """The index of the header, below any title, export details, comments or group names.

    It is the first row that names an expected column, or else all the columns that usually hold a value.
    """
    head = rows[:HEAD_ROWS]
    named = _row_naming(head, {column_key(name) for name in expected})
    if named is not None:
        return named
    body = head[len(head) // 2 :]
    uses = Counter(column for row in body for column, cell in enumerate(row) if cell)
    usual = {column for column, count in uses.items() if 2 * count > len(body)} - {0}
    names = [len(set(row) - {""}) + (not row[0]) for row in head]  # the column of ids may have no name
    for index, row in enumerate(head):
        following = head[index + 1] if index + 1 < len(head) else []
        if row[0].startswith("#") and following and not any(map(NUMBER.fullmatch, following)):
            continue
        shift = len(following) == len(row) + 1 and bool(following[-1])  # R names no column of row names
        filled = {column + step for column, cell in enumerate(row) if cell for step in (0, shift)}
        if usual <= filled and names[index] > 0.6 * max(names) and not row[0].endswith(":"):
            return index
    return next(index for index, count in enumerate(names) if count > 0.6 * max(names))


def _choose_sheet(path: Path, keys: set[str]) -> Rows:
    sheets, hidden = _read_sheets(path)

    def fitness(name: str) -> tuple[int, int]:
        rows = sheets[name]
        header = _row_naming(rows, keys)
        return 0 if header is None else len(keys & set(map(column_key, rows[header]))), sum(map(len, rows))

    if not sheets:
        raise InputError(f"{path} has no visible sheet of cells. Unhide the one to read.")
    chosen = max(sheets, key=fitness)
    others = [repr(name) for name in sheets if name != chosen and sheets[name]]
    others += [f"{name!r} (hidden)" for name in hidden]
    note = f"{path.name}: the sheet {chosen!r} was read" + (f", and not {some(others)}." if others else ".")
    return Rows(sheets[chosen], "", (note,))


def _read_sheets(path: Path) -> tuple[dict[str, list[Row]], list[str]]:
    """The rows of each visible sheet, and the names of the hidden ones."""
    from openpyxl import load_workbook

    sheets, hidden, cells = {}, [], 0
    try:
        with limits.reading(path), path.open("rb") as stream:
            limits.enforce_unzipped_size(path, limits.MAX_TABLE_BYTES)
            for sheet in load_workbook(stream, read_only=True, data_only=True).worksheets:
                if sheet.sheet_state != "visible":
                    hidden.append(sheet.title)
                    continue
                sheet.reset_dimensions()  # the declared ones are often wrong
                rows = []
                for row in sheet.iter_rows():
                    cells += len(row) + 1
                    limits.enforce(path, cells, limits.MAX_TABLE_CELLS, "cells")
                    if any(shown := [_shown(cell) for cell in row]):
                        rows.append(shown)
                width = max(map(len, rows), default=0)
                limits.enforce(path, width * len(rows), limits.MAX_TABLE_CELLS, "cells")
                sheets[sheet.title] = [row + [""] * (width - len(row)) for row in rows]
    except InputError:
        raise
    except (KeyError, ValueError, TypeError, SyntaxError) as error:  # XML faults are SyntaxErrors
        raise InputError(f"{path} cannot be read as an .xlsx workbook: {error}.") from error
    return sheets, hidden


def _shown(cell: Any) -> str:
    """A workbook's cell as text. An id that is shown as 007 keeps its zeros."""
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, float):
        return WorkbookNumber(value)
    return "" if value is None else clean_cell(str(value))


def _cleaned(rows: Iterable[Row]) -> list[Row]:
    return [cells for row in rows if any(cells := [clean_cell(cell) for cell in row])]


def _row_naming(rows: Sequence[Row], keys: set[str]) -> int | None:
    for index, row in enumerate(rows[:HEAD_ROWS] if keys else ()):
        # A title or a group name may be the column's name too, but it stands nearly alone in its row.
        full = all(2 * len(set(row) - {""}) + (not row[0]) > sum(map(bool, r)) for r in rows[index:][:3])
        if full and not row[0].startswith("#") and not keys.isdisjoint(map(column_key, row)):
            return index
    return None
