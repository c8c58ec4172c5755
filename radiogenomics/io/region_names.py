"""The table that names an atlas's labels."""

import re
from itertools import zip_longest
from pathlib import Path

from radiogenomics.core.cells import NUMBER, column_key
from radiogenomics.core.errors import InputError
from radiogenomics.io.rows import read_rows

WHOLE_NUMBER = re.compile(r"\d+([.,]0+)?")
# Lines split by spaces: ITK-SNAP quotes the name at the end, and FreeSurfer puts a colour after it.
SPACED_LINES = (re.compile(r'(\d+)\s.*"(.*)"'), re.compile(r"(\d+)\s+(.*?)(?:(?:\s+\d+){4})?"))
# In order of preference: a table saved from a data frame has a row counter before its labels.
NUMBER_COLUMNS = ("label", "value", "index", "id", "number")
NAME_COLUMNS = ("name", "region", "label")


def read_region_names(path: Path) -> dict[int, str]:
    """A column of labels and one of names, with or without a header."""
    rows = [_cells(row) for row in read_rows(path, NAME_COLUMNS)[0] if not row[0].startswith("#")]
    # The body is the last run of rows with a number. A title may hold one too, but the header parts them.
    header: list[str] = []
    body: list[list[str]] = []
    for row in reversed(rows):
        if any(map(WHOLE_NUMBER.fullmatch, row)):
            body.append(row)
        elif body:
            header = list(map(column_key, row))
            break
    columns = list(zip_longest(*body, fillvalue=""))

    def choose(candidates: list[int], preferred: tuple[str, ...]) -> tuple[str, ...]:
        if not candidates:
            raise InputError(f"{path} needs a column of whole numbers, the labels, and a column of names.")
        titled = [n for title in preferred for n in candidates if header[n : n + 1] == [title]]
        return columns[[*titled, *candidates][0]]

    whole = [n for n, cells in enumerate(columns) if all(map(WHOLE_NUMBER.fullmatch, cells))]
    worded = [n for n, cells in enumerate(columns) if not all(NUMBER.fullmatch(c or "0") for c in cells)]
    numbers = [int(re.split("[.,]", cell)[0]) for cell in choose(whole, NUMBER_COLUMNS)]
    if len(set(numbers)) < len(numbers):
        raise InputError(f"{path} lists a label more than once.")
    return dict(sorted(zip(numbers, choose(worded, NAME_COLUMNS), strict=True)))


def _cells(row: list[str]) -> list[str]:
    matches = [pattern.fullmatch(row[0]) for pattern in SPACED_LINES] if len(row) == 1 else []
    return next((list(match.groups()) for match in matches if match), row)
