"""The families of radiomic features. One entry here gives a family its columns and its dictionary page."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from radiogenomics.core.settings import FeatureSettings
from radiogenomics.features import catalogue, filters, intensity, spatial
from radiogenomics.features.catalogue import Measure
from radiogenomics.features.glcm import glcm
from radiogenomics.features.levels import Levels, discretise
from radiogenomics.features.neighbourhood import gldm, ngtdm
from radiogenomics.features.region import Region
from radiogenomics.features.runs_and_zones import glrlm, zone_features
from radiogenomics.features.shape import shape


@dataclass(frozen=True)
class Sample:
    """An image within a region in which it is known, and what several families need of it."""

    region: Region
    image: np.ndarray
    settings: FeatureSettings

    @cached_property
    def values(self) -> np.ndarray:
        return self.region.values(self.image)

    @cached_property
    def levels(self) -> Levels | None:
        """None where there is one grey level, and so no texture."""
        return discretise(self.region, self.values.astype(float), self.settings)

    @cached_property
    def zones(self) -> tuple[dict[str, float], dict[str, float]]:
        return zone_features(self.levels) if self.levels else ({}, {})


class Family(NamedTuple):
    measures: tuple[Measure, ...]
    # The defined measures on any image, filtered or not. None for a family that needs more of a case.
    compute: Callable[[Sample], Mapping[str, float]] | None = None


def _intensity(sample: Sample) -> dict[str, float]:
    region, values = sample.region, sample.values.astype(float)
    found = intensity.statistics(*np.unique(sample.values, return_counts=True))
    if sample.settings.set == "full":
        found |= spatial.mass(region, values)
    if sample.settings.local_intensity:
        found |= spatial.peaks(region, sample.image) | spatial.autocorrelation(region, values)
    return found


def _on_levels(compute: Callable[[Levels], dict[str, float]]) -> Callable[[Sample], dict[str, float]]:
    return lambda sample: compute(sample.levels) if sample.levels else {}


def _by_direction(compute: Callable[..., dict[str, float]]) -> Callable[[Sample], dict[str, float]]:
    return lambda s: compute(s.levels, merge=s.settings.directions == "merged") if s.levels else {}


FAMILIES = {
    "shape": Family(catalogue.SHAPE),
    "shape2d": Family(catalogue.SHAPE_2D),
    "histogram": Family(catalogue.HISTOGRAM),
    "edge": Family(catalogue.EDGE),
    "intensity": Family(catalogue.INTENSITY, _intensity),
    "levels": Family(catalogue.LEVELS, _on_levels(intensity.level_statistics)),
    "ivh": Family(catalogue.IVH, _on_levels(intensity.volume_histogram)),
    "glcm": Family(catalogue.GLCM, _by_direction(glcm)),
    "glrlm": Family(catalogue.GLRLM, _by_direction(glrlm)),
    "glszm": Family(catalogue.GLSZM, lambda sample: sample.zones[0]),
    "gldzm": Family(catalogue.GLDZM, lambda sample: sample.zones[1]),
    "gldm": Family(catalogue.GLDM, _on_levels(gldm)),
    "ngtdm": Family(catalogue.NGTDM, _on_levels(ngtdm)),
}


def measure_names(family: str, settings: FeatureSettings) -> list[str]:
    """The names of the family's measures that these settings ask for."""
    tiers = {"paper", settings.set, "local" if settings.local_intensity else "paper"}
    return [measure.name for measure in FAMILIES[family].measures if measure.tier in tiers]


@np.errstate(divide="ignore", invalid="ignore")
def measure_region(
    image: np.ndarray, mask: np.ndarray, spacing: np.ndarray, settings: FeatureSettings
) -> dict[str, float]:
    """The columns of one image, on canonical axes, that is known throughout a non-empty mask."""
    region = Region(mask, spacing)
    found = columns("shape", "", shape_features(region, settings), settings)
    for label, version in filters.versions(image, spacing, settings):
        found |= image_columns(label, Sample(region, version, settings), settings)
    return found


def shape_features(region: Region, settings: FeatureSettings) -> dict[str, float]:
    found = shape(region)
    if settings.set == "full":
        from radiogenomics.features.hull import hull_measures

        found |= hull_measures(region)
    return found


def columns(
    family: str, where: str, found: Mapping[str, float], settings: FeatureSettings
) -> dict[str, float]:
    """A family's columns, `family_where_measure`, with NaN for whatever is undefined."""
    prefix = f"{family}_{where}_" if where else f"{family}_"
    values = {prefix + name: float(found.get(name, math.nan)) for name in measure_names(family, settings)}
    return {name: value if math.isfinite(value) else math.nan for name, value in values.items()}


def image_columns(where: str, sample: Sample | None, settings: FeatureSettings) -> dict[str, float]:
    """The columns of every family that is measured on an image; all NaN without a sample."""
    found: dict[str, float] = {}
    for name, (_, compute) in FAMILIES.items():
        if compute and measure_names(name, settings):
            found |= columns(name, where, compute(sample) if sample else {}, settings)
    return found
