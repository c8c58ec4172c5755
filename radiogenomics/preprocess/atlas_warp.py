"""Registering a patient's brain to the atlas, and carrying labels between the two."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from radiogenomics.core.image import Grid, Image, LabelMap, bounding_box
from radiogenomics.preprocess.linear import AFFINE, SIMILARITY, Level, sample_points, search
from radiogenomics.preprocess.resample import resample, sample
from radiogenomics.preprocess.separable import coarsen, regrid, smooth

# In order of likeness to the template's contrast.
SEQUENCE_ORDER = ("T1", "T1Gd", "T2", "FLAIR")
LEAST_CORRELATION = 0.55


@dataclass(frozen=True)
class AtlasWarp:
    """A patient's point p lies at matrix @ (p + displacement(p)) in the atlas."""

    matrix: np.ndarray
    displacement: np.ndarray  # (3, ...) in world millimetres
    grid: Grid  # of the displacement; its axes are parallel to the working grid's
    correlation: float  # of the patient's normal brain with the warped template
    _lookups: dict[tuple, np.ndarray] = field(default_factory=dict, repr=False)

    def to_atlas(self, points: np.ndarray) -> np.ndarray:
        """Where world points of the patient, shaped (n, 3), lie in the atlas's world."""
        return (points + self._displacement_at(points)) @ self.matrix[:3, :3].T + self.matrix[:3, 3]

    def to_patient(self, points: np.ndarray) -> np.ndarray:
        """The inverse of `to_atlas`, by damped fixed-point iteration."""
        inverse = np.linalg.inv(self.matrix)
        goal = points @ inverse[:3, :3].T + inverse[:3, 3]
        found = goal.copy()
        for _ in range(12):
            found += 0.6 * (goal - found - self._displacement_at(found))
        return found

    def pull(self, atlas_maps: list[LabelMap], grid: Grid) -> list[LabelMap]:
        """Label maps that share one grid in the atlas's world, on the working grid or a crop of it."""
        source = atlas_maps[0].grid
        key = tuple((one.shape, one.affine.tobytes()) for one in (source, grid))
        if key not in self._lookups:
            self._lookups[key] = self._nearest_voxels(source, grid)
        return [LabelMap(labels.data.ravel().take(self._lookups[key]), grid.affine) for labels in atlas_maps]

    def _nearest_voxels(self, source: Grid, grid: Grid) -> np.ndarray:
        """For each voxel of the patient's grid, the flat index of its place on a grid of the atlas."""
        to_map = np.linalg.inv(source.affine) @ self.matrix @ self.grid.affine
        moved = np.tensordot(np.linalg.inv(self.grid.affine[:3, :3]), self.displacement, 1) + np.indices(
            self.grid.shape
        )
        coarse = (np.tensordot(to_map[:3, :3], moved, 1) + to_map[:3, 3, None, None, None]).astype(np.float32)
        flat = np.zeros(grid.shape, np.int32)
        for positions, size in zip(coarse, source.shape, strict=True):
            flat *= size
            flat += regrid(np.clip(positions, 0, size - 1) + 0.5, self.grid, grid).astype(np.int32)
        return flat.astype(np.intp)

    def push(self, mask: LabelMap, atlas_grid: Grid) -> LabelMap:
        """A patient's mask on the atlas grid."""
        pushed = np.zeros(atlas_grid.shape, np.uint8)
        if mask.data.any():
            mask = mask.crop(bounding_box(mask.data, 2))
            reach = atlas_grid.to_indices(self.to_atlas(mask.grid.to_world(np.argwhere(mask.data)[::5])))
            low = np.clip(reach.min(axis=0) - 3, 0, atlas_grid.shape).astype(int)
            high = np.clip(reach.max(axis=0) + 4, 0, atlas_grid.shape).astype(int)
            voxels = np.indices(high - low).reshape(3, -1).T + low
            places = mask.grid.to_indices(self.to_patient(atlas_grid.to_world(voxels))).T
            pushed[tuple(voxels.T)] = sample(np.pad(mask.data, 1), places + 1) >= 0.5
        return LabelMap(pushed, atlas_grid.affine)

    def _displacement_at(self, points: np.ndarray) -> np.ndarray:
        indices = self.grid.to_indices(points).T
        return np.stack([sample(component, indices) for component in self.displacement], axis=1)


class AtlasProblem(NamedTuple):
    """A brain and the template at 2 mm, in one contrast. Whatever has no weight must exert no force."""

    fixed: Image
    template: Image
    weight: Image
    inside: np.ndarray  # each voxel's share of brain
    normal: np.ndarray  # scanned brain, away from the tumour


def atlas_problem(
    images: dict[str, Image], brain: LabelMap, tumour: np.ndarray, template: Image
) -> AtlasProblem:
    """What an engine needs to register a stripped brain, ignoring the tumour and what was not scanned."""
    sequence = next(name for name in SEQUENCE_ORDER if name in images)
    image = images[sequence]
    unknown = tumour | (brain.mask() & (image.data <= 0))
    fixed = coarsen(image, 2)
    inside = coarsen(image.with_data(brain.data), 2).data
    weight = fixed.with_data(np.clip(1 - 3 * smooth(coarsen(image.with_data(unknown), 2).data, 1.0), 0, 1))
    normal = (inside > 0.9) & (weight.data > 0.5)
    fixed = _with_template_contrast(fixed, inside, normal, template, inverted=sequence == "T2")
    return AtlasProblem(
        fixed, template.with_data(template.data / template.data.max()), weight, inside, normal
    )


def register_to_atlas(problem: AtlasProblem) -> AtlasWarp:
    """An affine registration by mutual information, then demons."""
    fixed, template, weight, inside, normal = problem
    region = fixed.with_data((smooth(inside, 2.0) > 0.1) & (weight.data > 0.5))

    def register(thorough: bool) -> AtlasWarp:
        points = sample_points(region, 12_000)
        centre = sample_points(template, 2000).mean(axis=0)
        fit = search(Level(fixed, template, points[:2500], 7), centre, SIMILARITY, thorough=thorough)
        matrix = Level(fixed, template, points, 4).optimise(fit.matrix, AFFINE).matrix
        moving = resample(template, fixed.grid, matrix)
        shifts, grid = demons(fixed, moving, weight)
        warped = sample(
            coarsen(moving, 3).data, np.indices(grid.shape) + shifts / grid.spacing[:, None, None, None]
        )
        judged = coarsen(fixed.with_data(normal), 3).data > 0.95
        correlation = np.corrcoef(warped[judged], coarsen(fixed, 3).data[judged])[0, 1]
        directions = grid.affine[:3, :3] / grid.spacing
        return AtlasWarp(
            matrix, np.tensordot(directions, shifts, 1).astype(np.float32), grid, float(correlation)
        )

    warp = register(thorough=False)
    return warp if warp.correlation >= LEAST_CORRELATION else register(thorough=True)


def _with_template_contrast(
    image: Image, inside: np.ndarray, normal: np.ndarray, template: Image, inverted: bool
) -> Image:
    """Give the brain the template's histogram, scaled to one. T2 is turned over first."""
    levels = np.linspace(0.5, 99.5, 34)
    values = image.data / np.maximum(inside, 0.05) * (-1 if inverted else 1)
    targets = np.percentile(template.data[smooth((template.data > 0).astype(np.float32), 1.0) > 0.85], levels)
    matched = np.interp(values, np.percentile(values[normal], levels), targets / template.data.max())
    return image.with_data((matched * inside).astype(np.float32))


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
