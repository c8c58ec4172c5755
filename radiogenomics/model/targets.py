"""What is predicted. A kind of target brings its folds' strata, learners, measures and prediction sets.

Cross-validation, the shuffles, the baselines and the verdict know targets through `Target` alone.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from radiogenomics.core.errors import InputError
from radiogenomics.model.cohort import patient_labels
from radiogenomics.model.learners import LEARNERS, Learner
from radiogenomics.model.metrics import ClassDetail, ClassMetrics
from radiogenomics.stats import performance
from radiogenomics.stats.calibration import Calibration, calibration_metrics

# From values, scores (repeats by rows by outputs) and rows of weights, to a figure for each row of weights.
Measure = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Target(ABC):
    values: np.ndarray  # one for each row of the cohort

    learners: ClassVar[Mapping[str, Learner]]
    baseline_learner: ClassVar[str]
    measures: ClassVar[Mapping[str, Measure]]  # in each, higher is better
    statistic: ClassVar[str]  # the measure that is tested and compared with the baselines
    guess_name: ClassVar[str]

    @property
    @abstractmethod
    def strata(self) -> np.ndarray:
        """0, 1, ... for each row. Folds and resamplings keep each stratum's share."""

    @abstractmethod
    def guess(self, patients: np.ndarray) -> np.ndarray:
        """The scores of the best prediction that looks at no feature."""

    @abstractmethod
    def calibrate(self, scores: np.ndarray, weights: np.ndarray, coverage: float) -> Any:
        """What turns a score into a prediction set, learnt from held-out scores."""

    @abstractmethod
    def summary(self, patients: np.ndarray, scores: np.ndarray) -> dict[str, Any]:
        """Who is in a small group, such as one site's patients, and how well they were predicted."""

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, values=self.values[rows])

    @classmethod
    def learner(cls, name: str) -> Learner:
        if name not in cls.learners:
            raise InputError(f"There is no kind of model {name!r}. Choose among {', '.join(cls.learners)}.")
        return cls.learners[name]


@dataclass(frozen=True)
class Classes(Target):
    """Its values are positions in `names`."""

    names: tuple[str, ...]

    learners = LEARNERS
    baseline_learner = "logistic"
    measures = performance.MEASURES
    statistic = "balanced_accuracy"
    guess_name = "largest_class"

    @classmethod
    def of(cls, labels: Any) -> Self:
        names, values = np.unique(labels, return_inverse=True)
        return cls(values, tuple(map(str, names)))

    @property
    def strata(self) -> np.ndarray:
        return self.values

    def counts(self, patients: np.ndarray) -> dict[str, int]:
        """The patients in each class."""
        sizes = np.bincount(patient_labels(patients, self.values), minlength=len(self.names))
        return dict(zip(self.names, sizes.tolist(), strict=True))

    def guess(self, patients: np.ndarray) -> np.ndarray:
        largest = np.argmax(list(self.counts(patients).values()))
        return np.tile(np.eye(len(self.names))[largest], (1, len(self.values), 1))

    def calibrate(self, scores: np.ndarray, weights: np.ndarray, coverage: float) -> Calibration:
        return Calibration.fit(self.values, scores, weights, coverage)

    def summary(self, patients: np.ndarray, scores: np.ndarray) -> dict[str, Any]:
        right = performance.accuracy(self.values, scores, performance.patient_weights(patients))
        return {"classes": self.counts(patients), "accuracy": float(right[0])}

    def detail(
        self,
        patients: np.ndarray,
        scores: np.ndarray,
        probabilities: np.ndarray,
        sets: np.ndarray,
        own_thresholds: bool,
    ) -> ClassDetail:
        """With `own_thresholds`, a score above zero is a class's binary call, as in the paper's Table 1."""
        labels, weights, per_class = self.values, performance.patient_weights(patients), {}
        for label, name in enumerate(self.names):
            positive, own = labels == label, scores[..., label]
            if positive.any() and not positive.all():
                per_class[name] = ClassMetrics(
                    float(performance.auc(positive, own, weights)[0]),
                    performance.binary_metrics(positive, scores.argmax(axis=2) == label, weights),
                    performance.binary_metrics(positive, own > 0, weights) if own_thresholds else None,
                    performance.roc_curve(positive, own, weights),
                )
        confusion = performance.confusion(labels, scores, weights).round(3).tolist()
        calibration = calibration_metrics(labels, probabilities, sets, weights)
        return ClassDetail(len(labels), self.counts(patients), confusion, per_class, calibration)
