"""Deciding what a cohort's genes may be centred on.

A classifier reads each gene against a mixed cohort of the same platform. Centred on itself, a cohort of one
class is spread over all the classes, and the shares of its calls look ordinary.
"""

import numpy as np

from radiogenomics.expression.classes import ClassStatistics

FEWEST_SAMPLES = 10
# The least mixing accepted, by cohort size. Small cohorts give noisy values, and cost less to refuse.
REQUIRED_MIXING = ((15, 30), (0.42, 0.2))
CLEARLY_MIXED = 0.4
SIMULATED_SAMPLES = 600


def on_training_scale(values: np.ndarray, training: ClassStatistics, levelled: bool) -> bool:
    """Whether these samples could be more of the training cohort, whatever their classes.

    With class and factor directions taken out, what is left of their mean must be no more than noise.
    A shift of all genes is taken out too only if the rule is `levelled`, and so ignores it.
    """
    if _centred_on_itself(values):
        return False
    basis = _basis(training, levelled)
    free = len(training.noise) - basis.shape[1]
    if free < 3:
        return False
    deviations = (values - training.mean) / training.spread
    left = deviations - deviations @ basis @ basis.T
    noise = np.mean((training.noise / training.spread) ** 2)
    # Gene selection and the factors hide about half the training cohort's noise, but none of a new sample's.
    expected = 2 * noise
    offset = np.sum(left.mean(axis=0) ** 2) / free
    size = np.sum(left**2) / free / len(values)
    return bool(offset <= 2 * expected / len(values) + 0.1 * expected and noise / 4 <= size <= 4 * expected)


def on_other_platform(
    values: np.ndarray, reference: np.ndarray, training: ClassStatistics, levelled: bool
) -> bool:
    """Whether the samples lie further from the reference than classes, factors and noise could take them."""
    offsets = values.mean(axis=0) - reference.mean(axis=0)
    spread, basis = reference.std(axis=0), _basis(training, levelled)
    offsets = (offsets - levelled * np.median(offsets)) / np.maximum(spread, max(np.median(spread) / 4, 1e-9))
    distance = np.median(np.abs(offsets - basis @ (offsets @ basis)))
    return bool(distance > 0.5 + 0.5 / np.sqrt(len(values)))


def class_mixing(values: np.ndarray, training: ClassStatistics) -> float | None:
    """How mixed a cohort is: about 0 for one class, 1 for the training cohort; None if genes cannot tell.

    It compares the variance between the class means with that along the factors that vary within classes.
    A noisier platform weakens both alike, so their ratio carries over where a correlation would not.
    """
    rng = np.random.default_rng(0)
    one_class = training.draw_deviations(SIMULATED_SAMPLES, rng)
    codes = np.searchsorted(np.cumsum(training.shares), np.arange(0.5, SIMULATED_SAMPLES) / SIMULATED_SAMPLES)
    basis, classes = _basis(training, with_shift=True), len(training.means)
    if basis.shape[1] <= classes or len(basis) - basis.shape[1] < 3:
        return None
    low, high, seen = (
        _variance_ratio(cohort, basis, classes)
        for cohort in (one_class, one_class + training.means[codes], values)
    )
    return (seen - low) / (high - low) if high > 2 * max(low, 0) else None


def required_mixing(samples: int) -> float:
    return float(np.interp(samples, *REQUIRED_MIXING))


def _basis(training: ClassStatistics, with_shift: bool) -> np.ndarray:
    """Orthonormal columns: a shift of all genes, then the class directions, then the factors."""
    factors = training.factors[: len(training.noise) // 4]
    directions = np.vstack([np.ones_like(training.noise), training.means[1:] - training.mean, factors])
    return np.linalg.qr((directions[0 if with_shift else 1 :] / training.spread).T)[0]


def _variance_ratio(values: np.ndarray, basis: np.ndarray, classes: int) -> float:
    scores = (values - values.mean(axis=0)) / np.maximum(values.std(axis=0), 1e-9)
    variances = ((scores @ basis) ** 2).sum(axis=0)
    noise = (np.sum(scores**2) - variances.sum()) / (len(basis) - basis.shape[1])
    between, within = variances[1:classes] - noise, variances[classes:] - noise
    return float(between.sum() / max(within.sum(), noise, 1e-9))


def _centred_on_itself(values: np.ndarray) -> bool:
    if len(values) < 2:
        return False
    nearest = np.minimum(np.abs(values.mean(axis=0)), np.abs(np.median(values, axis=0)))
    return bool(np.mean(nearest <= 0.01 * values.std(axis=0)) > 0.8)
