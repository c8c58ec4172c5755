"""The radiomics of one image and one mask, as they are."""

from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Box, LabelMap, Volume, bounding_box
from radiogenomics.core.quality import Quality
from radiogenomics.core.settings.features import FeatureSettings
from radiogenomics.features import filters
from radiogenomics.features.engine import Engine
from radiogenomics.features.radiomics import measure_region
from radiogenomics.io.config import Config, resolve_settings
from radiogenomics.io.images import file_scan, read_stored

# A mask with more values than this is an image given in the mask's place.
MOST_LABELS = 16


def measure(
    image_path: str | Path,
    mask_path: str | Path,
    features: Literal["paper", "full"] | None = None,
    bin_width: float | None = None,
    *,
    bin_count: int | None = None,
    label: int | None = None,
    pyradiomics: str | Path | None = None,
    config: Config = None,
) -> pd.Series:
    """Features named `family_measure`, NaN where undefined. The image is neither corrected nor resampled.

    The region is the mask's voxels with this `label`, or all that are not zero. `features` is "full" unless
    given here or in `config`, whose [features] table holds the other options. With a `pyradiomics` parameter
    file, pyradiomics does the measuring, and the names are its own.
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

    engine = Engine(settings.pyradiomics) if settings.pyradiomics else None
    labels = _read_labels(Path(mask_path), label, engine)
    image = read_stored(file_scan(Path(image_path)), Quality())
    margin = np.array(image.data.shape) if engine else filters.margin(settings, image.grid.spacing)
    image, mask = _pair(image, labels, margin)
    if not mask.any():
        raise InputError(
            f"{mask_path} marks no voxel at which {image_path} has a value. Check their headers."
        )
    try:
        found = _measure(image, mask, settings, engine)
    except InputError as error:
        raise InputError(f"{image_path}: {error}") from error
    return pd.Series(list(found.values()), list(found), dtype=float)


def _measure(
    image: Volume, mask: np.ndarray, settings: FeatureSettings, engine: Engine | None
) -> dict[str, float]:
    if engine:
        return engine.measure(image.data, mask, image.grid.spacing)
    turned = image.canonical()
    return measure_region(turned.data, image.with_data(mask).canonical().data, turned.grid.spacing, settings)


def _read_labels(path: Path, label: int | None, engine: Engine | None) -> LabelMap:
    """The region, cropped, so that the whole mask is gone before the image is read."""
    stored = read_stored(file_scan(path), Quality(), labels=True)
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
    return LabelMap(mask.view(np.uint8), crop.affine)


def _listed(values: np.ndarray) -> str:
    return ", ".join(f"{value:g}" for value in values[:8]) + ", ..." * (len(values) > 8)


def _pair(image: Volume, labels: LabelMap, margin: np.ndarray) -> tuple[Volume, np.ndarray]:
    """The image around the region, and the region's known voxels on that grid."""
    from radiogenomics.preprocess.resample import resample_labels

    corners = image.grid.to_indices(labels.grid.corners)
    first = np.clip(np.floor(corners.min(axis=0)) - margin, 0, np.array(image.data.shape) - 1)
    last = np.clip(np.ceil(corners.max(axis=0)) + margin, first, None)
    box: Box = tuple(slice(int(start), int(stop) + 1) for start, stop in zip(first, last, strict=True))
    image = image.crop(box)
    return image, resample_labels(labels, image.grid).mask() & np.isfinite(image.data)
