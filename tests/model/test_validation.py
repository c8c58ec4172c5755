from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

from radiogenomics.core.settings import ModelSettings
from radiogenomics.model.cohort import Cohort, stratified_group_folds
from radiogenomics.model.learners import SMALLEST_LEAF, learn_forest
from radiogenomics.model.targets import Classes
from radiogenomics.model.validation import Experiment, Scored

KINDS = ["svm", "logistic", "forest"]


def experiment(values, labels, patients=None, names=None, **settings):
    cohort = Cohort.of(names or [f"f{n}" for n in range(values.shape[1])], values, patients)
    settings = ModelSettings(**{"repeats": 1, "trees": 20} | settings)
    return Experiment(cohort, Classes.of(labels), Classes.learner(settings.kind), settings, (0,))


def score(made):
    return Scored(made.target, made.cohort.patients, made.cross_validate(), 0).statistic


def planted(rng, rows, classes, shift, columns=12):
    labels = np.arange(rows) % classes
    return rng.normal(size=(rows, columns)) + shift * np.eye(classes, columns)[labels], labels


@given(seed=st.integers(0, 10**6), sizes=st.lists(st.integers(2, 12), min_size=2, max_size=4))
def test_folds_keep_patients_whole_and_hold_every_class(seed, sizes):
    rng = np.random.default_rng(seed)
    patients = rng.permutation(np.r_[np.arange(sum(sizes)), rng.integers(sum(sizes), size=10)])
    labels = np.repeat(np.arange(len(sizes)), sizes)[patients]
    folds = list(stratified_group_folds(patients, labels, 5, rng))
    assert len(folds) == min(5, *sizes)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(labels)))
    for train, test in folds:
        assert set(patients[train]).isdisjoint(patients[test])
        assert set(labels[train]) == set(labels[test]) == set(labels)


@pytest.mark.parametrize("kind", KINDS)
def test_a_planted_signal_is_recovered(kind):
    made = experiment(*planted(np.random.default_rng(0), 80, 4, 4), kind=kind)
    assert score(made) > 0.9
    assert all(label in chosen for label, chosen in enumerate(made.final_model().learnt.leading))


def test_four_classes_of_noise_score_chance():
    made = experiment(*planted(np.random.default_rng(0), 48, 4, 0, columns=100))
    assert np.mean([made.null_statistic(draw) for draw in range(8)]) < 0.32


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_about_a_folds_test_patients_reaches_its_model_or_calibration(kind):
    values, labels = planted(np.random.default_rng(1), 40, 2, 1)
    values[::7, 3] = np.nan
    made = experiment(values, labels, kind=kind, inner_folds=3)
    fold = made.outer_folds()[0]
    other_values, other_labels = values.copy(), labels.copy()
    other_values[fold.test[1:]] *= 50
    other_labels[fold.test] ^= 1
    changed = replace(made, cohort=replace(made.cohort, values=other_values), target=Classes.of(other_labels))
    before, after = made.run_calibrated_fold(fold), changed.run_calibrated_fold(fold)
    np.testing.assert_array_equal(before.scores[0], after.scores[0])
    assert (before.calibration.slope, before.calibration.threshold) == (
        after.calibration.slope,
        after.calibration.threshold,
    )


def test_a_patients_second_scan_does_not_give_away_the_first():
    values, labels = planted(np.random.default_rng(2), 60, 2, 0, columns=80)
    rows = np.repeat(np.arange(60), 3)
    assert score(experiment(values[rows], labels[rows], kind="logistic")) > 0.9
    assert score(experiment(values[rows], labels[rows], rows, kind="logistic")) < 0.65


@pytest.mark.parametrize("kind", KINDS)
def test_nothing_is_learnt_from_who_lacks_a_scan(kind):
    scores = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        values, labels = planted(rng, 100, 2, 0, columns=20)
        values[:, 10:] = np.exp(values[:, :1] + 0.1 * values[:, 10:])
        values[rng.random(100) < np.where(labels, 0.85, 0.05), 10:] = np.nan
        scores.append(score(experiment(values, labels, kind=kind)))
    assert np.mean(scores) < 0.57


def test_a_signal_in_a_scan_that_some_lack_is_still_found():
    rng = np.random.default_rng(0)
    values, labels = planted(rng, 100, 2, 4)
    values[rng.random(100) < 0.2, :4] = np.nan
    assert score(experiment(values, labels)) > 0.8


def test_an_absent_region_is_a_finding_and_not_a_gap():
    names = ["volume_ET_ml", "glcm_ET_T1_contrast", "glcm_NET_T1_contrast", "volume_ED_over_ET"]
    cohort = Cohort.of(names, np.array([[0, np.nan, np.nan, np.nan], [5, np.nan, 1, 1]]))
    assert cohort.gaps.tolist() == [[False, False, True, False], [False, True, False, False]]


def test_an_svms_score_is_the_signed_distance_from_libsvms_hyperplane():
    values, labels = planted(np.random.default_rng(3), 90, 3, 1.5)
    made = experiment(values, labels, c_grid=(2.0,))
    model = made.final_model()
    for label, chosen in enumerate(model.learnt.leading):
        standard = ((values - values.mean(axis=0)) / values.std(axis=0))[:, chosen]
        svm = SVC(kernel="linear", C=2, class_weight="balanced", tol=1e-6).fit(standard, labels == label)
        distances = svm.decision_function(standard) / np.linalg.norm(svm.coef_)
        np.testing.assert_allclose(model.scores(made.cohort)[:, label], distances, atol=0.02)


def test_an_svm_that_learnt_nothing_scores_zero():
    labels = np.arange(60) % 3
    made = experiment((labels - 1.0)[:, None], labels)
    scores = made.final_model().scores(made.cohort)
    assert not scores[:, 1].any() and (scores.argmax(axis=1) == labels).all()


def test_the_saved_forest_gives_scikit_learns_probabilities():
    values, labels = planted(np.random.default_rng(4), 90, 3, 1)
    scorer = learn_forest(values[:60], labels[:60], (), ModelSettings(trees=15), 7).scorer
    forest = RandomForestClassifier(
        15, min_samples_leaf=SMALLEST_LEAF, class_weight="balanced", random_state=7
    )
    expected = forest.fit(values[:60], labels[:60]).predict_proba(values)
    np.testing.assert_allclose(scorer.scores(values), expected)
    start = scorer.shares[scorer.roots].mean(axis=0)[labels]
    np.testing.assert_allclose(
        start + scorer.contributions(values, labels).sum(axis=1), expected[range(90), labels], atol=1e-12
    )


def test_prediction_sets_cover_new_patients():
    covered = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        made = experiment(*planted(rng, 90, 3, 1.5))
        values, labels = planted(rng, 600, 3, 1.5)
        scores = made.final_model().scores(Cohort.of(made.cohort.names, values))
        covered.append(made.calibrate(made.cross_validate()).sets(scores)[range(600), labels].mean())
    assert 0.87 <= np.mean(covered) <= 0.95


def test_constant_features_alone_give_a_model_that_scores_zero():
    made = experiment(np.ones((12, 1)), np.arange(12) % 2)
    assert not made.final_model().scores(made.cohort).any()
