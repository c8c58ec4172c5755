import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radiogenomics import InputError
from radiogenomics.preprocess.perfusion import find_bolus, perfusion_maps, relative_volume


def curve(arrival=15, height=300, recovery=0.8, frames=70):
    knots = [arrival, arrival + 5, arrival + 13]
    return np.interp(np.arange(frames), knots, [1000, 1000 - height, 1000 - height * (1 - recovery)])


def test_blood_volume_follows_osipis_truth(data):
    table = pd.read_csv(data / "mri/dsc/osipi_dro/dsc_data.csv")
    signals = 500 * np.exp(-3 * np.array([row.split() for row in table["C_tis"]], float))
    area = perfusion_maps(signals, find_bolus(signals.mean(axis=0), table["tr"][0]))["area"]
    found = relative_volume(area, (table["cbv"] == 2).to_numpy())
    assert np.corrcoef(found, table["cbv"])[0, 1] >= 0.98
    assert np.median(found[table["cbv"] == 4]) == pytest.approx(2, rel=0.1)


@given(arrival=st.integers(7, 40), recovery=st.floats(0.3, 1.3), settling=st.booleans())
def test_height_and_recovery_come_back_wherever_the_bolus_falls(arrival, recovery, settling):
    signals = np.array([curve(arrival), curve(arrival, 450, recovery)])
    signals[:, :2] *= [1.4, 1.1] if settling else 1
    found = perfusion_maps(signals, find_bolus(signals[0], 1.5))
    assert found["PH"] == pytest.approx([300, 450])
    assert found["PSR"] == pytest.approx([0.8, recovery])


NOISE = np.random.default_rng(0).normal(0, 3, 70)


@pytest.mark.parametrize(
    ("signal", "message"),
    [
        (np.full(70, 1000.0), "no bolus"),
        (1000 + 10 * NOISE, "no bolus"),
        (np.linspace(1000, 800, 70) + NOISE, "no bolus"),
        (1000 - 300.0 * (np.arange(70) == 30) + NOISE, "no bolus"),
        (2000 - curve(recovery=0.1), "no bolus"),
        (curve(arrival=66), "no bolus"),
        (curve(arrival=0), "two frames of baseline"),
        (curve()[:6], "6 frames"),
    ],
)
def test_a_series_without_a_whole_bolus_is_refused(signal, message):
    with pytest.raises(InputError, match=message):
        find_bolus(signal, 1.5)
