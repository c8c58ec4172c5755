import numpy as np
import pandas as pd
import pytest

from radiogenomics.stats.sam import sam


def test_planted_genes_are_found_and_noise_is_not():
    rng, inside = np.random.default_rng(0), np.arange(24) < 10
    noise = [sam(rng.normal(size=(24, 600)), inside, 100, rng).genes["q_value"].min() for _ in range(20)]
    assert np.mean(np.array(noise) <= 0.05) <= 0.15
    values = rng.normal(size=(24, 600))
    values[inside, :40] += 2.5
    called = sam(values, inside, 200, rng).genes["q_value"] <= 0.05
    assert called[:40].all()
    assert called[40:].sum() <= 6


def test_d_and_the_delta_table_match_samr(data):
    values = np.log2(pd.read_csv(data / "expression/golub/golub_5000x38.tsv", sep="\t", index_col=0)).T
    result = sam(values.to_numpy(), values.index.str.startswith("AML"), 100, np.random.default_rng(0))
    d, deltas = (
        pd.read_csv(data / f"expression/reference/sam_golub/{name}.tsv", sep="\t")
        for name in ("d_statistics", "delta_table")
    )
    assert result.s0 == pytest.approx(0.00400103913268)
    np.testing.assert_allclose(result.genes["d"], d["d"], atol=1e-6)
    ours, theirs = (
        np.interp(1.0, table["delta"], table[called])
        for table, called in ((result.deltas, "called"), (deltas, "# called"))
    )
    assert ours == pytest.approx(theirs, rel=0.2)
