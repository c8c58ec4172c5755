"""What a labelled cohort looks like, without its samples."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

MAX_FACTORS = 30


def class_means(values: np.ndarray, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each class's mean of each gene, and the genes' pooled standard deviations within classes."""
    means = np.stack([values[codes == code].mean(axis=0) for code in range(codes.max() + 1)])
    squares = ((values - means[codes]) ** 2).sum(axis=0)
    return means, np.sqrt(squares / max(len(values) - len(means), 1))


def class_contrasts(means: np.ndarray, spread: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Each class against the whole cohort, as the moderated t statistic of Tibshirani 2002."""
    total = counts.sum()
    return (means - counts @ means / total) / np.outer(np.sqrt(1 / counts - 1 / total), spread)


def moderated(spread: np.ndarray) -> np.ndarray:
    """Standard deviations raised by their median, so that a flat gene cannot win by its flatness."""
    return spread + max(float(np.median(spread)), 1e-6)


def best_genes(values: np.ndarray, codes: np.ndarray, per_class: int) -> np.ndarray:
    """The columns that set some class furthest apart from the others."""
    means, spread = class_means(values, codes)
    strength = np.abs(class_contrasts(means, moderated(spread), np.bincount(codes)))
    return np.unique(np.argsort(-strength, axis=1, kind="stable")[:, :per_class])


@dataclass(frozen=True)
class ClassStatistics:
    """A Gaussian model: a sample is its class's mean, plus shared factors, plus each gene's own noise.

    It stands in for the training samples when a signature is asked how well it would do on fewer genes,
    or what a mixed cohort should look like.
    """

    shares: np.ndarray
    means: np.ndarray
    factors: np.ndarray
    noise: np.ndarray

    @classmethod
    def fit(cls, values: np.ndarray, codes: np.ndarray) -> Self:
        means, spread = class_means(values, codes)
        freedom = max(len(values) - len(means), 1)
        unit = np.maximum(values.std(axis=0), 1e-6)
        _, strengths, directions = np.linalg.svd((values - means[codes]) / unit, full_matrices=False)
        count = min(MAX_FACTORS, freedom // 4, values.shape[1] // 4)
        factors = strengths[:count, None] * directions[:count] * unit / np.sqrt(freedom)
        noise = np.sqrt(np.maximum(spread**2 - (factors**2).sum(axis=0), 1e-12))
        return cls(np.bincount(codes) / len(codes), means, factors, noise)

    @property
    def mean(self) -> np.ndarray:
        return self.shares @ self.means

    @property
    def spread(self) -> np.ndarray:
        """Each gene's standard deviation over all classes."""
        between = self.shares @ (self.means - self.mean) ** 2
        return np.sqrt(between + (self.factors**2).sum(axis=0) + self.noise**2)

    def restrict(self, keep: np.ndarray) -> Self:
        return replace(self, means=self.means[:, keep], factors=self.factors[:, keep], noise=self.noise[keep])

    def draw_deviations(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Random departures of samples from their class's mean."""
        shared = rng.standard_normal((count, len(self.factors))) @ self.factors
        return shared + rng.standard_normal((count, len(self.noise))) * self.noise
