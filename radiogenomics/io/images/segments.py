"""Masks whose parts have names: the segments of one file, or a file per region."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from radiogenomics.core.case import Quality, Scan
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import counted
from radiogenomics.core.image import Grid, LabelMap, bounding_box
from radiogenomics.core.regions import BINARY, CAVITY, ED, ET, NET, REGIONS, SCHEMES
from radiogenomics.io.images.stored import Segment, Stored, check_size
from radiogenomics.io.images.volumes import read_file, read_stored
from radiogenomics.io.sources.segment_names import NO_TUMOUR_SEGMENT, structure_of
from radiogenomics.io.sources.vocabulary import NO_TUMOUR, RESECTION, TUMOUR, structure_named

MOST_LABELS = 12  # a mask with more values holds intensities or probabilities
_LARGEST_CORE = 0.8  # of the whole tumour; a larger one may be a second outline of the same thing
_OUTER_FIRST = ("WT", "ED", "TC", "NET", "ET")
_IN_WORDS = {"ED": "oedema", "TC": "tumour core", "NET": "non-enhancing core", "ET": "enhancing tumour"}


class Flattened(NamedTuple):
    stored: Stored
    scheme: str | None
    known_regions: tuple[str, ...] = tuple(REGIONS)  # those that the segments' names define


def flatten_segments(
    stored: Stored, name: str, scheme: str | None, quality: Quality, *, correction: bool = False
) -> Flattened:
    """One label map of the segments that are tumour: by their names, or else by their numbers.

    A lone segment is the whole tumour, except in a `correction`, whose labels are ours.
    """
    if not stored.segments:
        return Flattened(stored, scheme)
    shown = {segment: structure_of(segment.name) for segment in stored.segments}
    kept = {segment: structure for segment, structure in shown.items() if structure != NO_TUMOUR}
    if set(kept.values()) <= {RESECTION}:
        raise InputError(f"{name} {NO_TUMOUR_SEGMENT}.")
    if len(kept) < len(shown):
        quality.notes.append(f"{name}: left out {counted(len(shown) - len(kept), 'segment')} of no tumour")
    unknown = [segment for segment, structure in kept.items() if not structure]
    # Segment 1 and Segment 2, both coded as a neoplasm, may well be its regions.
    is_unnamed = set(kept.values()) <= {"", TUMOUR} and not any(
        structure_named(segment.name.split("|")[0]) for segment in kept
    )
    if is_unnamed or (unknown and (scheme or correction)):
        labels = np.zeros(stored.data.shape[:3], np.uint16)
        for segment in kept:
            labels[_voxels(stored, segment)] = segment.number
        return Flattened(
            replace(stored, data=labels), BINARY if len(kept) == 1 and not correction else scheme
        )
    if unknown:
        quality.doubts.append(
            f"{name} has {counted(len(unknown), 'segment')} whose name is not understood, which was left out"
        )
    regions = _regions(stored, {segment: structure for segment, structure in kept.items() if structure})
    cavity, known = regions.pop(RESECTION, None), _known_regions(set(regions))
    labels = _painted(regions, stored.data.shape[:3])
    if cavity is not None and cavity.any():
        labels[cavity] = CAVITY
        quality.doubts.append(f"{name} marks a resection cavity, so the scan is not preoperative")
    flat = replace(stored, data=labels)
    if correction and "WT" not in regions:
        return Flattened(flat, SCHEMES["brats"])
    if not regions.keys() & {"WT", "ED"} or regions.keys() == {"ED"}:
        parts = " and ".join(_IN_WORDS[region] for region in sorted(regions))
        quality.doubts.append(f"{name} outlines only the {parts}, which is measured as the whole tumour")
    if scheme == BINARY or len(regions) < 2:
        return Flattened(replace(stored, data=np.minimum(labels, 1)), BINARY)
    return Flattened(flat, SCHEMES["brats"], known)


def read_region_files(scan: Scan, quality: Quality) -> Stored:
    """A file per region as the segments of one file, on a grid that holds them all.

    A file that names no region and has several labels is a whole mask already, and is returned as it is.
    """
    named = set(scan.regions)
    suffice = "WT" in named or bool("ED" in named and named & {"TC", "ET", TUMOUR})
    layers, names = [], []
    for part, region in zip(scan.parts, scan.regions, strict=True):
        stored = read_file(part, quality)
        values = np.unique(stored.data[np.nan_to_num(stored.data) != 0])
        if len(values) > MOST_LABELS or (values < 0).any():
            raise InputError(f"{part.name} is no mask: it holds {len(values)} values besides 0.")
        is_whole = region in ("", TUMOUR) or len(named) == 1
        if is_whole and (len(values) > 1 or len(stored.segments) > 1):
            quality.notes += [f"{part.name} has several labels, so it was used alone"] * (len(named) > 1)
            return stored
        if not region and suffice:  # mask.nii.gz may be the brain's
            quality.notes.append(f"{part.name} was not used, as the other files name their regions")
            continue
        volume = read_stored(part, quality, labels=True)
        layers.append(LabelMap((volume.data > 0).view(np.uint8), volume.affine))
        names.append(region or TUMOUR)
    grid = layers[0].grid
    if not all(layer.grid.matches(grid) for layer in layers):
        from radiogenomics.preprocess.resample import resample_labels

        grid = _common_grid(layers, scan.name, quality)
        layers = [resample_labels(layer, grid) for layer in layers]
    segments = [Segment(name, layer + 1, layer, None) for layer, name in enumerate(names)]
    return Stored(np.stack([layer.data for layer in layers], axis=3), grid.affine, segments=segments)


def _common_grid(layers: list[LabelMap], name: str, quality: Quality) -> Grid:
    """The finest of the layers' grids, grown to hold every layer's voxels."""
    finest = min(
        (layer.grid for layer in layers), key=lambda grid: (round(grid.voxel_ml, 6), -np.prod(grid.shape))
    )
    steps = [np.linalg.inv(finest.affine) @ layer.affine for layer in layers]
    if any(np.abs(step - step.round()).max() > 0.01 or abs(np.linalg.det(step)) > 1.5 for step in steps):
        quality.doubts.append(f"{name} lie on different grids, and were merged where their headers put them")
    filled = [layer.grid.crop(bounding_box(layer.data, 1)) for layer in layers if layer.data.any()]
    corners = finest.to_indices(np.vstack([finest.corners, *(grid.corners for grid in filled)])).round()
    low, affine = corners.min(axis=0), finest.affine.copy()
    shape = tuple((corners.max(axis=0) - low + 1).astype(int).tolist())
    check_size(name, (*shape, len(layers)), 1)
    affine[:3, 3] = finest.to_world(low)
    return Grid(shape, affine)


def _voxels(stored: Stored, segment: Segment) -> np.ndarray:
    layers = stored.data.reshape(*stored.data.shape[:3], -1)
    layer = layers[..., min(segment.layer, layers.shape[3] - 1)]
    return np.asarray(layer > 0 if segment.value is None else layer == segment.value)


def _regions(stored: Stored, shown: dict[Segment, str]) -> dict[str, np.ndarray]:
    """Each region's voxels. A plain tumour is the whole one, or the core if a whole one is clearly larger."""
    regions: dict[str, np.ndarray] = {}
    for segment, structure in shown.items():
        regions[structure] = regions.get(structure, False) | _voxels(stored, segment)
    if (plain := regions.pop(TUMOUR, None)) is not None:
        whole = regions.get("WT", np.False_)
        if "TC" not in regions and np.count_nonzero(plain) < _LARGEST_CORE * np.count_nonzero(whole):
            regions["TC"] = plain
        else:
            regions["WT"] = whole | plain
    return regions


def _painted(regions: dict[str, np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    """Our labels. Regions may be nested either way, so the smaller is painted over the larger."""
    # What remains of a region around others is the part of it that has no outline of its own.
    core = ET if "NET" in regions and "ET" not in regions else NET
    ours = {"WT": core if "ED" in regions and "TC" not in regions else ED, "TC": core}
    ours |= {"ED": ED, "NET": NET, "ET": ET}
    order = sorted(
        regions, key=lambda region: (-np.count_nonzero(regions[region]), _OUTER_FIRST.index(region))
    )
    labels = np.zeros(shape, np.uint8)
    for region in order:
        labels[regions[region]] = ours[region]
    return labels


def _known_regions(named: set[str]) -> tuple[str, ...]:
    inner = named & {"ET", "NET"}
    if not (named & {"TC", "ED"} or len(inner) == 2):
        return (*inner, "WT")
    return tuple(REGIONS) if inner else ("ED", "TC", "WT")
