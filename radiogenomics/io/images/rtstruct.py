"""The tumour outlines of a DICOM RT Structure Set, as voxels (PS3.3 C.8.8.6)."""

import warnings

import numpy as np
from pydicom import Dataset, dcmread

from radiogenomics.core.case import Quality, Scan
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Grid
from radiogenomics.io import limits
from radiogenomics.io.images.stored import LPS_TO_RAS, Segment, Stored, check_size
from radiogenomics.io.sources.segment_names import NO_TUMOUR_SEGMENT, structure_of
from radiogenomics.io.sources.vocabulary import NO_TUMOUR

OWN_PIXEL_MM = 0.5
SAME_PLANE_MM = 0.1
_ON_PATH = 0.01  # of a pixel; coordinates are rounded decimals
_CONTOUR_DATA = 0x30060050
_NO_TUMOUR_TYPES = {"PTV", "CTV", "ITV", "EXTERNAL", "SUPPORT", "FIXATION", "MARKER", "ISOCENTER", "BOLUS"}


def roi_structures(dataset: Dataset) -> dict[int, str]:
    """What each drawn ROI shows, by its number. Most are organs, so an unknown name is no tumour."""
    types = {
        item.get("ReferencedROINumber"): str(item.get("RTROIInterpretedType") or "").upper()
        for item in dataset.get("RTROIObservationsSequence", [])
    }
    drawn = {item.ReferencedROINumber for item in dataset.ROIContourSequence if item.get("ContourSequence")}
    rois = [roi for roi in dataset.StructureSetROISequence if roi.ROINumber in drawn]
    structures = {}
    for roi in rois:
        kind, named = types.get(roi.ROINumber, ""), structure_of(str(roi.get("ROIName", "")))
        is_tumour = kind == "GTV" or (len(rois) == 1 and not kind)
        structure = named or ("tumour" if is_tumour else NO_TUMOUR)
        # A type is often left at its default, so it overrules no name but a vague one.
        is_overruled = kind in _NO_TUMOUR_TYPES and "gtv" not in str(roi.get("ROIName")).lower()
        structures[int(roi.ROINumber)] = NO_TUMOUR if is_overruled else structure
    return structures


def read(scan: Scan, quality: Quality) -> Stored:
    """A layer for each structure that is part of a tumour, on the grid of the series that was drawn on."""
    limits.enforce(scan.name, scan.paths[0].stat().st_size, limits.MAX_RTSTRUCT_BYTES, "bytes")
    try:
        with warnings.catch_warnings(action="ignore"):  # they would quote the values
            dataset = dcmread(scan.paths[0], force=True)
            shown = roi_structures(dataset)
            rois = [
                (shown[int(item.ReferencedROINumber)], _polygons(item))
                for item in dataset.ROIContourSequence
                if shown.get(int(item.ReferencedROINumber), NO_TUMOUR) != NO_TUMOUR
            ]
    except (AttributeError, KeyError, TypeError, ValueError, EOFError) as error:
        raise InputError(f"{scan.name} is a damaged or unsupported RTSTRUCT.") from error
    polygons = [polygon for _, outlines in rois for polygon in outlines]
    if not polygons:
        raise InputError(f"{scan.name} {NO_TUMOUR_SEGMENT} and has a closed contour.")
    grid = _drawn_grid(scan, polygons) or _own_grid(scan.name, polygons)
    names = list(dict.fromkeys(structure for structure, _ in rois))
    check_size(scan.name, (*grid.shape, len(names)), 1)
    layers = np.zeros((*grid.shape, len(names)), np.uint8)
    for structure, outlines in rois:
        _fill(layers[..., names.index(structure)], [grid.to_indices(polygon) for polygon in outlines])
    planes = np.flatnonzero(layers.any(axis=(0, 1, 3)))
    if len(planes) > 2 and np.median(np.diff(planes)) > 1:
        quality.doubts.append(f"{scan.name} has contours on only some of the slices through the tumour")
    if left_out := len(shown) - len(rois):
        quality.notes.append(f"{scan.name}: used {len(rois)} of {len(rois) + left_out} ROIs as the tumour")
    segments = [Segment(name, layer + 1, layer, None) for layer, name in enumerate(names)]
    return Stored(layers, LPS_TO_RAS @ grid.affine, segments=segments)


