"""Logical analysis of data (LAD) with patterns of one or two genes, as in Brannon 2010."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from radiogenomics.expression.rules.rule import Rule

CUTS_PER_GENE, MAX_CONDITIONS, MAX_PATTERNS = 24, 2000, 200
WANTED_COVERAGE, LOWEST_PREVALENCE = 0.95, 0.2
DRAWS, DRAWN_SHARE, CONFIDENT_DRAWS = 100, 0.8, 0.75


@dataclass(frozen=True)
class LadRule(Rule):
    """A class's score is the share of its patterns that a sample meets.

    A pattern is two conditions, `sign * (value - cut) > 0`; a one-gene pattern repeats its condition.
    The confidence is the share of draws of 80% of the patterns that give the same call.
    """

    method = "lad"
    owners: np.ndarray
    genes: np.ndarray
    cuts: np.ndarray
    signs: np.ndarray

    @classmethod
    def fit(
        cls, values: np.ndarray, codes: np.ndarray, classes: list[str], homogeneity: float, prevalence: float
    ) -> Self:
        owners, conditions = [], []
        for code in range(len(classes)):
            found = _find_patterns(values, codes == code, homogeneity, prevalence)
            owners += [code] * len(found)
            conditions.append(found)
        genes, cuts, signs = np.concatenate(conditions).transpose(2, 0, 1)
        return cls(classes, np.array(owners, dtype=int), genes.astype(int), cuts, signs)

    def restrict(self, keep: np.ndarray) -> Self:
        whole = keep[self.genes].all(axis=1)
        renumbered = (np.cumsum(keep) - 1)[self.genes[whole]]
        return replace(
            self, owners=self.owners[whole], genes=renumbered, cuts=self.cuts[whole], signs=self.signs[whole]
        )

    def describe(self, names: list[str]) -> pd.DataFrame:
        """The patterns in words."""
        patterns = [
            " and ".join(
                dict.fromkeys(
                    f"{names[gene]} {'>' if sign > 0 else '<'} {cut:.4g}"
                    for gene, cut, sign in zip(*conditions, strict=True)
                )
            )
            for conditions in zip(self.genes, self.cuts, self.signs, strict=True)
        ]
        return pd.DataFrame({"class": np.array(self.classes)[self.owners], "pattern": patterns})

    def call(self, values: np.ndarray) -> pd.DataFrame:
        met = (self.signs * (values[:, self.genes] - self.cuts) > 0).all(axis=2).astype(float)
        owned = self.owners[:, None] == np.arange(len(self.classes))
        scores = met @ owned / np.maximum(owned.sum(axis=0), 1)
        best = scores.argmax(axis=1)
        rng, agreeing = np.random.default_rng(0), np.zeros(len(values))
        for _ in range(DRAWS):
            order = np.where(owned, rng.random(owned.shape), np.inf).argsort(axis=0).argsort(axis=0)
            drawn = order < np.ceil(DRAWN_SHARE * owned.sum(axis=0))
            shares = met @ drawn / np.maximum(drawn.sum(axis=0), 1)
            agreeing += (shares >= shares[np.arange(len(values)), best, None]).sum(axis=1) == 1
        return self._table(scores, agreeing / DRAWS, agreeing / DRAWS > CONFIDENT_DRAWS)


def _find_patterns(
    values: np.ndarray, inside: np.ndarray, homogeneity: float, prevalence: float
) -> np.ndarray:
    """One class's patterns, as pattern x condition x (gene, cut, sign)."""
    conditions = _list_conditions(values, inside)
    genes, cuts, signs = conditions.T
    met = signs * (values[:, genes.astype(int)] - cuts) > 0
    while True:
        pairs = _best_pairs(met, genes, inside, homogeneity, prevalence * inside.sum())
        covered = met[inside][:, pairs].all(axis=2).any(axis=1).mean()
        prevalence -= 0.1
        if covered >= WANTED_COVERAGE or prevalence < LOWEST_PREVALENCE - 1e-9:
            return conditions[pairs]


def _list_conditions(values: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """Both sides of each gene's cuts: evenly spaced ranks, and the cut that best sets the class apart."""
    order = np.argsort(values, axis=0)
    ordered = np.take_along_axis(values, order, axis=0)
    midpoints = (ordered[1:] + ordered[:-1]) / 2
    imbalance = np.cumsum(np.where(inside, 1 / inside.sum(), -1 / (~inside).sum())[order], axis=0)[:-1]
    best = np.take_along_axis(midpoints, np.abs(imbalance).argmax(axis=0)[None], axis=0)
    spaced = np.unique(np.linspace(0, len(midpoints) - 1, CUTS_PER_GENE).round().astype(int))
    cuts = np.vstack([best, midpoints[spaced]])
    genes = np.broadcast_to(np.arange(values.shape[1]), cuts.shape).ravel()
    return np.vstack([np.column_stack([genes, cuts.ravel(), np.full(cuts.size, sign)]) for sign in (1, -1)])


def _best_pairs(
    met: np.ndarray, genes: np.ndarray, inside: np.ndarray, homogeneity: float, fewest: float
) -> np.ndarray:
    """The best pattern of each gene, then of each pair of genes that need a partner."""
    hits, misses = met[inside].sum(axis=0), met[~inside].sum(axis=0)
    common = hits >= fewest - 1e-9
    alone = np.flatnonzero(common & (hits >= homogeneity * (hits + misses)))
    helpers = np.flatnonzero(common & ~np.isin(genes, genes[alone]))
    helpers = helpers[np.argsort(-(hits / np.maximum(hits + misses, 1))[helpers], kind="stable")]
    helpers = helpers[:MAX_CONDITIONS]
    own, others = (met[rows][:, helpers].astype(np.float32) for rows in (inside, ~inside))
    pair_hits, pair_misses = own.T @ own, others.T @ others
    good = (pair_hits >= fewest - 1e-6) & (pair_hits >= homogeneity * (pair_hits + pair_misses))
    first, second = np.nonzero(good & (genes[helpers, None] < genes[helpers]))

    pairs = np.vstack([np.column_stack([alone, alone]), np.column_stack([helpers[first], helpers[second]])])
    merit = np.concatenate([(hits - misses)[alone] + 0.5, (pair_hits - pair_misses)[first, second]])
    pairs = pairs[np.argsort(-merit, kind="stable")]
    return pairs[~pd.DataFrame(genes[pairs]).duplicated().to_numpy()][:MAX_PATTERNS]
