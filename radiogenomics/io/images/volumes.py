"""The one image reader, and the one writer."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

import nibabel as nib
import numpy as np
from isal import isal_zlib

from radiogenomics.core.case import Quality, Scan
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Grid, Image, Series, Volume
from radiogenomics.io import limits
from radiogenomics.io.files import is_disk_full, write_bytes
from radiogenomics.io.images.geometry import is_invertible, orthogonalise
from radiogenomics.io.images.stored import Stored, shape_text

_NIFTI_HEADER_BYTES = 352


def file_scan(path: Path) -> Scan:
    return Scan((path,), path.name)


def read_image(scan: Scan, quality: Quality, series: bool = False) -> Image:
    """A scan's voxels as float32, in the axis order in which they are stored. NaN and negatives stay.

    Only a `series` may have a fourth axis. Repairs and doubts about the header are added to `quality`.
    """
    return _as_image(to_volume(read_file(scan, quality), scan, quality, series=series))


def read_stored(scan: Scan, quality: Quality, *, labels: bool = False) -> Volume:
    """Like `read_image`, in the file's own data type and without a copy. `labels` are never interpolated."""
    return to_volume(read_file(scan, quality), scan, quality, labels=labels)


def read_series(scan: Scan, quality: Quality) -> Series:
    stored = read_file(scan, quality)
    texts, described = {}, []
    with _reading(scan):
        for path in scan.paths[1:] if scan.dicom_series is None else ():
            limits.enforce(
                f"A sidecar of {scan.name}", path.stat().st_size, limits.MAX_SIDECAR_BYTES, "bytes"
            )
            text = texts[path.suffix.lower().removesuffix("s")] = path.read_text("utf-8-sig", "replace")
            described += [text] if path.suffix == ".json" else []
    try:
        for text in described:
            stored.sidecar |= json.loads(text, strict=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"The JSON sidecar of {scan.name} cannot be read.") from error
    image = _as_image(to_volume(stored, scan, quality, series=True))
    return Series(image, stored.sidecar, texts.get(".bval", stored.bval), texts.get(".bvec", stored.bvec))


def read_grid(scan: Scan, quality: Quality, *, series: bool = False) -> Grid:
    """An image file's grid, from its header alone. Refuses what `read_image` would refuse for its header."""
    with _reading(scan):
        shape, affine = _format(scan.paths[0]).read_header(scan.paths[0], scan.name, quality)
    return Grid(_checked_shape(shape, scan, series=series)[:3], affine)


def read_file(scan: Scan, quality: Quality) -> Stored:
    """A scan as its format's module gives it."""
    with _reading(scan):
        if scan.dicom_series is not None:
            from radiogenomics.io.images import dicom

            return dicom.read(scan, quality)
        stored: Stored = _format(scan.paths[0]).read(scan.paths[0], scan.name, quality)
    return stored


def to_volume(
    stored: Stored, scan: Scan, quality: Quality, *, series: bool = False, labels: bool = False
) -> Volume:
    """Three axes at right angles, or four for a `series`."""
    data = stored.data.reshape(_checked_shape(stored.data.shape, scan, series=series))
    if scan.channel is not None:
        data = data[..., scan.channel]
    if not is_invertible(stored.affine):
        raise InputError(f"{scan.name} has no usable voxel size or orientation in its header.")
    return orthogonalise(Volume(data, stored.affine), scan.name, quality, labels=labels)


def _checked_shape(shape: tuple[int, ...], scan: Scan, *, series: bool) -> tuple[int, ...]:
    """The shape without any axis of length one beyond the third."""
    beyond = tuple(size for size in shape[3:] if size > 1)
    if len(beyond) > (series or scan.channel is not None):
        raise InputError(
            f"{scan.name} has the shape {shape_text(shape)}, but one volume is expected. "
            "Split it, or name its channels in a dataset.json or a manifest."
        )
    if scan.channel is not None and not (beyond and scan.channel < beyond[0]):
        raise InputError(f"{scan.name} has the shape {shape_text(shape)}, so no channel {scan.channel}.")
    return (*shape, 1, 1)[:3] + beyond


def _as_image(volume: Volume) -> Image:
    return Image(volume.data.astype(np.float32, copy=False), volume.affine)


def _format(path: Path) -> ModuleType:
    module = "itk" if path.suffix.lower() in (".nrrd", ".nhdr", ".mha", ".mhd") else "nifti"
    return import_module(f"radiogenomics.io.images.{module}")


@contextmanager
def _reading(scan: Scan) -> Iterator[None]:
    """The system's own message would give the source path away."""
    try:
        yield
    except OSError as error:
        if is_disk_full(error):
            raise
        raise InputError(f"{scan.name} cannot be read: {error.strerror or 'it is damaged'}.") from error


def to_nifti(volume: Volume) -> nib.Nifti1Image:
    """With a fresh header, so that nothing of the source's header travels with it."""
    nifti = nib.Nifti1Image(volume.data, volume.affine, dtype=volume.data.dtype)
    nifti.set_qform(volume.affine, code="scanner")
    nifti.set_sform(volume.affine, code="scanner")
    nifti.header.set_xyzt_units("mm")
    return nifti


def encode_nifti(volume: Volume) -> bytes:
    """The content of a .nii.gz."""
    nifti = to_nifti(volume)
    # nibabel's own writer would copy the voxels slice by slice, which takes as long as compressing them.
    nifti.header.set_data_offset(_NIFTI_HEADER_BYTES)
    nifti.header.set_slope_inter(1, 0)
    header = nifti.header.binaryblock.ljust(_NIFTI_HEADER_BYTES, b"\0")
    gzip = isal_zlib.compressobj(0, wbits=31)  # levels 1 and 2 now and then give other bytes for one input
    return b"".join([gzip.compress(header), gzip.compress(volume.data.ravel("F").data), gzip.flush()])


def write_volume(path: Path, volume: Volume) -> None:
    write_bytes(path, encode_nifti(volume))
