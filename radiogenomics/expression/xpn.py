"""Cross-platform normalisation (XPN; Shabalin 2008). Samples are in rows."""

from dataclasses import dataclass

import numpy as np

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import ExpressionSettings

MAX_ITERATIONS = 100


@dataclass(frozen=True)
class _BlockModel:
    """value = slope(gene) x level(sample cluster) + offset(gene) + noise of variance(gene)."""

    levels: np.ndarray
    slopes: np.ndarray
    offsets: np.ndarray
    variances: np.ndarray


def xpn(
    first: np.ndarray, second: np.ndarray, settings: ExpressionSettings, rng: np.random.Generator
) -> list[np.ndarray]:
    """Both cohorts, adjusted and averaged over random clusterings of genes and samples."""
    fewest, clusters = min(len(first), len(second)), settings.xpn_sample_clusters
    if fewest < 2 * clusters:
        raise InputError(f"XPN needs {2 * clusters} samples in each cohort, and one has {fewest}.")
    centred = [cohort - np.median(cohort, axis=0) for cohort in (first, second)]
    genes, samples = _unit_rows(np.vstack(centred).T), [_unit_rows(cohort) for cohort in centred]
    totals = [np.zeros_like(first), np.zeros_like(second)]
    for _ in range(settings.xpn_repeats):
        gene_clusters = _correlation_kmeans(genes, min(settings.xpn_gene_clusters, len(genes)), rng)
        own, other = (_correlation_kmeans(cohort, clusters, rng) for cohort in samples)
        profiles = [_unit_rows(_sums(*pair)) for pair in zip(centred, (own, other), strict=True)]
        paired = _pair_greedily(profiles[0] @ profiles[1].T)[other]
        adjusted = xpn_with_clusters([first, second], gene_clusters, [own, paired])
        totals = [total + cohort for total, cohort in zip(totals, adjusted, strict=True)]
    return [total / settings.xpn_repeats for total in totals]


def xpn_with_clusters(
    cohorts: list[np.ndarray], gene_clusters: np.ndarray, sample_clusters: list[np.ndarray]
) -> list[np.ndarray]:
    """Fit a block model on each platform, and rebuild each from the pooled model and its own residuals."""
    adjusted = [np.empty_like(cohort) for cohort in cohorts]
    sizes = [len(cohort) for cohort in cohorts]
    counts = [np.bincount(clusters) for clusters in sample_clusters]
    for genes in (gene_clusters == cluster for cluster in np.unique(gene_clusters)):
        blocks = [cohort[:, genes] for cohort in cohorts]
        models = [_fit_block(*pair) for pair in zip(blocks, sample_clusters, strict=True)]
        levels = np.average([model.levels for model in models], axis=0, weights=counts)
        slopes, offsets, variances = np.average(
            [(model.slopes, model.offsets, model.variances) for model in models], axis=0, weights=sizes
        )
        for result, block, model, clusters in zip(adjusted, blocks, models, sample_clusters, strict=True):
            residuals = block - np.outer(model.levels[clusters], model.slopes) - model.offsets
            residuals *= np.sqrt(variances / model.variances)
            result[:, genes] = np.outer(levels[clusters], slopes) + offsets + residuals
    return adjusted


def _fit_block(values: np.ndarray, clusters: np.ndarray) -> _BlockModel:
    # Every step needs only the clusters' means and the scatter about them.
    counts = np.bincount(clusters)
    shares, means = counts / len(values), _sums(values, clusters) / counts[:, None]
    scatter = np.maximum(((values - means[clusters]) ** 2).mean(axis=0), 1e-12)
    levels, slopes, variances = np.zeros(len(counts)), np.ones(values.shape[1]), np.ones(values.shape[1])
    for _ in range(MAX_ITERATIONS):
        offsets = shares @ means - slopes * (shares @ levels)
        before, deviations = np.append(levels, slopes), means - offsets
        levels = deviations @ (np.copysign(1, slopes.sum()) * slopes / variances)
        levels = (levels - levels.mean()) / max(float(levels.std()), 1e-300)
        slopes = (shares * levels) @ deviations / max(shares @ levels**2, 1e-300)
        variances = scatter + shares @ (deviations - np.outer(levels, slopes)) ** 2
        if np.abs(np.append(levels, slopes) - before).max() < 1e-9:
            break
    return _BlockModel(levels, slopes, offsets, variances)


def _correlation_kmeans(items: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    seeds = rng.choice(len(items), count, replace=False)
    clusters = (items @ items[seeds].T).argmax(axis=1)
    clusters[seeds] = np.arange(count)
    for _ in range(MAX_ITERATIONS):
        nearest = (items @ _unit_rows(_sums(items, clusters)).T).argmax(axis=1)
        if np.array_equal(nearest, clusters) or len(np.unique(nearest)) < count:
            break
        clusters = nearest
    return clusters


def _pair_greedily(similarity: np.ndarray) -> np.ndarray:
    """For each column, its row; the most similar pair is taken first."""
    partners = np.empty(len(similarity), dtype=int)
    for _ in partners:
        row, column = np.unravel_index(similarity.argmax(), similarity.shape)
        partners[column] = row
        similarity[row] = similarity[:, column] = -np.inf
    return partners


def _sums(items: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    return np.eye(clusters.max() + 1)[clusters].T @ items


def _unit_rows(items: np.ndarray) -> np.ndarray:
    centred = items - items.mean(axis=1, keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
