"""The masks that the user has put in a case's folder, and which scans each was drawn on."""

import os
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from radiogenomics.core.case import Quality
from radiogenomics.core.ids import id_key
from radiogenomics.core.sequences import ANCHOR_ORDER
from radiogenomics.io.files import checksum, write_bytes
from radiogenomics.io.results import layout
from radiogenomics.io.results.ledger import Ledger
from radiogenomics.io.sources.files import image_stem
from radiogenomics.io.sources.vocabulary import words

CORRECTED_FILE = "segmentation_corrected.nii.gz"
CORRECTION_NAME = re.compile(
    r"segmentation([ _-]?corrected)?(\.nii(\.gz)?)?(\.seg)?\.(nii|nii\.gz|nrrd|mha)", re.IGNORECASE
)
_SET_ASIDE = re.compile(r"segmentation_earlier_\d+\.nii\.gz")
_MEANT_AS_MASK = re.compile("seg|correct|edit|fix|untitled", re.IGNORECASE)
# RFC 1952: gzip has a ten-byte header, then a comment if this flag is set, and ends in its CRC and size.
_HEADER, _TRAILER, _COMMENT_FLAG = 10, 8, 0x10


@dataclass(frozen=True)
class Correction:
    path: Path
    checksum: str
    drawn_on: dict[str, str]  # the checksums of the scans that were shown; empty if none ever was

    def holds_for(self, scans: Mapping[str, str]) -> bool:
        """Whether the scan that it lies on is the same, and no other that was shown has been replaced."""
        same_anchor = (
            len({next((s for s in ANCHOR_ORDER if s in of), "") for of in (self.drawn_on, scans)}) == 1
        )
        unchanged = all(scans.get(name, digest) == digest for name, digest in self.drawn_on.items())
        return not self.drawn_on or (same_anchor and unchanged)


@dataclass
class UserMasks:
    corrections: list[Correction] = field(default_factory=list)  # the newest, which counts, comes first
    unused: Quality = field(default_factory=Quality)  # names every other image that the user has put there

    @property
    def newest(self) -> Correction | None:
        return self.corrections[0] if self.corrections else None


def find_user_masks(ledger: Ledger, case_ids: Sequence[str]) -> tuple[dict[str, UserMasks], list[str]]:
    """Each case's masks, and a line for each mask in the result folder that belongs to no case."""
    found = {case_id: masks_of_case(ledger, case_id) for case_id in case_ids}
    spelt = defaultdict(str, {id_key(case_id): case_id for case_id in case_ids})
    homeless = [name for name in _listing(ledger.root) if CORRECTION_NAME.fullmatch(name)]
    for name in _listing(ledger.root / layout.CASES):
        folder, case_id = layout.case_folder(ledger.root, name), spelt[id_key(name)]
        if image_stem(folder) is not None:
            homeless.append(f"{layout.CASES}/{name}")
        elif name not in found and not (case_id and is_same(folder, folder.with_name(case_id))):
            names = [layout.case_file(name, one.path.name) for one in masks_of_case(ledger, name).corrections]
            if case_id:
                advice = f"was not used; move it to {layout.CASES}/{case_id}"
                found[case_id].unused.doubts += [f"{mask} {advice}" for mask in names]
            else:
                homeless += names
    return found, [f"{name} was not used: it is in the folder of no present case." for name in homeless]


def known_cases(ledger: Ledger) -> list[str]:
    """Every case that the folder holds, or has held."""
    return [*_listing(ledger.root / layout.CASES), *ledger.case_ids]


def masks_of_case(ledger: Ledger, case_id: str) -> UserMasks:
    """The images in a case's folder that we did not write."""
    folder, known, masks = layout.case_folder(ledger.root, case_id), ledger.case(case_id), UserMasks()
    outputs, saved = set(layout.case_outputs(case_id)), []
    for name in _listing(folder):
        path, stem = folder / name, image_stem(folder / name)
        if stem is None or layout.case_file(case_id, name) in outputs or _SET_ASIDE.fullmatch(name):
            continue
        if CORRECTION_NAME.fullmatch(name) and path.is_file():
            saved += [path] if name != layout.SEGMENTATION_FILE or _is_edited(ledger, case_id) else []
        elif _MEANT_AS_MASK.search(stem) or words(stem) & {"mask", "tumour"}:
            masks.unused.doubts.append(f"{name} was not used; a correction must be named {CORRECTED_FILE}")
        else:
            masks.unused.notes.append(f"{name} in the case's folder was not used")
    for path in sorted(saved, key=_modified, reverse=True):
        digest = checksum(path)
        drawn_on = known.get("drawn_on", {}).get(digest) or known.get("shown", {})
        masks.corrections.append(Correction(path, digest, drawn_on))
    masks.unused.notes += [f"{older.path.name} was not used, being older" for older in masks.corrections[1:]]
    return masks


def keep_corrections(ledger: Ledger, case_id: str) -> None:
    """Tie each correction to the scans now shown, unless it is tied already, and move any edit out of harm.

    An edited segmentation.nii.gz becomes the corrected mask. Of two corrections, the older is set aside.
    """
    folder, known = layout.case_folder(ledger.root, case_id), ledger.case(case_id)
    edited, corrected = folder / layout.SEGMENTATION_FILE, folder / CORRECTED_FILE
    corrections = masks_of_case(ledger, case_id).corrections
    ties = {one.checksum: one.drawn_on for one in corrections}
    edits = {one.checksum: known.get("shown", {}) for one in corrections if one.path == edited}
    if ties:
        ledger.note_case(case_id, drawn_on=known.get("drawn_on", {}) | ties | edits)
        ledger.flush()
    if edits and os.path.lexists(corrected):
        spares = (folder / f"segmentation_earlier_{number}.nii.gz" for number in count(1))
        min(corrected, edited, key=_modified).rename(next(p for p in spares if not os.path.lexists(p)))
    if edits and edited.exists():
        edited.rename(corrected)


def write_segmentation(path: Path, nifti_gz: bytes) -> None:
    """Write the mask with a gzip comment that quotes its checksum. An editor's save drops the comment.

    The mark travels in the file, so even without the ledger our mask is not taken for an edit.
    """
    header = bytearray(nifti_gz[:_HEADER])
    header[3] |= _COMMENT_FLAG
    write_bytes(path, bytes(header) + _mark(nifti_gz) + nifti_gz[_HEADER:])


def has_our_mark(path: Path) -> bool:
    return path.is_file() and (content := path.read_bytes()).startswith(_mark(content), _HEADER)


def is_same(first: Path, second: Path) -> bool:
    """Whether two names are of one existing file, as P01 and p01 are on Windows and macOS."""
    return first.exists() and second.exists() and first.samefile(second)


def _is_edited(ledger: Ledger, case_id: str) -> bool:
    name = layout.case_file(case_id, layout.SEGMENTATION_FILE)
    return not (ledger.owns(name) if name in ledger.files else has_our_mark(ledger.root / name))


def _listing(folder: Path) -> list[str]:
    return sorted(p.name for p in folder.iterdir() if not p.name.startswith(".")) if folder.is_dir() else []


def _mark(nifti_gz: bytes) -> bytes:
    return f"radiogenomics {nifti_gz[-_TRAILER:].hex()}\0".encode()


def _modified(path: Path) -> int:
    return path.lstat().st_mtime_ns
