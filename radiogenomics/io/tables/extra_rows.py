"""Rows under a table's header that describe no case."""

import re

from radiogenomics.core.cells import MISSING, is_unknown, possible_number
from radiogenomics.core.ids import names_ids
from radiogenomics.io.tables.rows import HEAD_ROWS, Row

_SUMMARY = re.compile(
    r"(grand )?(totals?|sum|mean|average|avg|median|sd|st(d|andard)?\.? ?dev(iation)?|std"
    r"|min(imum)?|max(imum)?|count)[.:]?",
    re.IGNORECASE,
)


def data_rows(header: Row, rows: list[Row]) -> tuple[list[Row], list[str]]:
    """The rows without extra headers, units or closing summaries; and the names of those summaries."""
    for index, row in enumerate(rows[:3]):
        if row[0].startswith("CDE_ID"):  # the last of TCGA's three headers
            rows = rows[index + 1 :]
    rows = [row for row in rows if row != header]
    if len(rows) > 1 and _holds_units(rows[0], rows[1:HEAD_ROWS]):
        rows = rows[1:]
    summaries: list[str] = []
    while len(rows) > 1 and _is_summary(rows[-1], rows[:-1], header):
        summaries.insert(0, next(filter(None, rows.pop())))
    return rows, summaries


def _is_summary(row: Row, others: list[Row], header: Row) -> bool:
    """A word such as Total, then only numbers. But `total` is also a resection, and `average` a grade."""
    column, word = next((column, cell) for column, cell in enumerate(row) if cell)
    if not _SUMMARY.fullmatch(word) or not all(
        possible_number(c) or is_unknown(c) for c in row[column + 1 :]
    ):
        return False
    above = _cells(others, column)
    if word.casefold() in map(str.casefold, above):
        return False
    ids = [index for index, name in enumerate(header) if names_ids(name)]
    if column in ids:
        return True
    if any(_cells([row], index) and _all_differ(_cells(others, index)) for index in ids):
        return False
    among_classes = not _all_differ(above) and not all(map(possible_number, above))
    as_full = sum(map(bool, row)) >= min(sum(map(bool, other)) for other in others)
    return not (among_classes and as_full)


def _cells(rows: list[Row], column: int) -> list[str]:
    return [row[column] for row in rows if column < len(row) and row[column] not in MISSING]


def _all_differ(cells: list[str]) -> bool:
    return len(set(cells)) > 0.9 * len(cells)


def _holds_units(row: Row, others: list[Row]) -> bool:
    """Text above every number, and nothing that could be an id."""
    for column, cell in enumerate(row):
        bracketed = cell[:1] in "([" and cell[-1:] in ")]"
        above_numbers = all(map(possible_number, _cells(others, column)))
        if cell and not bracketed and (possible_number(cell) or not above_numbers):
            return False
    return row[0][:1] in "(["
