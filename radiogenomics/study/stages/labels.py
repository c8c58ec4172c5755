"""The second stage: the tumour mask, corrected, supplied or found, on the T1-Gd's own grid."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np
from nibabel.orientations import aff2axcodes

from radiogenomics.core.case import Scan
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Grid, LabelMap, bounding_box
from radiogenomics.core.quality import Quality
from radiogenomics.core.regions import ET, NET, REGIONS
from radiogenomics.io.masks import read_correction, read_mask
from radiogenomics.io.networks import load_network
from radiogenomics.preprocess.resample import resample, resample_labels, sample
from radiogenomics.segment.tumour import EVIDENT_TUMOUR_ML, LEAST_CONFIDENCE, segment_tumour
from radiogenomics.study.stages.cache import Arrays
from radiogenomics.study.stages.plan import Plan, Task
from radiogenomics.study.stages.prepare import Prepared

# Below this, a small finding is one speck among many faint ones, as a healthy brain gives.
SPECK_CONFIDENCE = 0.5
WITHOUT_ENHANCEMENT = ("ED", "TC", "WT")


@dataclass(frozen=True)
class Tumour:
    labels: LabelMap
    known_regions: tuple[str, ...]

    def pack(self) -> Arrays:
        where = np.flatnonzero(self.labels.data)
        return {
            "where": where.astype(np.int32),
            "labels": self.labels.data.flat[where],
            "known": np.array(self.known_regions),
        }

    @classmethod
    def unpack(cls, arrays: Arrays, grid: Grid) -> Self:
        labels = np.zeros(grid.shape, np.uint8)
        labels.flat[arrays["where"]] = arrays["labels"]
        return cls(LabelMap(labels, grid.affine), tuple(arrays["known"].tolist()))


def find_tumour(task: Task, plan: Plan, prepared: Prepared, quality: Quality) -> Tumour:
    if plan.mask is None:
        return _segment(prepared, quality)
    scheme, is_correction = task.case.label_scheme, plan.mask_source == "corrected"
    mask = read_correction(plan.mask, quality) if is_correction else read_mask(plan.mask, scheme, quality)
    labels = _place(mask.labels, plan.mask, prepared, quality)
    known = mask.known_regions
    if is_correction and "TC" in known:
        # An edit does not turn a region that the original left undefined into an empty one.
        if "T1Gd" not in prepared.images and not labels.mask([ET]).any():
            known = WITHOUT_ENHANCEMENT
        if task.supplied_mask and not labels.mask([NET, ET]).any():
            with suppress(InputError):  # the correction may be there because it is unreadable
                known = read_mask(task.supplied_mask, scheme, Quality()).known_regions
    return Tumour(labels, known)


def _segment(prepared: Prepared, quality: Quality) -> Tumour:
    grid = prepared.brain.grid.with_spacing(1)
    images = {name: resample(image, grid) for name, image in prepared.images.items()}
    found = segment_tumour(images, resample_labels(prepared.brain, grid), load_network("tumour"))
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
    return Tumour(resample_labels(found.labels, prepared.anchor_grid), known)


def _place(labels: LabelMap, scan: Scan, prepared: Prepared, quality: Quality) -> LabelMap:
    """Bring a mask to the anchor's grid. One that was drawn on another scan's grid moves with that scan."""
    if not labels.data.any():
        return resample_labels(labels, prepared.anchor_grid)
    owner = next(
        (name for name, grid in prepared.given_grids.items() if _same_voxels(grid, labels.grid)), None
    )
    to_mask = prepared.to_scans[owner] if owner else np.eye(4)
    drawn = labels.crop(bounding_box(labels.data, 1))
    points = Grid(drawn.data.shape, np.linalg.inv(to_mask) @ drawn.affine).to_world(np.argwhere(drawn.data))
    inside = np.mean(
        sample(np.pad(prepared.brain.data, 1), prepared.brain.grid.to_indices(points).T + 1) > 0.5
    )
    quality.measures["mask_in_brain"] = round(float(inside), 3)
    if inside < 0.5:
        raise InputError(
            f"{scan.name} puts {1 - inside:.0%} of the tumour outside the brain. "
            f"The mask has {_describe(labels.grid)}; the image has {_describe(prepared.anchor_grid)}."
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


def _describe(grid: Grid) -> str:
    def listed(values: np.ndarray, separator: str) -> str:
        return separator.join(f"{value:.4g}" for value in values)

    return (
        f"{listed(np.array(grid.shape), ' x ')} voxels of {listed(grid.spacing, ' x ')} mm, axes "
        f"{''.join(aff2axcodes(grid.affine))}, origin ({listed(grid.affine[:3, 3], ', ')})"
    )
