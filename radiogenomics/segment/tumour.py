"""Tumour segmentation: a coarse pass finds the tumour, and mirrored fine passes outline it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from radiogenomics.core.image import Box, Image, LabelMap, bounding_box
from radiogenomics.core.regions import ED, ET, NET
from radiogenomics.preprocess.separable import smooth
from radiogenomics.segment.network import SIZE_MULTIPLE, Network, tumour_input

VIEWS = ((), (0, 1), (0, 2), (1, 2))
# A larger box gets two of the views, which bounds the time.
LARGE_BOX_ML = 1800
MARGIN_MM = 12
SMALLEST_FOCUS_ML = 0.25
SMALLEST_TUMOUR_ML = 1.0
# A separate piece must be this sure, since white matter lesions give fainter ones.
FOCUS_PROBABILITY = 0.85
# A quarter of it must also lie under the outer 5 mm of the brain mask.
RIND_SIGMA_MM, LEAST_DEEP_SHARE = 3.0, 0.25
# Healthy brains give a few faint millilitres. The main piece must be surer than that, or larger.
MAIN_PROBABILITY = 0.75
EVIDENT_TUMOUR_ML = 5.0
SMALLEST_ENHANCEMENT_ML = 0.1
LEAST_CONFIDENCE = 0.85


@dataclass(frozen=True)
class Segmentation:
    labels: LabelMap
    confidence: float  # an estimate of the whole tumour's Dice; see `_confidence`


def segment_tumour(images: dict[str, Image], brain: LabelMap, network: Network) -> Segmentation:
    """Label NET, ED and ET on a 1 mm grid. Without a T1-Gd, the whole core is labelled NET."""
    channels = tumour_input(images, brain.mask())
    deep = smooth(brain.data[::2, ::2, ::2].astype(np.float32), RIND_SIGMA_MM / 2) > 0.95
    box = _locate(channels, deep, network)
    flips = VIEWS[:2] if brain.data[box].size > 1000 * LARGE_BOX_ML else VIEWS
    views = np.stack([network(channels[(slice(None), *box)], flip) * brain.data[box] for flip in flips])
    whole, core, enhancing = views.mean(axis=0)
    tumour = _foci(whole, deep[np.ix_(*(np.arange(side.start, side.stop) // 2 for side in box))])
    in_core = tumour & (core > 0.5)
    enhances = in_core & (enhancing > 0.5)
    labels = np.zeros(brain.data.shape, np.uint8)
    labels[box][tumour] = ED
    labels[box][in_core] = NET
    if "T1Gd" in images and np.count_nonzero(enhances) >= 1000 * SMALLEST_ENHANCEMENT_ML:
        labels[box][enhances] = ET
    return Segmentation(brain.with_data(labels), _confidence(views[:, 0], tumour))


def _locate(channels: np.ndarray, deep: np.ndarray, network: Network) -> Box:
    """The box around whatever may be tumour at half the resolution; if nothing may, the whole brain."""
    shape = channels.shape[1:]
    components, _ = ndimage.label(network(channels[:, ::2, ::2, ::2])[0] > 0.15)
    volumes = np.bincount(components[components > 0], minlength=1) * 8
    large = (volumes >= 1000 * SMALLEST_FOCUS_ML) & (
        _reaches_in(components, deep) | (volumes == volumes.max())
    )
    if not large.any():
        return tuple(slice(0, size) for size in shape)
    sides = []
    for side, size in zip(bounding_box(large[components]), shape, strict=True):
        # The network works in whole blocks, so they might as well be filled with image.
        length = -(-2 * (side.stop - side.start + MARGIN_MM) // SIZE_MULTIPLE) * SIZE_MULTIPLE
        start = max(min(side.start + side.stop - length // 2, size - length), 0)
        sides.append(slice(start, min(start + length, size)))
    return tuple(sides)


def _foci(probability: np.ndarray, deep: np.ndarray) -> np.ndarray:
    """Every convincing piece; nothing, if together they are too small to be a tumour."""
    found = probability > 0.5
    components, count = ndimage.label(found)
    sizes = np.bincount(components[found], minlength=count + 1)
    masses = np.bincount(components[found], probability[found], minlength=count + 1)
    kept = (
        (sizes >= 1000 * SMALLEST_FOCUS_ML)
        & (masses >= FOCUS_PROBABILITY * sizes)
        & _reaches_in(components, deep)
    )
    main = masses.argmax()
    kept[main] = count > 0 and (
        masses[main] >= MAIN_PROBABILITY * sizes[main] or sizes[main] >= 1000 * EVIDENT_TUMOUR_ML
    )
    return kept[components] & (sizes[kept].sum() >= 1000 * SMALLEST_TUMOUR_ML)


def _reaches_in(components: np.ndarray, deep: np.ndarray) -> np.ndarray:
    """For each piece, whether it is more than a flake on the surface, such as marrow that stripping left."""
    found = components > 0
    numbers = components[found]
    return np.bincount(numbers, deep[found], 1) >= LEAST_DEEP_SHARE * np.bincount(numbers, minlength=1)


def _confidence(views: np.ndarray, tumour: np.ndarray) -> float:
    """The Dice to expect if the truth were drawn from the least favourable view's probabilities."""
    if not tumour.any():
        return 0.0
    # Faint haze counts only where it joins the tumour, since any aged white matter gives some.
    components, _ = ndimage.label(views.max(axis=0) > 0.02)
    joined = np.isin(components, np.unique(components[tumour]))
    return min(
        float(2 * view[tumour].sum() / (view[joined | (view > 0.5)].sum() + tumour.sum())) for view in views
    )
