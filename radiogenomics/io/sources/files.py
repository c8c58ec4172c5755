"""The files under a folder, without the clutter."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from pathlib import Path
from typing import Any

from radiogenomics.io import limits
from radiogenomics.io.results.layout import OURS_FILE

IMAGE_SUFFIXES = (".nii.gz", ".nii", ".nrrd", ".mha")
SIDECAR_SUFFIXES = (".json", ".bval", ".bvec", ".bvals", ".bvecs")
_NEVER_DICOM = (
    *SIDECAR_SUFFIXES,
    ".csv",
    ".tsv",
    ".xlsx",
    ".txt",
    ".md",
    ".toml",
    ".html",
    ".pdf",
    ".png",
    ".zip",
)
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "dicomdir"}

Unused = dict[Path, str]  # files that are part of no case, and why
# Of an image that is not used, only the first of these leaves open that it is one of the sequences.
NAMELESS = "its name is not understood"
RULED_OUT = "is a localiser, a map, phase, fat, a short echo or another image that is not measured"
_MOST_ENTITIES = 8


def walk(root: Path, unused: Unused) -> Iterator[Path]:
    """In order of name. Links are followed, but not in circles; our own result folders are passed over."""
    pending: list[tuple[Path, tuple[str, ...]]] = [(root, ())]
    while pending:
        folder, above = pending.pop()
        real = os.path.realpath(folder)
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            unused[folder] = f"cannot be opened: {error.strerror}"
            continue
        names = {entry.name for entry in entries}
        if real in above or (OURS_FILE in names and folder != root):
            continue
        for entry in entries:
            if entry.name.startswith(".") or entry.name.lower() in _CLUTTER:
                continue
            if not entry.is_dir():
                # A broken link must fail its case; a pipe would hang.
                if entry.is_file() or entry.is_symlink():
                    yield folder / entry.name
            elif not (entry.name == "sourcedata" and "dataset_description.json" in names):
                pending.append((folder / entry.name, (*above, real)))


def image_stem(path: Path) -> str | None:
    """An image file's name without its suffix; None for any other file."""
    name = path.name
    return next((name[: -len(suffix)] for suffix in IMAGE_SUFFIXES if name.lower().endswith(suffix)), None)


def may_be_dicom(path: Path) -> bool:
    return not path.name.lower().endswith((*IMAGE_SUFFIXES, *_NEVER_DICOM))


def sidecars(image: Path, role: str) -> tuple[Path, ...]:
    """The files that a diffusion or perfusion series needs. Of two with one suffix, the later overrides."""
    suffixes = {"DWI": SIDECAR_SUFFIXES, "DSC": (".json",)}.get(role, ())
    found = {suffix: applicable(image, suffix) for suffix in suffixes}
    return tuple(
        path for suffix, paths in found.items() for path in (paths if suffix == ".json" else paths[-1:])
    )


def applicable(image: Path, suffix: str) -> list[Path]:
    """An image's sidecars with this suffix: any that it inherits in BIDS, from the top down, then its own."""
    stem = image_stem(image) or image.stem
    *entities, kind = stem.split("_")
    places, above = [(image.parent, [stem])], image.parts[-2:-5:-1]
    if stem.startswith("sub-") and 0 < len(entities) <= _MOST_ENTITIES and entities[0] in above:
        subsets = [subset for size in range(len(entities) + 1) for subset in combinations(entities, size)]
        names = ["_".join([*subset, kind]) for subset in subsets]
        root, *below = reversed(image.parents[: above.index(entities[0]) + 2])
        general = [name for name in names if not name.startswith(("sub-", "ses-"))]
        places = [(root, general), *((folder, names) for folder in below)]
    # As text, because making so many paths would double the time that finding an archive's cases takes.
    paths = (f"{folder}{os.sep}{name}{suffix}" for folder, names in places for name in names)
    return list(map(Path, filter(os.path.isfile, paths)))


def sidecar_fields(image: Path) -> dict[str, Any]:
    """What an image's JSON sidecars say. One that cannot be read says nothing."""
    fields: dict[str, Any] = {}
    for path in applicable(image, ".json"):
        with suppress(ValueError, TypeError, RecursionError):
            fields |= json.loads(limits.read_within(path, limits.MAX_SIDECAR_BYTES), strict=False)
    return fields
