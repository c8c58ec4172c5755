"""Enhanced MR keeps a series in one file, and its timing and geometry in functional groups (PS3.3 C.8.13)."""

from pathlib import Path
from typing import Any

import numpy as np
from pydicom import Dataset, dcmread


def read_frame_fields(path: Path) -> dict[str, Any]:
    """What a multi-frame file says of its first frame, and its number of slices, as fields of a Header."""
    dataset = dcmread(path, stop_before_pixels=True, force=True)
    shared = dataset.get("SharedFunctionalGroupsSequence") or [Dataset()]
    frames = dataset.get("PerFrameFunctionalGroupsSequence") or []
    if not frames:
        return {}
    # A converted classic series keeps its old attributes in a group, so all are searched alike.
    groups = [
        group for part in (shared[0], frames[0]) for group in part if group.keyword and group.VR == "SQ"
    ]
    places = [item for group in groups for item in group.value[:1]] + [dataset]

    def value(*keywords: str) -> Any:
        return next((found for place in places for word in keywords if (found := place.get(word))), None)

    def numbers(*keywords: str) -> list[float]:
        return np.ravel(value(*keywords) or []).astype(float).tolist()

    def of_frames(group: str, keyword: str) -> np.ndarray:
        return np.array([frame[group][0][keyword].value for frame in frames if group in frame], float)

    turns = of_frames("PlaneOrientationSequence", "ImageOrientationPatient")
    positions = np.unique(of_frames("PlanePositionSequence", "ImagePositionPatient").round(1), axis=0)
    is_stack = len(positions) > 1 and not (len(turns) and np.ptp(turns, axis=0).max() > 0.01)
    timing = [("RepetitionTime",), ("EffectiveEchoTime", "EchoTime"), ("InversionTimes", "InversionTime")]
    technique = "EP" * (value("EchoPlanarPulseSequence") == "YES")
    technique += "GR" * (value("EchoPulseSequence") == "GRADIENT")
    has_agent = value("ContrastBolusAgentAdministered") == "YES"
    return {
        "slices": len(positions) if is_stack else 1,
        "timing": tuple(next(iter(numbers(*keywords)), None) for keywords in timing),
        "voxel_mm": (*numbers("PixelSpacing"), *numbers("SliceThickness")),
        "technique": technique or str(value("ScanningSequence") or ""),
        "contrast_agent": "yes" if has_agent else str(value("ContrastBolusAgent") or ""),
        "image_type": (*map(str, np.ravel(dataset.ImageType)), str(value("ComplexImageComponent"))),
    }
