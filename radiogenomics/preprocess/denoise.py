"""SUSAN denoising (Smith and Brady, Int J Comput Vis 1997)."""

import numpy as np
from numba import njit

from radiogenomics.core.image import Image
from radiogenomics.preprocess.foreground import tissue_threshold

SPATIAL_SIGMA_MM = 1.0
THRESHOLD_IN_NOISE_SDS = 2.5
_LOWER_80_MEAN = 0.5593  # of |x| for standard normal x


def estimate_noise(image: Image) -> float:
    """The noise's standard deviation, from second differences in tissue along both axes of the finest plane.

    The largest fifth, which holds the edges, is left out. A median would be zero on coarsely rounded images.
    """
    across = 2 - int(np.argmax(image.grid.spacing.round(2)[::-1]))
    slices = np.moveaxis(image.data, across, 0)
    slices = np.ascontiguousarray(slices[:: 1 + len(slices) // 12])
    residuals = np.abs(np.diff(np.diff(slices, 2, axis=1), 2, axis=2)) / 6
    residuals = np.sort(residuals[slices[:, 1:-1, 1:-1] > tissue_threshold(slices)])
    return (
        float(residuals[: int(0.8 * len(residuals))].mean()) / _LOWER_80_MEAN if len(residuals) > 1 else 0.0
    )


def susan(image: Image, threshold: float) -> Image:
    """Replace each voxel by a mean of its 26 neighbours, itself left out. Background (zero) takes no part.

    A neighbour's weight is a Gaussian of its distance times exp(-(difference / threshold)^2).
    """
    if threshold <= 0:
        return image
    offsets_mm = (np.indices((3, 3, 3)).T - 1).T * image.grid.spacing[:, None, None, None]
    distance = (offsets_mm**2).sum(axis=0) / (2 * SPATIAL_SIGMA_MM**2)
    distance[1, 1, 1] = np.inf
    spatial = np.exp(distance.min() - distance).astype(np.float32)
    smoothed = np.zeros(image.data.shape, np.float32)
    _susan(np.pad(image.data, 1), spatial, np.float32(1 / threshold), smoothed)
    return image.with_data(smoothed)


@njit(cache=True, fastmath=True, error_model="numpy")
def _susan(padded: np.ndarray, spatial: np.ndarray, scale: np.float32, smoothed: np.ndarray) -> None:
    length = smoothed.shape[2]
    zero, one = np.float32(0), np.float32(1)
    sums, weights = np.empty(length, np.float32), np.empty(length, np.float32)
    for i in range(smoothed.shape[0]):
        for j in range(smoothed.shape[1]):
            centres = padded[i + 1, j + 1, 1:]
            filled = False
            for k in range(length):
                # A voxel that resembles no neighbour keeps its value.
                weights[k] = 1e-6
                sums[k] = weights[k] * centres[k]
                filled |= centres[k] > 0
            if not filled:
                continue
            for n in range(27):
                nearness = spatial[n // 9, n // 3 % 3, n % 3]
                if nearness < 1e-3:
                    continue
                row = padded[i + n // 9, j + n // 3 % 3, n % 3 :]
                for k in range(length):
                    difference = (row[k] - centres[k]) * scale
                    # (1 - x/256)^256 stands for exp(-x), within 0.001, because it vectorises.
                    weight = one - min(difference * difference, np.float32(30)) * np.float32(1 / 256)
                    for _ in range(8):
                        weight *= weight
                    weight *= nearness if row[k] > 0 else zero
                    weights[k] += weight
                    sums[k] += weight * row[k]
            for k in range(length):
                smoothed[i, j, k] = sums[k] / weights[k] if centres[k] > 0 else zero
