import numpy as np
import pywt
from scipy.ndimage import gaussian_filter

from radiogenomics.core.settings import FeatureSettings
from radiogenomics.features.filters import versions

IMAGE = np.random.default_rng(0).normal(size=(24, 20, 18))


def test_the_laplacian_of_gaussian_is_in_millimetres():
    spacing = np.array([1, 0.8, 1.5])
    found = dict(versions(IMAGE + 500, spacing, FeatureSettings(log_sigmas_mm=[2.5])))["log_2p5mm"]
    terms = [gaussian_filter(IMAGE, 2.5 / spacing, order, truncate=8) for order in 2 * np.eye(3, dtype=int)]
    expected = sum(term / size**2 for term, size in zip(terms, spacing, strict=True))
    np.testing.assert_allclose(found, expected, atol=0.02 * expected.std())


def test_wavelet_bands_equal_pywavelets_away_from_the_border():
    found = dict(versions(IMAGE[::-1, ::-1], np.ones(3), FeatureSettings(wavelet="coif1")))
    (expected,) = pywt.swtn(IMAGE, "coif1", level=1)
    assert len(found) == 9
    for key, band in expected.items():
        ours = found["wavelet_" + key.replace("a", "L").replace("d", "H")][::-1, ::-1]
        np.testing.assert_allclose(ours[3:-3, 3:-3, 3:-3], band[3:-3, 3:-3, 3:-3], atol=1e-12)
