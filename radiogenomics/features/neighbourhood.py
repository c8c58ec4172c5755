"""Each voxel against its 26 neighbours: dependence counts (GLDM) and grey tone differences (NGTDM)."""

import numpy as np
from numba import njit

from radiogenomics.features.levels import Levels
from radiogenomics.features.runs_and_zones import emphases


def gldm(levels: Levels) -> dict[str, float]:
    """IBSI's neighbouring grey level dependence features: distance one, equal levels only."""
    ranks, region = levels.ranks, levels.region
    dependence = np.ones(len(ranks), np.uint8)
    for offset in region.offsets:
        alike = (ranks[:-offset] == ranks[offset:]).view(np.uint8)
        dependence[:-offset] += alike
        dependence[offset:] += alike
    cells = (ranks * np.uint32(28) + dependence)[region.voxels]
    matrix = np.bincount(cells, minlength=28 * (len(levels.greys) + 1)).reshape(1, -1, 28)
    return emphases(levels, matrix[:, 1:, 1:], np.arange(1, 28), len(region.voxels))


def ngtdm(levels: Levels) -> dict[str, float]:
    """IBSI's neighbourhood grey tone difference features. A voxel with no neighbour differs by nothing."""
    region, i, size = levels.region, levels.greys, len(levels.region.voxels)
    box = levels.box.astype(np.min_scalar_type(27 * int(i[-1])))
    s = np.zeros(int(i[-1]) + 1)
    _sum_differences(
        levels.box[region.voxels], region.sum_neighbours(box).astype(np.int32), region.neighbours, s
    )
    p, s = levels.counts / size, s[i.astype(int)]
    if not s.any():
        return {}
    gaps = np.abs(i[:, None] - i)
    both = p[:, None] + p
    spread = np.abs((i * p)[:, None] - i * p).sum()
    return {
        "coarseness": 1 / (p @ s),
        "contrast": p @ gaps**2 @ p / (len(i) * (len(i) - 1)) * s.sum() / size,
        "busyness": p @ s / spread if spread > 1e-12 else np.nan,
        "complexity": (gaps * ((p * s)[:, None] + p * s) / both).sum() / size,
        "strength": (both * gaps**2).sum() / s.sum(),
    }


@njit(cache=True, error_model="numpy")
def _sum_differences(greys: np.ndarray, sums: np.ndarray, neighbours: np.ndarray, totals: np.ndarray) -> None:
    for voxel in range(len(greys)):
        if neighbours[voxel]:
            totals[greys[voxel]] += abs(greys[voxel] - sums[voxel] / neighbours[voxel])
