"""Forward selection for a linear SVM, over folds that are already cut."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from numba import njit

from radiogenomics.model.solver import intercept_range, solve

Scoring = Literal["roc_auc", "accuracy", "balanced_accuracy"]
# libsvm's test decision values, given the columns chosen, the candidates, a fold and a candidate's place.
Referee = Callable[[list[int], np.ndarray, int, int], np.ndarray]

# Mean scores closer than this differ by rounding alone.
TIE = 1e-12
# libsvm stops early, so its decision values may be this far from ours.
LIBSVM_ERROR = 0.02


@dataclass(frozen=True)
class Fold:
    """One class against the rest. Features are C-contiguous float64; `costs` is each training row's C."""

    train: np.ndarray
    train_positive: np.ndarray
    costs: np.ndarray
    test: np.ndarray
    test_positive: np.ndarray

    @property
    def balanced(self) -> bool:
        return abs(2 * self.costs[self.train_positive].sum() / self.costs.sum() - 1) < 1e-9


def balanced_costs(positive: np.ndarray) -> np.ndarray:
    return len(positive) / 2 / np.where(positive, positive.sum(), (~positive).sum())


def forward_search(
    folds: Sequence[Fold],
    limit: int,
    min_gain: float | None,
    scoring: Scoring = "roc_auc",
    referee: Referee | None = None,
) -> tuple[list[int], list[float]]:
    """The columns in the order chosen, and the mean score after each. Ties go to the lowest column.

    The `referee` is asked about a fold only where libsvm's error could change the winner.
    """
    chosen: list[int] = []
    history: list[float] = []
    remaining = np.arange(folds[0].train.shape[1])
    starts = np.zeros((len(folds), 1))
    present = np.zeros(len(folds))
    while len(chosen) < limit and len(remaining):
        needed = history[-1] + min_gain - TIE if history and min_gain is not None else -np.inf
        scores = np.ones((2, len(folds), len(remaining)))
        solutions = np.zeros((len(folds), len(chosen) + 2, len(remaining)))
        tested = [np.zeros((len(fold.test), len(remaining))) for fold in folds]
        alive = np.arange(len(remaining))
        # A candidate is dropped once perfect scores on its other folds could not save it.
        # The hardest folds show that soonest.
        for index in np.argsort(present).tolist():
            if not len(alive):
                return chosen, history
            fold, columns = folds[index], remaining[alive]
            solution, decisions, error = _try_columns(fold, chosen, columns, starts[index], scoring)
            solutions[index][:, alive], tested[index][:, alive] = solution, decisions
            scores[:, index, alive] = score_range(
                decisions, fold.test_positive, scoring, error * bool(referee)
            )
            alive = alive[scores[1].mean(axis=0)[alive] >= needed]
        means = scores[1].mean(axis=0)
        winner = int(np.argmax(means >= means.max() - TIE))
        if referee and len(alive):
            winner = _settle_close_calls(
                folds, scoring, scores, alive, tested, partial(referee, chosen, remaining)
            )
            means = scores[1].mean(axis=0)
        if means[winner] < needed:
            break
        chosen.append(int(remaining[winner]))
        history.append(float(means[winner]))
        starts, present = solutions[:, :, winner], scores[1, :, winner]
        remaining = np.delete(remaining, winner)
    return chosen, history


