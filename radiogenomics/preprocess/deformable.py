"""Deformable registration by symmetric demons (Vercauteren et al., NeuroImage 2009)."""

import numpy as np

from radiogenomics.core.image import Grid, Image
from radiogenomics.preprocess.resample import sample
from radiogenomics.preprocess.separable import coarsen, regrid, smooth

# Voxel size in mm, and iterations.
LEVELS = ((8, 25), (5, 20), (3, 12))
UPDATE_SIGMA_VOXELS, FIELD_SIGMA_VOXELS = 1.5, 0.65


def demons(fixed: Image, moving: Image, weight: Image) -> tuple[np.ndarray, Grid]:
    """The displacement that takes each point of `fixed` to its match in `moving`, and its grid.

    The three images share a grid, and the first two a contrast that spans about zero to one. Where the
    weight is zero the images exert no force, and the field follows its surroundings. Displacements are in
    millimetres along the grid's axes.
    """
    field, grid = np.zeros((3, *fixed.data.shape), np.float32), fixed.grid
    for spacing, iterations in LEVELS:
        target, source, trust = (coarsen(image, spacing) for image in (fixed, moving, weight))
        # A coarse voxel that is partly tumour would pull as steadily as one that is wholly so.
        trust = trust.with_data(np.clip(10 * trust.data - 9, 0, 1))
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
