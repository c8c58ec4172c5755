"""Tumour segmentation: a coarse pass finds the tumour, and mirrored fine passes outline it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from radiogenomics.core.image import Box, Image, LabelMap, bounding_box
from radiogenomics.core.regions import ED, ET, NET
from radiogenomics.segment.inputs import SIZE_MULTIPLE, tumour_input
from radiogenomics.segment.network import Network

VIEWS = ((), (0, 1), (0, 2), (1, 2))
# A larger box gets two of the views, which bounds the time.
LARGE_BOX_ML = 1800
MARGIN_MM = 12
SMALLEST_FOCUS_ML = 0.25
SMALLEST_TUMOUR_ML = 1.0
# A separate piece must be this sure, since white matter lesions give fainter ones.
FOCUS_CHANCE = 0.85
# Healthy brains give a few faint millilitres. The main piece must be surer than that, or larger.
MAIN_CHANCE = 0.75
EVIDENT_TUMOUR_ML = 5.0
# At one half, thin rims come out too thick.
ENHANCING_CHANCE = 0.6
SMALLEST_ENHANCEMENT_ML = 0.1
LEAST_CONFIDENCE = 0.85


@dataclass(frozen=True)
class Segmentation:
    labels: LabelMap
    confidence: float  # an estimate of the whole tumour's Dice; see `_confidence`


def segment_tumour(images: dict[str, Image], brain: LabelMap, network: Network) -> Segmentation:
    """Label NET, ED and ET on a 1 mm grid. Without a T1-Gd, the whole core is labelled NET."""
    channels = tumour_input(images, brain.mask())
    box = _locate(channels, network)
    flips = VIEWS[:2] if brain.data[box].size > 1000 * LARGE_BOX_ML else VIEWS
    views = np.stack([network(channels[(slice(None), *box)], flip) * brain.data[box] for flip in flips])
    whole, core, enhancing = views.mean(axis=0)
    tumour = _foci(whole)
    in_core = tumour & (core > 0.5)
    enhances = in_core & (enhancing > ENHANCING_CHANCE)
    labels = np.zeros(brain.data.shape, np.uint8)
    labels[box][tumour] = ED
    labels[box][in_core] = NET
    if "T1Gd" in images and np.count_nonzero(enhances) >= 1000 * SMALLEST_ENHANCEMENT_ML:
        labels[box][enhances] = ET
    return Segmentation(brain.with_data(labels), _confidence(views[:, 0], tumour))


def _locate(channels: np.ndarray, network: Network) -> Box:
    """The box around whatever may be tumour at half the resolution; if nothing may, the whole brain."""
    shape = channels.shape[1:]
    pieces, _ = ndimage.label(network(channels[:, ::2, ::2, ::2])[0] > 0.15)
    large = np.bincount(pieces.ravel()) * 8 >= 1000 * SMALLEST_FOCUS_ML
    large[0] = False
    if not large.any():
        return tuple(slice(0, size) for size in shape)
    sides = []
    for side, size in zip(bounding_box(large[pieces]), shape, strict=True):
        # The network works in whole blocks, so they might as well be filled with image.
        length = -(-2 * (side.stop - side.start + MARGIN_MM) // SIZE_MULTIPLE) * SIZE_MULTIPLE
        start = max(min(side.start + side.stop - length // 2, size - length), 0)
        sides.append(slice(start, min(start + length, size)))
    return tuple(sides)


def _foci(chance: np.ndarray) -> np.ndarray:
    """Every convincing piece; nothing, if together they are too small to be a tumour."""
    found = chance > 0.5
    pieces, count = ndimage.label(found)
    sizes = np.bincount(pieces[found], minlength=count + 1)
    masses = np.bincount(pieces[found], chance[found], minlength=count + 1)
    kept = (sizes >= 1000 * SMALLEST_FOCUS_ML) & (masses >= FOCUS_CHANCE * sizes)
    main = masses.argmax()
    kept[main] = count > 0 and (
        masses[main] >= MAIN_CHANCE * sizes[main] or sizes[main] >= 1000 * EVIDENT_TUMOUR_ML
    )
    return kept[pieces] & (sizes[kept].sum() >= 1000 * SMALLEST_TUMOUR_ML)


def _confidence(views: np.ndarray, tumour: np.ndarray) -> float:
    """The Dice to expect if the truth were drawn from the least favourable view's probabilities."""
    if not tumour.any():
        return 0.0
    return min(float(2 * view[tumour].sum() / (view[view > 0.02].sum() + tumour.sum())) for view in views)
