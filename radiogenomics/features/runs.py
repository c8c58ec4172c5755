"""The grey level run length matrix, in 13 directions."""

import numpy as np
from numba import njit

from radiogenomics.features.emphasis import emphases
from radiogenomics.features.levels import Levels


def glrlm(levels: Levels, *, merge: bool) -> dict[str, float]:
    region = levels.region
    at_least = np.zeros((len(region.offsets), max(region.mask.shape), len(levels.greys) + 1), np.int32)
    lengths = np.zeros(region.mask.size, np.uint16)
    for counts, offset in zip(at_least, region.offsets, strict=True):
        _count_runs(levels.ranks, region.voxels.view(np.uintp), np.uintp(offset), lengths, counts)
    longest = np.flatnonzero(at_least.any(axis=(0, 2)))[-1] + 1
    matrices = (at_least[:, :longest, 1:] - at_least[:, 1 : longest + 1, 1:]).transpose(0, 2, 1)
    voxels = len(region.voxels)
    if merge:
        matrices, voxels = matrices.sum(axis=0, keepdims=True), voxels * len(matrices)
    return emphases(levels, matrices, np.arange(1, longest + 1), voxels)


@njit(cache=True)
def _count_runs(
    ranks: np.ndarray, voxels: np.ndarray, offset: np.uintp, lengths: np.ndarray, counts: np.ndarray
) -> None:
    """Count voxels by how many precede them in their run, which takes no branch."""
    for voxel in voxels:
        rank, length = ranks[voxel], lengths[voxel]
        counts[length, rank] += 1
        lengths[voxel] = 0  # clean for the next direction
        lengths[voxel + offset] = (length + 1) * (ranks[voxel + offset] == rank)
