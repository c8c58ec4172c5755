"""Distance-weighted discrimination (DWD) as a platform correction (Benito 2004)."""

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import cdist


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
