import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radiogenomics.expression.gene_sets import match_sets, ssgsea
from radiogenomics.io.expression.lists import read_gene_sets
from radiogenomics.io.expression.matrix import gene_names, read_expression


@given(st.lists(st.integers(0, 9), min_size=8, max_size=30))
def test_the_closed_form_is_the_walk_and_ignores_missing_genes(values):
    sample = pd.Series(values, dtype=float)
    weights = sample.rank().astype(int).sort_values(ascending=False, kind="stable") ** 0.25
    inside = weights.index.isin([1, 4, 5])
    walk = np.cumsum(weights * inside) / weights[inside].sum() - np.cumsum(~inside) / (~inside).sum()
    score = ssgsea(pd.DataFrame([[*values, np.nan]]), {"set": np.array([1, 4, 5, len(values)])})
    assert score["set"][0] == pytest.approx(walk.sum())


@pytest.mark.parametrize(
    ("matrix", "species", "reference"),
    [("gse37418_10samples", "human", "gse37418"), ("gse36594_gtml_20samples", "mouse", "gse36594_gtml")],
)
def test_scores_match_gsva(data, matrix, species, reference):
    cohort = read_expression(data / f"expression/mm2s/{matrix}.tsv.gz")
    sets = read_gene_sets(data / f"expression/mm2s/go_bp_{species}_entrez.gmt")
    scores = ssgsea(cohort.log, match_sets(sets, cohort, gene_names(), 20, 100))
    expected = pd.read_csv(
        data / f"expression/reference/mm2s/ssgsea_gsva_{reference}.tsv", sep="\t", index_col=0
    )
    assert set(scores.columns) == set(expected.index)
    np.testing.assert_allclose(scores[expected.index].T, expected, atol=1e-3)
