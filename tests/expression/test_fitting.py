from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radiogenomics import InputError, Settings
from radiogenomics.expression.fitting import Trainer, balanced_accuracy
from radiogenomics.expression.rules.pam import PamRule
from radiogenomics.expression.rules.rank_knn import RankKnnRule
from radiogenomics.expression.rules.svm import SvmRule
from tests.expression.cohorts import as_samples, planted

METHODS = ["centroid", "pam", "lad", "svm", "rank-knn"]


def out_of_fold(method, values, samples, **options):
    trainer = Trainer(Settings(expression={"fit_method": method, "folds": 5, **options}))
    return balanced_accuracy(samples["label"], pd.concat(trainer.cross_validate(values, samples))["subtype"])


def read(path):
    return pd.read_csv(path, sep="\t", index_col=0)


@pytest.mark.parametrize("method", METHODS)
def test_planted_classes_are_learnt(method):
    values, labels = planted()
    assert out_of_fold(method, values, as_samples(labels), genes_per_class=15) >= 0.9


@pytest.mark.parametrize("method", METHODS)
def test_noise_stays_at_chance_though_genes_are_selected_from_thousands(method):
    values, labels = planted((30, 30), genes=2000, effect=0)
    assert out_of_fold(method, values, as_samples(labels), genes_per_class=20) < 0.7


def test_replicates_cannot_vouch_for_each_other():
    values, labels = planted((20, 20), genes=500, effect=0)
    values, labels = (pd.concat([part, part.rename(lambda name: f"{name}b")]) for part in (values, labels))
    samples = as_samples(labels)
    assert out_of_fold("svm", values, samples) > 0.75
    assert out_of_fold("svm", values, samples.assign(patient=labels.index.str[:7])) < 0.65


@given(st.lists(st.integers(3, 12), min_size=2, max_size=4), st.integers(1, 3), st.integers(0, 99))
def test_folds_keep_patients_whole_and_leave_every_class_to_train_on(sizes, copies, seed):
    labels = np.repeat([f"c{i}" for i in range(len(sizes))], sizes)
    samples = pd.DataFrame({"label": labels.repeat(copies), "patient": np.arange(len(labels)).repeat(copies)})
    samples["fold"] = Trainer(Settings(seed=seed)).folds(samples)
    assert (samples.groupby("patient")["fold"].nunique() == 1).all()
    assert (samples.groupby("label")["fold"].nunique() >= 3).all()


def test_a_class_of_two_patients_is_refused_by_name():
    with pytest.raises(InputError, match="B: 2"):
        Trainer(Settings()).folds(as_samples(planted((10, 2))[1]))


@pytest.mark.parametrize("seed", range(3))
def test_lad_finds_a_planted_rule_of_two_genes(seed):
    values = pd.DataFrame(np.random.default_rng(seed).normal(size=(700, 200))).add_prefix("g")
    labels = pd.Series(np.where((values["g3"] > -0.3) & (values["g7"] < 0.4), "yes", "no"))
    signature = Trainer(Settings(expression={"fit_method": "lad"})).fit(
        values[:200], as_samples(labels[:200])
    )
    patterns = signature.top.rule.describe(signature.top.features)
    best = patterns["pattern"][patterns["class"] == "yes"].iloc[0].split()
    assert (best[:2], best[4:6]) == (["g3", ">"], ["g7", "<"])
    assert (float(best[2]), float(best[6])) == pytest.approx((-0.3, 0.4), abs=0.15)
    assert (signature.call(values[200:])["subtype"] == labels[200:]).mean() > 0.92


def test_a_tied_vote_goes_to_the_class_whose_farthest_voter_is_nearer():
    rows = np.tile(np.arange(8.0), (4, 1))
    for swaps, row in enumerate(rows):
        row[: 2 * swaps] = row[: 2 * swaps].reshape(-1, 2)[:, ::-1].ravel()
    rule = RankKnnRule(["A", "B"], rows, np.array([0, 1, 1, 0]), np.zeros((2, 8)), neighbours=4)
    assert rule.call(rows[:1]).loc[0, ["neighbour_1", "subtype"]].tolist() == ["A", "B"]


def test_pam_matches_pamr_on_khan(data):
    values, samples = (
        read(data / "expression/khan" / name) for name in ("khan_2308x83.tsv.gz", "khan_samples.tsv")
    )
    train, test = (samples["class"][samples["split"] == split] for split in ("train", "test"))
    codes, classes = pd.factorize(train, sort=True)
    rule = PamRule.fit(values[train.index].T.to_numpy(), codes, list(classes), 4.34)
    expected = read(data / "expression/reference/pam_khan/test_posteriors_t4.34.tsv")
    calls = rule.call(values[test.index].T.to_numpy())
    assert rule.surviving.sum() == 43
    assert calls["subtype"].tolist() == test.tolist()
    np.testing.assert_allclose(calls.filter(like="score_"), expected, atol=1e-5)
    path = read(data / "expression/reference/pam_khan/threshold_path.tsv")["genes"][:-1]
    assert [replace(rule, threshold=threshold).surviving.sum() for threshold in path.index] == path.tolist()


def test_svm_decision_values_match_libsvm_in_r(data):
    values = read(data / "expression/bdc/gse4732_p1_28genes.tsv").T
    expected = read(data / "expression/reference/bdc/svm_28genes_gse4732_p1.tsv").loc[values.index]
    rule = SvmRule(["BL", "DLBCL"], values.to_numpy(), (expected["class"] == "DLBCL").to_numpy(int))
    np.testing.assert_allclose(rule.call(values.to_numpy())["score_BL"], expected["decision_full"], atol=2e-3)
