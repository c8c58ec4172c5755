"""A region, cropped once and shared by every measure and image."""

from functools import cached_property
from itertools import product

import numpy as np
from numba import njit

from radiogenomics.core.image import bounding_box
from radiogenomics.features import mesh

# One of each pair of opposite neighbours; each leads further along the flattened array.
DIRECTIONS = np.array([step for step in product((-1, 0, 1), repeat=3) if step > (0, 0, 0)])


class Region:
    """A non-empty mask on canonical axes, cropped to its box plus a rim of one voxel.

    Thanks to the rim, a neighbour is a fixed offset in the flattened box and needs no bounds check.
    """

    def __init__(self, mask: np.ndarray, spacing: np.ndarray) -> None:
        self.spacing = spacing
        self._box = bounding_box(mask)
        self.mask = np.zeros([side.stop - side.start + 2 for side in self._box], bool)
        self.mask[1:-1, 1:-1, 1:-1] = mask[self._box]
        self.voxels = np.flatnonzero(self.mask)
        self.strides = np.array(self.mask.strides)
        self.offsets = DIRECTIONS @ self.strides

    def values(self, image: np.ndarray) -> np.ndarray:
        """An image's values at the region's voxels."""
        return image[self._box][self.mask[1:-1, 1:-1, 1:-1]]

    def cut(self, image: np.ndarray, rim: int | np.ndarray = 1) -> np.ndarray:
        """An image's voxels in the box. The rim is NaN where it leaves the image."""
        start = np.array([side.start for side in self._box]) - rim
        stop = np.array([side.stop for side in self._box]) + rim
        crop = np.full(stop - start, np.nan, np.result_type(image.dtype, np.float32))
        first, last = np.maximum(start, 0), np.minimum(stop, image.shape)
        crop[tuple(map(slice, first - start, last - start, strict=True))] = image[
            tuple(map(slice, first, last, strict=True))
        ]
        return crop

    @cached_property
    def area_and_volume(self) -> tuple[float, float]:
        return mesh.area_and_volume(self.mask, self.spacing)

    @cached_property
    def faces(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Per axis, the flat indices of the two voxels at each face of the region's boundary."""
        flat = self.mask.ravel()
        before = [np.flatnonzero(flat[:-stride] != flat[stride:]) for stride in self.strides]
        return [(first, first + stride) for first, stride in zip(before, self.strides, strict=True)]

    @cached_property
    def neighbours(self) -> np.ndarray:
        """For each voxel, how many of its 26 neighbours are in the region."""
        return self.sum_neighbours(self.mask.ravel().view(np.uint8))

    @cached_property
    def depths(self) -> np.ndarray:
        """The flattened box, holding the steps across faces that lead out of the region."""
        depths = np.zeros(self.mask.size, np.int16)
        _fill_depths(self.voxels, self.strides, depths)
        return depths

    def sum_neighbours(self, flat: np.ndarray) -> np.ndarray:
        """For each voxel, the sum of a flattened box over its 26 neighbours."""
        total = flat
        for stride in self.strides:
            total = total[: -2 * stride] + total[stride:-stride] + total[2 * stride :]
        shift = self.strides.sum()
        return (total - flat[shift:-shift])[self.voxels - shift]


@njit(cache=True)
def _fill_depths(voxels: np.ndarray, strides: np.ndarray, depths: np.ndarray) -> None:
    x, y = strides[0], strides[1]
    for voxel in voxels:
        depths[voxel] = min(depths[voxel - x], depths[voxel - y], depths[voxel - 1]) + 1
    for index in range(len(voxels) - 1, -1, -1):
        voxel = voxels[index]
        depths[voxel] = min(depths[voxel], min(depths[voxel + x], depths[voxel + y], depths[voxel + 1]) + 1)
