"""The radiomics of one image and one mask, as they are."""

from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from radiogenomics.core.case import Quality
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Box, LabelMap, Volume, bounding_box
from radiogenomics.core.settings import FeatureSettings
from radiogenomics.features import filters
from radiogenomics.features.families import measure_region
from radiogenomics.features.pyradiomics import Pyradiomics
from radiogenomics.io.config import resolve_settings
from radiogenomics.io.images.given import AnyImage, Given
from radiogenomics.options import Config
from radiogenomics.preprocess.resample import resample_labels

# A mask with more values than this is an image given in the mask's place.
MOST_LABELS = 16


def measure(
    image: AnyImage,
    mask: AnyImage,
    features: Literal["paper", "full"] | None = None,
    bin_width: float | None = None,
    *,
    bin_count: int | None = None,
    label: int | None = None,
    pyradiomics: str | Path | None = None,
    config: Config = None,
) -> pd.Series:
    """The radiomic features of one image within one mask. The image is neither corrected nor resampled.

    Parameters
    ----------
    image, mask : path, nibabel image or SimpleITK image
        They meet through world coordinates, so their grids may differ.
    features : "paper" or "full"
        "full", unless given here or in `config`.
    bin_width, bin_count : number
        The width of a grey level, or the number of levels. By default there are 16.
    label : int
        The mask's label to measure. By default, every voxel that is not zero.
    pyradiomics : path
        A parameter file. pyradiomics then does the measuring, and the names are its own.
    config : path or Settings
        Its [features] table holds the other options.

    Returns
    -------
    pandas.Series
        Features named `family_measure`; NaN where one is undefined.

    Examples
    --------
    >>> scans, labels = rg.example_patient()
    >>> features = rg.measure(scans["T1Gd"], labels, label=4)
    >>> bool(0 < features["shape_sphericity"] < 1)
    True
    """
    if bin_width is not None and bin_count is not None:
        raise InputError("Give either bin_width or bin_count, not both.")
    options = {"set": features, "bin_width": bin_width, "bin_count": bin_count}
    parameters = None if pyradiomics is None else str(Path(pyradiomics).resolve())
    settings = resolve_settings(config, features=options | {"pyradiomics": parameters}).features
    if "set" not in settings.model_fields_set:
        settings = settings.model_copy(update={"set": "full"})
    if bin_count is not None:
        settings = settings.model_copy(update={"bin_width": None})

    engine = Pyradiomics(settings.pyradiomics) if settings.pyradiomics else None
    labels, mask_name = _region(Given.of(mask, "The mask", Quality()), label, engine)
    given = Given.of(image, "The image", Quality())
    volume, name = given.volume(Quality()), given.scan.name
    margin = np.array(volume.data.shape) if engine else filters.margin(settings, volume.grid.spacing)
    volume, region = _pair(volume, labels, margin)
    if not region.any():
        raise InputError(f"{mask_name} marks no voxel at which {name} has a value. Check their headers.")
    try:
        found = _measure(volume, region, settings, engine)
    except InputError as error:
        raise InputError(f"{name}: {error}") from error
    return pd.Series(list(found.values()), list(found), dtype=float)


def _measure(
    image: Volume, mask: np.ndarray, settings: FeatureSettings, engine: Pyradiomics | None
) -> dict[str, float]:
    if engine:
        return engine.measure(image.data, mask, image.grid.spacing)
    turned = image.canonical()
    return measure_region(turned.data, image.with_data(mask).canonical().data, turned.grid.spacing, settings)


def _region(given: Given, label: int | None, engine: Pyradiomics | None) -> tuple[LabelMap, str]:
    """The region and the mask's name. It is cropped, to free the whole mask before the image is read."""
    stored, path = given.volume(Quality(), labels=True), given.scan.name
    # Slices come last in the file, so skipping the empty ones is one quick pass through memory.
    slices = np.flatnonzero(np.fmax.reduce(stored.data, axis=(0, 1)) > 0)
    if not slices.size:
        raise InputError(f"{path} is empty: it marks no voxel.")
    slab = stored.crop((slice(None), slice(None), slice(slices[0], slices[-1] + 1)))
    crop = slab.crop(bounding_box(slab.data > 0, margin=1))
    mask = crop.data > 0
    marked = crop.data.T[mask.T]
    values = marked[:1] if marked.min() == marked.max() else np.unique(marked)
    if label is None and engine and len(values) > 1:
        label = engine.label
    if label is not None:
        if label not in values:
            raise InputError(f"{path} has no label {label}; it has {_listed(values)}.")
        mask = crop.data == label
    elif len(values) > MOST_LABELS:
        raise InputError(f"{path} holds {len(values)} values ({_listed(values)}), so it is not a mask.")
    return LabelMap(mask.view(np.uint8), crop.affine), path


def _listed(values: np.ndarray) -> str:
    return ", ".join(f"{value:g}" for value in values[:8]) + ", ..." * (len(values) > 8)


def _pair(image: Volume, labels: LabelMap, margin: np.ndarray) -> tuple[Volume, np.ndarray]:
    """The image around the region, and the region's known voxels on that grid."""
    corners = image.grid.to_indices(labels.grid.corners)
    first = np.clip(np.floor(corners.min(axis=0)) - margin, 0, np.array(image.data.shape) - 1)
    last = np.clip(np.ceil(corners.max(axis=0)) + margin, first, None)
    box: Box = tuple(slice(int(start), int(stop) + 1) for start, stop in zip(first, last, strict=True))
    image = image.crop(box)
    return image, resample_labels(labels, image.grid).mask() & np.isfinite(image.data)
