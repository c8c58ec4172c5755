"""The tumour mask, found or given, on the T1-Gd's own grid."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from radiogenomics.core.aligned import TumourMask
from radiogenomics.core.case import Quality
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Grid, LabelMap, bounding_box
from radiogenomics.core.regions import ET, NET, REGIONS, WITHOUT_ENHANCEMENT
from radiogenomics.imaging.engines import Engines
from radiogenomics.imaging.prepare import Prepared
from radiogenomics.preprocess.resample import resample, resample_labels, sample
from radiogenomics.segment.tumour import EVIDENT_TUMOUR_ML, LEAST_CONFIDENCE

# Below this, a small finding is one speck among many faint ones, as a healthy brain gives.
SPECK_CONFIDENCE = 0.5


def find_tumour(prepared: Prepared, engines: Engines, quality: Quality) -> TumourMask:
    """The segmentation, which is empty if nothing convinces."""
    grid = prepared.brain.grid.with_spacing(1)
    images = {name: resample(image, grid) for name, image in prepared.images.items()}
    found = engines.segment_tumour(images, resample_labels(prepared.brain, grid))
    quality.measures["segmentation_confidence"] = round(found.confidence, 3)
    volume = int(np.count_nonzero(found.labels.data)) * grid.voxel_ml
    if volume < EVIDENT_TUMOUR_ML and found.confidence < SPECK_CONFIDENCE:
        found.labels.data.fill(0)
        volume = 0.0
    if 0 < volume < EVIDENT_TUMOUR_ML:
        quality.doubts.append(f"the lesion found is only {volume:.1f} ml, and may be no tumour")
    if volume and found.confidence < LEAST_CONFIDENCE:
        quality.doubts.append(
            f"the segmentation is doubtful (confidence {found.confidence:.2f}, below {LEAST_CONFIDENCE})"
        )
    known = tuple(REGIONS) if "T1Gd" in images else WITHOUT_ENHANCEMENT
    return TumourMask(resample_labels(found.labels, prepared.anchor_grid), known)


def place_mask(
    mask: TumourMask, name: str, prepared: Prepared, quality: Quality, scan: str | None = None
) -> TumourMask:
    """A given mask on the anchor's grid. It moves with `scan`, by default the first that is on its grid."""
    scan = scan or next(iter(scans_on_grid(mask.labels.grid, prepared) or prepared.to_scans))
    return TumourMask(
        _place(mask.labels, name, prepared.to_scans[scan], prepared, quality), mask.known_regions
    )


def scans_on_grid(grid: Grid, prepared: Prepared) -> list[str]:
    return [sequence for sequence, given in prepared.given_grids.items() if _same_voxels(given, grid)]


def as_corrected(
    mask: TumourMask, prepared: Prepared, supplied: Callable[[], TumourMask] | None
) -> TumourMask:
    """The mask, without the regions that its original left undefined: an edit does not make them empty."""
    known = mask.known_regions
    if "TC" in known and "T1Gd" not in prepared.images and not mask.labels.mask([ET]).any():
        known = WITHOUT_ENHANCEMENT
    drawn = {region for region, label in (("TC", NET), ("ET", ET)) if mask.labels.mask([label]).any()}
    if "TC" in known and supplied and len(drawn) < 2:
        with suppress(InputError):  # the correction may be there because it is unreadable
            original = supplied().known_regions
            known = min(known, original, key=len) if drawn <= set(original) else known
    return replace(mask, known_regions=known)


def _place(
    labels: LabelMap, name: str, to_mask: np.ndarray, prepared: Prepared, quality: Quality
) -> LabelMap:
    if not labels.data.any():
        return resample_labels(labels, prepared.anchor_grid)
    drawn = labels.crop(bounding_box(labels.data, 1))
    points = Grid(drawn.data.shape, np.linalg.inv(to_mask) @ drawn.affine).to_world(np.argwhere(drawn.data))
    inside = np.mean(
        sample(np.pad(prepared.brain.data, 1), prepared.brain.grid.to_indices(points).T + 1) > 0.5
    )
    quality.measures["mask_in_brain"] = round(float(inside), 3)
    if inside < 0.5:
        raise InputError(
            f"{name} puts {1 - inside:.0%} of the tumour outside the brain. "
            f"The mask has {labels.grid}; the image has {prepared.anchor_grid}."
        )
    drawn_ml, brain_ml = (np.count_nonzero(m.data) * m.grid.voxel_ml for m in (drawn, prepared.brain))
    if drawn_ml > 0.7 * (brain_ml + (1 - inside) * drawn_ml):
        raise InputError("The mask covers most of the brain. It may be a brain mask, not a tumour mask.")
    if inside < 0.9:
        quality.doubts.append(f"{1 - inside:.0%} of the tumour mask lies outside the brain")
    return resample_labels(drawn, prepared.anchor_grid, to_mask)


def _same_voxels(first: Grid, second: Grid) -> bool:
    """The same voxels, in whatever axis order."""
    gaps = np.linalg.norm(first.corners[:, None] - second.corners, axis=2).min(axis=1)
    return sorted(first.shape) == sorted(second.shape) and gaps.max() < 0.1
