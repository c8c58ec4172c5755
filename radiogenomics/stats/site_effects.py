"""ComBat's site effects (Johnson, Li and Rabinovic 2007), parametric and without covariates."""

from dataclasses import dataclass

import numpy as np

SMALLEST_SITE = 3


@dataclass(frozen=True)
class SiteEffects:
    """A site's values are harmonised by `values * factor + offset`. Other sites are left as they are."""

    sites: tuple[str, ...]
    factor: np.ndarray
    offset: np.ndarray

    def remove(self, values: np.ndarray, sites: np.ndarray) -> np.ndarray:
        adjusted = values.copy()
        for site, factor, offset in zip(self.sites, self.factor, self.offset, strict=True):
            adjusted[sites == site] = values[sites == site] * factor + offset
        return adjusted


def estimate_site_effects(values: np.ndarray, sites: np.ndarray, adjust: np.ndarray) -> SiteEffects:
    """Effects on the `adjust` columns that vary within sites, for each named site that is large enough."""
    names, counts = np.unique(sites[sites != ""], return_counts=True)
    names = names[counts >= SMALLEST_SITE]
    factor, offset = np.ones((len(names), values.shape[1])), np.zeros((len(names), values.shape[1]))
    if len(names) > 1:
        groups = [values[sites == name] for name in names]
        mean = np.concatenate(groups).mean(axis=0)
        spread = np.concatenate([group - group.mean(axis=0) for group in groups]).std(axis=0)
        columns = np.flatnonzero(adjust & (spread > 1e-12 * np.abs(mean)))
        mean, spread = mean[columns], spread[columns]
        for row, group in enumerate(groups if len(columns) else []):
            shift, variance = _shrink((group[:, columns] - mean) / spread)
            factor[row, columns] = variance**-0.5
            offset[row, columns] = mean - (mean + shift * spread) * variance**-0.5
    return SiteEffects(tuple(names.tolist()), factor, offset)


def _shrink(standard: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One site's shifts and variances, drawn toward what its features have in common."""
    count = len(standard)
    own_shift, own_variance = standard.mean(axis=0), standard.var(axis=0, ddof=1)
    shift, variance = own_shift, np.where(own_variance > 1e-12, own_variance, 1.0)
    if len(shift) < 2 or variance.var() < 1e-12:
        return shift, variance
    prior_shift, prior_spread = shift.mean(), shift.var(ddof=1)
    prior_shape = 2 + variance.mean() ** 2 / variance.var(ddof=1)
    prior_scale = variance.mean() * (prior_shape - 1)
    for _ in range(100):
        shift = (count * prior_spread * own_shift + variance * prior_shift) / (
            count * prior_spread + variance
        )
        squares = (count - 1) * own_variance + count * (own_shift - shift) ** 2
        previous, variance = variance, (squares / 2 + prior_scale) / (count / 2 + prior_shape - 1)
        if np.abs(variance / previous - 1).max() < 1e-7:
            break
    return shift, variance
