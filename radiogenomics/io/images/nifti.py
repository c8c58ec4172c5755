"""NIfTI-1 and NIfTI-2. nibabel parses the header; the voxels are inflated straight into their array."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from gzip import BadGzipFile
from pathlib import Path
from typing import IO, Any

import numpy as np
from isal import igzip, isal_zlib
from nibabel.nifti1 import Nifti1Header
from nibabel.nifti2 import Nifti2Header
from nibabel.spatialimages import HeaderDataError

from radiogenomics.core.case import Quality
from radiogenomics.core.errors import InputError
from radiogenomics.io import limits
from radiogenomics.io.images.geometry import is_invertible, largest_gap_mm, nearest_orthogonal
from radiogenomics.io.images.stored import Stored, check_size

FORMS_AGREE_MM = 0.5
SPARE_BYTES = 64 * limits.MB  # before and after the voxels, for extensions and padding
_SECONDS = {8: 1.0, 16: 1e-3, 24: 1e-6}  # by NIfTI's code for the unit of time
_METRES, _MICRONS = 1, 3
_DAMAGE: tuple[Any, ...] = (BadGzipFile, isal_zlib.error)


def read(path: Path, name: str, quality: Quality) -> Stored:
    with _opened(path, name) as stream:
        header, offset = _header(stream, name)
        affine = _affine(header, name, quality)
        stream.read(offset - stream.tell())
        shape, dtype = header.get_data_shape(), header.get_data_dtype()
        content = np.empty(math.prod(shape) * dtype.itemsize, np.uint8)
        if stream.readinto(content) < content.size:
            raise EOFError
        spare = 0
        while chunk := stream.read(limits.MB // 16):  # reaching the end is what checks the CRC
            spare += len(chunk)
            limits.enforce(name, spare, SPARE_BYTES, "bytes beyond what its header describes")
    data = content.view(dtype).reshape(shape, order="F")
    if not dtype.isnative:
        data = data.astype(dtype.newbyteorder())
    slope, intercept = float(header["scl_slope"]), float(np.nan_to_num(header["scl_inter"]))
    if math.isfinite(slope) and slope != 0 and (slope, intercept) != (1, 0):
        data = np.multiply(data, np.float32(slope), dtype=np.float32)
        data += np.float32(intercept)
    step = float(header["pixdim"][4]) * _SECONDS.get(int(header["xyzt_units"]) & 56, 1.0)
    return Stored(data, affine, {"RepetitionTime": step} if len(shape) > 3 and step > 0 else {})


def read_header(path: Path, name: str, quality: Quality) -> tuple[tuple[int, ...], np.ndarray]:
    """The shape and affine. The voxels are read only if the file's length suggests that some are missing."""
    with _opened(path, name) as stream:
        header, offset = _header(stream, name)
        shape, raw = header.get_data_shape(), getattr(stream, "fileobj", stream)
        size = raw.seek(-4, os.SEEK_END) + 4
        if raw is not stream:
            size = int.from_bytes(raw.read(4), "little")  # a gzip ends with its inflated size
    if size != offset + math.prod(shape) * header.get_data_dtype().itemsize:
        read(path, name, Quality())
    return shape, _affine(header, name, quality)


@contextmanager
def _opened(path: Path, name: str) -> Iterator[Any]:
    with path.open("rb") as raw:
        magic = raw.peek(2)[:2]
        if not magic:
            raise InputError(f"{name} is an empty file.")
        try:
            yield igzip.GzipFile(fileobj=raw) if magic == b"\x1f\x8b" else raw
        except EOFError as error:
            raise InputError(f"{name} is truncated: it ends before its last voxel. Copy it again.") from error
        except _DAMAGE as error:
            raise InputError(f"{name} is damaged: it cannot be decompressed. Copy it again.") from error


def _header(stream: IO[bytes], name: str) -> tuple[Nifti1Header, int]:
    block = stream.read(Nifti1Header.sizeof_hdr)
    kind = Nifti2Header if block[4:7] == b"n+2" else Nifti1Header
    if kind is Nifti1Header and block[344:347] != b"n+1":
        raise InputError(f"{name} is not a NIfTI file, or is cut off inside its header.")
    block += stream.read(kind.sizeof_hdr - len(block))
    if len(block) < kind.sizeof_hdr:
        raise EOFError
    header = kind(block, check=False)
    try:
        shape, dtype, offset = header.get_data_shape(), header.get_data_dtype(), header.get_data_offset()
    except (HeaderDataError, KeyError, ValueError, OverflowError) as error:
        raise InputError(f"{name} has a damaged header.") from error
    if dtype.kind not in "iuf":
        raise InputError(f"{name} holds colours or complex numbers, not intensities.")
    check_size(name, shape, dtype.itemsize)
    limits.enforce(name, offset, SPARE_BYTES, "bytes of header")
    return header, max(offset, kind.single_vox_offset)


def _affine(header: Nifti1Header, name: str, quality: Quality) -> np.ndarray:
    """The sform if it is set, else the qform."""
    header["pixdim"][0] = -1 if header["pixdim"][0] < 0 else 1
    header["pixdim"][1:4] = np.abs(header["pixdim"][1:4])
    forms = [header.get_sform()] if header["sform_code"] > 0 else []
    if header["qform_code"] > 0 and np.linalg.norm([header[f"quatern_{part}"] for part in "bcd"]) < 1 + 1e-7:
        forms.append(header.get_qform())
    forms = [form for form in forms if is_invertible(form)]
    shape = (*header.get_data_shape(), 1, 1)[:3]
    if not forms:
        forms = [header.get_base_affine()]
        if header["sform_code"] > 0 or not is_invertible(forms[0]):
            raise InputError(f"{name} has no usable voxel size or orientation in its header.")
        quality.doubts.append(f"{name} has no orientation in its header, so left and right may be swapped")
    affine = forms[0]
    if len(forms) == 2 and (gap := largest_gap_mm(affine, forms[1], shape)) > FORMS_AGREE_MM:
        # A qform cannot hold a shear, so that alone is no disagreement.
        unsheared = nearest_orthogonal(affine)
        if largest_gap_mm(unsheared, forms[1], shape) > FORMS_AGREE_MM:
            quality.doubts.append(f"the qform and sform of {name} differ by {gap:.1f} mm; the sform was used")
    # Programs often set a unit without meaning it, so it counts only where the voxel size bears it out.
    unit, step = int(header["xyzt_units"]) & 7, np.abs(affine[:3, :3]).max()
    affine[:3] *= 1e3 if unit == _METRES and step < 0.05 else 1e-3 if unit == _MICRONS and step > 50 else 1
    return affine
