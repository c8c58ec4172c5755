"""The files under a folder, without the clutter."""

import os
from collections.abc import Iterator
from pathlib import Path

from radiogenomics.io.results.layout import OURS_FILE

IMAGE_SUFFIXES = (".nii.gz", ".nii", ".nrrd", ".mha")
SIDECAR_SUFFIXES = (".json", ".bval", ".bvec", ".bvals", ".bvecs")
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "dicomdir"}

Unused = dict[Path, str]  # files that are part of no case, and why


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


def sidecars(image: Path, role: str) -> tuple[Path, ...]:
    """The files that a diffusion or perfusion series needs beside it."""
    if role not in ("DWI", "DSC"):
        return ()
    stem = image_stem(image) or image.stem
    suffixes = SIDECAR_SUFFIXES if role == "DWI" else (".json",)
    return tuple(path for suffix in suffixes if (path := image.with_name(stem + suffix)).is_file())
