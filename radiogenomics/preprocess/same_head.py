"""Whether aligned scans show one head. Outlines and ventricles match between any two; folds do not."""

import numpy as np

from radiogenomics.core.image import Image
from radiogenomics.preprocess.separable import smooth

VOXEL_MM = 2.0
BLOCK_VOXELS = 12
SHIFTS = ((4, 0, 0), (0, 4, 0), (-3, -3, 0))
FEWEST_BLOCKS = 12


def fine_structure(scan: Image, brain: Image) -> np.ndarray:
    """The detail of a scan in voxels of VOXEL_MM, without its extremes; zero near the brain's edge."""
    inside = (smooth(brain.data * (scan.data > 0), 1.5) > 0.97).astype(np.float32)
    detail = (scan.data - smooth(scan.data * inside, 0.5) / np.maximum(smooth(inside, 0.5), 1e-3)) * inside
    sizes = np.abs(detail[detail != 0])
    return np.tanh(detail / (3 * np.median(sizes))) if sizes.size else detail


def likeness(first: np.ndarray, second: np.ndarray) -> float:
    """The median block's correlation of two scans' fine structure, over the same after shifts of 8 mm.

    Near one for unrelated scans, and NaN if they share too little brain.
    """
    kept = _blocks((first != 0) & (second != 0)).mean(axis=1) > 0.6
    if np.count_nonzero(kept) < FEWEST_BLOCKS:
        return np.nan

    def directions(detail: np.ndarray) -> np.ndarray:
        blocks = _blocks(detail)[kept]
        return blocks / (np.linalg.norm(blocks, axis=1, keepdims=True) + 1e-9)

    own = directions(first)
    aligned, *shifted = (
        np.abs((own * directions(np.roll(second, shift, (0, 1, 2)))).sum(axis=1))
        for shift in ((0, 0, 0), *SHIFTS)
    )
    return float(np.median(aligned) / max(np.median(shifted), 1e-6))


def _blocks(volume: np.ndarray) -> np.ndarray:
    """A row for each whole cube of voxels."""
    x, y, z = (size // BLOCK_VOXELS for size in volume.shape)
    side = BLOCK_VOXELS
    cubes = volume[: x * side, : y * side, : z * side].reshape(x, side, y, side, z, side)
    return cubes.transpose(0, 2, 4, 1, 3, 5).reshape(-1, side**3)
