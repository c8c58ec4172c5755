"""The paper's subtype location atlases, and the features L1 to L4 that compare a tumour with them.

P+ is how often a class's tumour cores cover a place, and P- the same for all other classes. Over a new core,
L1 and L2 are the differences of their means and of their maxima, and L3 and L4 the ratios.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numba import njit
from scipy import ndimage

from radiogenomics.core.errors import InputError

# Atlas voxels along the side of a cell. The maps are smooth, so cells of 4 mm lose nothing.
CELL = 2
SMOOTHING_CELLS = 1.0
# A patient contributes to a cell where their smoothed core reaches this.
CONTRIBUTION = 0.1
# Fewer contributors than this would outline a patient.
FEWEST_PATIENTS = 3
# Added to both sides of a ratio: about one patient in a hundred.
RATIO_GUARD = 0.01


@dataclass(frozen=True)
class Cores:
    """Smoothed tumour cores as a sparse patients-by-cells matrix, each row's own cells first."""

    shape: tuple[int, ...]
    bounds: np.ndarray
    """For each row: where its entries start, where those inside the core end, and where all end."""
    cells: np.ndarray
    spread: np.ndarray
    share: np.ndarray
    """The fraction of the core that lies in the cell."""

    @classmethod
    def of(cls, masks: Iterable[np.ndarray]) -> Self:
        """From masks on the atlas grid, which are held in memory one at a time."""
        bounds, cells, spreads, shares, start = [], [], [], [], 0
        shape: tuple[int, ...] = ()
        for mask in masks:
            shape = _same_grid(tuple(-(-side // CELL) for side in mask.shape), shape)
            where = np.ravel_multi_index(tuple(axis // CELL for axis in np.nonzero(mask)), shape)
            filled = np.bincount(where, minlength=np.prod(shape)).astype(np.float32) / CELL**3
            spread = ndimage.gaussian_filter(filled.reshape(shape), SMOOTHING_CELLS, truncate=3).ravel()
            spread[spread < CONTRIBUTION] = 0
            inside = np.flatnonzero(filled)
            row = np.concatenate([inside, np.flatnonzero((spread > 0) & (filled == 0))])
            bounds.append((start, start + len(inside), start + len(row)))
            start += len(row)
            cells.append(row.astype(np.uint32))
            spreads.append(spread[row])
            shares.append(filled[row] / filled.sum())
        return cls(shape, np.array(bounds), *map(np.concatenate, (cells, spreads, shares)))

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, bounds=self.bounds[rows])


@dataclass(frozen=True)
class LocationAtlas:
    frequency: np.ndarray
    """P+ for each class, along the last axis; zero where too few patients contribute."""
    sizes: np.ndarray
    """Training cases in each class."""

    def features(self, cores: Cores) -> np.ndarray:
        """L1 to L4 for each class, for patients who took no part in the atlas."""
        _same_grid(cores.shape, self.frequency.shape[:-1])
        tally = np.empty((self.frequency[..., 0].size, len(self.sizes), 2), dtype=np.float32)
        tally[..., 0] = self.frequency.reshape(tally.shape[:2]) * self.sizes
        tally[..., 1] = FEWEST_PATIENTS
        return _features(cores, np.full(len(cores.bounds), -1), tally, self.sizes)


def feature_names(classes: Sequence[str]) -> list[str]:
    return [f"atlas_TC_{name}_L{number}" for name in classes for number in range(1, 5)]


def build_atlas(cores: Cores, labels: np.ndarray) -> LocationAtlas:
    tally, sizes = _tally(cores, labels)
    frequency = tally[..., 0] * (tally[..., 1] >= FEWEST_PATIENTS) / sizes.astype(np.float32)
    return LocationAtlas(frequency.reshape(*cores.shape, -1), sizes)


def fold_features(cores: Cores, labels: np.ndarray, train: np.ndarray) -> np.ndarray:
    """L1 to L4 of every row from the `train` rows' atlases, each of those being left out of its own."""
    own = np.full(len(labels), -1)
    own[train] = labels[train]
    return _features(cores, own, *_tally(cores.take(train), labels[train]))


def _same_grid(shape: tuple[int, ...], expected: tuple[int, ...]) -> tuple[int, ...]:
    """The kernels check no bounds."""
    if expected and shape != expected:
        raise InputError(
            f"A tumour core is on another atlas grid than the rest: {shape} cells, not {expected}."
        )
    return shape


def _tally(cores: Cores, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each cell and class, the sum of the smoothed cores and the number that contribute."""
    sizes = np.bincount(labels)
    tally = np.zeros((np.prod(cores.shape), len(sizes), 2), dtype=np.float32)
    _add_cores(cores.bounds, cores.cells, cores.spread, labels, tally)
    return tally, sizes


def _features(cores: Cores, own: np.ndarray, tally: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    summaries = np.zeros((len(own), len(sizes), 2, 2))
    others = sizes - (own[:, None] == np.arange(len(sizes)))
    _summarise(cores.bounds, cores.cells, cores.spread, cores.share, own, tally, summaries)
    within = summaries[:, :, 0] / np.maximum(others, 1)[..., None]
    without = summaries[:, :, 1] / np.maximum(others.sum(axis=1, keepdims=True) - others, 1)[..., None]
    ratios = (within + RATIO_GUARD) / (without + RATIO_GUARD)
    return np.concatenate([within - without, ratios], axis=2).reshape(len(own), -1)


@njit(cache=True)
def _add_cores(
    bounds: np.ndarray, cells: np.ndarray, spread: np.ndarray, labels: np.ndarray, tally: np.ndarray
) -> None:
    for row in range(len(labels)):
        for entry in range(bounds[row, 0], bounds[row, 2]):
            tally[cells[entry], labels[row], 0] += spread[entry]
            tally[cells[entry], labels[row], 1] += spread[entry] > 0


@njit(cache=True)
def _summarise(
    bounds: np.ndarray,
    cells: np.ndarray,
    spread: np.ndarray,
    share: np.ndarray,
    own: np.ndarray,
    tally: np.ndarray,
    summaries: np.ndarray,
) -> None:
    """Fill, for each row and class, the mean and maximum of that class's sum and of all the others'."""
    classes = tally.shape[1]
    sums = np.zeros(classes)
    for row in range(len(own)):
        for entry in range(bounds[row, 0], bounds[row, 1]):
            total = 0.0
            for k in range(classes):
                mine = spread[entry] if k == own[row] else 0.0
                enough = tally[cells[entry], k, 1] - (mine > 0) >= FEWEST_PATIENTS
                sums[k] = tally[cells[entry], k, 0] - mine if enough else 0.0
                total += sums[k]
            for k in range(classes):
                summaries[row, k, 0, 0] += share[entry] * sums[k]
                summaries[row, k, 1, 0] += share[entry] * (total - sums[k])
                summaries[row, k, 0, 1] = max(summaries[row, k, 0, 1], sums[k])
                summaries[row, k, 1, 1] = max(summaries[row, k, 1, 1], total - sums[k])
