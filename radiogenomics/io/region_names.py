"""The table that names an atlas's labels."""

import re
from pathlib import Path

from radiogenomics.core.cells import NUMBER, column_key
from radiogenomics.core.errors import InputError
from radiogenomics.io.rows import read_rows

WHOLE_NUMBER = re.compile(r"\d+([.,]0+)?")
# In order of preference: a table saved from a data frame has a row counter before its labels.
NUMBER_COLUMNS = ("label", "value", "index", "id", "number")
NAME_COLUMNS = ("name", "region", "label")


def read_region_names(path: Path) -> dict[int, str]:
    """With or without a header. Colour tables, whose cells are split by spaces, are read too."""
    rows = [row for row in read_rows(path, NAME_COLUMNS)[0] if not row[0].startswith("#")]
    rows = [
        [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', row[0])] if len(row) == 1 else row
        for row in rows
    ]
    numbered = [index for index, row in enumerate(rows) if any(map(WHOLE_NUMBER.fullmatch, row))]
    width = len(rows[numbered[-1]]) if numbered else 0
    # A title may hold a number too, but then a row without one, the header, follows it.
    start = (
        max((index for index in range(numbered[-1]) if index not in numbered), default=-1) if numbered else -1
    )
    header = list(map(column_key, rows[start])) if start >= 0 else []
    columns = list(zip(*([*rows[i], *[""] * width][:width] for i in numbered if i > start), strict=True))

    def choose(candidates: list[int], preferred: tuple[str, ...]) -> tuple[str, ...]:
        if not candidates:
            raise InputError(f"{path} needs a column of whole numbers, the labels, and a column of names.")
        titled = [
            index for title in preferred for index in candidates if header[index : index + 1] == [title]
        ]
        return columns[[*titled, *candidates][0]]

    whole = [index for index, cells in enumerate(columns) if all(map(WHOLE_NUMBER.fullmatch, cells))]
    worded = [
        index for index, cells in enumerate(columns) if not all(NUMBER.fullmatch(c or "0") for c in cells)
    ]
    numbers = [int(re.split("[.,]", cell)[0]) for cell in choose(whole, NUMBER_COLUMNS)]
    if len(set(numbers)) < len(numbers):
        raise InputError(f"{path} lists a label more than once.")
    return dict(zip(numbers, choose(worded, NAME_COLUMNS), strict=True))
