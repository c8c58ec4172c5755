import numpy as np
import pandas as pd
import pytest
from scipy.stats import kruskal
from statsmodels.stats.multitest import multipletests

from radiogenomics.stats.association import compare_features, cramers_v


def test_comparisons_match_scipy_with_ties_and_gaps():
    rng = np.random.default_rng(0)
    labels = np.arange(60) % 3
    features = pd.DataFrame(rng.normal(size=(60, 4)).round(1), columns=list("abcd")).assign(flat=1.0)
    features["a"] += 2 * (labels == 1)
    features.loc[:9, "b"] = np.nan
    table = compare_features(features, labels, ["0", "1", "2"])
    assert len(table) == 12
    assert table.iloc[0][["class", "feature"]].tolist() == ["1", "a"] and table.iloc[0]["auc"] > 0.85
    for name, feature, p in table[["class", "feature", "p"]].itertuples(index=False):
        values, members = features[feature], labels == int(name)
        assert p == pytest.approx(kruskal(values[members], values[~members], nan_policy="omit").pvalue)
    np.testing.assert_allclose(table["q"], multipletests(table["p"], method="fdr_bh")[1])


def test_many_small_sites_are_not_taken_for_an_association():
    labels = np.arange(120) % 2
    assert cramers_v(np.random.default_rng(0).integers(30, size=120), labels) < 0.3
    assert cramers_v(np.arange(120), labels) == 0
    assert cramers_v(np.arange(120) % 4, labels) > 0.95
