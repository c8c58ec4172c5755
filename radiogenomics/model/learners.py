"""The kinds of model for classes. Each learns from standard scores, and tunes itself on inner folds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import ModelSettings
from radiogenomics.model.scorers import EstimatorScorer, ForestScorer, LinearScorer, Scorer
from radiogenomics.model.search import TIE, Fold, balanced_costs, forward_search, project, score_range
from radiogenomics.model.solver import intercept_range, solve

# The margin is 1. An SVM whose decision values vary far less has learnt nothing, and dividing by its
# tiny norm would let it decide its class for everyone.
FLAT_DECISIONS = 0.05
LOGISTIC_C_GRID = (0.001, 0.01, 0.1, 1.0)
# No leaf is a single patient.
SMALLEST_LEAF = 3


@dataclass(frozen=True)
class InnerFold:
    train: np.ndarray
    train_labels: np.ndarray
    test: np.ndarray
    test_labels: np.ndarray


@dataclass(frozen=True)
class Learnt:
    scorer: Scorer
    leading: list[list[int]]
    """For each class, the features selected or, where all are used, the weightiest."""
    costs: list[float]
    """The values of C that tuning chose."""


class Learner(NamedTuple):
    name: str
    learn: Callable[[np.ndarray, np.ndarray, Iterable[InnerFold], ModelSettings, int], Learnt]
    method: str  # for the methods paragraph. It may name any of the settings in braces
    selects: bool = False  # it keeps a few features for each class, and calls that class above zero

    def describe(self, settings: ModelSettings) -> str:
        costs = {"lowest_c": min(settings.c_grid), "highest_c": max(settings.c_grid)}
        return self.method.format(**dict(settings), **costs)


def learn_svms(
    design: np.ndarray, labels: np.ndarray, inner: Iterable[InnerFold], settings: ModelSettings, seed: int
) -> Learnt:
    """One linear SVM for each class against the rest, scored by signed distance. Two classes share one."""
    count, inner = labels.max() + 1, list(inner)
    weights, offsets = np.zeros((count, design.shape[1])), np.zeros(count)
    leading, costs = [], []
    for label in range(count) if count > 2 else [1]:
        folds = [_against_the_rest(fold, label, settings.selection_c) for fold in inner]
        chosen, _ = forward_search(folds, settings.max_features, settings.min_gain)
        cost = _tune_cost(folds, chosen, settings)
        weights[label, chosen], offsets[label] = _hyperplane(design[:, chosen], labels == label, cost)
        leading.append([column for column in chosen if weights[label, column]])
        costs.append(cost)
    if count == 2:
        weights[0], offsets[0], leading = -weights[1], -offsets[1], leading * 2
    return Learnt(LinearScorer(weights, offsets), leading, costs)


def _against_the_rest(fold: InnerFold, label: int, cost: float) -> Fold:
    positive = fold.train_labels == label
    return Fold(fold.train, positive, cost * balanced_costs(positive), fold.test, fold.test_labels == label)


def _tune_cost(folds: list[Fold], chosen: list[int], settings: ModelSettings) -> float:
    """The C with the best inner AUC; among equals, the nearest to that used for selection."""
    factors = np.array(settings.c_grid) / settings.selection_c
    shared, last = chosen[:-1], np.full(len(factors), chosen[-1])
    total = np.zeros(len(factors))
    for fold in folds:
        solution = solve(fold.train[:, shared], fold.train, last, fold.train_positive, fold.costs, factors)
        decisions = project(fold.test, shared, last, solution)
        total += score_range(decisions, fold.test_positive, "roc_auc", np.zeros(len(factors)))[0]
    return settings.c_grid[np.argmin(np.where(total >= total.max() - TIE, np.abs(np.log(factors)), np.inf))]


def _hyperplane(values: np.ndarray, positive: np.ndarray, cost: float) -> tuple[np.ndarray, float]:
    values, costs = np.ascontiguousarray(values), cost * balanced_costs(positive)
    weights = solve(values[:, :-1], values, np.array([values.shape[1] - 1]), positive, costs)[1:]
    projections = values @ weights
    if projections.std() < FLAT_DECISIONS:
        return np.zeros(len(weights)), 0.0
    norm = np.linalg.norm(weights)
    return weights[:, 0] / norm, intercept_range(projections, positive, costs).mean() / norm


def learn_logistic(
    design: np.ndarray, labels: np.ndarray, inner: Iterable[InnerFold], settings: ModelSettings, seed: int
) -> Learnt:
    """Multinomial ridge logistic regression on every feature, with C chosen by balanced log loss."""
    from scipy.special import log_softmax

    losses = np.zeros(len(LOGISTIC_C_GRID))
    for fold in inner:
        weights = 1 / np.bincount(fold.test_labels)[fold.test_labels]
        for index, scorer in enumerate(_ridge_path(fold.train, fold.train_labels, LOGISTIC_C_GRID)):
            logs = log_softmax(scorer.scores(fold.test), axis=1)
            losses[index] -= weights @ logs[np.arange(len(logs)), fold.test_labels]
    cost = LOGISTIC_C_GRID[losses.argmin()]
    [scorer] = _ridge_path(design, labels, [cost])
    return Learnt(scorer, [_weightiest(np.abs(row), settings) for row in scorer.weights], [cost])


def _ridge_path(design: np.ndarray, labels: np.ndarray, costs: Iterable[float]) -> Iterable[LinearScorer]:
    from sklearn.linear_model import LogisticRegression

    model = LogisticRegression(class_weight="balanced", warm_start=True, max_iter=1_000, tol=1e-3)
    for cost in costs:
        # Weighing every patient by C is what C does, and scikit-learn 1.10 deprecates the parameter.
        model.fit(design, labels, sample_weight=np.full(len(labels), cost))
        sides = np.array([-0.5, 0.5]) if len(model.classes_) == 2 else np.ones(len(model.classes_))
        yield LinearScorer(sides[:, None] * model.coef_, sides * model.intercept_)


def learn_forest(
    design: np.ndarray, labels: np.ndarray, inner: Iterable[InnerFold], settings: ModelSettings, seed: int
) -> Learnt:
    """A random forest with balanced class weights. It has nothing to tune."""
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(
        settings.trees, min_samples_leaf=SMALLEST_LEAF, class_weight="balanced", random_state=seed
    ).fit(design, labels)
    trees = [estimator.tree_ for estimator in forest.estimators_]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.concatenate([np.column_stack([tree.children_left, tree.children_right]) for tree in trees])
    scorer = ForestScorer(
        roots,
        np.concatenate([tree.feature for tree in trees]).clip(min=0),
        np.concatenate([tree.threshold for tree in trees]),
        np.where(
            children < 0, np.arange(len(children))[:, None], children + np.repeat(roots, sizes)[:, None]
        ),
        np.concatenate([tree.value[:, 0] for tree in trees]),
    )
    importance = np.sum([tree.compute_feature_importances() for tree in trees], axis=0)
    return Learnt(scorer, [_weightiest(importance, settings)] * len(forest.classes_), [])


def _weightiest(weights: np.ndarray, settings: ModelSettings) -> list[int]:
    order = np.argsort(-weights, kind="stable")[: settings.max_features]
    return order[weights[order] > 0].tolist()


def from_estimator(estimator: Any) -> Learner:
    """A learner that fits a copy of any scikit-learn classifier, on the same standard scores as ours get."""
    if not all(hasattr(estimator, method) for method in ("fit", "predict", "get_params")):
        raise InputError(
            f"model must be {', '.join(LEARNERS)}, or a scikit-learn classifier, not {estimator!r}."
        )
    described = " ".join(repr(estimator).split()).replace("{", "{{").replace("}", "}}")
    return Learner(
        type(estimator).__name__, partial(_learn_estimator, estimator), f"{described} was trained."
    )


def _learn_estimator(
    estimator: Any, design: np.ndarray, labels: np.ndarray, inner: object, settings: ModelSettings, seed: int
) -> Learnt:
    from sklearn.base import clone

    copy = clone(estimator)
    unseeded = [name for name, value in copy.get_params().items() if "random_state" in name and value is None]
    copy.set_params(**dict.fromkeys(unseeded, seed)).fit(design, labels)
    scorer = EstimatorScorer(copy, np.flatnonzero(design.any(axis=0)))
    return Learnt(scorer, [[] for _ in np.unique(labels)], [])


_SVM_METHOD = (
    "A linear support vector machine was trained for each class against the rest (one, for two classes), "
    "with balanced class weights. Up to {max_features} features were chosen by forward selection at "
    "C = {selection_c:g} on {inner_folds}-fold inner cross-validated AUC, stopping at a gain under "
    "{min_gain}; C was then tuned between {lowest_c:g} and {highest_c:g}. The class with the largest signed "
    "distance from its hyperplane was predicted."
)
_LOGISTIC_METHOD = (
    "Ridge logistic regression was trained with balanced class weights, its penalty tuned by "
    "{inner_folds}-fold inner cross-validation."
)
_FOREST_METHOD = "A random forest of {trees} trees was trained with balanced class weights."
# Another kind of model is one entry here.
LEARNERS = {
    "svm": Learner("svm", learn_svms, _SVM_METHOD, selects=True),
    "logistic": Learner("logistic", learn_logistic, _LOGISTIC_METHOD),
    "forest": Learner("forest", learn_forest, _FOREST_METHOD),
}
