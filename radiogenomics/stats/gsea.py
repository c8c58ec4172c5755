"""Gene set enrichment analysis with permuted labels (GSEA; Subramanian 2005)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from radiogenomics.stats.two_groups import Moments, TwoGroups, count_at_least, lowest_so_far


@dataclass(frozen=True)
class Gsea:
    sets: pd.DataFrame
    """By set: `size`, `es`, `nes`, `p_value`, `q_value` and the `leading_edge` genes."""
    metric: np.ndarray
    """Each gene's signal to noise."""


def gsea(
    values: pd.DataFrame,
    inside: np.ndarray,
    sets: Mapping[str, np.ndarray],
    permutations: int,
    rng: np.random.Generator,
) -> Gsea:
    """Test each set of columns. A positive score means that the set is higher `inside`."""
    groups, walk = TwoGroups(values.to_numpy(), inside), _Walk(sets, values.shape[1])
    metric = signal_to_noise(*groups.observed())[0]
    scores = walk.scores(metric)
    batches = groups.permuted(permutations, rng)
    null = np.array([walk.scores(row) for batch in batches for row in signal_to_noise(*batch)])

    normalised, p_values, q_values = np.zeros(len(sets)), np.ones(len(sets)), np.ones(len(sets))
    for sign in (1, -1):
        # Each sign has its own null distribution. The true labelling counts as one of the permutations.
        side, both = sign * scores > 0, np.maximum(sign * np.vstack([scores, null]), 0)
        draws = np.maximum((both > 0).sum(axis=0), 1)
        both /= np.maximum(both.sum(axis=0) / draws, 1e-300)
        seen, chance = both[0, side], both[both > 0]
        normalised[side] = sign * seen
        p_values[side] = ((both >= both[0] - 1e-9).sum(axis=0) / draws)[side]
        rates = count_at_least(chance, seen) / max(len(chance), 1) / count_at_least(seen, seen) * len(seen)
        q_values[side] = lowest_so_far(rates, seen)

    order, edges = np.argsort(-metric, kind="stable"), []
    for members, score in zip(sets.values(), scores, strict=True):
        running, hits = running_score(metric[order], np.isin(order, members))
        edge = (
            order[hits][hits <= running.argmax()] if score > 0 else order[hits][hits > running.argmin()][::-1]
        )
        edges.append(" ".join(values.columns[edge]))
    table = {"size": walk.sizes, "es": scores, "nes": normalised, "p_value": p_values, "q_value": q_values}
    return Gsea(pd.DataFrame(table | {"leading_edge": edges}, index=list(sets)), metric)


def signal_to_noise(first: Moments, second: Moments) -> np.ndarray:
    """The difference of means over the sum of standard deviations, each at least a fifth of its mean."""
    noise = sum(np.maximum(np.sqrt(g.squares / (g.size - 1)), 0.2 * np.abs(g.mean)) for g in (first, second))
    return (first.mean - second.mean) / np.maximum(noise, 1e-12)


def running_score(ranked_metric: np.ndarray, is_member: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One set's whole walk down the ranked genes, and the places of its members."""
    weights = (np.abs(ranked_metric) + 1e-12) * is_member
    return np.cumsum(weights / weights.sum() - ~is_member / np.sum(~is_member)), np.flatnonzero(is_member)


class _Walk:
    """All sets' walks at once. A walk turns only at a member, so no other gene is visited."""

    def __init__(self, sets: Mapping[str, np.ndarray], genes: int) -> None:
        self.members = np.concatenate(list(sets.values()))
        self.sizes = np.array([len(members) for members in sets.values()])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.offsets = np.repeat(np.arange(len(sets)) * genes, self.sizes)
        self.earlier_members = np.arange(len(self.members)) - np.repeat(self.starts, self.sizes)
        self.outsiders = np.repeat(genes - self.sizes, self.sizes)

    def scores(self, metric: np.ndarray) -> np.ndarray:
        order = np.argsort(-metric)
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        hits = np.sort(places[self.members] + self.offsets) - self.offsets
        steps = np.abs(metric[order[hits]]) + 1e-12
        steps /= np.repeat(np.add.reduceat(steps, self.starts), self.sizes)
        # Each set's steps add up to 1, so the sets before it add up to its number.
        after = np.cumsum(steps) - self.offsets // len(order) - (hits - self.earlier_members) / self.outsiders
        high, low = np.maximum.reduceat(after, self.starts), np.minimum.reduceat(after - steps, self.starts)
        return np.where(high > -low, high, low)
