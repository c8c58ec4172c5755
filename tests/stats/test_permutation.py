import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radiogenomics.stats.permutation import sequential_test, shuffle_labels


def test_it_stops_at_the_tenth_draw_that_does_as_well():
    draws = iter([0.4, 0.6, 0.5, 0.3] * 25)
    assert sequential_test(0.5, draws, 99).p == 10 / 19
    assert len(list(draws)) == 81


def test_without_stopping_the_observed_value_counts_as_a_draw():
    assert sequential_test(0.9, [0.95] * 2 + [0.5] * 97, 99).p == 3 / 100


@pytest.mark.parametrize("most", [19, 99, 999])
def test_p_is_valid_under_the_null(most):
    rng = np.random.default_rng(0)
    p = np.array([sequential_test(rng.random(), rng.random(most), most).p for _ in range(2_000)])
    assert np.mean(p <= 0.05) == pytest.approx(0.05, abs=0.015)
    assert np.mean(p <= 0.5) == pytest.approx(0.5, abs=0.04)


@given(seed=st.integers(0, 10**6))
def test_a_shuffle_keeps_patients_whole_and_each_sites_classes(seed):
    rng = np.random.default_rng(seed)
    patients = rng.permutation(np.r_[np.arange(40), rng.integers(40, size=15)])
    labels, sites = rng.integers(3, size=40), rng.choice(["a", "b", ""], 40)
    shuffled = shuffle_labels(labels[patients], patients, sites[patients], rng)
    moved = dict(zip(patients, shuffled, strict=True))
    assert shuffled.tolist() == [moved[patient] for patient in patients]
    assert sorted((sites[p], label) for p, label in moved.items()) == sorted(zip(sites, labels, strict=True))
    assert (shuffled != labels[patients]).any()
