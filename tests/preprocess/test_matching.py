import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from radiogenomics.core.image import Image
from radiogenomics.imaging.normalise import landmarks, match_histogram
from radiogenomics.io.atlases.packaged import load_intensity_reference

REFERENCE = load_intensity_reference("cohort")["FLAIR"]
SCAN = Image(np.random.default_rng(0).gamma(20, 5, (24, 24, 24)).astype(np.float32), np.eye(4))
NORMAL = np.indices(SCAN.data.shape)[0] >= 8


@given(st.floats(1e-3, 1e3), st.floats(0.5, 2))
def test_any_units_and_curve_land_on_the_reference(gain, gamma):
    matched = match_histogram(SCAN.with_data(gain * SCAN.data**gamma), NORMAL, REFERENCE).image
    np.testing.assert_allclose(landmarks(matched, NORMAL), REFERENCE, rtol=0.01)


def test_a_bright_tumour_neither_moves_the_brain_nor_is_clipped():
    plain, bright, brighter = (
        match_histogram(
            SCAN.with_data(np.where(NORMAL, SCAN.data, gain * SCAN.data)), NORMAL, REFERENCE
        ).image.data
        for gain in (1, 3, 4)
    )
    np.testing.assert_allclose(bright[NORMAL], plain[NORMAL], rtol=1e-5)
    assert (brighter[~NORMAL] > bright[~NORMAL]).all()
