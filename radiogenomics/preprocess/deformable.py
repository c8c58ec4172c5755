"""Deformable registration by symmetric demons (Vercauteren et al., NeuroImage 2009)."""

import numpy as np

from radiogenomics.core.image import Grid, Image
from radiogenomics.preprocess.resample import sample
from radiogenomics.preprocess.separable import along_axes, coarsen, smooth

# Voxel size in mm, and iterations.
LEVELS = ((8, 25), (5, 20), (3, 12))
UPDATE_SIGMA_VOXELS, FIELD_SIGMA_VOXELS = 1.3, 0.6


def demons(fixed: Image, moving: Image, weight: Image) -> tuple[np.ndarray, Grid]:
    """The displacement that takes each point of `fixed` to its match in `moving`, and the grid it is given on.

    The three images share a grid, and the first two a contrast that spans about zero to one. Where the weight
    is zero the images exert no force, and the field follows its surroundings. Displacements are in millimetres
    along the grid's axes.
    """
    field, grid = np.zeros((3, *fixed.data.shape), np.float32), fixed.grid
    for spacing, iterations in LEVELS:
        target, source, trust = (coarsen(image, spacing) for image in (fixed, moving, weight))
        voxel_mm = target.grid.spacing.astype(np.float32)[:, None, None, None]
        field = regrid(field, grid, target.grid) / voxel_mm
        grid = target.grid
        lattice = np.indices(grid.shape, np.float32)
        target_slope = np.stack(np.gradient(target.data))
        for _ in range(iterations):
            warped = sample(source.data, lattice + field)
            slope = (np.stack(np.gradient(warped)) + target_slope) / 2
            difference = target.data - warped
            force = difference * trust.data / ((slope * slope).sum(axis=0) + difference * difference + 0.003)
            field = smooth(field + 2 * smooth(slope * force, UPDATE_SIGMA_VOXELS), FIELD_SIGMA_VOXELS)
        field *= voxel_mm
    return field, grid


def regrid(data: np.ndarray, source: Grid, target: Grid) -> np.ndarray:
    """Interpolate the last three axes linearly onto a grid whose axes are parallel to the source's."""
    to_source = np.linalg.inv(source.affine) @ target.affine
    matrices = []
    for axis, (size, source_size) in enumerate(zip(target.shape, source.shape, strict=True)):
        positions = np.clip(to_source[axis, 3] + to_source[axis, axis] * np.arange(size), 0, source_size - 1)
        matrices.append(np.maximum(1 - np.abs(positions[:, None] - np.arange(source_size)), 0))
    return along_axes(data, matrices)
