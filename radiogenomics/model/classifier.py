"""The subtype model, as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from radiogenomics.core.settings.model import ModelSettings
from radiogenomics.model.cohort import Cohort
from radiogenomics.model.fitting import fit_model
from radiogenomics.model.location import Cores

_DEFAULTS = ModelSettings()


class SubtypeClassifier(ClassifierMixin, BaseEstimator):
    """The model that `train` fits in each fold (Rathore et al. 2019), for use in your own pipelines.

    It fills gaps, standardises, and by default fits one linear SVM for each class, with its own forward
    selection and C. `fit`, `decision_function` and `predict` also take each sample's `sites`, for ComBat,
    and `cores`, its tumour-core mask on the atlas grid, for L1 to L4. `fit` takes `groups`, the patients.

    The parameters are those of the `[model]` settings.

    Attributes
    ----------
    classes_ : ndarray
    selected_ : list of list of int
        For each class, the columns that its SVM selected, or the weightiest. L1 to L4 follow X's columns.
    model_ : FittedModel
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
        rng = np.random.default_rng(check_random_state(options.pop("random_state")).randint(2**31))
        self.model_ = fit_model(cohort, labels, ModelSettings(**options), rng)
        self.selected_ = self.model_.learnt.leading
        return self

    def decision_function(self, X: Any, sites: Any = None, cores: Any = None) -> np.ndarray:
        """Each class's score. For two classes, how far the second's is above their mean."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        if self.model_.uses_atlas and cores is None:
            raise ValueError("This model selected one of L1 to L4, so it needs `cores`.")
        scores = self.model_.scores(self._cohort(X, None, sites, cores))
        return (scores[:, 1] - scores[:, 0]) / 2 if len(self.classes_) == 2 else scores

    def predict(self, X: Any, sites: Any = None, cores: Any = None) -> np.ndarray:
        scores = self.decision_function(X, sites, cores)
        return self.classes_[(scores > 0).astype(int) if scores.ndim == 1 else scores.argmax(axis=1)]

    def _cohort(self, X: np.ndarray, groups: Any, sites: Any, cores: Any) -> Cohort:
        names = getattr(self, "feature_names_in_", [f"x{column}" for column in range(X.shape[1])])
        return Cohort.of(names, X, groups, sites, None if cores is None else Cores.of(cores))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
