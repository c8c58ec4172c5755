"""Rules that compare a sample with a profile of each class: a centroid, or genes that are up and down."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from radiogenomics.expression.classes import class_means
from radiogenomics.expression.rules.rule import Rule, gene_agreement

CONFIDENT_AGREEMENT, CONFIDENT_SIMILARITY = 0.975, 0.2


@dataclass(frozen=True)
class CentroidRule(Rule):
    """A score is the cosine between sample and centroid, both taken as (value - centre) / spread."""

    method = "centroid"
    centre: np.ndarray
    spread: np.ndarray
    centroids: np.ndarray
    levelled: bool = False
    """A shift of all genes alike is ignored, which makes the cosine a correlation."""

    @classmethod
    def fit(cls, values: np.ndarray, codes: np.ndarray, classes: list[str]) -> Self:
        means, spread = class_means(values, codes)
        floor = max(float(np.median(spread)) / 4, 1e-6)
        # The classes' midpoint, not the cohort's mean: that would lie inside the largest class.
        return cls(classes, means.mean(axis=0), np.maximum(spread, floor), means)

    def restrict(self, keep: np.ndarray) -> Self:
        return replace(
            self, centre=self.centre[keep], spread=self.spread[keep], centroids=self.centroids[:, keep]
        )

    def call(self, values: np.ndarray) -> pd.DataFrame:
        samples, centroids = self._directions(values), self._directions(self.centroids)
        scores = samples @ centroids.T
        best, second = np.argsort(-scores, axis=1, kind="stable")[:, :2].T
        confidence = gene_agreement(samples * (centroids[best] - centroids[second]))
        confident = (confidence >= CONFIDENT_AGREEMENT) & (scores.max(axis=1) >= CONFIDENT_SIMILARITY)
        return self._table(scores, confidence, confident)

    def _directions(self, values: np.ndarray) -> np.ndarray:
        deviations = values - self.centre
        if self.levelled:
            deviations -= deviations.mean(axis=1, keepdims=True)
        deviations /= self.spread
        return deviations / np.maximum(np.linalg.norm(deviations, axis=1, keepdims=True), 1e-12)


CONFIDENT_AGREEMENT = 0.9


@dataclass(frozen=True)
class ContrastRule(Rule):
    """A class's score is the mean log value of its own genes less that of the other class's."""

    method = "contrast"
    single_sample = True
    marks: np.ndarray
    """For each gene, the class (0 or 1) in which it is high."""

    def restrict(self, keep: np.ndarray) -> Self:
        return replace(self, marks=self.marks[keep])

    def call(self, values: np.ndarray) -> pd.DataFrame:
        weights = np.array([1, -1])[self.marks] / np.bincount(self.marks)[self.marks]
        lead = values @ weights
        means = np.column_stack([values[:, self.marks == side].mean(axis=1) for side in (0, 1)])
        terms = (values - means[:, self.marks]) * weights + lead[:, None] / len(weights)
        confidence = gene_agreement(terms * np.sign(lead)[:, None])
        return self._table(np.column_stack([lead, -lead]), confidence, confidence >= CONFIDENT_AGREEMENT)
