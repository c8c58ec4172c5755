"""Telling a head from its background, and a stripped brain from a head."""

import numpy as np
from scipy import ndimage

from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Image, bounding_box
from radiogenomics.preprocess.separable import coarsen, smooth

MARGIN_MM = 6.0
ORIGIN_STEP_MM = 1 / 256
# Negative values this deep, against the brightest tissue, are a standardised scan's. Others are ringing.
STANDARDISED_DEPTH = 0.08
LARGEST_BRAIN_ML = 2300.0
LOUD_AIR = 0.3  # of the brain's brightness
# Bone and air are dark on every sequence. They fill more than this share of a head, and less of a brain.
DARK_SHARE_OF_A_HEAD = 0.1


def clean(image: Image, name: str) -> Image:
    """Crop to the content, in canonical axes, with zero for background and NaN and all else positive."""
    data = image.data
    corners = data[:: max(data.shape[0] - 1, 1), :: max(data.shape[1] - 1, 1), :: max(data.shape[2] - 1, 1)]
    # Padding is usually zero, but a standardised image or a scanner's own mask uses another constant.
    padding = np.median(np.nan_to_num(corners))
    if np.mean(data[::3, ::3, ::3] == padding) < 0.2:
        padding = 0
    content = (data != padding) & np.isfinite(data)
    if not content.any():
        raise InputError(f"{name} is blank: every voxel has the same value.")
    box = bounding_box(content, np.ceil(MARGIN_MM / image.grid.spacing))
    cropped = image.crop(box)
    data, content = np.ascontiguousarray(cropped.data), np.ascontiguousarray(content[box])
    low, lower, high = np.percentile(np.sort(data[content][:: 1 + content.size // 200_000]), [0.1, 5, 99])
    if low == high:
        raise InputError(f"{name} has no contrast: nearly every voxel has the value {high:g}.")
    if lower < -STANDARDISED_DEPTH * high:
        data = np.maximum(data - np.float32(low), np.float32((high - low) * 1e-4))
    data = np.where(content & (data > 0), data, np.float32(0))
    cleaned = cropped.with_data(data).canonical()
    # Each axis order rounds the header's origin its own way, and registration would amplify the difference.
    cleaned.affine[:3, 3] = np.round(cleaned.affine[:3, 3] / ORIGIN_STEP_MM) * ORIGIN_STEP_MM
    return _without_loud_air(cleaned)


def _without_loud_air(image: Image) -> Image:
    """Blank what is as rough as the air, if that is as bright as tissue. It is in MP2RAGE's UNI, a ratio."""
    data, spacing = image.data, image.grid.spacing
    x, y, z = (max(size // 12, 1) for size in data.shape)
    air = [np.s_[left, front, -z:] for left in (np.s_[:x], np.s_[-x:]) for front in (np.s_[:y], np.s_[-y:])]
    middle = np.s_[4 * x : -4 * x, 4 * y : -4 * y, 4 * z : -4 * z]
    if min(data.shape) < 12 or np.median([data[box] for box in air]) <= LOUD_AIR * np.median(data[middle]):
        return image
    # An edge is rough across itself alone, and noise along both axes of a slice.
    bends = [np.abs(ndimage.correlate1d(data, [1, -2, 1], axis)) for axis in np.argsort(spacing)[:2]]
    roughness = np.minimum(*(smooth(bend, 1.5 / spacing) for bend in bends))
    level = np.median([roughness[box] for box in air])
    if level <= 3 * np.median(roughness[middle]):
        return image
    pieces, _ = ndimage.label(roughness > level / 2)
    is_air = np.bincount(pieces.ravel()) * image.grid.voxel_ml > 2
    return image.with_data(data * ~(is_air[pieces] & (pieces > 0)))


def tissue_threshold(data: np.ndarray) -> float:
    """A level between the noise in the air and any tissue."""
    values = data[data > 0]
    return 0.3 * float(np.median(values[values > values.mean() / 2]))


def may_be_stripped(image: Image) -> bool:
    """False for a cleaned image with more than a brain's volume, or a dark skull. A small head may pass."""
    image = image.crop(tuple(slice(None, None, max(int(2.01 / side), 1)) for side in image.grid.spacing))
    content = image.data > 0
    if np.count_nonzero(content) * image.grid.voxel_ml > LARGEST_BRAIN_ML or content.mean() > 0.8:
        return False
    inside = coarsen(image.with_data(content), 3).data > 0.9
    values = coarsen(image, 3).data[inside]
    return bool(inside.any() and np.mean(values < tissue_threshold(values)) < DARK_SHARE_OF_A_HEAD)
