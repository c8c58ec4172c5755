"""When two spellings name the same case or patient."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_BARCODE = re.compile(
    r"tcga[-._]([a-z\d]{2})[-._]([a-z\d]{4})(?![a-z\d])(?:[-._](\d\d)(?!\d)(?![-._]\d\d[-._]\d{4}))?"
)
_ID_WORD = re.compile(
    r"(?<![a-z])(id|no|nr|mrn|pid)(?![a-z])|patient|case|sample|subject|participant|barcode|accession|record"
)
PRIMARY_TUMOUR, FIRST_NORMAL = 1, 10  # TCGA's sample type codes; from 10 on, none is a patient's tumour


class Barcode(NamedTuple):
    patient: str
    sample_type: int | None

    @property
    def is_normal(self) -> bool:
        return self.sample_type is not None and self.sample_type >= FIRST_NORMAL


def parse_barcode(name: str) -> Barcode | None:
    """A TCGA barcode cut at any level, written with dashes, dots or underscores."""
    match = _BARCODE.match(name.casefold())
    if not match:
        return None
    return Barcode(f"TCGA-{match[1]}-{match[2]}".upper(), int(match[3]) if match[3] else None)


def id_key(name: str) -> str:
    """Ids are text: 007 is not 7. Case, a barcode's separators and a spreadsheet's 7.0 do not count."""
    key = folded(name)
    return re.sub("[._]", "-", key) if _BARCODE.match(key) else key


def names_ids(column: str) -> bool:
    """Whether a column's name has a word such as id, patient or barcode."""
    return bool(_ID_WORD.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column).lower()))


def some(names: Sequence[str], shown: int = 5) -> str:
    """The first few names, for a message."""
    return ", ".join(names[:shown]) + (f" and {len(names) - shown} more" if len(names) > shown else "")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def split_names(given: Iterable[str] | str | None) -> list[str]:
    """Names that were given one by one, separated by commas, or both."""
    texts = [given] if isinstance(given, str) else given or ()
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]


def folded(text: str) -> str:
    """In lower case, and without a spreadsheet's .0 after a whole number. 1.000 may be a thousand."""
    return re.sub(r"^(-?\d+)[.,](?!000$)0+$", r"\1", unicodedata.normalize("NFKC", text).strip().casefold())
