"""What goes with the label, one variable at a time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

FEWEST_VALUES = 3


def cramers_v(first: np.ndarray, second: np.ndarray) -> float:
    """From 0 for unrelated categories to 1, with Bergsma's (2013) correction for many small ones."""
    counts = pd.crosstab(first, second).to_numpy()
    total, freedom = counts.sum(), np.array(counts.shape) - 1
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / total
    excess = ((counts - expected) ** 2 / expected).sum() / total - freedom.prod() / (total - 1)
    room = (freedom - freedom**2 / (total - 1)).min()
    return float(np.sqrt(np.clip(excess / room, 0, 1))) if room > 1e-9 else 0.0


def compare_features(features: pd.DataFrame, labels: np.ndarray, classes: Sequence[str]) -> pd.DataFrame:
    """Kruskal-Wallis tests of each class against the rest, with Benjamini-Hochberg q over all of them.

    `auc` is the chance that a member of the class has the higher value. Two classes need one comparison.
    """
    from scipy.stats import false_discovery_control, kruskal

    tables, ranks = [], features.rank()
    for label in range(len(classes)) if len(classes) > 2 else [1]:
        ours, rest = features[labels == label], features[labels != label]
        testable = (np.minimum(ours.count(), rest.count()) >= FEWEST_VALUES) & (ranks.var() > 0)
        p = pd.Series(np.nan, features.columns)
        # Apart, because one gap makes scipy test every column by itself.
        for part in (testable & features.notna().all(), testable & features.isna().any()):
            if part.any():
                p[part] = kruskal(ours.loc[:, part], rest.loc[:, part], nan_policy="omit").pvalue
        table = {
            "class": classes[label],
            "feature": features.columns,
            "median_in_class": ours.median(),
            "median_in_rest": rest.median(),
            "auc": 0.5 + (ranks[labels == label].mean() - ranks.mean()) / rest.count(),
            "p": p,
        }
        tables.append(pd.DataFrame(table)[testable])
    result = pd.concat(tables, ignore_index=True)
    return result.assign(q=false_discovery_control(result["p"])).sort_values("p", kind="stable")
