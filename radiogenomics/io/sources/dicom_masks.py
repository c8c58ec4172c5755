"""DICOM SEG and RTSTRUCT files: whether they outline a tumour, and on which series."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pydicom import Dataset

from radiogenomics.core.case import Quality, Scan
from radiogenomics.io import limits
from radiogenomics.io.images.dicom_headers import Header, is_even, read_up_to
from radiogenomics.io.sources.choice import Candidate
from radiogenomics.io.sources.dicom_series import DicomSeries
from radiogenomics.io.sources.segment_names import NO_TUMOUR_SEGMENT, marks_tumour
from radiogenomics.io.sources.vocabulary import MASK, NO_TUMOUR

_SEGMENT_SEQUENCE, _ROI_OBSERVATIONS = 0x00620002, 0x30060080


class Outlines(NamedTuple):
    names: list[str]
    series: list[str]  # the UIDs of those that it was drawn on
    frames_of_reference: set[str]


def read_outlines(header: Header) -> Outlines:
    """What a mask's header says. A damaged one says nothing, and fails its case when it is read."""
    from radiogenomics.io.images.dicom import segment_names
    from radiogenomics.io.images.rtstruct import roi_structures

    try:
        with warnings.catch_warnings(action="ignore"):  # they would quote the values
            if header.modality == "SEG":
                dataset = read_up_to(header.path, _SEGMENT_SEQUENCE)
                series = _uids(dataset.get("ReferencedSeriesSequence", []))
                return Outlines(segment_names(dataset), series, {header.frame_of_reference})
            limits.enforce("", header.path.stat().st_size, limits.MAX_RTSTRUCT_BYTES, "bytes")
            dataset = read_up_to(header.path, _ROI_OBSERVATIONS)
            frames = dataset.get("ReferencedFrameOfReferenceSequence", [])
            studies = [study for frame in frames for study in frame.get("RTReferencedStudySequence", [])]
            series = [uid for study in studies for uid in _uids(study.get("RTReferencedSeriesSequence", []))]
            spaces = {
                str(roi.get("ReferencedFrameOfReferenceUID", "")) for roi in dataset.StructureSetROISequence
            }
            return Outlines([*roi_structures(dataset).values(), NO_TUMOUR], series, spaces)
    except Exception:  # pydicom has no one exception for damaged files
        return Outlines([], [], set())


def dicom_mask(mask: DicomSeries, others: Sequence[DicomSeries]) -> Candidate:
    """A SEG or RTSTRUCT as a candidate for the case that has these other series."""
    header, outlines, quality = mask.first, read_outlines(mask.first), Quality()
    name = f"series {header.series_number} ({MASK})"
    if len(mask.headers) > 1:
        quality.doubts.append(f"{name} has {len(mask.headers)} files, of which only the first was read")
    referred = [one for one in others if one.first.series in outlines.series]
    drawn = [one for one in referred if one.first.modality in ("MR", "")]
    spaces = {one.first.frame_of_reference for one in others if one.first.modality in ("MR", "")} - {""}
    refusal = "" if marks_tumour(outlines.names) else NO_TUMOUR_SEGMENT
    if (
        not drawn
        and spaces
        and outlines.frames_of_reference - {""}
        and not spaces & outlines.frames_of_reference
    ):
        if referred:
            refusal = refusal or "was drawn on a scan that is no MRI, in coordinates of its own"
        quality.doubts.append(f"{name} was drawn in another frame of reference than the scans")
    grid = _grid(drawn[0]) if drawn and header.modality == "RTSTRUCT" else ()
    scan = Scan((header.path,), name, dicom_series=mask.token, drawn_grid=grid)
    # Two masks are of equal standing, so that the choice is doubted.
    candidate = Candidate(MASK, scan, (0, -header.series_number), quality)
    return replace(candidate, drawn_on=tuple(outlines.series), refusal=refusal)


def _uids(items: Sequence[Dataset]) -> list[str]:
    return [str(item.SeriesInstanceUID) for item in items if "SeriesInstanceUID" in item]


def _grid(series: DicomSeries) -> tuple[float, ...]:
    """A series' shape and three rows of its affine; empty unless it is an even stack."""
    first = series.first
    lowest, highest = (end(series.headers, key=lambda header: header.height) for end in (min, max))
    stack = first.stack or (*first.orientation, *lowest.position, *highest.position)
    if len(stack) < 12 or len(first.voxel_mm) < 2 or series.slices < 2 or not is_even(series.positions):
        return ()
    (down, across), steps = first.voxel_mm[:2], series.slices - 1
    rows = [
        (
            stack[axis] * across,
            stack[3 + axis] * down,
            (stack[9 + axis] - stack[6 + axis]) / steps,
            stack[6 + axis],
        )
        for axis in range(3)
    ]
    return (*first.size, series.slices, *(round(value, 6) for row in rows for value in row))
