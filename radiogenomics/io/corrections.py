"""Telling the masks that we wrote from those that the user has edited, and keeping every edit."""

from itertools import count
from pathlib import Path

from radiogenomics.io.atomic import write_bytes

SEGMENTATION = "segmentation.nii.gz"
CORRECTED = "segmentation_corrected"
ENDINGS = (".nii.gz", ".nii", ".nrrd", ".seg.nrrd")

# RFC 1952: gzip has a ten-byte header, then a comment if this flag is set, and ends in its CRC and size.
_HEADER, _TRAILER, _COMMENT_FLAG = 10, 8, 0x10


def write_segmentation(folder: Path, nifti_gz: bytes) -> None:
    """Write the mask with a gzip comment that quotes its checksum. An editor's save drops the comment.

    The mark travels in the file, so neither a crash nor a deleted cache can make an edit look like ours.
    """
    keep_edit(folder)
    header = bytearray(nifti_gz[:_HEADER])
    header[3] |= _COMMENT_FLAG
    write_bytes(folder / SEGMENTATION, bytes(header) + _mark(nifti_gz) + nifti_gz[_HEADER:])


def keep_edit(folder: Path) -> None:
    """Make an edited segmentation.nii.gz the corrected mask. Of two corrections, the older is set aside."""
    edited, corrected = folder / SEGMENTATION, folder / f"{CORRECTED}.nii.gz"
    if not edited.exists() or (content := edited.read_bytes()).startswith(_mark(content), _HEADER):
        return
    if corrected.exists():
        spare = next(
            path for n in count(1) if not (path := folder / f"segmentation_earlier_{n}.nii.gz").exists()
        )
        min(corrected, edited, key=_modified).rename(spare)
    if edited.exists():
        edited.rename(corrected)


def corrected_mask(folder: Path) -> Path | None:
    """The user's most recently saved correction."""
    saved = [path for ending in ENDINGS if (path := folder / f"{CORRECTED}{ending}").exists()]
    return max(saved, key=_modified, default=None)


def _mark(nifti_gz: bytes) -> bytes:
    return f"radiogenomics {nifti_gz[-_TRAILER:].hex()}\0".encode()


def _modified(path: Path) -> int:
    return path.stat().st_mtime_ns
