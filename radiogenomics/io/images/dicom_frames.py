"""Enhanced multi-frame DICOM files, one of which may hold several echoes, or water and fat."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from pydicom import Dataset, dcmread
from pydicom.encaps import encapsulate, generate_frames

from radiogenomics.io.sources.acquisition import components

_PER_FRAME = "PerFrameFunctionalGroupsSequence"
# A converted classic series keeps its old attributes in the last of these.
_TELLING_GROUPS = (
    "MREchoSequence",
    "MRImageFrameTypeSequence",
    "UnassignedPerFrameConvertedAttributesSequence",
)


def read_frame_fields(path: Path) -> list[dict[str, Any]]:
    """Fields of a Header for each kind of frame in a file; none if it does not describe its frames."""
    dataset = dcmread(path, stop_before_pixels=True, force=True)
    frames, kinds = dataset.get(_PER_FRAME), _kinds(dataset)
    return [
        _fields(dataset, [frames[index] for index in indices], kind if len(kinds) > 1 else "")
        for kind, indices in kinds.items()
    ]


def write_frames(source: Path, kind: str, target: Path) -> None:
    """Copy a file with only this kind of its frames. dcm2niix does not tell all kinds apart."""
    dataset = dcmread(source, force=True)
    indices, frames = _kinds(dataset)[kind], dataset.PerFrameFunctionalGroupsSequence
    if dataset.file_meta.TransferSyntaxUID.is_encapsulated:
        pixels = list(generate_frames(dataset.PixelData, number_of_frames=len(frames)))
        dataset.PixelData = encapsulate([pixels[index] for index in indices])
    else:
        size = dataset.Rows * dataset.Columns * dataset.SamplesPerPixel * dataset.BitsAllocated // 8
        if len(dataset.PixelData) < size * len(frames):
            raise EOFError
        dataset.PixelData = b"".join(
            dataset.PixelData[index * size : (index + 1) * size] for index in indices
        )
    dataset.PerFrameFunctionalGroupsSequence = [frames[index] for index in indices]
    dataset.NumberOfFrames = len(indices)
    dataset.save_as(target)


def _kinds(dataset: Dataset) -> dict[str, list[int]]:
    """The frames' indices, under a name for their echo and component."""
    frames, kinds = dataset.get(_PER_FRAME) or [], defaultdict(list)
    if len(_positions(frames)) in (0, len(frames)):
        return {"": list(range(len(frames)))} if frames else {}
    for index, frame in enumerate(frames):
        places = [item for group in _TELLING_GROUPS for item in frame.get(group) or ()]
        frame_type, echo = _frame_type(places), _numbers(places, "EffectiveEchoTime", "EchoTime")
        parts = [*map(str, echo), *components(frame_type), *{"DERIVED", "ADC"}.intersection(frame_type)]
        kinds[" ".join(sorted(parts)) or "other"].append(index)
    return kinds


def _fields(dataset: Dataset, frames: list[Dataset], kind: str) -> dict[str, Any]:
    shared = dataset.get("SharedFunctionalGroupsSequence") or [Dataset()]
    groups = [
        group for part in (shared[0], frames[0]) for group in part if group.keyword and group.VR == "SQ"
    ]
    places = [item for group in groups for item in group.value[:1]] + [dataset]
    turns = _of_frames(frames, "PlaneOrientationSequence", "ImageOrientationPatient")
    positions, orientation = _positions(frames), _numbers(places, "ImageOrientationPatient")
    is_stack = len(positions) > 1 and not (len(turns) and np.ptp(turns, axis=0).max() > 0.01)
    stack = []
    if is_stack and len(orientation) == 6:
        heights = positions @ np.cross(orientation[:3], orientation[3:])
        stack = [*orientation, *positions[heights.argmin()].tolist(), *positions[heights.argmax()].tolist()]
    timing = [("RepetitionTime",), ("EffectiveEchoTime", "EchoTime"), ("InversionTimes", "InversionTime")]
    technique = "EP" * (_value(places, "EchoPlanarPulseSequence") == "YES")
    technique += "GR" * (_value(places, "EchoPulseSequence") == "GRADIENT")
    has_agent = _value(places, "ContrastBolusAgentAdministered") == "YES"
    return {
        "frames": len(frames),
        "kind": kind,
        "slices": len(positions) if is_stack else 1,
        "stack": tuple(stack),
        "timing": tuple(next(iter(_numbers(places, *keywords)), None) for keywords in timing),
        "voxel_mm": (*_numbers(places, "PixelSpacing"), *_numbers(places, "SliceThickness")),
        "technique": technique or str(_value(places, "ScanningSequence") or ""),
        "contrast_agent": "yes" if has_agent else str(_value(places, "ContrastBolusAgent") or ""),
        "image_type": (*_frame_type(places), *([] if kind else _frame_type([dataset]))),
    }


def _frame_type(places: list[Dataset]) -> list[str]:
    values = [_value(places, keyword) for keyword in ("FrameType", "ComplexImageComponent")]
    values[0] = values[0] or _value(places, "ImageType")
    return [str(part).upper() for value in values if value for part in np.ravel(value)]


def _value(places: list[Dataset], *keywords: str) -> Any:
    return next((found for place in places for word in keywords if (found := place.get(word))), None)


def _numbers(places: list[Dataset], *keywords: str) -> list[float]:
    return list(map(float, np.ravel(_value(places, *keywords) or [])))


def _of_frames(frames: list[Dataset], group: str, keyword: str) -> np.ndarray:
    return np.array([frame[group][0][keyword].value for frame in frames if group in frame], float)


def _positions(frames: list[Dataset]) -> np.ndarray:
    """The frames' distinct positions."""
    positions = _of_frames(frames, "PlanePositionSequence", "ImagePositionPatient")
    return positions[np.unique(positions.round(1), axis=0, return_index=True)[1]]
