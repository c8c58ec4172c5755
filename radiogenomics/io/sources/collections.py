"""What the case names of public collections say about the patient and the mask."""

import re
from pathlib import Path

from radiogenomics.core.cells import possible_dates
from radiogenomics.core.ids import parse_barcode

UPENN = re.compile(r"(UPENN-GBM-\d+)_\d\d", re.IGNORECASE)  # _11 is before surgery, _21 after
_BRATS_SINCE_2023 = re.compile(r"(BraTS-[A-Z]+-\d+)-(\d{3})", re.IGNORECASE)
_UCSF = re.compile(r"(UCSF-PDGM-)0?(\d{3,})(?=_|$)", re.IGNORECASE)
_FIRST_AFTER_TREATMENT = 100  # BraTS 2024 numbers its postoperative time points from here


def patient_of(name: str) -> str | None:
    if match := UPENN.fullmatch(name) or _BRATS_SINCE_2023.fullmatch(name):
        return match[1]
    if match := _UCSF.match(name):
        return match[0]
    barcode = parse_barcode(name)
    return barcode.patient if barcode else None


def other_names(name: str) -> list[str]:
    """UCSF-PDGM's folders end in _nifti, and its clinical table writes one digit fewer."""
    match = _UCSF.match(name)
    if not match:
        return []
    study = name.removesuffix("_nifti")
    return [study, match[1] + match[2] + study[match.end() :]]


def scheme_of(mask: Path) -> str | None:
    """The label scheme that a mask's own file name implies."""
    if match := _BRATS_SINCE_2023.match(mask.name):
        if "-PED-" in match[1].upper():
            return "bratsped"
        return "brats2024" if int(match[2]) >= _FIRST_AFTER_TREATMENT else "brats2023"
    return "brats2013" if mask.name.startswith("VSD.Brain") else None


def date_in(name: str) -> str | None:
    """A date within a name, if it has the year first."""
    match = re.search(r"(?<!\d)(19|20)\d\d([-._]?)\d\d\2\d\d(?!\d)", name)
    return match[0] if match and possible_dates(match[0]) else None
