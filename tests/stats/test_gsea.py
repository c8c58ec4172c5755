import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radiogenomics.stats.gsea import gsea, running_score

INSIDE = np.arange(20) < 9


def random_case(rng, count):
    sets = {f"set{i}": np.sort(rng.choice(300, rng.integers(5, 30), replace=False)) for i in range(count)}
    return pd.DataFrame(rng.normal(size=(20, 300))).add_prefix("g"), sets


@given(st.integers(0, 1000))
def test_each_score_is_its_walks_largest_excursion(seed):
    rng = np.random.default_rng(seed)
    values, sets = random_case(rng, 4)
    result = gsea(values, INSIDE, sets, 10, rng)
    order = np.argsort(-result.metric)
    for name, members in sets.items():
        walk = running_score(result.metric[order], np.isin(order, members))[0]
        assert result.sets["es"][name] == pytest.approx(walk[np.abs(walk).argmax()])


def test_a_planted_set_stands_out_and_the_others_p_values_are_uniform():
    rng = np.random.default_rng(0)
    values, sets = random_case(rng, 200)
    assert 0.4 < gsea(values, INSIDE, sets, 200, rng).sets["p_value"].mean() < 0.6
    values.iloc[~INSIDE, :20] += 1.5
    result = gsea(values, INSIDE, sets | {"planted": np.arange(20)}, 500, rng).sets
    assert result["es"].idxmin() == "planted"
    assert result["p_value"]["planted"] < 0.01
    assert len(result["leading_edge"]["planted"].split()) >= 17
