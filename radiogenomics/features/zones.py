"""Zones, the 26-connected groups of voxels of one grey level: by size (GLSZM) and by depth (GLDZM)."""

import numpy as np
from numba import njit

from radiogenomics.features.emphasis import emphases
from radiogenomics.features.levels import Levels
from radiogenomics.features.region import DIRECTIONS

_TOUCHING = np.abs(DIRECTIONS[:, None] - DIRECTIONS).max(axis=2) <= 1
# Neighbours that touch many others take the high bits, so that they are tried first and settle the most.
_ORDER = np.argsort(_TOUCHING.sum(axis=1), kind="stable")
_TOUCHING_BITS = _TOUCHING[_ORDER][:, _ORDER] @ (1 << np.arange(13))
_HIGHEST_BIT = np.frexp(np.arange(1 << 13))[1] - 1


def zone_features(levels: Levels) -> tuple[dict[str, float], dict[str, float]]:
    """The size zone features and the distance zone features."""
    region = levels.region
    voxels = region.voxels.view(np.uintp)
    parents = np.empty(region.mask.size, np.uint32)
    sizes, depths = np.zeros((2, len(voxels)), np.int32)
    offsets = region.offsets[_ORDER].view(np.uintp)
    _join(levels.ranks, voxels, offsets, _HIGHEST_BIT, _TOUCHING_BITS, parents)
    _gather(voxels, parents, region.depths, sizes, depths)
    roots = np.flatnonzero(sizes)
    ranks = levels.ranks[region.voxels[roots]]
    return _tally(levels, ranks, sizes[roots]), _tally(levels, ranks, depths[roots])


def _tally(levels: Levels, ranks: np.ndarray, sizes: np.ndarray) -> dict[str, float]:
    """The features of zones, each with a grey level's rank and a size."""
    occurs = np.bincount(sizes) > 0
    columns = np.count_nonzero(occurs)
    cells = (ranks.astype(np.intp) - 1) * columns + (np.cumsum(occurs) - 1)[sizes]
    matrix = np.bincount(cells, minlength=len(levels.greys) * columns).reshape(1, -1, columns)
    return emphases(levels, matrix, np.flatnonzero(occurs), len(levels.region.voxels))


@njit(cache=True)
def _join(
    ranks: np.ndarray,
    voxels: np.ndarray,
    offsets: np.ndarray,
    highest: np.ndarray,
    touching: np.ndarray,
    parents: np.ndarray,
) -> None:
    """Union-find over the 13 earlier neighbours. A parent always precedes its child."""
    for voxel in voxels:
        rank = ranks[voxel]
        alike = 0
        for bit in range(13):
            alike |= (ranks[voxel - offsets[bit]] == rank) << bit
        root = parents[voxel] = voxel
        while alike:
            bit = highest[alike]
            alike &= ~touching[bit]  # alike neighbours that touch are joined already
            other = parents[voxel - offsets[bit]]
            while parents[other] != other:
                parents[other] = parents[parents[other]]
                other = parents[other]
            parents[max(root, other)] = min(root, other)
            root = min(root, other)
        parents[voxel] = root


@njit(cache=True)
def _gather(
    voxels: np.ndarray, parents: np.ndarray, depth: np.ndarray, sizes: np.ndarray, depths: np.ndarray
) -> None:
    """Put each zone's size and least depth at its first voxel's position, which replaces the parents."""
    for index in range(len(voxels)):
        voxel = voxels[index]
        if parents[voxel] == voxel:
            parents[voxel] = index
            depths[index] = depth[voxel]
        else:
            parents[voxel] = parents[parents[voxel]]
        zone = parents[voxel]
        sizes[zone] += 1
        depths[zone] = min(depths[zone], depth[voxel])
