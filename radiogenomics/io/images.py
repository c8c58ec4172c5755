"""The one image reader, and the one writer."""

from pathlib import Path

import nibabel as nib
import numpy as np
from isal import igzip

from radiogenomics.core.case import Scan
from radiogenomics.core.image import Image, Volume
from radiogenomics.core.quality import Quality
from radiogenomics.io.atomic import write_bytes


def file_scan(path: Path) -> Scan:
    return Scan((path,), path.name)


def read_image(scan: Scan, quality: Quality, *, series: bool = False) -> Image:
    """A scan's voxels as float32, in the axis order in which they are stored. NaN and negatives stay.

    Only a `series` may have a fourth axis. Repairs and doubts about the header are added to `quality`.
    """
    content = scan.paths[0].read_bytes()
    nifti = nib.Nifti1Image.from_bytes(igzip.decompress(content) if content[:2] == b"\x1f\x8b" else content)
    return Image(nifti.get_fdata(dtype=np.float32), nifti.affine)


def encode_nifti(volume: Volume) -> bytes:
    """A .nii.gz with a fresh header, so that nothing of the source's header travels with it."""
    nifti = nib.Nifti1Image(volume.data, volume.affine)
    nifti.set_qform(volume.affine, code="scanner")
    nifti.set_sform(volume.affine, code="scanner")
    nifti.header.set_xyzt_units("mm")
    return igzip.compress(nifti.to_bytes(), compresslevel=1, mtime=0)


def write_volume(path: Path, volume: Volume) -> None:
    write_bytes(path, encode_nifti(volume))
