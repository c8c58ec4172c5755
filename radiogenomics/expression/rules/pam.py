"""Nearest shrunken centroids (PAM; Tibshirani, Hastie, Narasimhan and Chu 2002)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from radiogenomics.expression.classes import class_contrasts, class_means, moderated
from radiogenomics.expression.rules.rule import Rule

CONFIDENT_POSTERIOR = 0.8


@dataclass(frozen=True)
class PamRule(Rule):
    """Scores are posterior probabilities, with the training classes' shares as priors."""

    method = "pam"
    counts: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    contrasts: np.ndarray
    threshold: float = 0.0

    @classmethod
    def fit(cls, values: np.ndarray, codes: np.ndarray, classes: list[str], threshold: float = 0.0) -> Self:
        means, spread = class_means(values, codes)
        counts, spread = np.bincount(codes), moderated(spread)
        contrasts = class_contrasts(means, spread, counts)
        return cls(classes, counts, values.mean(axis=0), spread, contrasts, threshold)

    @property
    def surviving(self) -> np.ndarray:
        """The genes that the threshold leaves some say."""
        return (np.abs(self.contrasts) > self.threshold).any(axis=0)

    def restrict(self, keep: np.ndarray) -> Self:
        return replace(
            self, centre=self.centre[keep], spread=self.spread[keep], contrasts=self.contrasts[:, keep]
        )

    def posteriors(self, values: np.ndarray) -> np.ndarray:
        shrunken = np.sign(self.contrasts) * np.maximum(np.abs(self.contrasts) - self.threshold, 0)
        centroids = shrunken * np.sqrt(1 / self.counts - 1 / self.counts.sum())[:, None]
        closeness = (values - self.centre) @ (centroids / self.spread).T - (centroids**2).sum(axis=1) / 2
        return softmax(closeness + np.log(self.counts), axis=1)

    def call(self, values: np.ndarray) -> pd.DataFrame:
        scores = self.posteriors(values)
        return self._table(scores, scores.max(axis=1), scores.max(axis=1) >= CONFIDENT_POSTERIOR)


def choose_threshold(values: np.ndarray, codes: np.ndarray, classes: list[str], folds: np.ndarray) -> float:
    """Of 30 even steps, as in pamr, the largest threshold with the fewest cross-validated errors."""
    thresholds = np.linspace(0, np.abs(PamRule.fit(values, codes, classes).contrasts).max(), 30)[:-1]
    errors = np.zeros(len(thresholds))
    for held in (folds == fold for fold in np.unique(folds)):
        rule = PamRule.fit(values[~held], codes[~held], classes)
        for step, threshold in enumerate(thresholds):
            called = replace(rule, threshold=threshold).posteriors(values[held]).argmax(axis=1)
            errors[step] += np.sum(called != codes[held])
    return float(thresholds[errors == errors.min()].max())
