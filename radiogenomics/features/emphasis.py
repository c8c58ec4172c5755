"""The measures that the run, zone, distance and dependence matrices have in common."""

import numpy as np

from radiogenomics.features.levels import Levels, entropy_terms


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
