import numpy as np
import pandas as pd
import pytest

from radiogenomics import Settings
from radiogenomics.expression.harmonize import dwd, dwd_direction, harmonize
from radiogenomics.expression.xpn import xpn_with_clusters
from tests.expression.cohorts import planted


@pytest.mark.parametrize("method", ["zscore", "rank", "xpn", "dwd"])
def test_samples_meet_their_own_class_on_the_other_platform(method):
    (first, labels), (second, _) = planted(), planted(seed=1)
    second += np.random.default_rng(2).normal(0, 4, second.shape[1])
    settings = Settings(expression={"xpn_repeats": 5, "xpn_sample_clusters": 3})
    first, second = harmonize([first, second.iloc[:, :-1]], method, settings)
    assert first.shape == second.shape == (45, 149)
    assert (first.mean() - second.mean()).abs().mean() < 0.25 * first.std().mean()
    centroids = first.groupby(labels).mean()
    distances = ((second.to_numpy()[:, None] - centroids.to_numpy()) ** 2).sum(axis=2)
    assert centroids.index[distances.argmin(axis=1)].tolist() == labels.tolist()


def test_ranks_are_shares_of_the_cohort_less_a_half():
    (ranks,) = harmonize(
        [pd.DataFrame({"a": [1, 5, 5, 9], "b": [4, 3, 2, 1]}, dtype=float)], "rank", Settings()
    )
    assert ranks["a"].tolist() == [-0.25, 0.125, 0.125, 0.5]


@pytest.fixture
def platforms(data):
    names = ("clearcode34_train_34x40.tsv", "clearcode34_test_34x167.tsv")
    return [
        pd.read_csv(data / "expression/ccrcc" / name, sep="\t", index_col=0).T[:40].to_numpy()
        for name in names
    ]


def test_dwd_matches_conor(data, platforms):
    expected = pd.read_csv(data / "expression/reference/bdc/dwd_conor.tsv", sep="\t")
    assert abs(dwd_direction(*platforms) @ expected["direction"]) == pytest.approx(1, abs=1e-8)
    for adjusted, given, shift in zip(dwd(*platforms), platforms, ("shift_a", "shift_b"), strict=True):
        np.testing.assert_allclose(adjusted, given + expected[shift].to_numpy(), atol=1e-4)


def test_xpn_matches_conor(data, platforms):
    folder = data / "expression/reference/bdc"
    clusters = pd.read_csv(folder / "xpn_fixed_clusters.tsv", sep="\t")["cluster"].to_numpy() - 1
    adjusted = xpn_with_clusters(platforms, clusters[:34], [clusters[34:74], clusters[74:]])
    expected = pd.read_csv(folder / "xpn_conor_output.tsv", sep="\t", index_col=0).T
    np.testing.assert_allclose(np.vstack(adjusted), expected, atol=1e-5)
