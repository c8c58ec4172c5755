"""A tumour's foci, and their diameters."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from scipy import ndimage

from radiogenomics.core.image import bounding_box
from radiogenomics.features.distance import gap_to

LEAST_ML = 0.1
MOST_COMPARED = 20


@dataclass(frozen=True)
class Foci:
    """The largest comes first."""

    volumes_ml: np.ndarray
    gaps_mm: np.ndarray  # between each two of the first MOST_COMPARED; infinite on the diagonal
    centre: tuple[int, ...]  # the voxel of the largest that is nearest to its centroid

    @property
    def widest_gap_mm(self) -> float:
        """The longest edge of the shortest tree that links the foci."""
        linked, widest = [0], 0.0
        while len(linked) < len(self.gaps_mm):
            reach = self.gaps_mm[linked].min(axis=0)
            reach[linked] = np.inf
            linked.append(int(reach.argmin()))
            widest = max(widest, float(reach.min()))
        return widest


def find_foci(mask: np.ndarray, spacing: float) -> Foci:
    """Pieces of a non-empty mask that do not touch, even at a corner. A speck counts only if largest."""
    box = bounding_box(mask)
    pieces, _ = ndimage.label(mask[box], np.ones((3, 3, 3)))
    volumes = np.bincount(pieces[mask[box]]) * spacing**3 / 1000
    numbers = np.argsort(-volumes, kind="stable")[: max(np.count_nonzero(volumes > LEAST_ML - 1e-9), 1)]

    voxels = [np.flatnonzero(pieces == number) for number in numbers[:MOST_COMPARED]]
    gaps = np.full((len(voxels), len(voxels)), np.inf)
    for first in range(1, len(voxels)):
        distances = gap_to(pieces == numbers[first], spacing).ravel()
        gaps[first, :first] = gaps[:first, first] = [distances[other].min() for other in voxels[:first]]

    largest = np.array(np.unravel_index(voxels[0], pieces.shape))
    nearest = ((largest - largest.mean(axis=1, keepdims=True)) ** 2).sum(axis=0).argmin()
    centre = largest[:, nearest] + [side.start for side in box]
    return Foci(volumes[numbers], gaps, tuple(centre.tolist()))


IN_PLANE = np.pad(ndimage.generate_binary_structure(2, 1)[None], ((1, 1), (0, 0), (0, 0)))
# A line may graze the steps of an outline, but not bridge a gap of one pixel.
LEAST_FILL = 0.2


@dataclass(frozen=True)
class Diameters:
    axial_slice: int
    lines: np.ndarray  # the longest and its perpendicular, each from one end to the other, in pixel indices
    lengths_mm: tuple[float, float]


def largest_diameters(mask: np.ndarray, spacing: float) -> Diameters:
    """Of a non-empty mask with square pixels. Whatever a slice's outline encloses counts as lesion."""
    box = bounding_box(mask)
    slices = np.pad(np.moveaxis(mask[box], 2, 0), ((0, 0), (2, 2), (2, 2)))
    outside, _ = ndimage.label(~slices, IN_PLANE)
    slices = np.ascontiguousarray(outside != outside[:, :1, :1])

    lines, level, longest = np.zeros((2, 2, 2)), 0, 0.0
    # Large slices first: they leave few lines worth trying in the others.
    for index in np.argsort(-slices.sum(axis=(1, 2)), kind="stable"):
        ends = _outline(slices[index])
        length = _longest_line(slices[index], ends, ends, np.zeros(2), longest, lines[0])
        if length > longest:
            level, longest = int(index), length

    ends = _outline(slices[level])
    along = (lines[0, 1] - lines[0, 0]) / longest
    ahead, aside = ((ends - lines[0, 0]) @ np.array([along, [-along[1], along[0]]]).T).T
    beside = (ahead >= 0) & (ahead <= longest)
    starts, stops = ends[beside & (aside <= 0.5)], ends[beside & (aside >= -0.5)]
    across = _longest_line(slices[level], starts, stops, along, -1.0, lines[1])
    corner = np.array([box[0].start, box[1].start]) - 2
    return Diameters(box[2].start + level, lines + corner, (longest * spacing, across * spacing))


def _outline(mask: np.ndarray) -> np.ndarray:
    """The midpoints of the pixel sides that bound the mask."""
    sides = [np.argwhere(np.diff(mask, axis=axis)) + np.eye(2)[axis] / 2 for axis in (0, 1)]
    return np.ascontiguousarray(np.vstack(sides))


@njit(cache=True)
def _longest_line(
    mask: np.ndarray, starts: np.ndarray, stops: np.ndarray, normal: np.ndarray, best: float, line: np.ndarray
) -> float:
    """The longest line from a start to a stop that stays in the mask and is square to `normal`, if any.

    Returns its length and puts its ends in `line`, unless none is longer than `best`.
    """
    for a in range(len(starts)):
        for b in range(len(stops)):
            dx, dy = stops[b, 0] - starts[a, 0], stops[b, 1] - starts[a, 1]
            if dx * dx + dy * dy <= best * abs(best) + 1e-6 or abs(dx * normal[0] + dy * normal[1]) > 0.5:
                continue
            length = (dx * dx + dy * dy) ** 0.5
            inside = True
            for steps in (4, int(4 * length) + 1):
                step = 1
                while inside and step < steps:
                    x, y = starts[a, 0] + dx * step / steps, starts[a, 1] + dy * step / steps
                    i, j = int(x), int(y)
                    near = mask[i, j] * (j + 1 - y) + mask[i, j + 1] * (y - j)
                    far = mask[i + 1, j] * (j + 1 - y) + mask[i + 1, j + 1] * (y - j)
                    inside = near * (i + 1 - x) + far * (x - i) >= LEAST_FILL
                    step += 1
            if inside:
                best = length
                for axis in range(2):
                    line[0, axis], line[1, axis] = starts[a, axis], stops[b, axis]
    return best
