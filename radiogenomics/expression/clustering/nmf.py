"""Non-negative matrix factorisation by Kullback-Leibler updates (Brunet 2004)."""

import numpy as np
from numba import njit

MAX_ITERATIONS, CHECK_EVERY, STABLE_CHECKS = 2000, 10, 40
_FLOOR = np.float32(1e-12)  # keeps products of two entries clear of slow subnormal numbers


def nmf_clusters(values: np.ndarray, k: int, rng: np.random.Generator) -> np.ndarray:
    """Each sample's strongest metagene from a random start, once the grouping has stopped changing.

    `values` is float32, samples by genes, with entries of about 1.
    """
    weights, metagenes = (rng.random(shape, np.float32) for shape in ((len(values), k), (k, values.shape[1])))
    clusters, stable = np.zeros(len(values), dtype=int), 0
    for _ in range(MAX_ITERATIONS // CHECK_EVERY):
        update_factors(values, weights, metagenes, CHECK_EVERY)
        previous, clusters = clusters, weights.argmax(axis=1)
        stable = stable + 1 if np.array_equal(previous, clusters) else 0
        if stable > STABLE_CHECKS:
            break
    return clusters


@njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
def update_factors(values: np.ndarray, weights: np.ndarray, metagenes: np.ndarray, iterations: int) -> None:
    """Improve `values ~ weights @ metagenes` in place: the weights, then the metagenes.

    A sample's weights depend on no other sample, so both updates are made in one pass over the matrix.
    """
    samples, genes = values.shape
    k = len(metagenes)
    ratio, gains, totals = np.empty(genes, np.float32), np.empty_like(metagenes), np.empty(k, np.float32)
    for _ in range(iterations):
        for a in range(k):
            total = np.float32(0)
            for g in range(genes):
                total += metagenes[a, g]
                gains[a, g] = 0
            totals[a] = total
        for i in range(samples):
            _divide_by_fit(values[i], weights[i], metagenes, ratio)
            for a in range(k):
                total = np.float32(0)
                for g in range(genes):
                    total += ratio[g] * metagenes[a, g]
                weights[i, a] = max(weights[i, a] * total / totals[a], _FLOOR)
            _divide_by_fit(values[i], weights[i], metagenes, ratio)
            for a in range(k):
                weight = weights[i, a]
                for g in range(genes):
                    gains[a, g] += weight * ratio[g]
        for a in range(k):
            total = np.float32(0)
            for i in range(samples):
                total += weights[i, a]
            for g in range(genes):
                metagenes[a, g] = max(metagenes[a, g] * gains[a, g] / total, _FLOOR)


@njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
def _divide_by_fit(sample: np.ndarray, weights: np.ndarray, metagenes: np.ndarray, ratio: np.ndarray) -> None:
    """One sample over its fit. The last two metagenes are added in the sweep that divides."""
    k = len(weights)
    if k == 2:
        first, second = weights[0], weights[1]
        for g in range(len(sample)):
            ratio[g] = sample[g] / (first * metagenes[0, g] + second * metagenes[1, g])
        return
    first = weights[0]
    for g in range(len(sample)):
        ratio[g] = first * metagenes[0, g]
    for a in range(1, k - 2):
        first = weights[a]
        for g in range(len(sample)):
            ratio[g] += first * metagenes[a, g]
    first, second = weights[k - 2], weights[k - 1]
    for g in range(len(sample)):
        ratio[g] = sample[g] / (ratio[g] + first * metagenes[k - 2, g] + second * metagenes[k - 1, g])
