"""Nearest neighbours on ranks taken within each sample, as in MM2S (Gendoo 2016)."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from radiogenomics.expression.rules.rule import RuleWithRows

CONFIDENT_VOTES = 0.8


@dataclass(frozen=True)
class RankKnnRule(RuleWithRows):
    """Scores are shares of the votes. The features are gene sets' ssGSEA scores, or single genes."""

    method = "rank-knn"
    single_sample = True
    p_values: np.ndarray
    """For each class and feature. The best features are chosen among those that a cohort has."""
    per_class: int = 24
    neighbours: int = 5

    def restrict(self, keep: np.ndarray) -> Self:
        return replace(self, rows=self.rows[:, keep], p_values=self.p_values[:, keep])

    @property
    def selected(self) -> np.ndarray:
        return np.unique(np.argsort(self.p_values, axis=1, kind="stable")[:, : self.per_class])

    def call(self, values: np.ndarray) -> pd.DataFrame:
        from scipy.spatial.distance import cdist

        training, samples = rank_within(self.rows[:, self.selected]), rank_within(values[:, self.selected])
        spread = training.std(axis=0, ddof=1)
        spread[spread == 0] = 1
        distances = cdist(samples / spread, training / spread, "cityblock")
        voters = self.codes[np.argsort(distances, axis=1, kind="stable")[:, : self.neighbours]]
        ballots = voters[:, :, None] == np.arange(len(self.classes))
        votes = ballots.mean(axis=1)
        # Of classes tied for the most votes, the one whose farthest voter is nearest wins.
        farthest = (ballots * np.arange(voters.shape[1])[:, None]).max(axis=1)
        share = votes.max(axis=1)
        best = np.where(votes == share[:, None], farthest, np.inf).argmin(axis=1)
        names = {f"neighbour_{i}": np.array(self.classes)[column] for i, column in enumerate(voters.T, 1)}
        return self._table(votes, share, share >= CONFIDENT_VOTES, best).assign(**names)


def rank_within(values: np.ndarray) -> np.ndarray:
    """Each sample's ranks, from 1 for its lowest value."""
    return pd.DataFrame(values).rank(axis=1).to_numpy()


def rank_sum_p_values(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Wilcoxon's test of each class against the rest, for each feature."""
    from scipy.stats import mannwhitneyu

    tests = (
        mannwhitneyu(values[codes == code], values[codes != code], method="asymptotic")
        for code in range(codes.max() + 1)
    )
    return np.nan_to_num(np.stack([test.pvalue for test in tests]), nan=1.0)
