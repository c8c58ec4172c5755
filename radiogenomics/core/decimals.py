"""Whether 1.234 is a little over one or over a thousand: the decimal mark of a column or a matrix."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from radiogenomics.core.cells import (
    NUMBER,
    is_unknown,
    plain_digits,
    possible_marks,
    possible_number,
    with_decimal_point,
)

MARKS = {"point": ".", "comma": ","}
UNSETTLED = ""
ADVICE = (
    "Give --decimal point if numbers are written as 1,234.5, or --decimal comma if as 1.234,5 "
    '(in Python, decimal="point" or "comma").'
)
_OTHER = {".": ",", ",": "."}
_AMBIGUOUS = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_PLAIN_FRACTION = re.compile(rf"^(?!{_AMBIGUOUS}$)[-+]?\d*\.\d+$", re.MULTILINE)
_GROUPED = re.compile(r"\d[.,]\d{3}[.,]\d")
_SAMPLE = 60  # cells by which a column is judged to hold numbers
# About the root of 1,000: beside a number this much larger, 1.234 is nearer in size if it means 1234.
_SIZE_RATIO = 30


class WorkbookNumber(str):
    """A cell that a workbook stores as a number, so its point is a decimal point whatever the locale."""


@dataclass(frozen=True)
class _Evidence:
    """What one column's cells show."""

    marks: frozenset[str]  # the decimal marks under which all its numbers can be read
    ambiguous: frozenset[str] = frozenset()  # the marks in cells such as 1.234 and 1,234
    thousands: bool = False  # those cells are of the others' size only if that mark groups digits
    grouped: bool = False  # it has a cell such as 1.234,5 or 1,234,567


def is_ambiguous(cell: str) -> bool:
    """Whether the cell is a number under both decimal marks, and a thousand times larger under one."""
    return not isinstance(cell, WorkbookNumber) and bool(re.fullmatch(_AMBIGUOUS, plain_digits(cell)))


def ambiguity(cell: str) -> str:
    """Why such a cell is refused, and the remedy."""
    name = "point" if "." in plain_digits(cell) else "comma"
    return f"{cell!r} may have a decimal {name} or a digit group. {ADVICE}"


def decimal_marks(columns: Sequence[Sequence[str]], separator: str, decimal: str | None = None) -> list[str]:
    """Each column's decimal mark, or UNSETTLED. `decimal` is the user's word: `point` or `comma`.

    docs/tables.md gives the rules. A mark is taken to group digits only on two signs that it does.
    """
    found = [_examine(column) for column in columns]
    telling = [
        one for one, column in zip(found, columns, strict=True) if len(one.marks) == 1 and _numeric(column)
    ]
    shown = {mark for one in telling for mark in one.marks}
    grouped = any(one.grouped for one in telling)
    return [_settle(one, shown, grouped, separator, MARKS.get(decimal or "")) for one in found]


def _settle(column: _Evidence, shown: set[str], grouped: bool, separator: str, given: str | None) -> str:
    """`shown` are the decimal marks that the table's columns prove, and `grouped` that one groups digits."""
    if not column.marks:
        return UNSETTLED
    if not column.ambiguous:
        return max(column.marks)  # the point, if either will do
    if len(column.marks) == 1:
        (mark,) = column.marks
        # One 1,234 among 0.98 and 1.1 is more likely a slip than a thousand.
        return mark if column.ambiguous == {mark} or column.thousands or mark == given else UNSETTLED
    ordinary_csv = separator == "," and "." in shown
    if ordinary_csv and (shown == {"."} or column.ambiguous == {"."}) and len(column.ambiguous) == 1:
        return "."
    if given or len(column.ambiguous) == 2:
        return given or UNSETTLED
    (written,) = column.ambiguous
    if shown == {_OTHER[written]}:
        return _OTHER[written] if column.thousands or grouped else UNSETTLED
    expected = shown or {"," if separator == ";" else "."}
    return written if expected == {written} and not column.thousands else UNSETTLED


def _examine(column: Sequence[str]) -> _Evidence:
    text = plain_digits("\n".join(column))
    if "," not in text:  # most columns of most tables end here
        if "." not in text:
            return _Evidence(frozenset(_OTHER))
        if _PLAIN_FRACTION.search(text):
            return _Evidence(frozenset("."))
    stored = any(isinstance(cell, WorkbookNumber) and "." in cell for cell in column)
    ambiguous = {plain_digits(cell) for cell in column if is_ambiguous(cell)}
    others = {cell for cell in column if not is_ambiguous(cell) and possible_number(cell)}
    marks = possible_marks(others) - ({","} if stored else set())
    smallest = min((abs(float(cell.replace(",", "."))) for cell in ambiguous), default=float("inf"))
    return _Evidence(
        frozenset(marks),
        frozenset(cell[-4] for cell in ambiguous),
        bool(marks) and _largest(others, max(marks)) > _SIZE_RATIO * smallest,
        any(map(_GROUPED.search, others)),
    )


def _largest(cells: Collection[str], mark: str) -> float:
    plain = (with_decimal_point(cell, mark) for cell in cells)
    return max((abs(float(cell)) for cell in plain if NUMBER.fullmatch(cell)), default=0)


def _numeric(column: Sequence[str]) -> bool:
    numbers = strays = 0
    for cell in column:
        if possible_number(cell):
            numbers += 1
        elif not is_unknown(cell):
            strays += 1
        if numbers + strays == _SAMPLE:
            break
    return numbers > strays
