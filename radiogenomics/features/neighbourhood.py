"""Each voxel against its 26 neighbours: dependence counts (GLDM) and grey tone differences (NGTDM)."""

import numpy as np

from radiogenomics.features.emphasis import tally
from radiogenomics.features.levels import Levels


def gldm(levels: Levels) -> dict[str, float]:
    """IBSI's neighbouring grey level dependence features: distance one, equal levels only."""
    ranks, region = levels.ranks, levels.region
    dependence = np.ones(len(ranks), np.uint8)
    for offset in region.offsets:
        alike = (ranks[:-offset] == ranks[offset:]).view(np.uint8)
        dependence[:-offset] += alike
        dependence[offset:] += alike
    return tally(levels, ranks[region.voxels], dependence[region.voxels])


def ngtdm(levels: Levels) -> dict[str, float]:
    """IBSI's neighbourhood grey tone difference features, of the voxels that have a neighbour."""
    region = levels.region
    box = np.zeros(region.mask.size, np.min_scalar_type(27 * int(levels.greys[-1])))
    box[region.voxels] = levels.voxel_greys
    greys, sums, neighbours = levels.voxel_greys, region.sum_neighbours(box), region.neighbours
    if not neighbours.all():
        greys, sums, neighbours = (values[neighbours > 0] for values in (greys, sums, neighbours))
    counts = np.bincount(greys)
    i = np.flatnonzero(counts)
    if len(i) < 2:
        return {}
    size = len(greys)
    p, s = counts[i] / size, np.bincount(greys, np.abs(greys - sums / neighbours))[i]
    if not s.any():
        return {}
    gaps = np.abs(i[:, None] - i).astype(float)
    both = p[:, None] + p
    spread = np.abs((i * p)[:, None] - i * p).sum()
    return {
        "coarseness": 1 / (p @ s),
        "contrast": p @ gaps**2 @ p / (len(i) * (len(i) - 1)) * s.sum() / size,
        "busyness": p @ s / spread if spread > 1e-12 else np.nan,
        "complexity": (gaps * ((p * s)[:, None] + p * s) / both).sum() / size,
        "strength": (both * gaps**2).sum() / s.sum(),
    }
