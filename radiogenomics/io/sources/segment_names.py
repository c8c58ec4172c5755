"""What the segments of a DICOM SEG, an RTSTRUCT or a 3D Slicer file show, by their names alone.

The names may hold a patient's, so they are never shown.
"""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count, takewhile
from pathlib import Path

from radiogenomics.io import limits
from radiogenomics.io.sources.vocabulary import NO_TUMOUR, RESECTION, TUMOUR, structure_named

NO_TUMOUR_SEGMENT = "has no segment that is named as a tumour"
_SLICER_FIELD = re.compile(r"^(Segment\d+_\w+):=(.*?)\r?$", re.MULTILINE)


def structure_of(name: str) -> str:
    """What a segment shows, from `label|coded type|coded category`; empty if none of them tells."""
    found = [structure for part in name.split("|") if (structure := structure_named(part))]
    specific = (structure for structure in found if structure not in (TUMOUR, NO_TUMOUR))
    return next(specific, TUMOUR) if found[:1] == [TUMOUR] else next(iter(found), "")


def marks_tumour(names: Sequence[str]) -> bool:
    """False if there are segments, and each is known to be something else."""
    return not names or any(structure_of(name) not in (NO_TUMOUR, RESECTION) for name in names)


def slicer_names(fields: Mapping[str, str]) -> list[str]:
    """The name of each segment in a .seg.nrrd's header, with its coded type."""

    def exists(index: int) -> bool:
        return any(f"Segment{index}_{key}" in fields for key in ("ID", "Name", "LabelValue"))

    names = []
    for index in takewhile(exists, count()):
        coded = re.search(
            r"TerminologyEntry:[^~]*~[^~]*~[^~]*\^([^~^]*)", fields.get(f"Segment{index}_Tags", "")
        )
        names.append(fields.get(f"Segment{index}_Name", "") + (f"|{coded[1]}" if coded else ""))
    return names


def read_slicer_names(path: Path) -> list[str]:
    """Empty for any file but a .seg.nrrd that can be read."""
    if path.suffix.lower() == ".nrrd":
        with suppress(OSError), path.open("rb") as stream:
            header = re.split(rb"\n\r?\n", stream.read(limits.MB), maxsplit=1)[0]
            return slicer_names(dict(_SLICER_FIELD.findall(header.decode("utf-8", "replace"))))
    return []
