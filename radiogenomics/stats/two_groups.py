"""Means and variances of two groups, under many labellings at once."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

BATCH = 100


class Moments(NamedTuple):
    """Labellings in rows, genes in columns."""

    size: int
    mean: np.ndarray
    squares: np.ndarray
    """The sum of squared deviations."""


class TwoGroups:
    def __init__(self, values: np.ndarray, inside: np.ndarray) -> None:
        self.inside, self.centre = inside, values.mean(axis=0)
        self.centred = values - self.centre
        self.squared = self.centred**2

    def observed(self) -> tuple[Moments, Moments]:
        return self._moments(self.inside[None])

    def permuted(self, count: int, rng: np.random.Generator) -> Iterator[tuple[Moments, Moments]]:
        """Shuffled labellings, a batch at a time."""
        for start in range(0, count, BATCH):
            yield self._moments(rng.permuted(np.tile(self.inside, (min(BATCH, count - start), 1)), axis=1))

    def _moments(self, labellings: np.ndarray) -> tuple[Moments, Moments]:
        size, chosen = int(self.inside.sum()), labellings.astype(float)
        sums, squares = chosen @ self.centred, chosen @ self.squared
        sides = ((size, sums, squares), (len(self.inside) - size, -sums, self.squared.sum(axis=0) - squares))
        first, second = (
            Moments(n, self.centre + total / n, np.maximum(square - total**2 / n, 0))
            for n, total, square in sides
        )
        return first, second


def count_at_least(null: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """For each observed value, how many of the null values reach it, rounding aside."""
    return null.size - np.searchsorted(np.sort(null, axis=None), observed - 1e-9)


def lowest_so_far(rates: np.ndarray, strength: np.ndarray) -> np.ndarray:
    """Q-values: each item's lowest false discovery rate at any cut that calls it."""
    order = np.argsort(strength, kind="stable")
    q_values = np.empty(len(rates))
    q_values[order] = np.minimum.accumulate(np.minimum(rates[order], 1))
    return q_values
