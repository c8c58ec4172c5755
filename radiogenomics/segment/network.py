"""A network, and images as it takes them."""

import numpy as np
import onnxruntime

from radiogenomics.core.image import Image
from radiogenomics.preprocess.foreground import tissue_threshold


class Network:
    def __init__(self, onnx_model: bytes) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Cases run side by side, and one thread gives the same sums on any number of cores.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(onnx_model, options, providers=["CPUExecutionProvider"])

    def __call__(self, channels: np.ndarray, flip: tuple[int, ...] = ()) -> np.ndarray:
        """Each region's probability at each voxel, from the image mirrored along the axes in `flip`."""
        axes = tuple(axis + 1 for axis in flip)
        padding = [(0, 0)] + [(0, -size % SIZE_MULTIPLE) for size in channels.shape[1:]]
        folded = self.run(fold(np.flip(np.pad(channels, padding), axes)))
        return np.flip(unfold(folded), axes)[(slice(None), *map(slice, channels.shape[1:]))]

    def run(self, images: np.ndarray) -> np.ndarray:
        """The output for an input that is laid out as the network takes it."""
        return self._session.run(None, {"images": images})[0]


# The networks halve the resolution four times.
SIZE_MULTIPLE = 16
HEAD_SPACING_MM = 2.0
CHANNELS = ("T1", "T1Gd", "T2", "FLAIR")  # as the tumour network was trained
# The brain network learns masks that were smoothed by 2 mm and cut at this level.
TRAINING_OUTLINE = 0.62


def tumour_input(images: dict[str, Image], brain: np.ndarray) -> np.ndarray:
    """A channel per sequence, centred and scaled by percentiles of the brain, which a tumour barely moves.

    Background, a missing sequence and what a scan does not cover are zero.
    """
    channels = np.zeros((len(CHANNELS), *brain.shape), np.float32)
    for channel, sequence in zip(channels, CHANNELS, strict=True):
        if sequence in images:
            covered = brain & (images[sequence].data > 0)
            values = images[sequence].data[covered]
            low, median, high = np.percentile(values[::7], [16, 50, 84]).astype(np.float32)
            channel[covered] = np.clip((values - median) / max(high - low, median / 20), -3, 6)
    return channels


def head_input(head: np.ndarray) -> np.ndarray:
    """Any one sequence, scaled by its tissue's brightness and compressed so that fat does not glare."""
    thinned = head[::2, ::2, ::2]
    return np.log1p(head * np.float32(0.5 / tissue_threshold(thinned)))[None]


def fold(channels: np.ndarray) -> np.ndarray:
    """Turn each block of 2 x 2 x 2 voxels into eight channels: full detail at an eighth of the positions."""
    count, x, y, z = channels.shape
    blocks = channels.reshape(count, x // 2, 2, y // 2, 2, z // 2, 2)
    return blocks.transpose(0, 2, 4, 6, 1, 3, 5).reshape(count * 8, x // 2, y // 2, z // 2)


def unfold(folded: np.ndarray) -> np.ndarray:
    _, x, y, z = folded.shape
    return (
        folded.reshape(-1, 2, 2, 2, x, y, z).transpose(0, 4, 1, 5, 2, 6, 3).reshape(-1, 2 * x, 2 * y, 2 * z)
    )
