import numpy as np
import pytest

from radiogenomics.core.image import Image, LabelMap, dice
from radiogenomics.core.regions import REGIONS
from radiogenomics.segment.tumour import LEAST_CONFIDENCE, segment_tumour
from radiogenomics.study.engines import load_network
from radiogenomics.study.phantoms import make_phantom


@pytest.fixture(scope="module")
def phantom():
    """No training saw a phantom."""
    return make_phantom(1, spacing=1)


@pytest.mark.parametrize("missing", [None, "T1", "T2"])
def test_a_planted_tumour_is_outlined_with_confidence(phantom, missing):
    images = {name: image for name, image in phantom.images.items() if name != missing}
    brain = LabelMap((images["FLAIR"].data > 0).view(np.uint8), phantom.labels.affine)
    found = segment_tumour(images, brain, load_network("tumour"))
    for region in ("WT", "TC", "ET"):
        assert dice(found.labels.mask(REGIONS[region]), phantom.labels.mask(REGIONS[region])) > 0.85
    assert found.confidence > LEAST_CONFIDENCE


def test_a_satellite_in_the_cortex_is_kept_and_a_flake_on_the_surface_is_not():
    x, y, z = np.indices((96, 96, 96)) - 48
    radius = np.sqrt(x**2 + y**2 + z**2)
    brain, main, satellite = radius < 44, radius < 12, (x - 37) ** 2 + y**2 + z**2 < 7**2
    flake = brain & (radius > 40) & (x < -39)
    flair = np.where(main | satellite | flake, 200, 100).astype(np.float32) * brain

    def bright(channels, flip=()):
        return np.repeat(channels[3:] > 1, 3, axis=0).astype(np.float32)

    found = segment_tumour(
        {"FLAIR": Image(flair, np.eye(4))}, LabelMap(brain.view(np.uint8), np.eye(4)), bright
    )
    assert flake.sum() > 1000
    np.testing.assert_array_equal(found.labels.mask(), main | satellite)
