"""Distances between surfaces."""

import numpy as np

from radiogenomics.features.distance import distance_to


def gap_to(mask: np.ndarray, spacing: float) -> np.ndarray:
    """Millimetres from each voxel's side to the mask's: zero for a voxel in the mask or against it."""
    gaps = distance_to(mask, np.full(3, spacing))
    gaps -= spacing
    return np.maximum(gaps, 0, out=gaps)
