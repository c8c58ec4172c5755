"""Consensus clustering (Monti 2003): how often two samples fall together over many perturbed runs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import average, cophenet, cut_tree, leaves_list
from scipy.spatial.distance import squareform
from sklearn.metrics import davies_bouldin_score

from radiogenomics.core.settings import DiscoverMethod
from radiogenomics.expression.clustering.nmf import nmf_clusters
from radiogenomics.expression.clustering.partitions import kmeans_clusters, som_clusters
from radiogenomics.expression.matrix import to_intensities

DRAWN_SHARE = 0.8
CORE_CONSENSUS = 0.8
AMBIGUOUS = (0.1, 0.9)
EQUALLY_STABLE, STABLE_AMBIGUITY = 0.02, 0.2
_PARTITIONS = {"kmeans": kmeans_clusters, "som": som_clusters}


@dataclass(frozen=True)
class Consensus:
    k: int
    matrix: np.ndarray
    order: np.ndarray
    """The samples along the tree, for a heat map."""
    samples: pd.DataFrame
    """`cluster` (from 1, the largest), `silhouette`, mean `consensus` with its cluster, and `core`."""
    cophenetic: float
    ambiguity: float
    """The share of pairs that are neither nearly always together nor nearly always apart (PAC)."""
    davies_bouldin: float
    """The clusters' spread over their separation, in the expression values. Lower is tighter."""

    @property
    def silhouette(self) -> float:
        return float(self.samples["silhouette"].mean())


class Runs:
    """One run clusters one perturbation of the data for every k. Its result depends on its seed alone."""

    def __init__(self, values: np.ndarray, method: DiscoverMethod, ks: Sequence[int]) -> None:
        self.method, self.ks = method, ks
        self.values = values if method == "nmf" else values - values.mean(axis=0)
        self.products = np.empty(0) if method == "nmf" else self.values @ self.values.T

    def __call__(self, seed: np.random.SeedSequence) -> np.ndarray:
        """Cluster numbers as algorithm x k x sample; -1 for a sample that was not drawn."""
        rng = np.random.default_rng(seed)
        if self.method == "nmf":
            return np.array([[nmf_clusters(self.values, k, rng) for k in self.ks]])
        # Brannon's four perturbations, equally likely: none, some samples, some genes, or some of both.
        samples, genes = (
            rng.permutation(count)[: max(int(count * rng.choice([1, DRAWN_SHARE])), 1)]
            for count in self.values.shape
        )
        if len(genes) == self.values.shape[1]:
            products = self.products[samples][:, samples]
        else:
            drawn = self.values[samples][:, genes]
            products = drawn @ drawn.T
        products, algorithms = np.ascontiguousarray(products), self.method.split("+")
        clusters = np.full((len(algorithms), len(self.ks), len(self.values)), -1)
        clusters[..., samples] = [
            [_PARTITIONS[name](products, k, rng) for k in self.ks] for name in algorithms
        ]
        return clusters


def summarise(runs: Iterable[np.ndarray], ks: Sequence[int], values: np.ndarray) -> list[Consensus]:
    clusters = np.concatenate(list(runs))
    drawn = (clusters[:, 0] >= 0).astype(np.float32)
    chances = np.maximum(drawn.T @ drawn, 1).astype(float)
    results = []
    for index, k in enumerate(ks):
        members = ((clusters[:, index] == cluster).astype(np.float32) for cluster in range(k))
        matrix = sum(member.T @ member for member in members) / chances
        np.fill_diagonal(matrix, 1)
        results.append(_cut(matrix, k, values))
    return results


def suggest_k(results: Sequence[Consensus]) -> Consensus:
    """The most stable k. Merged or splintered clusters can be as stable, so ties go to the tightest."""
    full = [result for result in results if result.samples["cluster"].value_counts().min() > 2] or results
    best = max(result.silhouette for result in full)
    stable = [result for result in full if result.silhouette >= best - EQUALLY_STABLE]
    return min(stable, key=lambda result: result.davies_bouldin)


def _cut(matrix: np.ndarray, k: int, values: np.ndarray) -> Consensus:
    distances = squareform(1 - matrix, checks=False)
    tree = average(distances)
    clusters = cut_tree(tree, k).ravel()
    clusters = np.argsort(np.argsort(-np.bincount(clusters), kind="stable"))[clusters]
    members = np.eye(k)[clusters]
    agreement = (matrix @ members - members) / np.maximum(members.sum(axis=0) - members, 1)
    own, nearest = (agreement * members).sum(axis=1), np.where(members, -1, agreement).max(axis=1)
    silhouette = (own - nearest) / np.maximum(1 - np.minimum(own, nearest), 1e-12)
    core = (own >= CORE_CONSENSUS) & (silhouette > 0)
    samples = pd.DataFrame(
        {"cluster": clusters + 1, "silhouette": silhouette, "consensus": own, "core": core}
    )
    cophenetic = float(cophenet(tree, distances)[0]) if np.ptp(distances) else 0.0
    ambiguity = float(np.mean((distances > AMBIGUOUS[0] + 1e-9) & (distances < AMBIGUOUS[1] - 1e-9)))
    return Consensus(
        k,
        matrix,
        leaves_list(tree),
        samples,
        cophenetic,
        ambiguity,
        float(davies_bouldin_score(values, clusters)),
    )


EXPLAINED_VARIANCE, STRONG_LOADING = 0.85, 0.75


def genes_by_variance(values: pd.DataFrame, count: int) -> pd.Index:
    return values.var().nlargest(count).index


def genes_by_pca(values: pd.DataFrame) -> pd.Index:
    """Brannon's rule: in the components that hold 85% of the variance, loadings near either extreme."""
    _, lengths, components = np.linalg.svd((values - values.mean()).to_numpy(), full_matrices=False)
    explained = np.cumsum(lengths**2) / np.sum(lengths**2)
    loadings = components[: max(int(np.searchsorted(explained, EXPLAINED_VARIANCE)) + 1, 2)]
    high = loadings >= STRONG_LOADING * loadings.max(axis=1, keepdims=True)
    low = loadings <= STRONG_LOADING * loadings.min(axis=1, keepdims=True)
    return values.columns[(high | low).any(axis=0)]


def non_negative(logs: np.ndarray, were_intensities: bool) -> np.ndarray:
    """NMF's input: intensities as Brunet used them, or else each gene's rise and fall as two columns."""
    if were_intensities:
        values = np.maximum(to_intensities(logs), 0)
    else:
        centred = logs - logs.mean(axis=0)
        values = np.maximum(np.hstack([centred, -centred]), 0)
    return np.ascontiguousarray(values / values.mean(), dtype=np.float32)
