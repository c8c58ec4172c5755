"""Brain extraction."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from radiogenomics.core.errors import InputError, import_extra
from radiogenomics.core.image import Image, bounding_box, dice
from radiogenomics.preprocess.separable import regrid, smooth
from radiogenomics.segment.network import HEAD_SPACING_MM, TRAINING_OUTLINE, Network, head_input

# Between a brain's width and a head's, so that the network meets either at nearly its usual size.
JUDGED_WIDTH_MM = 150
# A stripped T2 has nothing dark either. Lowered, it shows up to 5% beyond itself, and a head over 25%.
UNCLEAR = (0.005, 0.12)


class Brain(NamedTuple):
    probability: Image  # above one half inside the brain
    agreement: float | None  # lowest Dice of one view's own mask with the joint one, where that view has data


def find_brain(heads: list[Image], network: Network) -> Brain:
    """Average the network's view of each sequence, on one grid of HEAD_SPACING_MM. The first counts twice."""
    heads = [_without_offset(head) or head for head in heads]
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


def share_beyond_brain(scan: Image, network: Network) -> float:
    """The share of a cleaned scan's content that lies over 7 mm from its brain: scalp, face or neck.

    The network knows only heads, so the content is first wrapped in a generated skull and scalp. Of a
    stripped brain it then keeps all; of a head, whatever its background and size, only the brain.
    """
    share = _share_beyond((lowered := _without_offset(scan)) or scan, network)
    return _share_beyond(scan, network) if lowered and UNCLEAR[0] < share < UNCLEAR[1] else share


def _without_offset(scan: Image) -> Image | None:
    """An offset makes bone look like tissue. None unless the air is blank and nothing else is dark."""
    inner = scan.data[ndimage.minimum_filter(scan.data > 0, 5, mode="constant")]
    floor, median = np.percentile(inner, [0.5, 50]).tolist() if inner.size else (0, 0)
    if floor <= 0.45 * median or np.mean(scan.data > 0) > 0.7:
        return None
    return scan.with_data(np.maximum(scan.data - (4 * floor - median) / 3, scan.data / 1000))


def _share_beyond(scan: Image, network: Network) -> float:
    scan = scan.crop(bounding_box(scan.data > 0))
    width = float(np.median(scan.grid.spacing * scan.grid.shape))
    grid = scan.grid.with_spacing(HEAD_SPACING_MM * width / JUDGED_WIDTH_MM)
    values, filled = (
        np.pad(regrid(data.astype(np.float32), scan.grid, grid), 5) for data in (scan.data, scan.data > 0)
    )
    content = ndimage.binary_fill_holes(filled > 0.5)
    if not content.any():
        return 1.0
    nearness = smooth(content.astype(np.float32), 3.0)
    scalp = (nearness > 0.015) & (nearness < 0.12)
    cover = np.select([scalp, nearness >= 0.12], [np.float32(1.5), np.float32(0.1)])
    wrapped = np.where(content, values, cover * np.median(values[content]))
    brain = network(head_input(wrapped))[0] > 0.5
    return float(np.mean(smooth(brain.astype(np.float32), 2.0)[content] < 0.04))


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
