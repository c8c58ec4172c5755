"""Permutation tests that stop once the answer is clearly no (Besag and Clifford 1991)."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

STOP_AFTER = 10
SIGNIFICANCE = 0.05


@dataclass(frozen=True)
class PermutationTest:
    p: float
    null: list[float]
    """The statistic of each draw that was counted."""

    @property
    def significant(self) -> bool:
        return self.p <= SIGNIFICANCE


def sequential_test(observed: float, draws: Iterable[float], most: int) -> PermutationTest:
    """Count draws in order, and ask for no more after the tenth that does as well as the observed value.

    Beyond 199 draws that limit grows with them, so that stopping early always means p above 0.05.
    """
    limit = max(STOP_AFTER, int(most * SIGNIFICANCE) + 1)
    null, hits = [], 0
    for statistic in draws:
        null.append(float(statistic))
        hits += statistic >= observed - 1e-12
        if hits == limit:
            return PermutationTest(limit / len(null), null)
    return PermutationTest(float(hits + 1) / (len(null) + 1), null)


def shuffle_labels(
    labels: np.ndarray, patients: np.ndarray, strata: np.ndarray | None, rng: np.random.Generator
) -> np.ndarray:
    """Swap labels between patients, or between those of one stratum. A patient's rows move together."""
    _, first, owner = np.unique(patients, return_index=True, return_inverse=True)
    groups = np.zeros(len(first)) if strata is None else strata[first]
    shuffled = np.empty(len(first), dtype=labels.dtype)
    shuffled[np.argsort(groups, kind="stable")] = labels[first][np.lexsort((rng.random(len(first)), groups))]
    return shuffled[owner]
