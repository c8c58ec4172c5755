"""Runs and zones of one grey level (GLRLM, GLSZM and GLDZM), which share their measures of emphasis."""

import numpy as np
from numba import njit

from radiogenomics.features.levels import Levels, entropy_terms
from radiogenomics.features.region import DIRECTIONS


def emphases(levels: Levels, matrices: np.ndarray, sizes: np.ndarray, voxels: int) -> dict[str, float]:
    """Mean features of matrices that count items by grey level (rows) and size (columns).

    An item is a run, a zone or a voxel; its size is a length, a volume, a distance or a dependence count.
    """
    items = matrices.sum(axis=(1, 2))
    shares = matrices / items[:, None, None]
    by_grey, by_size = shares.sum(axis=2), shares.sum(axis=1)
    greys, sizes = levels.greys, sizes.astype(float)
    powers = np.array([[-2], [0], [2]])
    moments = greys**powers @ shares.mean(axis=0) @ (sizes**powers).T
    grey_spread, size_spread = (by_grey**2).sum(axis=1), (by_size**2).sum(axis=1)
    occupied = shares[shares > 0]
    return {
        "small_emphasis": moments[1, 0],
        "large_emphasis": moments[1, 2],
        "low_grey_emphasis": moments[0, 1],
        "high_grey_emphasis": moments[2, 1],
        "small_low_grey_emphasis": moments[0, 0],
        "small_high_grey_emphasis": moments[2, 0],
        "large_low_grey_emphasis": moments[0, 2],
        "large_high_grey_emphasis": moments[2, 2],
        "grey_nonuniformity": (grey_spread * items).mean(),
        "grey_nonuniformity_normalised": grey_spread.mean(),
        "size_nonuniformity": (size_spread * items).mean(),
        "size_nonuniformity_normalised": size_spread.mean(),
        "percentage": items.mean() / voxels,
        "grey_variance": _mean_variance(by_grey, greys),
        "size_variance": _mean_variance(by_size, sizes),
        "entropy": entropy_terms(occupied).sum() / len(items),
        "energy": occupied @ occupied / len(items),
    }


def _mean_variance(shares: np.ndarray, values: np.ndarray) -> float:
    return (shares * (values - (shares @ values)[:, None]) ** 2).sum() / len(shares)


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
