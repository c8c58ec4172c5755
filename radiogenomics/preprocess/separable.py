"""Filters that act on one axis at a time, as matrix products.

On volumes of a few hundred voxels a side, BLAS does this faster than a sliding window, and can change
the grid in the same pass.
"""

from collections.abc import Sequence

import numpy as np

from radiogenomics.core.image import Grid, Image


def along_axes(data: np.ndarray, matrices: Sequence[np.ndarray]) -> np.ndarray:
    """Multiply each of the last three axes by its own (output x input) matrix."""
    first, second, third = (matrix.astype(data.dtype, copy=False) for matrix in matrices)
    leading = data.shape[:-3]
    data = (data.reshape(-1, data.shape[-1]) @ third.T).reshape(*data.shape[:-1], -1)
    data = (second @ data).reshape(*leading, data.shape[-3], -1)
    return (first @ data).reshape(*leading, len(first), len(second), len(third))


def gaussian_matrix(centres: np.ndarray, size: int, sigma: float) -> np.ndarray:
    """Rows that average an axis of this size around each centre."""
    distance = np.abs(np.arange(size) - centres[:, None])
    # Cut off, because far weights would be denormal numbers, which are slow.
    weights = np.exp(-0.5 * (distance / sigma) ** 2) * (distance <= 4 * sigma + 0.5)
    return weights / weights.sum(axis=1, keepdims=True)


def smooth(data: np.ndarray, sigma: float | np.ndarray) -> np.ndarray:
    """Gaussian smoothing of the last three axes; sigma is in voxels."""
    sizes_and_sigmas = zip(data.shape[-3:], np.broadcast_to(sigma, 3), strict=True)
    return along_axes(data, [gaussian_matrix(np.arange(n), n, width) for n, width in sizes_and_sigmas])


def regrid(data: np.ndarray, source: Grid, target: Grid) -> np.ndarray:
    """Bring the last three axes to a grid whose axes are parallel to the source's.

    Linear interpolation, widened to an average wherever the target's voxels are larger.
    """
    to_source = np.linalg.inv(source.affine) @ target.affine
    matrices = []
    for axis, (size, source_size) in enumerate(zip(target.shape, source.shape, strict=True)):
        step = to_source[axis, axis]
        centres = np.clip(to_source[axis, 3] + step * np.arange(size), 0, source_size - 1)
        weights = np.maximum(max(step, 1) - np.abs(centres[:, None] - np.arange(source_size)), 0)
        matrices.append(weights / weights.sum(axis=1, keepdims=True))
    return along_axes(data, matrices)


def coarsen(image: Image, spacing: float) -> Image:
    """The image, anti-aliased, with voxels of at least this size. Axes that are coarser already stay so."""
    grid = image.grid.with_spacing(np.maximum(image.grid.spacing, spacing))
    data = image.data.astype(np.float32, copy=False)
    return Image(data if grid.matches(image.grid) else regrid(data, image.grid, grid), grid.affine)
