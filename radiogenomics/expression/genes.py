"""Gene names of any kind, turned into approved symbols."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

# What a spreadsheet takes for a month, by the month's number.
_MONTH_PREFIXES = {
    "02": ("FEB",),
    "03": ("MAR", "MARC", "MARCH"),
    "04": ("APR",),
    "09": ("SEP", "SEPT"),
    "10": ("OCT",),
    "11": ("NOV",),
    "12": ("DEC",),
}
_MONTH = "|".join(prefix for prefixes in _MONTH_PREFIXES.values() for prefix in prefixes)
_DATES = (
    re.compile(rf"(?P<day>\d\d?)[-./ ]+(?P<month>{_MONTH})(-\d{{2,4}})?"),
    re.compile(rf"(?P<month>{_MONTH})[-./ ]+(?P<day>\d\d?)"),
    re.compile(r"\d{4}-(?P<month>\d\d)-(?P<day>\d\d)([ T]00:00:00)?"),
)
_VERSION = re.compile(r"^(ENSG\d{11})\.\d+$|^(\d+)(?:\.0|_AT)$")


class GeneNames:
    """Looks up symbols, previous symbols, aliases, Entrez ids and Ensembl ids, in any letter case.

    `table` has the text columns symbol, entrez, ensembl, previous and aliases; the last two are lists
    separated by spaces. A name that fits several genes equally well is left as it is.
    """

    def __init__(self, table: pd.DataFrame) -> None:
        symbols = table["symbol"].tolist()
        self._current = {
            name.upper(): symbol
            for column in ("entrez", "ensembl", "symbol")
            for name, symbol in zip(table[column].tolist(), symbols, strict=True)
            if name
        }
        self._previous = _owners(table["previous"].tolist(), symbols)
        self._aliases = _owners(table["aliases"].tolist(), symbols)

    def share_known(self, names: Iterable[str]) -> float:
        """The share of these names that are genes, not counting bare numbers, which may be anything."""
        known = [not name.isdigit() and bool(self._find(name)[0]) for name in names]
        return sum(known) / max(len(known), 1)

    def to_symbols(self, names: Sequence[str]) -> list[str]:
        """Each name's approved symbol, or the name itself if it has none.

        An old name does not take the place of a gene that is also there under a current one.
        """
        found = [self._find(name) for name in names]
        present = {symbol for symbol, is_current in found if is_current}
        return [
            symbol if symbol and (is_current or symbol not in present) else name
            for name, (symbol, is_current) in zip(names, found, strict=True)
        ]

    def _find(self, name: str) -> tuple[str | None, bool]:
        # In SYMBOL|entrez the number is the part that never goes out of date.
        parts = [_VERSION.sub(r"\1\2", part) for part in reversed(name.strip().upper().split("|"))]
        for part in parts:
            if part in self._current:
                return self._current[part], True
        spellings = parts + _undo_date(parts[0])
        for index in (self._previous, self._aliases):
            owners = {owner for spelling in spellings for owner in index.get(spelling, ())}
            if owners:
                return (owners.pop() if len(owners) == 1 else None), False
        return None, False


def _owners(lists: list[str], symbols: list[str]) -> dict[str, list[str]]:
    owners: dict[str, list[str]] = {}
    for names, symbol in zip(lists, symbols, strict=True):
        for name in names.upper().split():
            owners.setdefault(name, []).append(symbol)
    return owners


def _undo_date(name: str) -> list[str]:
    """The symbols that a spreadsheet would turn into this date."""
    for pattern in _DATES:
        if date := pattern.fullmatch(name):
            for number, prefixes in _MONTH_PREFIXES.items():
                if date["month"] in (number, *prefixes):
                    return [f"{prefix}{int(date['day'])}" for prefix in prefixes]
    return []
