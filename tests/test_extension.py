"""A learner, a feature family and a kind of target each plug in at one place."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import radiogenomics as rg
from radiogenomics.core.settings import ModelSettings
from radiogenomics.features.catalogue import Measure
from radiogenomics.features.families import FAMILIES, Family
from radiogenomics.model.assessment import assess
from radiogenomics.model.cohort import Cohort
from radiogenomics.model.learners import LEARNERS, Learner, Learnt
from radiogenomics.model.scorers import LinearScorer
from radiogenomics.model.targets import Target
from radiogenomics.model.validation import Experiment

QUICK = {"repeats": 1, "permutations": 19, "jobs": 1}


def cohort(shift):
    table = pd.DataFrame(
        np.random.default_rng(0).normal(size=(40, 6)), [f"P{n}" for n in range(40)]
    ).add_prefix("f")
    labels = pd.Series(["A", "B"] * 20, table.index, name="kind")
    table.loc[labels == "B", "f2"] += shift
    return table, labels


def test_a_learner_is_one_entry(monkeypatch, tmp_path):
    def learn_centroids(design, labels, inner, settings, seed):
        means = np.stack([design[labels == label].mean(axis=0) for label in np.unique(labels)])
        return Learnt(LinearScorer(means, -(means**2).sum(axis=1) / 2), [[] for _ in means], [])

    monkeypatch.setitem(
        LEARNERS, "centroid", Learner("centroid", learn_centroids, "The nearest centroid won.")
    )
    table, labels = cohort(4)
    result = rg.train(table, tmp_path, labels=labels, model="centroid", **QUICK)
    assert result.validated and result.metrics["model"] == "centroid"
    assert "The nearest centroid won." in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert list(rg.load_model(tmp_path).predict(table)["predicted"]) == list(labels)


@pytest.mark.parametrize(("shift", "validated"), [(5, True), (0, False)])
def test_a_classifier_that_memorises_is_judged_on_held_out_patients(shift, validated, tmp_path):
    table, labels = cohort(shift)
    result = rg.train(table, tmp_path, labels=labels, model=KNeighborsClassifier(1), **QUICK)
    assert result.validated == validated and (result.metrics["balanced_accuracy"] > 0.8) == validated
    assert list(result.model.predict(table)["predicted"]) == list(labels)
    with pytest.raises(rg.InputError, match="cannot be saved"):
        result.model.save(tmp_path / "model.zip")
    assert not (tmp_path / "model.zip").exists()


def test_a_feature_family_is_one_entry(monkeypatch):
    family = Family(
        (Measure("top", "The largest value", tier="paper"),), lambda sample: {"top": sample.values.max()}
    )
    monkeypatch.setitem(FAMILIES, "peak", family)
    scans, labels = rg.example_patient()
    assert (
        rg.measure(scans["T2"], labels)["peak_top"] == scans["T2"].get_fdata()[labels.get_fdata() > 0].max()
    )
    features = rg.measure_case(scans, labels, config=rg.Settings(preprocess={"spacing_mm": 3}))
    assert features["peak_ET_T1Gd_top"] > features["peak_ED_T1Gd_top"] > 0


def least_squares(design, values, inner, settings, seed):
    weights = np.linalg.lstsq(design, values - values.mean(), rcond=None)[0]
    return Learnt(LinearScorer(weights[None], np.array([values.mean()])), [[]], [])


def closeness(values, scores, weights):
    errors = np.abs(scores[..., 0] - values).mean(axis=0)
    return -np.atleast_2d(weights) @ errors / np.atleast_2d(weights).sum(axis=1)


@dataclass(frozen=True)
class Amount(Target):
    learners = {"linear": Learner("linear", least_squares, "")}  # noqa: RUF012
    measures = {"closeness": closeness}  # noqa: RUF012
    baseline_learner, statistic, guess_name = "linear", "closeness", "mean"

    @property
    def strata(self):
        return (self.values > np.median(self.values)).astype(int)

    def guess(self, patients):
        return np.full((1, len(self.values), 1), self.values.mean())

    def calibrate(self, scores, weights, coverage):
        return np.quantile(np.abs(scores[..., 0] - self.values), coverage)

    def summary(self, patients, scores):
        return {}


@pytest.mark.parametrize(("slope", "found"), [(3, True), (0, False)])
def test_a_kind_of_target_is_one_class(slope, found):
    table, _ = cohort(0)
    target = Amount(slope * table["f1"].to_numpy() + np.random.default_rng(1).normal(size=40))
    settings = ModelSettings(repeats=1, permutations=19)
    experiment = Experiment(
        Cohort.of(list(table), table.to_numpy()), target, target.learner("linear"), settings, (0,)
    )
    validation = assess(experiment, pd.DataFrame()).validation
    assert (validation.permutation_p <= 0.05) == validation.baselines["mean"].beaten == found


def test_probabilities_are_as_often_right_as_they_say():
    rng = np.random.default_rng(0)
    labels = np.arange(2400) % 3
    values = rng.normal(size=(2400, 8)) + 1.2 * np.eye(3, 8)[labels]
    classifier = rg.SubtypeClassifier(random_state=0).fit(values[:150], labels[:150])
    probabilities = classifier.predict_proba(values[150:])
    np.testing.assert_array_equal(probabilities.argmax(axis=1), classifier.predict(values[150:]))
    assert probabilities.max(axis=1).mean() == pytest.approx(
        classifier.score(values[150:], labels[150:]), abs=0.06
    )
