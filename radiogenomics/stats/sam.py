"""Significance analysis of microarrays (SAM; Tusher, Tibshirani and Chu 2001), for two unpaired classes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from radiogenomics.stats.two_groups import Moments, TwoGroups, count_at_least, lowest_so_far

DELTA_STEPS = 50


@dataclass(frozen=True)
class Sam:
    genes: pd.DataFrame
    """`d`, `log2_fold_change`, `p_value`, `q_value`, and the `expected_d` of a gene of that rank."""
    deltas: pd.DataFrame
    s0: float
    null_share: float


def sam(values: np.ndarray, inside: np.ndarray, permutations: int, rng: np.random.Generator) -> Sam:
    """d = (mean inside - mean outside) / (standard error + s0), judged against shuffled labels.

    Q-values use the mean number of false calls. SAM's median is zero for the top gene of half of all
    data sets with no signal; it is kept in the delta table only.
    """
    groups = TwoGroups(values, inside)
    difference, error = (part[0] for part in _difference(*groups.observed()))
    s0 = choose_s0(difference, error)
    d = difference / (error + s0)
    sample = None  # one batch of permutations is enough for quantiles
    # The true labelling is one of the permutations, so no rate can be zero.
    called = count_at_least(np.abs(d), np.abs(d))
    false = called.copy()
    for first, second in groups.permuted(permutations, rng):
        shuffled, errors = _difference(first, second)
        null = shuffled / (errors + s0)
        false += count_at_least(np.abs(null), np.abs(d))
        sample = np.sort(null, axis=1) if sample is None else sample
    assert sample is not None
    quartiles = np.quantile(sample, [0.25, 0.75])
    null_share = float(np.clip(2 * np.mean((d > quartiles[0]) & (d < quartiles[1])), 1 / len(d), 1))
    false_per_set = false / (permutations + 1)
    genes = {
        "d": d,
        "log2_fold_change": difference,
        "p_value": false_per_set / len(d),
        "q_value": lowest_so_far(null_share * false_per_set / called, np.abs(d)),
        "expected_d": sample.mean(axis=0)[np.argsort(np.argsort(d))],
    }
    return Sam(pd.DataFrame(genes), _delta_table(np.sort(d), sample, null_share), s0, null_share)


def choose_s0(difference: np.ndarray, error: np.ndarray) -> float:
    """The percentile of the standard errors that makes d's spread depend least on them, as in samr."""
    edges = np.unique(np.quantile(error, np.linspace(0, 1, 101)))
    bins = np.maximum(np.searchsorted(edges, error), 1)
    levels = np.linspace(0, 1, 21)
    candidates = np.append(1e-300, np.quantile(error, levels[1:]) + 1e-300)
    d = pd.DataFrame(difference[:, None] / (error[:, None] + candidates))
    spreads = (d - d.groupby(bins).transform("median")).abs().groupby(bins).median()
    variation = (spreads.std() / spreads.mean()).fillna(np.inf)
    # With a gene or two in each bin the spreads mean nothing, and the median error is a safe choice.
    level = levels[variation.argmin()] if len(error) >= 500 else 0.5
    return float(np.quantile(error[error > 1e-9], level)) if (error > 1e-9).any() else 1.0


def _difference(first: Moments, second: Moments) -> tuple[np.ndarray, np.ndarray]:
    pooled = (first.squares + second.squares) / (first.size + second.size - 2)
    return first.mean - second.mean, np.sqrt(pooled * (1 / first.size + 1 / second.size))


def _delta_table(d: np.ndarray, null: np.ndarray, null_share: float) -> pd.DataFrame:
    """At each delta, call the genes beyond the first whose d strays that far from its expected value."""
    expected = null.mean(axis=0)
    deltas = np.linspace(0, np.abs(d - expected).max(), DELTA_STEPS, endpoint=False)
    high = np.array([d[(d - expected > delta) & (expected > 0)].min(initial=np.inf) for delta in deltas])
    low = np.array([d[(expected - d > delta) & (expected < 0)].max(initial=-np.inf) for delta in deltas])
    called, *false = (
        len(row) - np.searchsorted(row, high) + np.searchsorted(row, low, "right") for row in (d, *null)
    )
    rates = np.minimum(null_share * np.median(false, axis=0) / np.maximum(called, 1), 1)
    table = {"delta": deltas, "called": called, "median_fdr": rates, "cut_low": low, "cut_high": high}
    return pd.DataFrame(table).replace([np.inf, -np.inf], np.nan)
