"""First-order statistics of intensities and of grey levels, and the sharpness of a region's edge."""

import numpy as np

from radiogenomics.features.levels import Levels, entropy_terms
from radiogenomics.features.region import Region


def statistics(values: np.ndarray, counts: np.ndarray) -> dict[str, float]:
    """IBSI's statistics of ascending distinct values, each of which occurs `counts` times."""
    values = values.astype(float)
    cumulative = np.cumsum(counts)
    size = cumulative[-1]
    weights = counts / size
    position = np.array([0.1, 0.25, 0.5, 0.75, 0.9]) * (size - 1)
    below, above = values[np.searchsorted(cumulative, [np.floor(position), np.ceil(position)], "right")]
    p10, p25, median, p75, p90 = below + (above - below) * (position % 1)
    mean = weights @ values
    mean_square = weights @ values**2
    found = {
        "mean": mean,
        "median": median,
        "minimum": values[0],
        "p10": p10,
        "p90": p90,
        "maximum": values[-1],
        "energy": size * mean_square,
        "root_mean_square": np.sqrt(mean_square),
    }
    if size == 1:
        return found
    centred = values - mean
    squares = centred**2
    variance = weights @ squares
    middle = slice(np.searchsorted(values, p10), np.searchsorted(values, p90, "right"))
    robust = weights[middle] / weights[middle].sum()
    return found | {
        "std": np.sqrt(variance),
        "variance": variance,
        "skewness": weights @ (squares * centred) / variance**1.5,
        "kurtosis": weights @ squares**2 / variance**2 - 3,
        "interquartile_range": p75 - p25,
        "range": values[-1] - values[0],
        "mean_absolute_deviation": weights @ np.abs(centred),
        "robust_mean_absolute_deviation": (
            robust @ np.abs(values[middle] - robust @ values[middle]) if robust.size else np.nan
        ),
        "median_absolute_deviation": weights @ np.abs(values - median),
        "coefficient_of_variation": np.sqrt(variance) / mean,
        "quartile_dispersion": (p75 - p25) / (p75 + p25),
    }


def five_bins(values: np.ndarray, edges: np.ndarray) -> dict[str, float]:
    """Percent of the values in each of five bins. A bin holds its lower edge; the outer two are open."""
    below = np.array([0, *(np.count_nonzero(values < edge) for edge in edges), len(values)])
    return {f"bin{number}_pct": 100 * count / len(values) for number, count in enumerate(np.diff(below), 1)}


def level_statistics(levels: Levels) -> dict[str, float]:
    """IBSI's intensity histogram features."""
    histogram = _histogram(levels)
    shares = levels.counts / levels.counts.sum()
    found = statistics(levels.greys, levels.counts)
    modes = levels.greys[levels.counts == levels.counts.max()]
    gradient = np.gradient(histogram)
    return found | {
        "mode": modes[np.argmin(np.abs(modes - found["mean"]))],
        "entropy": entropy_terms(shares).sum(),
        "uniformity": shares @ shares,
        "maximum_gradient": gradient.max(),
        "maximum_gradient_level": gradient.argmax() + 1,
        "minimum_gradient": gradient.min(),
        "minimum_gradient_level": gradient.argmin() + 1,
    }


def volume_histogram(levels: Levels) -> dict[str, float]:
    """IBSI's intensity-volume histogram features, on the grey levels."""
    histogram = _histogram(levels)
    at_least = np.cumsum(histogram[::-1])[::-1] / histogram.sum()
    fractions = np.arange(len(histogram)) / (len(histogram) - 1)
    v10, v90 = at_least[np.searchsorted(fractions, [0.1, 0.9])]
    i10, i90 = (np.argmax(at_least <= share) + 1 if at_least[-1] <= share else np.nan for share in (0.1, 0.9))
    return {
        "v10": v10,
        "v90": v90,
        "i10": i10,
        "i90": i90,
        "v10_minus_v90": v10 - v90,
        "i10_minus_i90": i10 - i90,
    }


def _histogram(levels: Levels) -> np.ndarray:
    """Voxels per grey level, the empty levels included."""
    return np.bincount(levels.greys.astype(int) - 1, levels.counts)


def edge_sharpness(region: Region, image: np.ndarray) -> dict[str, float]:
    """Mean absolute gradient across the faces of the boundary, by area, where both sides are known."""
    flat = region.cut(image).ravel()
    total = area = 0.0
    for (first, second), spacing in zip(region.faces, region.spacing, strict=True):
        steps = np.abs(flat[first] - flat[second])
        steps = steps[np.isfinite(steps)]
        total += steps.sum(dtype=float) / spacing**2
        area += len(steps) / spacing
    return {"sharpness": total / area} if area else {}
