"""Brain extraction."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from radiogenomics.core.errors import InputError, import_extra
from radiogenomics.core.image import Image, dice
from radiogenomics.preprocess.separable import smooth
from radiogenomics.segment.network import TRAINING_OUTLINE, Network, head_input


class Brain(NamedTuple):
    probability: Image  # above one half inside the brain
    agreement: float | None  # lowest Dice of one view's own mask with the joint one, where that view has data


def find_brain(heads: list[Image], network: Network) -> Brain:
    """Average the network's view of each sequence, on one grid of HEAD_SPACING_MM. The first counts twice."""
    heads = [_without_offset(head) for head in heads]
    views = [(heads[0], ()), *((head, (0,)) for head in heads)]
    probabilities = [network(head_input(head.data), flip)[0] for head, flip in views]
    covered = [head.data > 0 for head, _ in views]
    # A scan has less say near the edge of its field of view, and in air that the scanner has blanked.
    weights = [smooth(mask.astype(np.float32), 1.5) ** 4 + 1e-6 for mask in covered]
    probability = _tidy(np.average(probabilities, axis=0, weights=weights))
    agreement = min(
        dice((own > 0.5) & seen, (probability > 0.5) & seen)
        for own, seen in zip(probabilities, covered, strict=True)
    )
    # Give back the 0.6 mm that training shaved off the BraTS masks, to match what the tumour network knows.
    return Brain(heads[0].with_data(smooth(probability, 1.0) + (TRAINING_OUTLINE - 0.5)), agreement)


def _without_offset(head: Image) -> Image:
    """An offset makes bone look like tissue. It is removed if the air is blank and nothing is dark."""
    inner = head.data[ndimage.minimum_filter(head.data > 0, 5, mode="constant")]
    floor, median = np.percentile(inner, [0.5, 50]).tolist() if inner.size else (0, 0)
    if floor <= 0.45 * median or np.mean(head.data > 0) > 0.7:
        return head
    return head.with_data(np.maximum(head.data - (4 * floor - median) / 3, head.data / 1000))


def find_brain_with_deepbet(head: Image) -> Brain:
    """The brain by deepbet (Fisch et al., Comput Biol Med 2024), which is made for T1 scans."""
    engine = import_extra("deepbet.bet", "deepbet").BrainExtraction(no_gpu=True)
    return Brain(head.with_data(_tidy(engine.run_model(head.data.copy()))), None)


def _tidy(probability: np.ndarray) -> np.ndarray:
    """Keep one piece without holes, and the soft edge that places its surface between voxels."""
    found = probability > 0.5
    if not found.any():
        raise InputError("No brain was found in the scans.")
    brain = ndimage.binary_fill_holes(largest_component(found))
    return np.where(brain == found, probability, brain).astype(np.float32)


def largest_component(mask: np.ndarray) -> np.ndarray:
    components, count = ndimage.label(mask)
    return components == np.bincount(components[mask]).argmax() if count > 1 else mask
