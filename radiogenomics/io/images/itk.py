"""NRRD and MetaImage, through SimpleITK."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK

from radiogenomics.core.case import Quality
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Volume
from radiogenomics.io.images.stored import LPS_TO_RAS, Segment, Stored, check_size
from radiogenomics.io.sources.segment_names import slicer_names

# The checksum of such a file would miss a change to its voxels.
_DETACHED = re.compile(rb"^(data ?file *:|ElementDataFile *= *(?! |LOCAL))", re.MULTILINE | re.IGNORECASE)


def read(path: Path, name: str, quality: Quality) -> Stored:
    reader, _, affine = _open(path, name)
    try:
        image = reader.Execute()
    except RuntimeError as error:
        raise InputError(f"{name} is truncated or damaged. Copy it again.") from error
    return Stored(_voxels(image), affine, segments=_slicer_segments(reader))


def from_itk(image: SimpleITK.Image, name: str) -> Stored:
    return Stored(_voxels(image), _affine(image, name))


def to_itk(volume: Volume) -> SimpleITK.Image:
    image, affine = SimpleITK.GetImageFromArray(volume.data.T), LPS_TO_RAS @ volume.affine
    image.SetOrigin(affine[:3, 3].tolist())
    image.SetSpacing(volume.grid.spacing.tolist())
    image.SetDirection((affine[:3, :3] / volume.grid.spacing).ravel().tolist())
    return image


def read_header(path: Path, name: str, quality: Quality) -> tuple[tuple[int, ...], np.ndarray]:
    return _open(path, name)[1:]


def _open(path: Path, name: str) -> tuple[Any, tuple[int, ...], np.ndarray]:
    with path.open("rb") as stream:
        if _DETACHED.search(stream.read(2**16)):
            raise InputError(f"{name} keeps its voxels in another file. Save it as a single file.")
    reader: Any = SimpleITK.ImageFileReader()
    reader.SetFileName(str(path))
    try:
        reader.ReadImageInformation()
    except RuntimeError as error:
        raise InputError(f"{name} is empty, damaged, or not a NRRD or MetaImage file.") from error
    shape, affine = (*reader.GetSize(), reader.GetNumberOfComponents()), _affine(reader, name)
    check_size(name, shape, 8 if "64" in SimpleITK.GetPixelIDValueAsString(reader.GetPixelID()) else 4)
    return reader, shape, affine


def _voxels(image: SimpleITK.Image) -> np.ndarray:
    data = SimpleITK.GetArrayFromImage(image).T
    return np.moveaxis(data, 0, -1) if data.ndim > image.GetDimension() else data


def _affine(image_or_reader: Any, name: str) -> np.ndarray:
    header, affine, axes = image_or_reader, np.eye(4), image_or_reader.GetDimension()
    if axes < 3:
        raise InputError(f"{name} is a single picture, not a volume.")
    affine[:3, :3] = np.reshape(header.GetDirection(), (axes, axes))[:3, :3] * header.GetSpacing()[:3]
    affine[:3, 3] = header.GetOrigin()[:3]
    return LPS_TO_RAS @ affine


def _slicer_segments(reader: Any) -> list[Segment]:
    """3D Slicer names the segments of a .seg.nrrd in its header."""
    fields = {key: reader.GetMetaData(key) for key in reader.GetMetaDataKeys()}
    is_layered, segments = reader.GetNumberOfComponents() > 1, []
    for index, name in enumerate(slicer_names(fields)):
        if (label := fields.get(f"Segment{index}_LabelValue", "")).isdecimal():
            layer = int(fields.get(f"Segment{index}_Layer", 0))
            segments.append(Segment(name, index + 1 if is_layered else int(label), layer, int(label)))
        else:  # older versions gave each segment a layer of its own
            segments.append(Segment(name, index + 1, index, None))
    return segments if is_layered or len(segments) == 1 or all(s.value for s in segments) else []
