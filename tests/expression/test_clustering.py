import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from radiogenomics import Settings
from radiogenomics.expression.clustering.consensus import genes_by_pca, suggest_k
from radiogenomics.expression.clustering.nmf import update_factors
from radiogenomics.expression.clustering.partitions import kmeans_clusters
from radiogenomics.study.expression.discover import cluster
from tests.expression.cohorts import planted


def consensus(values, method, ks, jobs=1):
    settings = Settings(expression={"discover_method": method, "runs": 30}, execution={"jobs": jobs})
    return cluster(values.to_numpy(), ks, settings, were_intensities=False)


@pytest.mark.parametrize("method", ["nmf", "kmeans", "som", "kmeans+som"])
@pytest.mark.parametrize("sizes", [(25, 12), (20, 15, 10), (12, 12, 12, 12)])
def test_planted_clusters_and_their_number_are_recovered(method, sizes):
    values, labels = planted(sizes, genes=80, effect=2.5)
    best = suggest_k(consensus(values, method, [2, 3, 4, 5]))
    assert best.k == len(sizes)
    assert adjusted_rand_score(labels, best.samples["cluster"]) == 1


def test_noise_has_few_core_samples_and_scikit_learns_silhouettes():
    (result,) = consensus(planted(effect=0)[0], "kmeans", [3])
    expected = silhouette_samples(1 - result.matrix, result.samples["cluster"], metric="precomputed")
    np.testing.assert_allclose(result.samples["silhouette"], expected, atol=1e-9)
    assert result.samples["core"].mean() < 0.2
    assert result.ambiguity > 0.5


def test_the_number_of_jobs_changes_nothing():
    values = planted(effect=0.5)[0]
    first, second = (consensus(values, "kmeans+som", [3], jobs)[0].matrix for jobs in (1, 3))
    np.testing.assert_array_equal(first, second)


@given(st.integers(2, 6), st.integers(0, 1000))
def test_the_nmf_kernel_makes_brunets_updates(k, seed):
    rng = np.random.default_rng(seed)
    values, weights, metagenes = (rng.random(shape, np.float32) + 0.1 for shape in ((9, 70), (9, k), (k, 70)))
    h, w = weights.astype(float), metagenes.astype(float)
    for _ in range(5):
        h *= (values / (h @ w)) @ w.T / w.sum(axis=1)
        w *= h.T @ (values / (h @ w)) / h.sum(axis=0)[:, None]
    update_factors(values, weights, metagenes, 5)
    np.testing.assert_allclose(weights, h, rtol=1e-4)
    np.testing.assert_allclose(metagenes, w, rtol=1e-4)


@given(st.integers(2, 6), st.integers(0, 1000))
def test_kmeans_leaves_every_sample_nearest_its_own_mean(k, seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(30, 4))
    clusters = kmeans_clusters(values @ values.T, k, rng)
    means = pd.DataFrame(values).groupby(clusters).mean().to_numpy()
    assert len(means) == k
    np.testing.assert_array_equal(((values[:, None] - means) ** 2).sum(axis=2).argmin(axis=1), clusters)


def test_pca_keeps_the_genes_that_load_on_the_main_components():
    values = planted((20, 20, 20), genes=60, effect=8)[0]
    chosen = genes_by_pca(values)
    assert len(chosen) >= 30
    assert set(chosen) <= set(values.columns[:45])
