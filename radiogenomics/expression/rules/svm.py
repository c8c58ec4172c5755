"""A support vector machine with an RBF kernel on z-scores, as in BDC (Sha 2015)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from radiogenomics.expression.rules.rule import RuleWithRows

CONFIDENT_PROBABILITY = 0.9
PLATT_FOLDS = 5


@dataclass(frozen=True)
class SvmRule(RuleWithRows):
    """Scores are decision values; the confidence is the called class's probability by Platt's method."""

    method = "svm"
    cost: float = 1.0
    gamma: float | None = None

    def restrict(self, keep: np.ndarray) -> Self:
        return replace(self, rows=self.rows[:, keep])

    def call(self, values: np.ndarray) -> pd.DataFrame:
        from sklearn.calibration import CalibratedClassifierCV
        from sklearn.svm import SVC

        centre, spread = self.rows.mean(axis=0), np.maximum(self.rows.std(axis=0, ddof=1), 1e-9)
        training, samples = (self.rows - centre) / spread, (values - centre) / spread
        machine = SVC(C=self.cost, gamma=self.gamma or "auto", break_ties=True)
        folds = min(PLATT_FOLDS, np.bincount(self.codes).min())
        platt = CalibratedClassifierCV(machine, cv=folds, ensemble=False).fit(training, self.codes)
        scores = platt.calibrated_classifiers_[0].estimator.decision_function(samples)
        if scores.ndim == 1:
            scores = np.column_stack([-scores, scores])
        confidence = platt.predict_proba(samples)[np.arange(len(samples)), scores.argmax(axis=1)]
        return self._table(scores, confidence, confidence >= CONFIDENT_PROBABILITY)
