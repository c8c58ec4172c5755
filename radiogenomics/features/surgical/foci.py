"""Separate foci, and the gaps between them."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from radiogenomics.core.image import bounding_box
from radiogenomics.features.surgical.gaps import gap_to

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
