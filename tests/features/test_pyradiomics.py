"""Our measures against pyradiomics'."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from radiogenomics import measure
from radiogenomics.core.settings import FeatureSettings
from radiogenomics.features import glcm
from radiogenomics.features.families import FAMILIES, measure_region
from radiogenomics.features.pyradiomics import Pyradiomics

featureextractor = pytest.importorskip("radiomics.featureextractor")

CLASSES = {"intensity": "firstorder", "levels": "firstorder"}
OUR_NAMES = {
    f"original_{CLASSES.get(family, family)}_{entry.pyradiomics}": f"{family}_{entry.name}"
    for family, (entries, _) in FAMILIES.items()
    for entry in entries
}


def assert_same(ours, theirs):
    theirs = {name: float(value) for name, value in theirs.items() if name.startswith("original")}
    theirs["original_firstorder_Kurtosis"] -= 3
    voxels = round(ours["intensity_energy"] / ours["intensity_root_mean_square"] ** 2)
    for axis in ("Major", "Minor", "Least"):
        theirs[f"original_shape_{axis}AxisLength"] *= (voxels / (voxels - 1)) ** 0.5
    assert len(theirs) == 107
    assert {name: ours[OUR_NAMES[name]] for name in theirs} == pytest.approx(theirs, rel=1e-5, abs=1e-9)


@pytest.mark.parametrize(
    ("case", "sequence", "label", "ours", "theirs"),
    [
        ("Brats18_TCIA01_201_1", "t1ce", 4, {"bin_count": 16}, {"binCount": 16}),
        ("Brats18_TCIA01_201_1", "flair", 2, {"bin_width": 25}, {}),
        ("Brats18_TCIA02_135_1", "t1ce", 1, {"bin_width": 25}, {}),
        ("Brats18_TCIA02_135_1", "t2", 2, {"bin_width": 25}, {}),
    ],
)
def test_all_default_features_match_on_real_tumours(data, case, sequence, label, ours, theirs):
    image, mask = (str(data / f"mri/brats/{case}/{case}_{name}.nii.gz") for name in (sequence, "seg"))
    expected = featureextractor.RadiomicsFeatureExtractor(**theirs).execute(image, mask, label=label)
    assert_same(measure(image, mask, label=label, **ours), expected)


@given(seed=st.integers(0, 1000), width=st.sampled_from([3, 20, 70]))
def test_they_match_on_ragged_masks_with_thick_slices_and_missing_levels(seed, width):
    random = np.random.default_rng(seed)
    image = random.normal(-20, 90, (9, 7, 6))
    mask = random.random(image.shape) < 0.8
    spacing = np.array([0.8, 1.1, 3.0])
    theirs = Pyradiomics(f'{{"setting": {{"binWidth": {width}}}}}').measure(image, mask, spacing)
    settings = FeatureSettings(set="full", bin_width=width)
    assert_same(measure_region(image[::-1, ::-1], mask[::-1, ::-1], spacing, settings), theirs)


@pytest.mark.parametrize("directions", ["averaged", "merged"])
def test_taking_a_few_directions_at_a_time_changes_nothing(monkeypatch, directions):
    image = np.random.default_rng(0).normal(size=(8, 7, 6))
    arguments = image, image > -1, np.ones(3), FeatureSettings(set="full", directions=directions)
    expected = measure_region(*arguments)
    monkeypatch.setattr(glcm, "CELLS_AT_ONCE", 1000)
    assert measure_region(*arguments) == pytest.approx(expected, nan_ok=True)
