"""Discretisation: from a region's intensities to grey levels."""

from dataclasses import dataclass

import numpy as np

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings.features import MAX_LEVELS, FeatureSettings
from radiogenomics.features.region import Region


@dataclass(frozen=True)
class Levels:
    """A discretised region. Matrices have a row for each grey level that occurs, and for no other."""

    region: Region
    ranks: np.ndarray  # the flattened box: zero outside the region, else the level's row counted from one
    greys: np.ndarray  # the grey levels that occur, ascending from 1
    counts: np.ndarray  # voxels per row
    voxel_greys: np.ndarray  # the grey level of each of the region's voxels


def discretise(region: Region, values: np.ndarray, settings: FeatureSettings) -> Levels | None:
    """IBSI's fixed bin number, or bins that start at a multiple of their width. None for a single level."""
    low, high = float(values.min()), float(values.max())
    if low == high:
        return None
    if (width := settings.bin_width) is None:
        scaled = np.subtract(values, low, dtype=float)
        scaled *= settings.bin_count
        scaled /= high - low
        bins = np.minimum(scaled.astype(np.intp), settings.bin_count - 1)
    else:
        first = np.floor(low / width)
        if (needed := np.floor(high / width) - first + 1) > MAX_LEVELS:
            raise InputError(
                f"A bin width of {width:g} makes {needed:.0f} grey levels of intensities from {low:g} to "
                f"{high:g}; the limit is {MAX_LEVELS}. Use wider bins, or a bin count."
            )
        scaled = np.divide(values, width, dtype=float)
        np.floor(scaled, out=scaled)
        scaled -= first
        bins = scaled.astype(np.intp)
    counts = np.bincount(bins)
    if len(counts) == 1:
        return None
    occurs = counts > 0
    ranks = np.zeros(region.mask.size, np.uint16)
    ranks[region.voxels] = np.cumsum(occurs, dtype=np.uint16)[bins]
    return Levels(region, ranks, np.flatnonzero(occurs) + 1.0, counts[occurs], bins + 1)


def entropy_terms(probabilities: np.ndarray) -> np.ndarray:
    """-p log2 p, which is zero at zero."""
    return -probabilities * np.log2(np.where(probabilities > 0, probabilities, 1))
