import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.model_selection import GroupKFold, StratifiedKFold, cross_val_score
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from radiogenomics import ComBat, ForwardSelector, SubtypeClassifier
from radiogenomics.model.search import rounded_score


def reference_order(X, y, steps, C=1.0, cv=5, scoring="roc_auc", class_weight="balanced"):
    """What SequentialFeatureSelector does, keeping the order."""
    svm, order = SVC(kernel="linear", C=C, class_weight=class_weight), []
    for _ in range(steps):
        scores = {
            column: cross_val_score(svm, X[:, sorted([*order, column])], y, cv=cv, scoring=scoring).mean()
            for column in range(X.shape[1])
            if column not in order
        }
        order.append(max(scores, key=scores.get))
    return order


def cohort(seed, rows=60, columns=10, shift=0.6):
    y = (np.arange(rows) % 3 == 0).astype(int)
    X = np.random.default_rng(seed).normal(size=(rows, columns))
    X[:, [2, 5, 7]] += shift * y[:, None]
    return X, y


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"C": 0.03},
        {"C": 16, "cv": StratifiedKFold(3, shuffle=True, random_state=1)},
        {"scoring": "accuracy"},
        {"scoring": "balanced_accuracy", "class_weight": None},
        {"class_weight": None},
        {"class_weight": {0: 1, 1: 3}},
    ],
)
def test_it_picks_what_scikit_learn_picks(options):
    X, y = cohort(len(str(options)))
    assert ForwardSelector(3, **options).fit(X, y).order_.tolist() == reference_order(X, y, 3, **options)


def test_it_picks_what_scikit_learn_picks_on_real_features(data):
    table = pd.read_csv(data / "tcga/TCGA_GBM_radiomicFeatures.csv").filter(regex="^(VOLUME|INTENSITY_Mean)")
    X = ((table - table.mean()) / table.std()).dropna().to_numpy()
    y = np.random.default_rng(0).random(len(X)) < 0.3
    assert ForwardSelector(3).fit(X, y).order_.tolist() == reference_order(X, y, 3)


@given(seed=st.integers(0, 10**6), rows=st.integers(2, 40), digits=st.sampled_from([0, 1, 9]))
def test_ties_are_compared_on_scikit_learns_own_rounding(seed, rows, digits):
    positive, decisions = (
        np.arange(rows) % 3 == 0,
        np.random.default_rng(seed).normal(size=rows).round(digits),
    )
    assert rounded_score(decisions, positive, "roc_auc") == metrics.roc_auc_score(positive, decisions)
    for name in ("accuracy", "balanced_accuracy"):
        assert rounded_score(decisions, positive, name) == getattr(metrics, f"{name}_score")(
            positive, decisions > 0
        )


def test_it_does_not_scale():
    X, y = cohort(3)
    X *= np.geomspace(0.02, 5, 10)
    assert ForwardSelector(3).fit(X + 7, y).order_.tolist() == reference_order(X + 7, y, 3)


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_signal_is_recovered(seed):
    X, y = cohort(seed, rows=200, columns=100, shift=1.2)
    selector = ForwardSelector(10, tol=0.01).fit(X, y)
    assert set(selector.order_[:3]) == {2, 5, 7}
    assert selector.n_features_to_select_ < 6 and np.diff(selector.scores_).min() >= 0.01


def test_ties_go_to_the_lowest_column():
    X, y = cohort(0, shift=9)
    selector = ForwardSelector(2).fit(X, y)
    assert selector.order_.tolist() == [2, 0]
    assert selector.scores_.tolist() == [1, 1]


def test_groups_reach_the_splitter():
    X, y = cohort(4)
    groups = np.arange(60) // 4
    splits = list(GroupKFold(3).split(X, y, groups))
    by_groups = ForwardSelector(3, cv=GroupKFold(3)).fit(X, y, groups=groups)
    np.testing.assert_array_equal(by_groups.scores_, ForwardSelector(3, cv=splits).fit(X, y).scores_)


@pytest.mark.parametrize("scoring", ["roc_auc", "f1_macro"])
def test_three_classes_and_other_scorings(scoring):
    y = np.arange(60) % 3
    X = np.random.default_rng(0).normal(size=(60, 5))
    X[:, [1, 3]] += 4 * np.eye(3)[y, 1:]
    assert ForwardSelector(2, scoring=scoring).fit(X, y).get_support(indices=True).tolist() == [1, 3]


@parametrize_with_checks(
    [
        ForwardSelector(2),
        ComBat(),
        SubtypeClassifier(),
        SubtypeClassifier("logistic"),
        SubtypeClassifier("forest", trees=10),
    ]
)
def test_the_public_estimators_pass_scikit_learns_checks(estimator, check):
    check(estimator)
