"""The subtype model, as a scikit-learn classifier."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from radiogenomics.core.settings import ModelSettings
from radiogenomics.model.cohort import Cohort, patient_labels
from radiogenomics.model.fitting import fit_model
from radiogenomics.model.location import Cores
from radiogenomics.model.targets import Classes
from radiogenomics.model.validation import Experiment
from radiogenomics.stats.calibration import Calibration
from radiogenomics.stats.performance import patient_weights

_DEFAULTS = ModelSettings()
_LEAST_SLOPE = 1e-3  # nearly even probabilities, still in the order of the scores


@dataclass(frozen=True)
class _Temperature:
    """Temperature scaling (Guo et al. 2017), fitted when first asked for, since it takes five more fits."""

    experiment: Experiment

    @cached_property
    def slope(self) -> float:
        labels, patients = self.experiment.target.values, self.experiment.cohort.patients
        sizes = np.bincount(patient_labels(patients, labels))
        if sizes.min() < 3:  # too few to hold any out
            return _LEAST_SLOPE
        balanced = patient_weights(patients) * sizes.mean() / sizes[labels]
        return max(
            Calibration.fit(labels, self.experiment.cross_validate(), balanced, 0.9, False).slope,
            _LEAST_SLOPE,
        )


class SubtypeClassifier(ClassifierMixin, BaseEstimator):
    """The model that `train` fits in each fold (Rathore et al. 2019), for use in your own pipelines.

    It imputes, standardises, and by default fits one linear SVM for each class, with its own forward
    selection and C. Every method also takes each sample's `sites`, for ComBat, and `cores`, its tumour-core
    mask on the atlas grid, for L1 to L4. `fit` takes `groups`, the patients.

    Parameters
    ----------
    kind, inner_folds, max_features, min_gain, selection_c, c_grid, trees, max_missing, combat
        As in the `[model]` settings.
    random_state : int, RandomState or None
        Seeds the inner folds.

    Attributes
    ----------
    classes_ : ndarray
    selected_ : list of list of int
        For each class, the columns that its SVM selected, or the weightiest. L1 to L4 follow X's columns.
    model_ : FittedModel

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(random_state=0)
    >>> rg.SubtypeClassifier(random_state=0).fit(X, y).predict_proba(X[:3]).shape
    (3, 2)
    """

    def __init__(
        self,
        kind: str = _DEFAULTS.kind,
        *,
        inner_folds: int = _DEFAULTS.inner_folds,
        max_features: int = _DEFAULTS.max_features,
        min_gain: float = _DEFAULTS.min_gain,
        selection_c: float = _DEFAULTS.selection_c,
        c_grid: tuple[float, ...] = _DEFAULTS.c_grid,
        trees: int = _DEFAULTS.trees,
        max_missing: float = _DEFAULTS.max_missing,
        combat: bool = _DEFAULTS.combat,
        random_state: Any = None,
    ) -> None:
        self.kind = kind
        self.inner_folds = inner_folds
        self.max_features = max_features
        self.min_gain = min_gain
        self.selection_c = selection_c
        self.c_grid = c_grid
        self.trees = trees
        self.max_missing = max_missing
        self.combat = combat
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: Any = None, sites: Any = None, cores: Any = None) -> Self:
        """This classifier, fitted. It keeps the training rows, for `predict_proba`."""
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite="allow-nan")
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        cohort = self._cohort(X, groups, sites, cores)
        if len(self.classes_) < 2:
            raise ValueError("Training needs two classes or more; y holds one class.")
        for label, name in enumerate(self.classes_):
            if len(np.unique(cohort.patients[labels == label])) < 2:
                raise ValueError(f"Class {name} has one patient, and the inner folds need at least two.")
        options = self.get_params()
        seed = check_random_state(options.pop("random_state")).randint(2**31)
        target, settings = Classes.of(labels), ModelSettings(**options, repeats=1)
        learner = target.learner(self.kind)
        self.model_ = fit_model(cohort, target, learner, settings, np.random.default_rng(seed))
        self._temperature = _Temperature(Experiment(cohort, target, learner, settings, (seed,)))
        self.selected_ = self.model_.learnt.leading
        return self

    def decision_function(self, X: Any, sites: Any = None, cores: Any = None) -> np.ndarray:
        """Each class's score. For two classes, how far the second's is above their mean."""
        scores = self._scores(X, sites, cores)
        return (scores[:, 1] - scores[:, 0]) / 2 if len(self.classes_) == 2 else scores

    def predict(self, X: Any, sites: Any = None, cores: Any = None) -> np.ndarray:
        """The class with the largest score."""
        scores = self.decision_function(X, sites, cores)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def predict_proba(self, X: Any, sites: Any = None, cores: Any = None) -> np.ndarray:
        """Each class's probability, were the classes equally common, so the largest is `predict`'s.

        The first call cross-validates the training rows, and scales the softmax to those held-out scores.
        """
        return softmax(self._scores(X, sites, cores) * self._temperature.slope, axis=1)

    def _scores(self, X: Any, sites: Any, cores: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        if self.model_.uses_atlas and cores is None:
            raise ValueError("This model selected one of L1 to L4, so it needs `cores`.")
        return self.model_.scores(self._cohort(X, None, sites, cores))

    def _cohort(self, X: np.ndarray, groups: Any, sites: Any, cores: Any) -> Cohort:
        names = getattr(self, "feature_names_in_", [f"x{column}" for column in range(X.shape[1])])
        return Cohort.of(names, X, groups, sites, None if cores is None else Cores.of(cores))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
