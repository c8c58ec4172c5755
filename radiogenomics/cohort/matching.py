"""Which rows of a table belong to which case or sample."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import pandas as pd

from radiogenomics.core.cells import possible_dates, possible_number
from radiogenomics.core.ids import PRIMARY_TUMOUR, id_key, names_ids, parse_barcode

Names = Mapping[str, Sequence[str]]  # all that each subject is called, the most specific name first
Matches = dict[str, list[int]]  # each subject's row positions


class IdColumn:
    """One column of a table, looked up by name or, for TCGA barcodes, by patient."""

    def __init__(self, cells: Iterable[str | None]) -> None:
        self._by_key: dict[str, list[int]] = defaultdict(list)
        self._by_patient: dict[str, list[tuple[int | None, int]]] = defaultdict(list)
        for row, cell in enumerate(cells):
            if not isinstance(cell, str):
                continue
            barcode = parse_barcode(cell)
            if barcode is None or not barcode.is_normal:
                self._by_key[id_key(cell)].append(row)
                if barcode:
                    self._by_patient[barcode.patient].append((barcode.sample_type, row))

    def match(self, names: Names) -> Matches:
        """The rows of each subject's first name that has any."""
        primaries = {
            barcode.patient
            for barcode in map(parse_barcode, names)
            if barcode and barcode.sample_type == PRIMARY_TUMOUR
        }
        found = {
            subject: next(filter(None, (self._rows(name, primaries) for name in known)), [])
            for subject, known in names.items()
            if not is_normal_tissue(subject)
        }
        return {subject: rows for subject, rows in found.items() if rows}

    def _rows(self, name: str, primaries: set[str]) -> list[int]:
        barcode, exact = parse_barcode(name), self._by_key.get(id_key(name), [])
        if barcode is None or barcode.is_normal or (exact and barcode.sample_type):
            return exact
        if exact and id_key(name) != id_key(barcode.patient):  # a study's name, such as a barcode and a date
            return exact
        rows = self._by_patient.get(barcode.patient, [])
        if barcode.sample_type is None:
            best = min((kind or PRIMARY_TUMOUR for kind, _ in rows), default=None)
            return [row for kind, row in rows if (kind or PRIMARY_TUMOUR) == best]
        # A patient's row describes a recurrence only where the primary tumour was not sampled.
        stands_for_patient = barcode.sample_type == PRIMARY_TUMOUR or barcode.patient not in primaries
        same_type = [row for kind, row in rows if kind == barcode.sample_type]
        return same_type or [row for kind, row in rows if kind is None and stands_for_patient]


def is_normal_tissue(name: str) -> bool:
    barcode = parse_barcode(name)
    return barcode is not None and barcode.is_normal


def id_columns(table: pd.DataFrame) -> list[str]:
    """The columns that look like ids. Ages or row numbers could equal numeric ids by chance."""
    return [name for name in table.columns if _holds_ids(name, table[name].dropna().tolist())]


def _holds_ids(name: str, cells: list[str]) -> bool:
    sample = [str(cell) for cell in cells[:50]]
    if names_ids(name):
        return bool(cells)
    measured = all(possible_number(cell) or possible_dates(cell) for cell in sample)
    padded = any(re.fullmatch(r"0\d+", cell) for cell in sample)
    return (padded or not measured) and 3 * len(set(cells)) > len(cells)
