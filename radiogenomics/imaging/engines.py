"""What the steps are handed: an engine for each, and scans that are read only when they are needed."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from radiogenomics.core.image import Image, LabelMap
from radiogenomics.preprocess.atlas_warp import AtlasProblem, AtlasWarp
from radiogenomics.preprocess.bias import BiasCorrection
from radiogenomics.preprocess.coregister import Alignment
from radiogenomics.segment.brain import Brain
from radiogenomics.segment.opinion import Sketch
from radiogenomics.segment.tumour import Segmentation


class Source(NamedTuple):
    name: str  # for messages
    read: Callable[[], Any]  # gives an Image or, for DWI and DSC, a Series


class Engines(NamedTuple):
    correct_bias: Callable[[Image, np.ndarray | None], BiasCorrection]  # given normal brain, a second pass
    coregister: Callable[[Image, Image, bool], Alignment]  # fixed, moving, and whether to keep it rigid
    register_to_atlas: Callable[[AtlasProblem], AtlasWarp]
    share_beyond_brain: Callable[[Image], float]
    find_brain: Callable[[Image, list[Image]], Brain]  # the anchor, and every head on one 2 mm grid
    sketch_tumour: Callable[[dict[str, Image], LabelMap, bool], Sketch]
    sequence_probabilities: Callable[[Image, Image], dict[str, float]]  # of a scan, given its brain
    segment_tumour: Callable[[dict[str, Image], LabelMap], Segmentation]
