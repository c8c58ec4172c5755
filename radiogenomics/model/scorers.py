"""Fitted models as plain arrays, which turn standard scores into one score for each class."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class LinearScorer:
    weights: np.ndarray
    """Classes by features."""
    offsets: np.ndarray

    @property
    def used(self) -> np.ndarray:
        return np.flatnonzero(self.weights.any(axis=0))

    def scores(self, design: np.ndarray) -> np.ndarray:
        return np.einsum("ij,kj->ik", design[:, self.used], self.weights[:, self.used]) + self.offsets

    def contributions(self, design: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """What each feature adds to each row's score for the class given for that row."""
        return design * self.weights[classes]


@dataclass(frozen=True)
class ForestScorer:
    """All trees' nodes in one list. A child comes after its parent, and a leaf is its own child."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray
    shares: np.ndarray
    """Each class's share of a node."""

    @property
    def used(self) -> np.ndarray:
        return np.unique(self.feature[self.children[:, 0] != np.arange(len(self.children))])

    def scores(self, design: np.ndarray) -> np.ndarray:
        *_, (_, leaves) = self._descend(design)
        return self.shares[leaves].mean(axis=1)

    def contributions(self, design: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """The change in the class's share at each split on a row's path, credited to that split's feature."""
        credit = np.zeros(design.shape)
        for nodes, below in self._descend(design):
            change = self.shares[below, classes[:, None]] - self.shares[nodes, classes[:, None]]
            np.add.at(credit, (np.arange(len(design))[:, None], self.feature[nodes]), change)
        return credit / len(self.roots)

    def _descend(self, design: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each level, every row's node in every tree and the node that it moves to."""
        # scikit-learn splits on float32.
        design = design.astype(np.float32)
        nodes = np.tile(self.roots, (len(design), 1))
        while True:
            right = np.take_along_axis(design, self.feature[nodes], axis=1) > self.threshold[nodes]
            below = self.children[nodes, right.astype(int)]
            yield nodes, below
            if (below == nodes).all():
                return
            nodes = below


@dataclass(frozen=True)
class EstimatorScorer:
    """A fitted scikit-learn classifier. It is no plain array, so a model that holds one cannot be saved."""

    estimator: Any
    used: np.ndarray

    def scores(self, design: np.ndarray) -> np.ndarray:
        if hasattr(self.estimator, "decision_function"):
            scores = self.estimator.decision_function(design)
            return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        if hasattr(self.estimator, "predict_proba"):
            return self.estimator.predict_proba(design)
        return np.eye(len(self.estimator.classes_))[self.estimator.predict(design)]

    def contributions(self, design: np.ndarray, classes: np.ndarray) -> np.ndarray:
        return np.zeros(design.shape)


Scorer = LinearScorer | ForestScorer | EstimatorScorer
