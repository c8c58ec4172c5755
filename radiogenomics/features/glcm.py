"""The grey level co-occurrence matrix: symmetric, at distance one, in 13 directions."""

from collections.abc import Iterable
from functools import reduce

import numpy as np
from numba import njit

from radiogenomics.features.levels import Levels, entropy_terms

# With thousands of grey levels the directions are taken a few at a time, to bound memory.
CELLS_AT_ONCE = 2_000_000


def glcm(levels: Levels, *, merge: bool) -> dict[str, float]:
    """IBSI's features, averaged over the directions that hold a pair, or of their merged matrix."""
    offsets = levels.region.offsets
    step = max(CELLS_AT_ONCE // len(levels.greys) ** 2, 1)
    batches: Iterable[np.ndarray] = (
        _matrices(levels, offsets[start : start + step]) for start in range(0, len(offsets), step)
    )
    if merge:
        batches = [reduce(np.add, (batch.sum(axis=0, keepdims=True) for batch in batches))]
    found = [_features(batch[batch.any(axis=(1, 2))], levels.greys) for batch in batches if batch.any()]
    if not found:
        return {}
    table = np.hstack([list(batch.values()) for batch in found])
    defined = np.isfinite(table)
    return dict(zip(found[0], table.sum(axis=1, where=defined) / defined.sum(axis=1), strict=True))


def _matrices(levels: Levels, offsets: np.ndarray) -> np.ndarray:
    size = len(levels.greys) + 1
    pairs = np.zeros((size, len(offsets), size), np.int32)
    _count_pairs(levels.ranks, levels.region.voxels.view(np.uintp), offsets.view(np.uintp), pairs)
    one_way = pairs[1:, :, 1:].transpose(1, 0, 2)
    return np.add(one_way, one_way.transpose(0, 2, 1), dtype=float, order="C")


@njit(cache=True)
def _count_pairs(ranks: np.ndarray, voxels: np.ndarray, offsets: np.ndarray, pairs: np.ndarray) -> None:
    for voxel in voxels:
        rank = ranks[voxel]
        for direction in range(len(offsets)):
            pairs[rank, direction, ranks[voxel + offsets[direction]]] += 1


def _features(counts: np.ndarray, greys: np.ndarray) -> dict[str, np.ndarray]:
    """Each feature's value for each of a stack of matrices."""
    joint = counts / counts.sum(axis=(1, 2), keepdims=True)
    cells = joint.reshape(len(joint), -1)
    marginal = joint.sum(axis=2)
    mean = marginal @ greys
    variance = (marginal * (greys - mean[:, None]) ** 2).sum(axis=1)

    whole = greys.astype(int)
    by_gap = _pool(cells, np.abs(whole[:, None] - whole))
    by_sum = _pool(cells, whole[:, None] + whole)
    gaps = np.arange(by_gap.shape[1], dtype=float)
    gap_mean = by_gap @ gaps
    contrast = by_gap @ gaps**2
    centred_sums = np.arange(by_sum.shape[1]) - 2 * mean[:, None]
    squared_sums = by_sum * centred_sums**2
    sum_variance = squared_sums.sum(axis=1)
    covariance = (sum_variance - contrast) / 4

    entropy = entropy_terms(cells).sum(axis=1)
    marginal_entropy = entropy_terms(marginal).sum(axis=1)
    information = np.maximum(2 * marginal_entropy - entropy, 0)
    varies = np.where(np.count_nonzero(marginal, axis=1) > 1, 1, np.nan)
    return {
        "contrast": contrast,
        "correlation": varies * covariance / variance,
        "energy": (cells**2).sum(axis=1),
        "homogeneity": by_gap @ (1 / (1 + gaps)),
        "joint_maximum": cells.max(axis=1),
        "joint_average": mean,
        "joint_variance": variance,
        "joint_entropy": entropy,
        "difference_average": gap_mean,
        "difference_variance": (by_gap * (gaps - gap_mean[:, None]) ** 2).sum(axis=1),
        "difference_entropy": entropy_terms(by_gap).sum(axis=1),
        "sum_average": 2 * mean,
        "sum_variance": sum_variance,
        "sum_entropy": entropy_terms(by_sum).sum(axis=1),
        "dissimilarity": gap_mean,
        "inverse_difference_normalised": by_gap @ (1 / (1 + gaps / greys[-1])),
        "inverse_difference_moment": by_gap @ (1 / (1 + gaps**2)),
        "inverse_difference_moment_normalised": by_gap @ (1 / (1 + (gaps / greys[-1]) ** 2)),
        "inverse_variance": by_gap[:, 1:] @ gaps[1:] ** -2,
        "autocorrelation": covariance + mean**2,
        "cluster_tendency": sum_variance,
        "cluster_shade": (squared_sums * centred_sums).sum(axis=1),
        "cluster_prominence": (squared_sums * centred_sums**2).sum(axis=1),
        "information_correlation_1": varies * -information / marginal_entropy,
        "information_correlation_2": np.sqrt(-np.expm1(-2 * information)),
        "maximal_correlation": varies * _second_eigenvalue(joint, marginal),
    }


def _pool(cells: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """For each matrix, the sum of the cells that share a key."""
    return np.array([np.bincount(keys.ravel(), matrix) for matrix in cells])


def _second_eigenvalue(joint: np.ndarray, marginal: np.ndarray) -> np.ndarray:
    """Haralick's Q is similar to the square of this symmetric matrix, whose eigenvalues are cheaper."""
    scale = np.where(marginal > 0, marginal, 1) ** -0.5
    eigenvalues = np.linalg.eigvalsh(joint * scale[:, :, None] * scale[:, None, :])
    return np.sort(np.abs(eigenvalues))[:, -2]
