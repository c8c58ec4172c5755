import numpy as np
import pytest
from scipy import ndimage

from radiogenomics.core.image import Image
from radiogenomics.preprocess.denoise import estimate_noise, susan


def step_image(sd, spacing=(1, 1, 1), shape=(40, 40, 40)):
    truth = np.full(shape, 100, np.float32)
    truth[shape[0] // 2 :] = 200
    return truth, Image(
        truth + np.random.default_rng(0).normal(0, sd, shape).astype(np.float32), np.diag([*spacing, 1.0])
    )


@pytest.mark.parametrize("spacing", [(1, 1, 1), (0.9, 0.9, 5.5)])
def test_the_kernel_follows_the_published_formula(spacing):
    _, image = step_image(10, spacing, (8, 7, 6))
    squared_mm = (((np.indices((3, 3, 3)).reshape(3, -1).T - 1) * spacing) ** 2).sum(axis=1)

    def formula(window):
        weights = (
            np.exp(-squared_mm / 2 - ((window - window[13]) / 25) ** 2) * (squared_mm > 0) * (window > 0)
        )
        return weights @ window / weights.sum()

    np.testing.assert_allclose(
        susan(image, 25).data, ndimage.generic_filter(image.data, formula, 3, mode="constant"), rtol=1e-3
    )


@pytest.mark.parametrize("sd", [1, 8])
def test_planted_noise_is_measured_and_halved_and_the_edge_stays(sd):
    truth, image = step_image(sd)
    assert estimate_noise(image) == pytest.approx(sd, rel=0.05)
    error = susan(image, 2.5 * sd).data - truth
    assert error.std() < 0.5 * sd
    assert abs(error[19].mean()) < 0.5