def _polygons(roi: Dataset) -> list[np.ndarray]:
    """The closed contours' points, in LPS millimetres."""
    polygons = []
    for contour in roi.ContourSequence:
        if str(contour.get("ContourGeometricType", "CLOSED")).startswith("CLOSED"):
            value = contour.get_item(_CONTOUR_DATA).value  # pydicom would make an object of each number
            numbers = value.strip(b"\0 ").split(b"\\") if isinstance(value, bytes) else value
            polygons.append(np.array(numbers, float).reshape(-1, 3))
    if not all(len(polygon) and np.abs(polygon).max() < 1e5 for polygon in polygons):
        raise ValueError("a contour is empty, or not finite")
    return polygons


def _drawn_grid(scan: Scan, polygons: list[np.ndarray]) -> Grid | None:
    """The series' grid, if every contour lies in one of its slices."""
    if not scan.drawn_grid:
        return None
    affine = np.vstack([np.reshape(scan.drawn_grid[3:], (3, 4)), [0, 0, 0, 1]])
    grid = Grid(tuple(map(int, scan.drawn_grid[:3])), affine)
    for polygon in polygons:
        depths = grid.to_indices(polygon)[:, 2]
        if np.abs(depths - (plane := round(depths[0]))).max() > 0.1 or not 0 <= plane < grid.shape[2]:
            return None
    return grid


def _own_grid(name: str, polygons: list[np.ndarray]) -> Grid:
    """A fine grid around the contours, with a slice for each of their planes."""
    points = np.vstack(polygons)
    centred = np.vstack([polygon - polygon.mean(axis=0) for polygon in polygons])
    normal = np.linalg.eigh(centred.T @ centred)[1][:, 0]
    if np.abs(centred @ normal).max() > 5 * SAME_PLANE_MM:
        raise InputError(f"{name} has contours in planes that are not parallel.")
    heights = np.sort([polygon.mean(axis=0) @ normal for polygon in polygons])
    gaps = (steps := np.diff(heights))[steps > SAME_PLANE_MM]
    if not len(gaps):
        raise InputError(
            f"{name} outlines one slice only, of a series that is not there to tell its thickness."
        )
    across = np.eye(3)[np.argmin(np.abs(normal))]
    across -= (across @ normal) * normal
    across /= np.linalg.norm(across)
    thickness = gaps.sum() / np.round(gaps / np.percentile(gaps, 25, method="lower")).sum()
    affine = np.eye(4)
    affine[:3, :3] = np.c_[across, np.cross(normal, across), normal] * [OWN_PIXEL_MM, OWN_PIXEL_MM, thickness]
    indices = points @ np.linalg.inv(affine[:3, :3]).T
    # Off by a part of a pixel, so that no edge runs through the centres of a row.
    low = indices.min(axis=0) - [1.5, 1.5, 1]
    affine[:3, 3] = affine[:3, :3] @ low
    return Grid(tuple(np.round(indices.max(axis=0) - low + 2).astype(int).tolist()), affine)


def _fill(layer: np.ndarray, polygons: list[np.ndarray]) -> None:
    """Mark the voxels whose centres lie on one ROI's contours, or inside an odd number of them."""
    planes = [round(polygon[:, 2].mean()) for polygon in polygons]
    width, height = layer.shape[:2]
    for plane in set(planes):
        own = [polygon[:, :2] for polygon, place in zip(polygons, planes, strict=True) if place == plane]
        starts, ends = np.vstack(own), np.vstack([np.roll(polygon, -1, axis=0) for polygon in own])
        starts, ends = (np.where(np.abs(p - p.round()) < _ON_PATH, p.round(), p) for p in (starts, ends))
        low, high = np.minimum(starts, ends), np.maximum(starts, ends)
        centres = np.arange(width)
        for row in range(max(int(np.ceil(low[:, 1].min())), 0), min(int(high[:, 1].max()) + 1, height)):
            meets = (low[:, 1] <= row) & (row <= high[:, 1])
            (x, y), (dx, dy) = starts[meets].T, (ends - starts)[meets].T
            crossing = x + dx * (row - y) / np.where(dy == 0, np.inf, dy)
            inside = np.searchsorted(np.sort(crossing[row < high[meets, 1]]), centres) % 2 == 1
            first, last = (np.sort(np.where(dy == 0, end[meets, 0], crossing)) for end in (low, high))
            on_path = np.searchsorted(first, centres + _ON_PATH) > np.searchsorted(last, centres - _ON_PATH)
            layer[:, row, plane] |= inside | on_path
