import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats

from radiogenomics import InputError
from radiogenomics.preprocess.perfusion import find_bolus, perfusion_maps, relative_volume


def curve(arrival=15, height=300, recovery=0.8, frames=70):
    knots = [arrival, arrival + 5, arrival + 13]
    return np.interp(np.arange(frames), knots, [1000, 1000 - height, 1000 - height * (1 - recovery)])


def areas(curves, intact, frame_s, noise=0):
    signals = 1000 * np.exp(-curves) + np.random.default_rng(0).normal(0, noise, curves.shape)
    return perfusion_maps(signals, find_bolus(signals[intact].mean(axis=0), frame_s), intact)["area"]


@pytest.fixture(scope="module")
def osipi(data):
    table = pd.read_csv(data / "mri/dsc/osipi_dro/dsc_data.csv")
    return (
        table["cbv"].to_numpy(),
        3 * np.array([row.split() for row in table["C_tis"]], float),
        table["tr"][0],
    )


def test_blood_volume_follows_osipis_truth(osipi):
    truth, curves, frame_s = osipi
    found = relative_volume(areas(curves, truth > 0, frame_s), truth == 2)
    assert np.corrcoef(found, truth)[0, 1] >= 0.98
    assert np.median(found[truth == 4]) == pytest.approx(2, rel=0.1)


@pytest.mark.parametrize("per_second", [-0.03, -0.01, -0.003, 0.003, 0.01, 0.03])
def test_a_leak_planted_in_osipis_curves_is_removed(osipi, per_second):
    _, curves, frame_s = osipi
    leak = per_second * frame_s * np.cumsum(curves.mean(axis=0))
    clean, leaky = np.split(areas(np.vstack([curves, curves + leak]), np.arange(28) < 14, frame_s), 2)
    assert leaky == pytest.approx(clean, rel=0.1)


def passage(delay_s=0, width=1, frames=80):
    """A gamma variate of a fixed area, and the contrast that stays in the blood after it."""
    time = np.arange(frames) * 1.5
    first_pass = 1.34 * stats.gamma.pdf(time, 4, 20 + delay_s, 1.5 * width)
    return first_pass + 0.018 * np.cumsum(first_pass) * np.exp(-np.maximum(time - 30, 0) / 200)


def tumour_volume(tumour):
    """The mean rCBV of 300 voxels of this curve, at a signal-to-noise ratio of 50."""
    curves, intact = np.repeat([passage(frames=len(tumour)), tumour], 300, axis=0), np.arange(600) < 300
    return relative_volume(areas(curves, intact, 1.5, noise=20), intact)[~intact].mean()


@given(volume=st.floats(1, 6), per_second=st.floats(-0.03, 0.03), frames=st.integers(45, 120))
@example(volume=3, per_second=-0.03, frames=80)  # T1 effects: the signal ends above its baseline
@example(volume=3, per_second=0.03, frames=80)  # T2* effects: it never recovers
def test_a_planted_leak_moves_blood_volume_by_under_a_tenth(volume, per_second, frames):
    vascular = volume * passage(frames=frames)
    leaky = vascular + per_second * 1.5 * np.cumsum(vascular)
    assert tumour_volume(leaky) == pytest.approx(tumour_volume(vascular), rel=0.1)


@pytest.mark.parametrize("volume", [1, 3, 6])
@pytest.mark.parametrize(("delay_s", "width"), [(0, 1), (6, 1), (0, 2), (3, 1.5), (-1.5, 0.8)])
def test_a_late_or_wide_bolus_is_not_taken_for_a_leak(volume, delay_s, width):
    assert tumour_volume(volume * passage(delay_s, width)) == pytest.approx(volume, rel=0.1)


@given(arrival=st.integers(7, 40), recovery=st.floats(0.3, 1.3), settling=st.booleans())
def test_height_and_recovery_come_back_wherever_the_bolus_falls(arrival, recovery, settling):
    signals = np.array([curve(arrival), curve(arrival, 450, recovery)])
    signals[:, :2] *= [1.4, 1.1] if settling else 1
    found = perfusion_maps(signals, find_bolus(signals[0], 1.5), np.array([True, False]))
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
