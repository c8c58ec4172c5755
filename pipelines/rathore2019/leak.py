"""The mistake that this product exists to prevent: features selected before the folds are cut."""

import numpy as np
import pandas as pd
from sklearn.impute import SimpleImputer
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from radiogenomics import ForwardSelector

SHUFFLES = 10


def leaky_scores(features: pd.DataFrame, labels: pd.Series, seed: int) -> pd.DataFrame:
    """Accuracy and balanced accuracy on the true labels, and their means over shuffled ones."""
    rng = np.random.default_rng(seed)
    values = make_pipeline(SimpleImputer(), StandardScaler()).fit_transform(
        features.dropna(axis=1, how="all")
    )
    codes = pd.factorize(labels, sort=True)[0]
    real = _select_then_cross_validate(values, codes, rng)
    shuffled = [_select_then_cross_validate(values, rng.permutation(codes), rng) for _ in range(SHUFFLES)]
    return pd.DataFrame(
        [real, np.mean(shuffled, axis=0)], ["true", "shuffled"], ["accuracy", "balanced_accuracy"]
    )


def _select_then_cross_validate(
    values: np.ndarray, labels: np.ndarray, rng: np.random.Generator
) -> list[float]:
    def folds() -> StratifiedKFold:
        return StratifiedKFold(5, shuffle=True, random_state=int(rng.integers(2**31)))

    splits = list(folds().split(values, labels))
    distances = np.zeros((len(labels), labels.max() + 1))
    for label in range(labels.max() + 1):
        # The leak: the selector sees the labels of the patients who are later called held out.
        chosen = ForwardSelector(10, cv=folds(), tol=0.01).fit_transform(values, labels == label)
        for train, test in splits:
            svm = SVC(kernel="linear", class_weight="balanced").fit(chosen[train], labels[train] == label)
            distances[test, label] = svm.decision_function(chosen[test]) / np.linalg.norm(svm.coef_)
    calls = distances.argmax(axis=1)
    return [accuracy_score(labels, calls), balanced_accuracy_score(labels, calls)]
