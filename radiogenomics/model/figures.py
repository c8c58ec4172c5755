"""The contents of metrics.json that follow from labels and held-out scores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from radiogenomics.model.cohort import patient_labels
from radiogenomics.stats import performance
from radiogenomics.stats.permutation import PermutationTest


@dataclass(frozen=True)
class Scored:
    """Scores, repeats by rows by classes, for rows whose labels are known."""

    classes: Sequence[str]
    labels: np.ndarray
    patients: np.ndarray
    scores: np.ndarray
    seed: int

    @cached_property
    def resamplings(self) -> np.ndarray:
        return performance.resampled_weights(self.patients, self.labels, self.seed)

    @property
    def weights(self) -> np.ndarray:
        return performance.patient_weights(self.patients)

    @property
    def counts(self) -> dict[str, int]:
        sizes = np.bincount(patient_labels(self.patients, self.labels), minlength=len(self.classes))
        return dict(zip(self.classes, sizes.tolist(), strict=True))

    def take(self, rows: np.ndarray) -> "Scored":
        return Scored(self.classes, self.labels[rows], self.patients[rows], self.scores[:, rows], self.seed)

    def headline(self, test: PermutationTest | None = None) -> dict[str, Any]:
        figures = performance.headline(self.labels, self.scores, self.resamplings)
        return {
            "n": sum(self.counts.values()),
            **{name: figures[name] for name in performance.MEASURES},
            "permutation_p": test.p if test else None,
            "intervals": figures["intervals"],
        }

    def detail(self, own_thresholds: bool) -> dict[str, Any]:
        """With `own_thresholds`, a score above zero is a class's binary call, as in the paper's Table 1."""
        per_class = {}
        for label, name in enumerate(self.classes):
            positive, scores = self.labels == label, self.scores[..., label]
            if positive.any() and not positive.all():
                won = self.scores.argmax(axis=2) == label
                per_class[name] = {
                    "auc": float(performance.auc(positive, scores, self.weights)[0]),
                    "final_label": performance.binary_figures(positive, won, self.weights),
                    "own_threshold": (
                        performance.binary_figures(positive, scores > 0, self.weights)
                        if own_thresholds
                        else None
                    ),
                    "roc": performance.roc_curve(positive, scores, self.weights),
                }
        return {
            "n_cases": len(self.labels),
            "classes": self.counts,
            "confusion": performance.confusion(self.labels, self.scores, self.weights).round(3).tolist(),
            "per_class": per_class,
        }

    def against(self, rival: np.ndarray, may_win: bool) -> dict[str, Any]:
        """A baseline's figures, and whether our lead in balanced accuracy survives resampling."""
        ours, theirs = (
            performance.balanced_accuracy(self.labels, scores, self.resamplings)
            for scores in (self.scores, rival)
        )
        lead = performance.interval(ours - theirs)
        return {
            **performance.headline(self.labels, rival, self.resamplings),
            "lead": float(ours[0] - theirs[0]),
            "lead_interval": lead,
            "beaten": may_win and lead[0] > 0,
        }

    def largest_class(self) -> np.ndarray:
        """The scores of always calling the largest class."""
        largest = np.argmax(list(self.counts.values()))
        return np.tile(np.eye(len(self.classes))[largest], (1, len(self.labels), 1))


def selection_frequency(
    leading: Sequence[list[list[int]]], classes: Sequence[str], names: Sequence[str]
) -> dict[str, dict[str, float]]:
    """For each class, the share of the folds in which each feature was chosen, the commonest first."""
    return {
        name: {
            names[column]: count / len(leading)
            for column, count in Counter(column for fold in leading for column in fold[label]).most_common()
        }
        for label, name in enumerate(classes)
    }
