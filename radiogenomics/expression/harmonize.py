"""Putting cohorts from different platforms on one scale: the four methods that Sha 2015 compares."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.spatial.distance import cdist

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Harmonization, Settings
from radiogenomics.expression.matrix import usable_genes


def dwd(first: np.ndarray, second: np.ndarray) -> list[np.ndarray]:
    """Shift each cohort along the direction that separates the two, until its mean there is zero."""
    direction = dwd_direction(first, second)
    return [cohort - (cohort @ direction).mean() * direction for cohort in (first, second)]


def dwd_direction(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The unit vector that minimises the sum of inverse margins, with a linear loss for small margins.

    In units of the median distance between the cohorts the usual penalty is 100, so the loss turns
    linear at a margin of 0.1. The search stays in the span of the samples, where the solution lies.
    """
    pooled = np.vstack([first, second])
    left, lengths, axes = np.linalg.svd(pooled - pooled.mean(axis=0), full_matrices=False)
    points = left * lengths
    points /= np.median(cdist(points[: len(first)], points[len(first) :]))
    sides = np.repeat([1.0, -1.0], [len(first), len(second)])

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        length = max(float(np.linalg.norm(parameters[1:])), 1.0)
        direction = parameters[1:] / length
        margins = sides * (points @ direction + parameters[0])
        knees = np.maximum(margins, 0.1)
        slopes = -sides / knees**2
        gradient = slopes @ points
        if length > 1:
            gradient = (gradient - direction * (gradient @ direction)) / length
        return np.sum(2 / knees - margins / knees**2), np.append(slopes.sum(), gradient)

    start = points[: len(first)].mean(axis=0) - points[len(first) :].mean(axis=0)
    if np.linalg.norm(start) < 1e-9:
        return np.zeros(pooled.shape[1])
    options = {"maxiter": 5000, "ftol": 1e-15, "gtol": 1e-9}
    start = np.append(0, 2 * start / np.linalg.norm(start))
    direction = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x[1:] @ axes
    return direction / np.linalg.norm(direction)


def harmonize(
    cohorts: Sequence[pd.DataFrame], method: Harmonization, settings: Settings
) -> list[pd.DataFrame]:
    """The cohorts, adjusted, on the genes that vary in all of them. Samples are in rows."""
    cohorts = [usable_genes(cohort) for cohort in cohorts]
    genes = reduce(pd.Index.intersection, (cohort.columns for cohort in cohorts))
    if len(genes) < 2:
        raise InputError(f"The cohorts share {len(genes)} genes that vary. For probes, give --probes TABLE.")
    cohorts = [cohort[genes] for cohort in cohorts]
    if method == "zscore":
        return [(cohort - cohort.mean()) / cohort.std() for cohort in cohorts]
    if method == "rank":
        return [cohort.rank() / len(cohort) - 0.5 for cohort in cohorts]
    if len(cohorts) != 2:
        raise InputError(f"{method.upper()} joins exactly two cohorts, not {len(cohorts)}.")
    first, second = (cohort.to_numpy() for cohort in cohorts)
    if method == "dwd":
        adjusted = dwd(first, second)
    else:
        from radiogenomics.expression.xpn import xpn

        adjusted = xpn(first, second, settings.expression, np.random.default_rng(settings.seed))
    return [pd.DataFrame(new, old.index, genes) for new, old in zip(adjusted, cohorts, strict=True)]
