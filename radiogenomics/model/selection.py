"""Forward selection for a linear SVM, as a scikit-learn selector."""

from numbers import Integral, Real
from typing import Any, Self, get_args

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin, SequentialFeatureSelector
from sklearn.model_selection import check_cv
from sklearn.svm import SVC
from sklearn.utils import Tags, check_scalar
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from radiogenomics.model.search import Fold, forward_search
from radiogenomics.model.search import Scoring as FastScoring


class ForwardSelector(SelectorMixin, BaseEstimator):
    """Picks what `SequentialFeatureSelector(SVC(kernel="linear"))` picks, hundreds of times faster.

    It does no scaling, and ties go to the lowest column. Candidates are scored by our own solver, and
    a call so close that libsvm's stopping tolerance could decide it is referred to libsvm.

    Parameters
    ----------
    n_features_to_select : int, float or "auto"
        A count or a fraction of the columns. "auto" is half of them, or with `tol` no limit.
    C, class_weight
        As for `SVC`.
    cv
        As for `cross_val_score`.
    scoring : str or callable
        "roc_auc" (one class against the rest, averaged, if there are over two), and for two classes
        "accuracy" and "balanced_accuracy", are fast. Any other is handed to scikit-learn's selector.
    tol : float or None
        Stop early when the best column adds less than this to the score. One column is always chosen.

    Attributes
    ----------
    support_ : ndarray of bool
    n_features_to_select_ : int
    order_, scores_ : ndarray
        With a fast scoring, the columns in the order chosen and the mean score after each.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(n_features=50, random_state=0)
    >>> rg.ForwardSelector(n_features_to_select=3).fit_transform(X, y).shape
    (100, 3)
    """

    def __init__(
        self,
        n_features_to_select: int | float | str = 10,
        C: float = 1.0,
        cv: Any = 5,
        scoring: Any = "roc_auc",
        class_weight: Any = "balanced",
        tol: float | None = None,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.C = C
        self.cv = cv
        self.scoring = scoring
        self.class_weight = class_weight
        self.tol = tol

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """This selector, fitted. `groups` go to `cv`."""
        X, y = validate_data(self, X, y, dtype=np.float64, order="C", ensure_min_samples=2)
        check_classification_targets(y)
        check_scalar(self.C, "C", Real, min_val=0, include_boundaries="neither")
        classes = np.unique(y)
        if len(classes) < 2:
            raise ValueError("Selection needs two classes or more; y holds one class.")
        limit = self._limit(X.shape[1])
        splits = list(check_cv(self.cv, y, classifier=True).split(X, y, groups))
        scoring = self.scoring or "accuracy"
        if scoring == "roc_auc" or (scoring in get_args(FastScoring) and len(classes) == 2):
            order, scores = self._search(X, y, classes, splits, limit, scoring)
            self.order_, self.scores_ = np.array(order), np.array(scores)
            self.support_ = np.isin(np.arange(X.shape[1]), order)
        else:
            self.support_ = self._search_slowly(X, y, splits, limit)
        self.n_features_to_select_ = int(self.support_.sum())
        return self

    def _limit(self, columns: int) -> int:
        wanted: Any = self.n_features_to_select
        if wanted == "auto":
            return max(columns // 2, 1) if self.tol is None else columns
        if isinstance(wanted, Integral):
            return min(check_scalar(wanted, "n_features_to_select", Integral, min_val=1), columns)
        check_scalar(wanted, "n_features_to_select", Real, min_val=0, max_val=1, include_boundaries="right")
        return max(int(wanted * columns), 1)

    def _search(
        self, X: np.ndarray, y: np.ndarray, classes: np.ndarray, splits: list, limit: int, scoring: Any
    ) -> tuple[list[int], list[float]]:
        # Centring moves only the intercept, and keeps the solver's linear systems well conditioned.
        centred = X - X.mean(axis=0)
        folds, rows = [], []
        for train, test in splits:
            train_values, test_values = centred[train], centred[test]
            for name in classes[1:] if len(classes) == 2 else classes:
                positive = y == name
                sides = (train, test) if scoring == "roc_auc" else (train,)
                if all(len(np.unique(positive[side])) == 2 for side in sides):
                    costs = self._costs(y[train], positive[train])
                    folds.append(Fold(train_values, positive[train], costs, test_values, positive[test]))
                    rows.append((train, test))
        if not folds:
            raise ValueError("No fold of cv has samples of two classes on both sides, so none can be scored.")

        def ask_libsvm(chosen: list[int], candidates: np.ndarray, index: int, place: int) -> np.ndarray:
            fold, (train, test) = folds[index], rows[index]
            values = X[:, sorted([*chosen, candidates[place]])]
            svm = SVC(kernel="linear").fit(values[train], fold.train_positive, sample_weight=fold.costs)
            return (values[test] * svm.coef_).sum(axis=1) + svm.intercept_

        with config_context(assume_finite=True, skip_parameter_validation=True):
            return forward_search(folds, limit, self.tol, scoring, ask_libsvm)

    def _costs(self, y: np.ndarray, positive: np.ndarray) -> np.ndarray:
        sides = positive if self.class_weight == "balanced" else y
        classes, codes = np.unique(sides, return_inverse=True)
        return self.C * compute_class_weight(self.class_weight, classes=classes, y=sides)[codes]

    def _search_slowly(self, X: np.ndarray, y: np.ndarray, splits: list, limit: int) -> np.ndarray:
        if limit == X.shape[1] and self.tol is None:
            return np.ones(limit, dtype=bool)
        svm = SVC(kernel="linear", C=self.C, class_weight=self.class_weight)
        selector = SequentialFeatureSelector(svm, tol=self.tol, scoring=self.scoring, cv=splits)
        if self.tol is None or selector.fit(X, y).n_features_to_select_ > limit:
            selector.set_params(n_features_to_select=limit, tol=None).fit(X, y)
        return selector.support_

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
