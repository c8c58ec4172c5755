import numpy as np
import pandas as pd
import pytest

from radiogenomics import ComBat
from radiogenomics.core.settings import ModelSettings
from radiogenomics.model.cohort import Cohort
from radiogenomics.model.preparation import prepare

SITES = np.repeat(["a", "b", "c"], [25, 12, 8])


@pytest.fixture
def values():
    rng = np.random.default_rng(0)
    site = np.unique(SITES, return_inverse=True)[1]
    return rng.normal(size=(45, 20)) * rng.uniform(0.5, 3, (3, 20))[site] + rng.normal(5, 2, (3, 20))[site]


def test_values_are_neurocombats(values, monkeypatch):
    from neuroCombat import neuroCombat

    monkeypatch.setattr(np, "int", int, raising=False)
    expected = neuroCombat(values.T, pd.DataFrame({"site": SITES}), "site")["data"].T
    np.testing.assert_allclose(ComBat().fit_transform(values, sites=SITES), expected, atol=1e-4)


def test_constant_features_and_a_site_of_one_give_no_nan(values):
    values[:, 0], values[SITES == "b", 1], values[:, 2] = 3.0, 0.0, SITES == "a"
    sites = np.r_[SITES[:-1], ["alone"]]
    adjusted = ComBat().fit_transform(values, sites=sites)
    assert np.isfinite(adjusted).all()
    np.testing.assert_array_equal(adjusted[:, 0], 3.0)
    np.testing.assert_array_equal(adjusted[-1], values[-1])


def test_an_unseen_site_is_left_alone_and_a_row_needs_no_other(values):
    combat = ComBat().fit(values, sites=SITES)
    np.testing.assert_array_equal(combat.transform(values[:2], ["new", "new"]), values[:2])
    np.testing.assert_array_equal(combat.transform(values[:1], ["a"]), combat.transform(values, SITES)[:1])


def test_the_model_leaves_volumes_and_locations_alone(values):
    names = ["volume_ET_ml", "location_TC_frontal_pct", "SPATIAL_Frontal", *(f"glcm_{n}" for n in range(17))]
    cohort = Cohort.of(names, values, sites=SITES)
    preparation, _ = prepare(cohort, np.arange(45) % 2, ModelSettings(combat=True), np.random.default_rng(0))
    assert (preparation.harmonise(cohort) == values).all(axis=0).tolist() == [True] * 3 + [False] * 17
