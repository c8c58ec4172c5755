"""The exact Euclidean distance transform, and gaps between surfaces."""

import numpy as np
from numba import njit

FAR = 1e18


def distance_to(mask: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    """Millimetres from each voxel's centre to the nearest voxel of a non-empty 3D mask, as float32."""
    squared = np.full(mask.shape, FAR, np.float32)
    squared[mask] = 0
    for axis, size in enumerate(mask.shape):
        before = int(np.prod(mask.shape[:axis]))
        _lower_envelopes(squared.reshape(before, size, -1), float(spacing[axis]) ** 2)
    return np.sqrt(squared, out=squared)


@njit(cache=True, error_model="numpy")
def _lower_envelopes(squared: np.ndarray, step: float) -> None:
    """Along the middle axis, the least of the parabolas rooted at each voxel (Felzenszwalb 2012)."""
    size = squared.shape[1]
    roots, heights, starts = np.empty(size), np.empty(size), np.empty(size)
    for i in range(squared.shape[0]):
        for k in range(squared.shape[2]):
            count = 0
            for j in range(size):
                if squared[i, j, k] < FAR / 2:
                    height = squared[i, j, k] + step * j * j
                    start = -FAR
                    while count > 0:
                        start = (height - heights[count - 1]) / (2 * step * (j - roots[count - 1]))
                        if start > starts[count - 1]:
                            break
                        count -= 1
                    roots[count], heights[count], starts[count] = j, height, start
                    count += 1
            if count > 0:
                for j in range(size - 1, -1, -1):
                    while starts[count - 1] > j:
                        count -= 1
                    squared[i, j, k] = heights[count - 1] + step * j * (j - 2 * roots[count - 1])


def gap_to(mask: np.ndarray, spacing: float) -> np.ndarray:
    """Millimetres from each voxel's side to the mask's: zero for a voxel in the mask or against it."""
    gaps = distance_to(mask, np.full(3, spacing))
    gaps -= spacing
    return np.maximum(gaps, 0, out=gaps)
