import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC

from radiogenomics.model.search import balanced_costs
from radiogenomics.model.solver import intercept_range, solve


def objective(values, positive, costs, weights, intercept):
    margins = np.where(positive, 1, -1) * (values @ weights + intercept)
    return weights @ weights / 2 + costs @ np.maximum(1 - margins, 0)


@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(6, 80),
    shared=st.integers(0, 6),
    power=st.integers(-5, 5),
    shift=st.sampled_from([0, 1, 6]),
    coarse=st.booleans(),
)
def test_the_solution_is_libsvms(seed, rows, shared, power, shift, coarse):
    rng = np.random.default_rng(seed)
    positive = np.arange(rows) % 3 == 0
    values = rng.normal(size=(rows, shared + 1)) + shift * positive[:, None]
    values = values.round() if coarse else values
    costs = 2.0**power * balanced_costs(positive)
    weights = solve(values[:, :shared], values, np.array([shared]), positive, costs)[1:]
    intercept = intercept_range(values @ weights, positive, costs).mean()
    svm = SVC(kernel="linear", C=2.0**power, class_weight="balanced", tol=1e-6).fit(values, positive)
    best = objective(values, positive, costs, svm.coef_[0], svm.intercept_[0])
    assert objective(values, positive, costs, weights[:, 0], intercept) <= best + 1e-4 * costs.sum()
    np.testing.assert_allclose(weights[:, 0], svm.coef_[0], atol=0.03)


@pytest.mark.parametrize("cost", [0.001, 0.03, 1])
def test_libsvms_intercept_is_an_end_or_the_middle_of_the_optimal_range(cost):
    values, positive = np.random.default_rng(0).normal(size=(40, 2)), np.arange(40) < 15
    svm = SVC(kernel="linear", C=cost, class_weight="balanced", tol=1e-8).fit(values, positive)
    low, high = intercept_range(values @ svm.coef_.T, positive, cost * balanced_costs(positive))
    assert min(abs(svm.intercept_ - [low[0], high[0], (low[0] + high[0]) / 2])) < 1e-5


def test_an_svm_does_not_depend_on_those_solved_beside_it():
    values, positive = np.random.default_rng(1).normal(size=(50, 40)), np.arange(50) < 20
    costs = balanced_costs(positive)
    together = solve(values[:, :2], values, np.arange(2, 40), positive, costs)
    alone = solve(values[:, :2], values, np.array([25]), positive, costs)
    np.testing.assert_array_equal(together[:, 23], alone[:, 0])


@pytest.mark.parametrize("scale", [0, 1e-6, 1e6])
def test_copied_constant_and_unscaled_columns_give_finite_answers(scale):
    positive = np.arange(60) < 30
    column = (np.random.default_rng(2).normal(size=60) + positive - 0.5) * scale
    values = np.column_stack([column, column])
    weights = solve(values[:, :1], values, np.array([1]), positive, balanced_costs(positive))[1:, 0]
    assert np.sign(weights.sum()) == np.sign(scale)
