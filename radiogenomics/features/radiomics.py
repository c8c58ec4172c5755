"""The radiomics of one region: its shape, and the intensities and texture of an image within it."""

import math
from collections.abc import Mapping

import numpy as np

from radiogenomics.core.settings.features import FeatureSettings
from radiogenomics.features import filters, intensity, spatial
from radiogenomics.features.catalogue import IMAGE_FAMILIES, measures
from radiogenomics.features.glcm import glcm
from radiogenomics.features.levels import discretise
from radiogenomics.features.neighbourhood import gldm, ngtdm
from radiogenomics.features.region import Region
from radiogenomics.features.runs import glrlm
from radiogenomics.features.shape import shape
from radiogenomics.features.zones import zone_features

Families = dict[str, dict[str, float]]


@np.errstate(divide="ignore", invalid="ignore")
def measure_region(
    image: np.ndarray, mask: np.ndarray, spacing: np.ndarray, settings: FeatureSettings
) -> dict[str, float]:
    """The columns of one image, on canonical axes, that is known throughout a non-empty mask."""
    region = Region(mask, spacing)
    found = columns("shape", "", shape_features(region, settings), settings)
    for label, version in filters.versions(image, spacing, settings):
        found |= image_columns(label, image_features(region, version, settings), settings)
    return found


def shape_features(region: Region, settings: FeatureSettings) -> dict[str, float]:
    found = shape(region)
    if settings.set == "full":
        from radiogenomics.features.hull import hull_measures

        found |= hull_measures(region)
    return found


def image_features(region: Region, image: np.ndarray, settings: FeatureSettings) -> Families:
    """The defined measures of an image that is known throughout the region."""
    values = region.values(image)
    full, merge = settings.set == "full", settings.directions == "merged"
    found = {"intensity": intensity.statistics(*np.unique(values, return_counts=True))}
    values = values.astype(float)
    if full:
        found["intensity"] |= spatial.mass(region, values)
    if settings.local_intensity:
        found["intensity"] |= spatial.peaks(region, image) | spatial.autocorrelation(region, values)
    levels = discretise(region, values, settings)
    if levels is None:
        return found
    found["glcm"] = glcm(levels, merge=merge)
    if full:
        found["levels"] = intensity.level_statistics(levels)
        found["ivh"] = intensity.volume_histogram(levels)
        found["glrlm"] = glrlm(levels, merge=merge)
        found["glszm"], found["gldzm"] = zone_features(levels)
        found["gldm"] = gldm(levels)
        found["ngtdm"] = ngtdm(levels)
    return found


def columns(
    family: str, where: str, found: Mapping[str, float], settings: FeatureSettings
) -> dict[str, float]:
    """A family's columns, `family_where_measure`, with NaN for whatever is undefined."""
    prefix = f"{family}_{where}_" if where else f"{family}_"
    values = {prefix + name: float(found.get(name, math.nan)) for name in measures(family, settings)}
    return {name: value if math.isfinite(value) else math.nan for name, value in values.items()}


def image_columns(where: str, found: Families, settings: FeatureSettings) -> dict[str, float]:
    return {
        name: value
        for family in IMAGE_FAMILIES
        for name, value in columns(family, where, found.get(family, {}), settings).items()
    }