def _try_columns(
    fold: Fold, chosen: list[int], columns: np.ndarray, start: np.ndarray, scoring: Scoring
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each candidate's SVM, its test decision values, and how far libsvm's could be from them."""
    if not chosen and scoring == "roc_auc" and fold.balanced:
        # On one feature only the sign of w affects the AUC, and it is that of the classes' difference.
        weighted = np.where(fold.train_positive, fold.costs, -fold.costs)
        signs = np.sign(np.einsum("i,ij->j", weighted, fold.train))[columns]
        return np.zeros((2, len(columns))), fold.test[:, columns] * signs, np.zeros(len(columns))
    solution = solve(fold.train[:, chosen], fold.train, columns, fold.train_positive, fold.costs, start=start)
    decisions = project(fold.test, chosen, columns, solution)
    # With balanced classes and a small w, every alpha is at its bound and libsvm is nearly exact.
    reach = np.minimum(np.abs(decisions - decisions[0]).max(axis=0) / 2, 1) if fold.balanced else 1.0
    error = np.full(len(columns), LIBSVM_ERROR) * reach
    if scoring == "roc_auc":
        return solution, decisions, error
    # Rounding decides where libsvm lands within a range of equally good intercepts.
    low, high = intercept_range(
        project(fold.train, chosen, columns, solution), fold.train_positive, fold.costs
    )
    return solution, decisions + (low + high) / 2, error + (high - low) / 2


def project(values: np.ndarray, chosen: list[int], columns: np.ndarray, solution: np.ndarray) -> np.ndarray:
    """w.x for each row and each of the solver's SVMs. Equal rows give equal values, which BLAS may not."""
    return np.einsum("ij,jk->ik", values[:, chosen], solution[1:-1]) + values[:, columns] * solution[-1]


def score_range(
    decisions: np.ndarray, positive: np.ndarray, scoring: Scoring, error: np.ndarray
) -> np.ndarray:
    """The lowest and highest score of each column of decision values, if they may be off by `error`."""
    if scoring == "roc_auc":
        first, second = np.ascontiguousarray(decisions[positive]), np.ascontiguousarray(decisions[~positive])
        counts = np.zeros((2, decisions.shape[1]))
        _count_ordered_pairs(first, second, error, counts)
        return counts / (len(first) * len(second))
    margins = np.where(positive[:, None], decisions, -decisions)
    weights = 1 / np.bincount(positive)[positive.astype(int)] if scoring == "balanced_accuracy" else None
    return np.average([margins > error, margins > -error], axis=1, weights=weights)


@njit(cache=True)
def _count_ordered_pairs(
    first: np.ndarray, second: np.ndarray, error: np.ndarray, counts: np.ndarray
) -> None:
    for i in range(len(first)):
        for j in range(len(second)):
            for k in range(len(error)):
                lead = first[i, k] - second[j, k]
                counts[0, k] += 0.5 if lead == 0 else 1.0 * (lead > error[k])
                counts[1, k] += 0.5 if lead == 0 else 1.0 * (lead > -error[k])


def _settle_close_calls(
    folds: Sequence[Fold],
    scoring: Scoring,
    scores: np.ndarray,
    alive: np.ndarray,
    decisions: list[np.ndarray],
    referee: Callable[[int, int], np.ndarray],
) -> int:
    """The candidate that scikit-learn picks, with libsvm's scores where ours are doubtful."""
    while True:
        best_case = scores[1].mean(axis=0)
        leaders = alive[best_case[alive] >= best_case[alive].max() - TIE]
        if best_case.max() == 1:
            leaders = leaders[:1]
        doubtful = np.argwhere(scores[0][:, leaders].T != scores[1][:, leaders].T)
        if not len(doubtful):
            break
        leader, index = leaders[doubtful[0, 0]], doubtful[0, 1]
        decisions[index][:, leader] = referee(index, leader)
        scores[:, index, leader] = rounded_score(
            decisions[index][:, leader], folds[index].test_positive, scoring
        )
    # Scores that are equal as fractions can differ in their last bit, and scikit-learn goes by that.
    means = [
        np.mean(
            [
                rounded_score(values[:, leader], fold.test_positive, scoring)
                for fold, values in zip(folds, decisions, strict=True)
            ]
        )
        for leader in leaders
    ]
    return int(leaders[np.argmax(means)])


def rounded_score(decisions: np.ndarray, positive: np.ndarray, scoring: Scoring) -> float:
    """scikit-learn's score to the last bit, without its slow checks of the input."""
    if scoring != "roc_auc":
        right = (decisions > 0) == positive
        groups = (
            [positive == side for side in np.unique(positive)]
            if scoring == "balanced_accuracy"
            else [slice(None)]
        )
        return float(np.mean([right[group].mean() for group in groups]))
    rank = np.unique(-decisions, return_inverse=True)[1]
    curve = np.cumsum([np.bincount(rank, ~positive), np.bincount(rank, positive)], axis=1)
    corners = np.ones(curve.shape[1], dtype=bool)
    corners[1:-1] = np.diff(curve, 2).any(axis=0)
    alarms, hits = np.hstack([np.zeros((2, 1)), curve[:, corners]]) / curve[:, -1:]
    return float(np.trapezoid(hits, alarms))
