"""Aligning two scans of one head."""

from dataclasses import dataclass

import numpy as np

from radiogenomics.core.image import Image, dice, transform_points
from radiogenomics.preprocess.foreground import may_be_stripped, tissue_threshold
from radiogenomics.preprocess.linear import AFFINE, RIGID, Level, motion, sample_points, search
from radiogenomics.preprocess.resample import resample
from radiogenomics.preprocess.separable import coarsen, smooth

LEAST_SHARPNESS = 0.25
SAME_STRIPPING_DICE = 0.97
ALIGNED_WITHIN_MM = 1.5
# One head cannot change size; gradient distortion and calibration account for a few percent.
MOST_STRETCH = 0.06


@dataclass(frozen=True)
class Alignment:
    matrix: np.ndarray  # from the fixed image's world to the moving image's
    score: float  # see `sharpness`

    @property
    def trusted(self) -> bool:
        return self.score >= LEAST_SHARPNESS


def coregister(fixed: Image, moving: Image, rigid: bool) -> Alignment:
    """Register two non-negative scans of any contrast, with or without skull, from any start."""
    fixed, moving = coarsen(fixed, 2), coarsen(moving, 2)
    if may_be_stripped(moving) and not may_be_stripped(fixed):
        # A skull has no counterpart in a stripped scan, so the samples must come from the brain.
        reverse = coregister(moving, fixed, rigid=rigid)
        return Alignment(np.linalg.inv(reverse.matrix), reverse.score)
    alignment = _align(fixed, moving, rigid, thorough=False)
    return alignment if alignment.trusted else _align(fixed, moving, rigid, thorough=True)


def existing_alignment(fixed: Image, moving: Image) -> Alignment | None:
    """Recognise two stripped scans that were aligned before: one outline, and nothing to gain by moving."""
    if dice(fixed.data > 0, resample(moving, fixed.grid).data > 0) < SAME_STRIPPING_DICE:
        return None
    points = sample_points(_tissue(fixed, with_outline=False), 8000)
    refined = Level(fixed, moving, points, 2).optimise(np.eye(4), RIGID).matrix
    if np.linalg.norm(transform_points(refined, points) - points, axis=1).mean() > ALIGNED_WITHIN_MM:
        return None
    return Alignment(np.eye(4), sharpness(fixed, moving, np.eye(4)))


def _align(fixed: Image, moving: Image, rigid: bool, *, thorough: bool) -> Alignment:
    brain_only = may_be_stripped(fixed) and not may_be_stripped(moving)
    points = sample_points(_tissue(fixed, with_outline=not brain_only), 20_000)
    moving_centre = sample_points(_tissue(moving, with_outline=True), 2000).mean(axis=0)
    fit = search(Level(fixed, moving, points[:2500], 7), moving_centre, RIGID, thorough=thorough)
    fit = Level(fixed, moving, points[:8000], 4).optimise(fit.matrix, RIGID)
    finest = Level(fixed, moving, points, 2)
    fit = finest.optimise(fit.matrix, RIGID)
    if not rigid:
        affine = finest.optimise(fit.matrix, AFFINE)
        if np.abs(np.linalg.svd(affine.matrix[:3, :3], compute_uv=False) - 1).max() < MOST_STRETCH:
            fit = affine
    return Alignment(fit.matrix, sharpness(fixed, moving, fit.matrix))


def sharpness(fixed: Image, moving: Image, matrix: np.ndarray) -> float:
    """The share of the mutual information deep in the head that an 8 mm shift destroys.

    Outlines match between any two heads; only a true alignment has a narrow peak on the anatomy inside.
    """
    fixed = coarsen(fixed, 2)
    tissue = _tissue(fixed, with_outline=False)
    depth = smooth(np.pad(tissue.data, 4).astype(np.float32), 12 / tissue.grid.spacing)[4:-4, 4:-4, 4:-4]
    deep = tissue.with_data(tissue.data & (depth >= np.median(depth[tissue.data])))
    level = Level(fixed, moving, sample_points(deep, 12_000), 2)
    peak = level.measure(matrix)
    if peak.overlap < 0.2:
        return 0.0
    shifts = np.vstack([np.eye(3), -np.eye(3)]) * 8
    shifted = np.mean([level.measure(matrix @ motion(shift, level.centre)).information for shift in shifts])
    return float(1 - shifted / max(peak.information, 1e-9))


def _tissue(image: Image, *, with_outline: bool) -> Image:
    coarse = coarsen(image, 4)
    tissue = coarse.data > tissue_threshold(coarse.data)
    if with_outline:
        tissue = smooth(tissue.astype(np.float32), 5 / coarse.grid.spacing) > 0.15
    return coarse.with_data(tissue)
