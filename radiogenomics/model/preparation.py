"""From raw features to standard scores: gaps, site effects and scale, all learnt from training rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import chdtrc

from radiogenomics.core.settings import ModelSettings
from radiogenomics.model.cohort import Cohort, family
from radiogenomics.stats.site_effects import SiteEffects, estimate_site_effects

# A ratio over a tiny region can lie thousands of standard deviations out, and would outvote all else.
LARGEST_Z = 5.0
# Gaps that follow the label this surely would teach the model who lacks a scan.
INFORMATIVE_MISSINGNESS_P = 0.01
# These depend on the tumour and not on the scanner, and sites differ in their patients.
NEVER_HARMONISED = ("volume", "location", "surgical", "spatial", "dist")


@dataclass(frozen=True)
class Scaler:
    mean: np.ndarray
    scale: np.ndarray
    """Infinite for a column that is constant or left out, whose standard score is then zero."""

    @classmethod
    def fit(cls, values: np.ndarray) -> Self:
        known = ~np.isnan(values)
        count = np.maximum(known.sum(axis=0), 1)
        mean = np.where(known, values, 0).sum(axis=0) / count
        scale = np.sqrt((np.where(known, values - mean, 0) ** 2).sum(axis=0) / count)
        return cls(mean, np.where(scale > 1e-12 * np.abs(mean), scale, np.inf))

    def apply(self, values: np.ndarray) -> np.ndarray:
        """Standard scores, with zero where a value is missing."""
        scores = np.clip((values - self.mean) / self.scale, -LARGEST_Z, LARGEST_Z)
        scores[np.isnan(scores)] = 0
        return scores


def informative_missingness(cohort: Cohort, labels: np.ndarray) -> np.ndarray:
    """Which features are missing more often in some classes than in others, by a chi-square test."""
    gaps, sizes = cohort.gaps, np.bincount(labels)
    rate = gaps.mean(axis=0)
    by_class = np.array([gaps[labels == label].mean(axis=0) for label in range(len(sizes))])
    statistic = sizes @ (by_class - rate) ** 2 / np.maximum(rate * (1 - rate), 1e-12)
    return chdtrc(len(sizes) - 1, statistic) < INFORMATIVE_MISSINGNESS_P


def impute(cohort: Cohort, donors: Cohort, usable: np.ndarray, rng: np.random.Generator) -> Cohort:
    """Fill each row's gaps from a training patient drawn at random.

    A mean or a median would mark who lacks a scan as plainly as a flag. One donor for the whole row also
    keeps the features' correlations, which would otherwise give those patients away.
    """
    gaps = cohort.gaps & usable
    values = cohort.values.copy()
    while len(rows := np.flatnonzero(gaps.any(axis=1))):
        drawn = rng.integers(len(donors), size=len(rows))
        values[rows] = np.where(gaps[rows], donors.values[drawn], values[rows])
        gaps[rows] &= np.isnan(values[rows]) & ~donors.undefined[drawn]
    return replace(cohort, values=values)


@dataclass(frozen=True)
class Preparation:
    scaler: Scaler
    site_effects: SiteEffects | None

    @property
    def usable(self) -> np.ndarray:
        return np.isfinite(self.scaler.scale)

    def harmonise(self, cohort: Cohort) -> np.ndarray:
        return self.site_effects.remove(cohort.values, cohort.sites) if self.site_effects else cohort.values

    def apply(self, cohort: Cohort) -> np.ndarray:
        return self.scaler.apply(self.harmonise(cohort))


def prepare(
    cohort: Cohort, labels: np.ndarray, settings: ModelSettings, rng: np.random.Generator
) -> tuple[Preparation, np.ndarray]:
    """Learn the preparation, and return it with the training rows' standard scores."""
    usable = (cohort.gaps.mean(axis=0) <= settings.max_missing) & ~informative_missingness(cohort, labels)
    values = np.where(usable, impute(cohort, cohort, usable, rng).values, np.nan)
    effects = None
    if settings.combat:
        adjust = np.array([family(name) not in NEVER_HARMONISED for name in cohort.names])
        complete = np.where(np.isnan(values), Scaler.fit(values).mean, values)
        effects = estimate_site_effects(complete, cohort.sites, adjust)
        values = effects.remove(values, cohort.sites)
    scaler = Scaler.fit(values)
    return Preparation(scaler, effects), scaler.apply(values)
