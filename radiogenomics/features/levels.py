"""Discretisation: from a region's intensities to grey levels."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import MAX_LEVELS, FeatureSettings
from radiogenomics.features.region import Region


@dataclass(frozen=True)
class Levels:
    """A discretised region. Matrices have a row for each grey level that occurs, and for no other."""

    region: Region
    box: np.ndarray  # the flattened box of grey levels, zero outside the region
    ranks: np.ndarray  # the same with each level's row, counted from one
    greys: np.ndarray  # the grey levels that occur, ascending from 1
    counts: np.ndarray  # voxels per row


def discretise(region: Region, values: np.ndarray, settings: FeatureSettings) -> Levels | None:
    """IBSI's fixed bin number, or bins that start at a multiple of their width. None for a single level."""
    low, high = float(values.min()), float(values.max())
    if low == high:
        return None
    if (width := settings.bin_width) is None:
        bins = (low, float(settings.bin_count), high - low, 0.0)
        highest = settings.bin_count
    else:
        bins = (0.0, 1.0, width, float(np.floor(low / width)))
        highest = np.floor(high / width) - bins[3] + 1
        if highest > MAX_LEVELS:
            raise InputError(
                f"A bin width of {width:g} makes {highest:.0f} grey levels of intensities from {low:g} to "
                f"{high:g}; the limit is {MAX_LEVELS}. Use wider bins, or a bin count."
            )
    if highest == 1:
        return None
    box, counts = np.zeros(region.mask.size, np.uint16), np.zeros(int(highest) + 1, np.int64)
    _fill_bins(values, region.voxels.view(np.uintp), bins, box, counts)
    greys = np.flatnonzero(counts)
    ranks = box if len(greys) == highest else np.cumsum(counts > 0, dtype=np.uint16)[box]
    return Levels(region, box, ranks, greys.astype(float), counts[greys])


@njit(cache=True, error_model="numpy")
def _fill_bins(
    values: np.ndarray, voxels: np.ndarray, bins: tuple[float, ...], box: np.ndarray, counts: np.ndarray
) -> None:
    low, count, span, first = bins
    for index in range(len(values)):
        grey = np.uint16(min(np.floor((values[index] - low) * count / span) - first + 1, len(counts) - 1))
        box[voxels[index]] = grey
        counts[grey] += 1


def entropy_terms(probabilities: np.ndarray) -> np.ndarray:
    """-p log2 p, which is zero at zero."""
    return -probabilities * np.log2(np.where(probabilities > 0, probabilities, 1))
