"""Whether a scan shows more than a brain."""

import numpy as np

from radiogenomics.core.image import Grid, Image, bounding_box
from radiogenomics.preprocess.separable import regrid
from radiogenomics.segment.network import Network

# The network sees every scan at one size, whatever its header says: this many voxels, of about 4 mm, across.
VOXELS_ACROSS = 36
SHORTEST_SIDE, LONGEST_SIDE = 48, 144


def share_beyond_brain(scan: Image, network: Network) -> float:
    """The share of a cleaned scan's content that lies over 7 mm from its brain: scalp, face or neck."""
    channels, _ = scalp_input(scan)
    return float(np.average(network(channels)[0] > 0.5, weights=channels[0]))


def scalp_input(scan: Image) -> tuple[np.ndarray, Grid]:
    """Each voxel's share of content and its brightness, free of units and offset; and their grid."""
    steps = np.maximum(2.01 // scan.grid.spacing, 1).astype(int)
    scan = scan.crop(
        tuple(slice(s.start, s.stop, n) for s, n in zip(bounding_box(scan.data > 0), steps, strict=True))
    )
    sides = scan.grid.spacing * scan.grid.shape
    grid = scan.grid.with_spacing(max(np.median(sides) / VOXELS_ACROSS, sides.max() / LONGEST_SIDE))
    content, total = (regrid(data.astype(np.float32), scan.grid, grid) for data in (scan.data > 0, scan.data))
    values = total / np.maximum(content, 1e-3)
    low, high = np.percentile(values[content > content.max() / 2], [2, 90]).tolist()
    brightness = np.clip((values - low) / max(high - low, high / 20), -0.5, 3)
    padding = [(0, 0)] + [(0, max(SHORTEST_SIDE - size, 0)) for size in grid.shape]
    channels = np.pad(np.stack([content, content * brightness]), padding)
    return channels, Grid(channels.shape[1:], grid.affine)
