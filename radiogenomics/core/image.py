"""Volumes and the grids that place them in the world (RAS+, millimetres)."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any, Self

import numpy as np
from nibabel.orientations import aff2axcodes, apply_orientation, inv_ornt_aff, io_orientation

Box = tuple[slice, ...]

# Headers store float32 and rounded decimals; grids closer than this are one grid.
SAME_GRID_MM = 0.02


@dataclass(frozen=True, eq=False)
class Grid:
    """A shape, and the affine that takes voxel indices to world coordinates."""

    shape: tuple[int, ...]
    affine: np.ndarray

    def __str__(self) -> str:
        shape, axes = " x ".join(map(str, self.shape)), "".join(aff2axcodes(self.affine))
        sizes, origin = ([f"{mm:.4g}" for mm in values] for values in (self.spacing, self.affine[:3, 3]))
        return f"{shape} voxels of {' x '.join(sizes)} mm, axes {axes}, origin ({', '.join(origin)})"

    @property
    def spacing(self) -> np.ndarray:
        return np.linalg.norm(self.affine[:3, :3], axis=0)

    @property
    def voxel_ml(self) -> float:
        return abs(float(np.linalg.det(self.affine[:3, :3]))) / 1000

    @property
    def corners(self) -> np.ndarray:
        """World coordinates of the eight corner voxels."""
        return self.to_world(np.array(list(product(*[(0, size - 1) for size in self.shape]))))

    def to_world(self, indices: np.ndarray) -> np.ndarray:
        return transform_points(self.affine, indices)

    def to_indices(self, points: np.ndarray) -> np.ndarray:
        return transform_points(np.linalg.inv(self.affine), points)

    def matches(self, other: Grid) -> bool:
        return self.shape == other.shape and np.abs(self.corners - other.corners).max() < SAME_GRID_MM

    def crop(self, box: Box) -> Grid:
        ranges = [range(size)[side] for size, side in zip(self.shape, box, strict=True)]
        affine = self.affine.copy()
        affine[:3, 3] = self.to_world(np.array([r.start for r in ranges]))
        affine[:3, :3] *= [r.step for r in ranges]
        return Grid(tuple(len(r) for r in ranges), affine)

    def canonical(self) -> Grid:
        """The same voxels, with the axes turned to run as nearly as they can right, forward and up."""
        orientation = io_orientation(self.affine)
        shape = tuple(self.shape[axis] for axis in np.argsort(orientation[:, 0]))
        return Grid(shape, self.affine @ inv_ornt_aff(orientation, self.shape))

    def with_spacing(self, spacing: float | np.ndarray) -> Grid:
        """The same field of view, centre and axes at another voxel size."""
        step = spacing / self.spacing
        size = np.array(self.shape)
        shape = np.maximum(np.ceil(size / step - 1e-3), 1).astype(int)
        affine = self.affine.copy()
        affine[:3, 3] = self.to_world((size - 1) / 2 - step * (shape - 1) / 2)
        affine[:3, :3] *= step
        return Grid(tuple(shape.tolist()), affine)


@dataclass(frozen=True, eq=False)
class Volume:
    """Voxels on a grid."""

    data: np.ndarray
    affine: np.ndarray

    @property
    def grid(self) -> Grid:
        return Grid(self.data.shape[:3], self.affine)

    def with_data(self, data: np.ndarray) -> Self:
        return type(self)(data, self.affine)

    def crop(self, box: Box) -> Self:
        return type(self)(self.data[box], self.grid.crop(box).affine)

    def canonical(self) -> Self:
        data = np.ascontiguousarray(apply_orientation(self.data, io_orientation(self.affine)))
        return type(self)(data, self.grid.canonical().affine)


class Image(Volume):
    """Intensities, as float32."""


class LabelMap(Volume):
    """Small whole numbers, as uint8. A mask is a label map of zeros and ones."""

    def mask(self, labels: Iterable[int] | None = None) -> np.ndarray:
        """Where the voxels carry one of these labels; by default, any label."""
        if labels is None:
            return self.data > 0
        return np.logical_or.reduce([self.data == label for label in labels])


@dataclass(frozen=True)
class Series:
    """A diffusion or perfusion series, with what its sidecar files or DICOM headers say."""

    image: Image
    sidecar: dict[str, Any]  # in the terms of BIDS. Without one, RepetitionTime is the header's time step
    bval: str | None
    bvec: str | None


def transform_points(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def bounding_box(mask: np.ndarray, margin: int | np.ndarray = 0) -> Box:
    """The smallest box that holds a non-empty mask, grown by a margin but kept inside the array."""
    sides = []
    for axis, grow in enumerate(np.broadcast_to(margin, mask.ndim)):
        filled = np.flatnonzero(mask.any(axis=tuple(other for other in range(mask.ndim) if other != axis)))
        sides.append(slice(int(max(filled[0] - grow, 0)), int(min(filled[-1] + 1 + grow, mask.shape[axis]))))
    return tuple(sides)


def dice(first: np.ndarray, second: np.ndarray) -> float:
    """Twice the overlap of two boolean masks over the sum of their sizes; one when both are empty."""
    total = np.count_nonzero(first) + np.count_nonzero(second)
    return float(2 * np.count_nonzero(first & second) / total) if total else 1.0
