"""Random effects of scanners and protocols, shared by both networks' training."""

import numpy as np
from scipy.spatial.transform import Rotation

from radiogenomics.core.image import Grid
from radiogenomics.preprocess.separable import along_axes, gaussian_matrix


def random_field(rng: np.random.Generator, shape: tuple[int, ...], scale: float) -> np.ndarray:
    """Smooth noise of unit variance, with features about `scale` voxels wide."""
    knots = [int(size / scale) + 4 for size in shape]
    matrices = [
        gaussian_matrix(1 + rng.random() + np.arange(size) / scale, count, 0.6)
        for size, count in zip(shape, knots, strict=True)
    ]
    matrices = [matrix / np.linalg.norm(matrix, axis=1, keepdims=True) for matrix in matrices]
    return along_axes(rng.standard_normal(knots, np.float32), matrices)


def random_turn(rng: np.random.Generator, degrees: float, stretch: float) -> np.ndarray:
    rotation = Rotation.from_euler("xyz", rng.uniform(-degrees, degrees, 3), degrees=True).as_matrix()
    return rotation * np.exp(rng.uniform(-stretch, stretch, 3))


def grid_around(centre: np.ndarray, axes: np.ndarray, shape: tuple[int, ...]) -> Grid:
    affine = np.eye(4)
    affine[:3, :3] = axes
    affine[:3, 3] = centre - axes @ (np.array(shape) // 2)
    return Grid(shape, affine)


def thick_slices(data: np.ndarray, axis: int, thickness: float, phase: float) -> np.ndarray:
    """As if scanned in slices this many voxels thick, then interpolated back."""
    voxels = np.arange(data.shape[axis])
    centres = np.arange(-phase * thickness, len(voxels) + thickness, thickness)
    nearest = np.clip(centres, 0, len(voxels) - 1)[:, None]
    average = np.clip(thickness / 2 + 0.5 - np.abs(voxels - nearest), 0, 1)
    spread = np.maximum(1 - np.abs(voxels[:, None] - centres) / thickness, 0)
    matrix = (spread @ (average / average.sum(axis=1, keepdims=True))).astype(np.float32)
    return np.moveaxis(np.tensordot(matrix, data, (1, axis)), 0, axis)
