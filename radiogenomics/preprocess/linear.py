"""Rigid and affine registration by mutual information.

Each sample's contribution to the mutual information has an analytic gradient. The sum of their outer products
stands in for the Hessian (Fisher scoring), so the steps scale themselves and a level takes about ten of them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit

from radiogenomics.core.image import Image, transform_points
from radiogenomics.preprocess.resample import apply, interpolate, is_inside, sample
from radiogenomics.preprocess.separable import coarsen, gaussian_matrix

BINS = 32
RIGID, SIMILARITY, AFFINE = 6, 7, 12
_PARZEN = gaussian_matrix(np.arange(BINS), BINS, 0.8)


def _generators() -> np.ndarray:
    """Twelve small motions as 3 x 4 matrices: shifts, turns, one scale, two stretches, three shears."""
    motions = np.zeros((12, 3, 4))
    for axis, (a, b) in enumerate([(1, 2), (2, 0), (0, 1)]):
        motions[axis, axis, 3] = 1
        motions[3 + axis, a, b], motions[3 + axis, b, a] = -1, 1
        motions[9 + axis, a, b] = motions[9 + axis, b, a] = 1
    for row, diagonal in enumerate([(1, 1, 1), (1, -1, 0), (0, 1, -1)]):
        motions[6 + row, :, :3] = np.diag(diagonal)
    return motions


_MOTIONS = _generators()


def motion(amounts: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """The matrix of the first few motions about a centre. Turns are exact rotations (Cayley's formula)."""
    small = np.tensordot(amounts, _MOTIONS[: len(amounts)], 1)
    matrix = np.eye(4)
    matrix[:3, :3] = np.linalg.solve(np.eye(3) - small[:, :3] / 2, np.eye(3) + small[:, :3] / 2)
    matrix[:3, 3] = centre - matrix[:3, :3] @ centre + small[:, 3]
    return matrix


@dataclass(frozen=True)
class Fit:
    matrix: np.ndarray  # from the fixed image's world to the moving image's
    information: float  # mutual information times the share of the samples that fall inside the moving image
    overlap: float


class Level:
    """Two images at one resolution, and the points of the fixed one at which they are compared."""

    def __init__(self, fixed: Image, moving: Image, points: np.ndarray, spacing: float) -> None:
        self.spacing = spacing
        self.points = np.ascontiguousarray(points)
        self.centre = points.mean(axis=0)
        fixed, moving = coarsen(fixed, spacing), coarsen(moving, spacing)
        self.fixed_bins = np.rint(_in_bins(sample(fixed.data, fixed.grid.to_indices(points).T))).astype(
            np.int64
        )
        self.moving = _in_bins(moving.data)
        self.to_moving = np.linalg.inv(moving.affine)

    @cached_property
    def _offsets(self) -> np.ndarray:
        return np.column_stack([self.points - self.centre, np.ones(len(self.points))])

    def measure(self, matrix: np.ndarray) -> Fit:
        return self._evaluate(matrix)[0]

    def optimise(self, matrix: np.ndarray, freedom: int, steps: int = 25) -> Fit:
        fit, values, slopes = self._evaluate(matrix)
        direction, stride = None, 2.0
        for _ in range(steps):
            if direction is None:
                direction = self._direction(fit.matrix, values, slopes, freedom)
            # Turns and stretches are counted by how far they move a point 70 mm from the centre.
            travel = np.linalg.norm(direction[:3]) + 70 * np.linalg.norm(direction[3:])
            if travel * stride < 0.012 * self.spacing:
                break
            stride = min(stride, 1.5 * self.spacing / travel)
            trial = self._evaluate(fit.matrix @ motion(stride * direction, self.centre))
            if _per_sample(trial[0]) > _per_sample(fit):
                (fit, values, slopes), direction, stride = trial, None, stride * 1.7
            else:
                stride *= 0.3
        return fit

    def _evaluate(self, matrix: np.ndarray) -> tuple[Fit, np.ndarray, np.ndarray]:
        """The fit, each sample's moving bin, and the slopes of log p(moving | fixed) / p(moving)."""
        values, joint = np.empty(len(self.points)), np.zeros((BINS, BINS))
        _fill_histogram(self.moving, self.to_moving @ matrix, self.points, self.fixed_bins, values, joint)
        inside = joint.sum()
        joint = _PARZEN.T @ joint @ _PARZEN + 1e-3
        joint /= joint.sum()
        ratio = np.log(joint / np.outer(joint.sum(axis=1), joint.sum(axis=0)))
        overlap = inside / len(values)
        return (
            Fit(matrix, float((joint * ratio).sum()) * overlap, overlap),
            values,
            np.diff(_PARZEN @ ratio @ _PARZEN.T),
        )

    def _direction(
        self, matrix: np.ndarray, values: np.ndarray, slopes: np.ndarray, freedom: int
    ) -> np.ndarray:
        to_moving = self.to_moving @ matrix
        gradients = np.zeros((len(values), 3))
        _fill_gradients(self.moving, to_moving, self.points, self.fixed_bins, values, slopes, gradients)
        scores = np.einsum("ni,nj->nij", gradients @ to_moving[:3, :3], self._offsets).reshape(-1, 12)
        motions = _MOTIONS[:freedom].reshape(freedom, 12)
        curvature = motions @ (scores.T @ scores) @ motions.T
        return np.linalg.solve(
            curvature + np.diag(1e-3 * curvature.diagonal() + 1e-9), motions @ scores.sum(axis=0)
        )


def sample_points(region: Image, count: int) -> np.ndarray:
    """World points scattered over the non-zero voxels: the same every time, and off the lattice."""
    rng = np.random.default_rng(0)
    voxels = np.argwhere(region.data)
    return transform_points(
        region.affine, voxels[rng.integers(len(voxels), size=count)] + rng.uniform(-0.5, 0.5, (count, 3))
    )


def search(level: Level, target_centre: np.ndarray, freedom: int, *, thorough: bool) -> Fit:
    """The best of several starts: the headers', and centre on centre, upright or turned by 30 degrees.

    A thorough search adds random starts, for a scan that covers part of the head or lies at a wide angle.
    """
    centred = np.eye(4)
    centred[:3, 3] = target_centre - level.centre
    offsets = np.hstack([np.zeros((7, 3)), np.vstack([np.zeros(3), np.eye(3), -np.eye(3)]) * 0.53])
    if thorough:
        offsets = np.vstack(
            [offsets, np.random.default_rng(0).normal(0, [15, 15, 25, 0.45, 0.45, 0.45], (120, 6))]
        )
    starts = [np.eye(4)] + [centred @ motion(offset, level.centre) for offset in offsets]
    fits = sorted((level.optimise(start, RIGID, steps=14) for start in starts), key=_evidence, reverse=True)
    return max((level.optimise(fit.matrix, freedom) for fit in fits[:2]), key=_evidence)


def _per_sample(fit: Fit) -> float:
    return fit.information / fit.overlap if fit.overlap > 0.1 else 0.0


def _evidence(fit: Fit) -> float:
    """Between the mean, which favours a sliver of overlap, and the sum, which drags a slab to the middle."""
    return _per_sample(fit) * fit.overlap**0.5


def _in_bins(values: np.ndarray) -> np.ndarray:
    top = max(float(np.percentile(values.ravel()[:: 1 + values.size // 50_000], 99.5)), 1e-30)
    return np.clip(values * np.float32((BINS - 1) / top), 0, np.float32(BINS - 1.001))


@njit(cache=True, fastmath={"contract"})
def _fill_histogram(
    moving: np.ndarray,
    matrix: np.ndarray,
    points: np.ndarray,
    fixed_bins: np.ndarray,
    values: np.ndarray,
    joint: np.ndarray,
) -> None:
    for n in range(len(points)):
        x, y, z = apply(matrix, points[n, 0], points[n, 1], points[n, 2])
        values[n] = -1
        if is_inside(moving.shape, x, y, z):
            values[n] = interpolate(moving, x, y, z)
            low = int(values[n])
            joint[fixed_bins[n], low] += 1 - (values[n] - low)
            joint[fixed_bins[n], low + 1] += values[n] - low


@njit(cache=True, fastmath={"contract"})
def _fill_gradients(
    moving: np.ndarray,
    matrix: np.ndarray,
    points: np.ndarray,
    fixed_bins: np.ndarray,
    values: np.ndarray,
    slopes: np.ndarray,
    gradients: np.ndarray,
) -> None:
    for n in range(len(points)):
        if values[n] >= 0:
            x, y, z = apply(matrix, points[n, 0], points[n, 1], points[n, 2])
            slope = slopes[fixed_bins[n], int(values[n])]
            for axis in range(3):
                dx, dy, dz = 0.01 * (axis == 0), 0.01 * (axis == 1), 0.01 * (axis == 2)
                gradients[n, axis] = 100 * slope * (interpolate(moving, x + dx, y + dy, z + dz) - values[n])
