"""Running a trained network."""

import numpy as np
import onnxruntime

from radiogenomics.segment.inputs import SIZE_MULTIPLE, fold, unfold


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
        (folded,) = self._session.run(None, {"images": fold(np.flip(np.pad(channels, padding), axes))})
        return np.flip(unfold(folded), axes)[(slice(None), *map(slice, channels.shape[1:]))]
