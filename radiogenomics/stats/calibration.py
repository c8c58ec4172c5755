"""From scores to probabilities and conformal prediction sets."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_softmax, softmax

from radiogenomics.stats.performance import share

# A weak prior on the slope, per standard deviation of score, keeps it finite when the classes separate.
SLOPE_PRIOR_SD = 5.0
RELIABILITY_BINS = 5


@dataclass(frozen=True)
class Calibration:
    """Probabilities are softmax(slope * scores + offsets). A set holds those that reach `threshold`."""

    slope: float
    offsets: np.ndarray
    threshold: float

    @classmethod
    def fit(
        cls,
        labels: np.ndarray,
        scores: np.ndarray,
        weights: np.ndarray,
        coverage: float,
        offsets: bool = True,
    ) -> Self:
        """From held-out scores, repeats by rows by classes. The weights sum to the number of patients.

        Without `offsets` it is temperature scaling, which keeps the order of the classes.
        """
        from scipy.optimize import minimize

        repeats, patients = len(scores), weights.sum()
        labels, weights = np.tile(labels, repeats), np.tile(weights[0] / repeats, repeats)
        scores = np.concatenate(scores)
        scores = scores - scores.mean(axis=1, keepdims=True)
        spread = scores.std() or 1.0
        truth = np.eye(scores.shape[1])[labels]

        def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            slope = parameters[0]
            logs = log_softmax(slope * scores / spread + parameters[1:], axis=1)
            errors = (np.exp(logs) - truth) * weights[:, None]
            gradient = np.r_[(errors * scores).sum() / spread + slope / SLOPE_PRIOR_SD**2, errors.sum(axis=0)]
            return -weights @ (logs * truth).sum(axis=1) + (slope / SLOPE_PRIOR_SD) ** 2 / 2, gradient

        bounds = [(0, None)] + [(None, None) if offsets else (0, 0)] * scores.shape[1]
        best = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
        slope, shifts = float(best[0] / spread), best[1:]
        of_truth = (softmax(slope * scores + shifts, axis=1) * truth).sum(axis=1)
        # Split conformal: this rank among the patients. With too few of them, nothing is ruled out.
        rank = np.floor((patients + 1) * (1 - coverage) + 1e-9)
        if rank < 1:
            return cls(slope, shifts, 0.0)
        order = np.argsort(of_truth)
        threshold = of_truth[order][np.searchsorted(np.cumsum(weights[order]), rank - 0.5)]
        return cls(slope, shifts, float(threshold))

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        return softmax(self.slope * scores + self.offsets, axis=-1)

    def sets(self, scores: np.ndarray) -> np.ndarray:
        return self.probabilities(scores) >= self.threshold - 1e-12


def sole_prediction(scores: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """Where the set is exactly the class with the largest score."""
    return (sets == np.eye(scores.shape[-1], dtype=bool)[scores.argmax(axis=-1)]).all(axis=-1)


@dataclass(frozen=True)
class CalibrationMetrics:
    brier: float
    brier_of_class_shares: float
    coverage: float
    mean_set_size: float
    reliability: list[
        list[list[float]]
    ]  # for each class and bin: probability given, share observed, patients


def calibration_metrics(
    labels: np.ndarray, probabilities: np.ndarray, sets: np.ndarray, weights: np.ndarray
) -> CalibrationMetrics:
    """Brier scores, the sets' coverage and size, and each class's reliability table."""
    truth = np.eye(probabilities.shape[2])[labels]
    shares = np.average(truth, axis=0, weights=weights[0])
    bins = np.minimum(probabilities * RELIABILITY_BINS, RELIABILITY_BINS - 1).astype(int)
    row_weights = np.broadcast_to(weights / len(bins), bins.shape[:2]).ravel()
    reliability = []
    for label in range(len(shares)):
        counts, promised, observed = (
            np.bincount(
                bins[..., label].ravel(), row_weights * np.broadcast_to(value, bins.shape[:2]).ravel()
            )
            for value in (1, probabilities[..., label], truth[:, label])
        )
        filled = counts > 0
        table = np.column_stack([promised[filled] / counts[filled], observed[filled] / counts[filled]])
        reliability.append(np.column_stack([table, counts[filled]]).round(4).tolist())
    return CalibrationMetrics(
        float(share(((probabilities - truth) ** 2).sum(axis=2), weights)[0]),
        float(1 - shares @ shares),
        float(share(sets[:, np.arange(len(labels)), labels], weights)[0]),
        float(share(sets.sum(axis=2), weights)[0]),
        reliability,
    )
