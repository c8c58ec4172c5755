from functools import cache

import pytest

from pipelines.segmentation.patients import ENDINGS, read
from radiogenomics import Settings
from radiogenomics.core.image import LabelMap
from radiogenomics.study.engines import choose_engines


@pytest.fixture(scope="session")
def engines():
    return choose_engines(Settings())


@pytest.fixture(scope="session")
def brats(data):
    """Gives a BraTS patient's scans and labels."""

    @cache
    def patient(name):
        folder = data / "mri/brats" / f"Brats18_{name}_1"
        mask = read(folder, "seg")
        scans = {sequence: read(folder, ending) for sequence, ending in ENDINGS.items()}
        return scans, LabelMap(mask.data.astype("uint8"), mask.affine)

    return patient
