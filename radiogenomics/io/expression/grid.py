"""A large, mostly numeric table, split into its numbers and the text around them."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from radiogenomics.core.cells import (
    MISSING,
    clean_cell,
    is_unknown,
    possible_marks,
    possible_number,
    with_decimal_point,
)
from radiogenomics.core.decimals import UNSETTLED, ambiguity, decimal_marks, is_ambiguous
from radiogenomics.core.errors import InputError
from radiogenomics.io import limits
from radiogenomics.io.expression.annotations import is_annotation
from radiogenomics.io.tables.rows import HEAD_ROWS, Row, find_header, find_separator

MAX_CELLS = 150_000_000  # 60,000 genes by 2,500 samples
_ID_HEADER = re.compile(r"(id|entrez|gene|probe|index|row|no\.?|#)$", re.IGNORECASE)
_NO_NUMBER = MISSING | {"-", "?", "."}
_MARK_EVIDENCE = 2000  # cells with a point, and as many with a comma, that settle the decimal mark


@dataclass(frozen=True)
class Grid:
    """Rows and columns are numbered, since their names may repeat. The first column is always text."""

    header: list[str]
    numbers: pd.DataFrame
    text_columns: pd.DataFrame
    """Beside the rows of `numbers`."""
    text_rows: pd.DataFrame
    """Above the columns of `numbers`, under the names in their first cells."""


def parse_grid(
    content: bytes, path: Path, decimal: str | None, text_rows: int = 0, text_columns: int = 1
) -> Grid:
    """Find the layout in the first lines, and leave the rest to pandas' C parser."""
    lines = [line.decode() for line in islice(io.BytesIO(content), HEAD_ROWS)]
    separator = find_separator(lines)
    if not any(separator in line for line in lines):
        separator = " "  # R's default
    try:
        cells = [next(csv.reader([line], delimiter=separator, skipinitialspace=True)) for line in lines]
        head = {number: list(map(clean_cell, row)) for number, row in enumerate(cells)}
        head = {number: row for number, row in head.items() if any(row)}
        start = find_header(list(head.values())) if head else 0
        header, *body = list(head.values())[start:] or [[]]
        if not body:
            raise InputError(f"{path} has no rows of values.")
        if all(len(row) == len(header) + 1 and row[-1] for row in body[:5]):
            header = ["", *header]  # R names no column of row names
        limits.enforce(path, len(header) * content.count(b"\n"), MAX_CELLS, "cells")
        while text_rows < len(body) - 1 and _is_text_row(body[text_rows], body[-1]):
            text_rows += 1
        width = max(map(len, [header, *body]))
        header, *body = (row + [""] * (width - len(row)) for row in (header, *body))
        first = _name_column(header, body[text_rows:])
        values_from = sum(len(line.encode()) for line in lines[: list(head)[start + text_rows] + 1])
        measured = [
            c for c in range(text_columns - bool(first), width) if c != first and not is_annotation(header[c])
        ]
        evidence = [row[column] for row in body[text_rows:] for column in measured[:200]]
        for sign in ".,":
            evidence += islice(_cells_with(sign, content, values_from, separator, measured), _MARK_EVIDENCE)
        mark = _decimal_mark(evidence, separator, decimal, path)
        header, *body = ([row[first], *row[:first], *row[first + 1 :]] for row in (header, *body))
        stream = io.BytesIO(content)
        stream.seek(values_from)
        table = pd.read_csv(
            stream,
            sep=separator,
            names=[*range(1, first + 1), 0, *range(first + 1, width)],
            index_col=False,
            dtype=dict.fromkeys(range(text_columns), object),
            decimal=mark,
            na_values=_NO_NUMBER,
            keep_default_na=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except (csv.Error, pd.errors.ParserError, pd.errors.EmptyDataError) as error:
        raise InputError(f"{path} cannot be read as a matrix: {str(error).strip()}") from error
    table = table.sort_index(axis=1)
    above = pd.DataFrame(body[:text_rows], columns=None if text_rows else [0], dtype=object)
    return _split(table, header, above.reindex(columns=table.columns), text_columns, mark, path)


def _is_text_row(row: Row, typical: Row) -> bool:
    cells = [cell for cell, model in zip(row[1:200], typical[1:200], strict=False) if possible_number(model)]
    return 2 * sum(not possible_number(cell) and not is_unknown(cell) for cell in cells) > len(cells)


def _name_column(header: Row, body: list[Row]) -> int:
    """The first column, unless it holds values and a later one holds names."""
    if header[0] and not _ID_HEADER.search(header[0]) and all(possible_number(row[0]) for row in body):
        for column, cells in enumerate(zip(*body, strict=True)):
            if len(set(cells) - _NO_NUMBER) > 0.9 * len(cells) and not any(map(possible_number, cells)):
                return column
    return 0


def _cells_with(sign: str, content: bytes, start: int, separator: str, columns: list[int]) -> Iterator[str]:
    """The numbers in these columns that hold a point or a comma. In counts, the first may be far down."""
    marked = re.compile(rb'"[-+\d.]+,' if sign == separator else re.escape(sign).encode() + rb"\d")
    stream = io.BytesIO(content)
    stream.seek(start)
    for line in stream:
        if marked.search(line, 0 if 0 in columns[:1] else line.find(separator.encode())):
            row = next(csv.reader([line.decode()], delimiter=separator, skipinitialspace=True))
            cells = (row[column].strip() for column in columns if column < len(row) and sign in row[column])
            yield from filter(possible_number, cells)


def _decimal_mark(cells: list[str], separator: str, decimal: str | None, path: Path) -> str:
    """One mark for all the values, as for one column of a table."""
    (mark,) = decimal_marks([cells], separator, decimal)
    if mark != UNSETTLED:
        return mark
    if possible_marks(cells):
        raise InputError(f"{path}: {ambiguity(next(filter(is_ambiguous, cells)))}")
    point, comma = (next(cell for cell in cells if possible_marks([cell]) == {mark}) for mark in ".,")
    raise InputError(f"{path} has numbers with both decimal marks, such as {point!r} and {comma!r}. Use one.")


def _split(
    table: pd.DataFrame, header: list[str], above: pd.DataFrame, text_columns: int, mark: str, path: Path
) -> Grid:
    """Sort out the columns that the parser could not take as numbers."""
    unparsed = [column for column, kind in table.dtypes.items() if kind.kind not in "fiu"]
    text = table[unparsed].map(lambda cell: clean_cell(str(cell)), na_action="ignore").astype(object)
    text = text.mask(text.isin(_NO_NUMBER))
    respelled = text.iloc[:, text_columns:].map(lambda cell: with_decimal_point(cell, mark), "ignore")
    parsed = respelled.apply(pd.to_numeric, errors="coerce").astype(float)
    parsed = parsed.loc[:, 2 * parsed.count() > respelled.count()]
    numbers = pd.concat([table.drop(columns=unparsed), parsed], axis=1).sort_index(axis=1)
    strays = ~text[parsed.columns].where(parsed.isna()).map(is_unknown, "ignore").astype(bool)
    labels = 2 * strays.sum(axis=1) > max(numbers.shape[1], 1)
    if (found := np.argwhere(strays[~labels].to_numpy())).size:
        row, column = strays[~labels].index[found[0, 0]], strays.columns[found[0, 1]]
        raise InputError(
            f"{path}, row {text.at[row, 0]!r}, column {header[column]!r}: {text.at[row, column]!r} is not a "
            "number. Correct it, or empty the cell."
        )
    values = numbers.to_numpy(float, copy=True)
    values[np.isinf(values)] = np.nan
    known = ~np.isnan(values)
    rows, columns = known.any(axis=1) & ~labels.to_numpy(), known.any(axis=0)
    # A named column with no values is a sample that failed; an unnamed one is a trailing separator.
    columns |= np.array([bool(header[column]) for column in numbers.columns], dtype=bool)
    if not rows.any():
        raise InputError(
            f"{path} holds no numbers. An expression matrix has genes on one side, samples on the other."
        )
    kept = pd.DataFrame(
        values[np.ix_(rows, columns)], numbers.index[rows], numbers.columns[columns], copy=False
    )
    text_rows = pd.concat([above, text[labels]]).set_index(0).reindex(columns=kept.columns)
    return Grid(header, kept, text.drop(columns=parsed.columns)[rows], text_rows)


def parse_gct(content: bytes, path: Path, decimal: str | None) -> Grid:
    """GCT 1.2 and 1.3, whose second line counts the rows and columns of annotation."""
    _, sizes, table = [*content.split(b"\n", 2), b"", b""][:3]
    counts = [int(count) for count in re.findall(rb"\d+", sizes)]
    columns, rows = counts[2:4] if len(counts) >= 4 else (1, 0)
    return parse_grid(table, path, decimal, rows, 1 + columns)


def parse_series_matrix(content: bytes, path: Path, decimal: str | None) -> Grid:
    """A GEO series matrix. The samples' titles and characteristics become text rows."""
    preamble, _, rest = content.partition(b"!series_matrix_table_begin")
    table = rest.partition(b"!series_matrix_table_end")[0].strip()
    if b"\n" not in table:
        raise InputError(
            f"{path} is a GEO series matrix with no values, as is usual for RNA-seq. "
            "Use the counts among the series' supplementary files."
        )
    grid = parse_grid(table, path, decimal)
    described: dict[str, dict[int, str]] = {}
    wanted = (
        line for line in preamble.decode().split("\n") if line.startswith(("!Sample_char", "!Sample_title"))
    )
    for kind, *cells in csv.reader(wanted, delimiter="\t"):
        for column, cell in enumerate(cells, 1):
            name, _, value = ("title", "", cell) if kind == "!Sample_title" else cell.partition(":")
            if value:
                described.setdefault(name.strip(), {})[column] = value.strip()
    text_rows = pd.DataFrame(described, dtype=object).T.reindex(columns=grid.numbers.columns)
    return Grid(grid.header, grid.numbers, grid.text_columns, text_rows)
