"""Which sequence a scan is, from its voxels."""

import numpy as np
from scipy.special import softmax

from radiogenomics.core.image import Grid, Image, bounding_box
from radiogenomics.preprocess.resample import resample
from radiogenomics.segment.network import CHANNELS, Network

OTHER = "other"
CLASSES = (*CHANNELS, OTHER)
PIXEL_MM, SLICE_SHAPE = 1.25, (120, 144)
# The network pools a stack of axial slices from all over the brain. Several interleaved stacks are averaged.
SLICES, STACKS = 6, 4
HEIGHT_SHARE = 0.8


def sequence_probabilities(scan: Image, brain: Image, network: Network) -> dict[str, float]:
    """The probability of each of CLASSES, for a scan in canonical axes whose brain is over one half."""
    covered = resample(brain, _slices_through(brain))
    values = resample(scan, covered.grid).data
    inside = (covered.data > 0.5) & (values > 0)
    if not inside.any():
        return {name: float(name == OTHER) for name in CLASSES}
    channels = sequence_input(values, inside)
    logits = np.mean([network.run(channels[first::STACKS]) for first in range(STACKS)], axis=0)
    return dict(zip(CLASSES, softmax(logits.ravel()).tolist(), strict=True))


def enhances_more(first: dict[str, float], second: dict[str, float]) -> bool:
    """Whether the first of two T1-weighted scans looks clearly more like a T1-Gd than the second does.

    On a spin echo, flowing blood is dark even with contrast, and so one scan alone may not tell.
    """
    weighted = all(found.get("T1", 0) + found.get("T1Gd", 0) > 0.5 for found in (first, second))
    return weighted and first.get("T1Gd", 0) > 2 * second.get("T1Gd", 0)


def sequence_input(values: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """For each slice of the last axis: the brain, its contrast with its median, and its standard score."""
    low, median, high = np.percentile(values[inside][::5], [16, 50, 84]).astype(np.float32)
    contrast = np.log(np.maximum(values / median, 0.1))
    score = np.arcsinh((values - median) / max(high - low, median / 50))
    channels = np.stack([inside, 2 * contrast, score], dtype=np.float32) * inside
    return np.ascontiguousarray(channels.transpose(3, 0, 1, 2))


def _slices_through(brain: Image) -> Grid:
    box = brain.grid.crop(bounding_box(brain.data > 0.5))
    shape = (*SLICE_SHAPE, SLICES * STACKS)
    steps = np.array([PIXEL_MM, PIXEL_MM, HEIGHT_SHARE * box.shape[2] * box.spacing[2] / shape[2]])
    affine = np.eye(4)
    affine[:3, :3] = box.affine[:3, :3] * steps / box.spacing
    affine[:3, 3] = box.corners.mean(axis=0) - affine[:3, :3] @ (np.array(shape) - 1) / 2
    return Grid(shape, affine)
