import json

import numpy as np
import pytest

from radiogenomics import InputError, measure
from radiogenomics.core.image import Volume
from radiogenomics.io.config import resolve_settings
from radiogenomics.io.images.volumes import write_volume
from radiogenomics.io.results.run_file import write_run_file

AFFINE = np.diag([-1, -1, 2.5, 1])
IMAGE = np.random.default_rng(0).integers(0, 400, (20, 18, 12)).astype(np.int16)
LABELS = np.zeros(IMAGE.shape, np.uint8)
LABELS[3:12, 4:15, 2:9] = 2
LABELS[5:9, 6:12, 3:7] = 1
PARAMETERS = """# Kept from an earlier study
imageType:
  Original: {}
  LoG: {sigma: [2.0]}
featureClass:
  firstorder: [Mean, Entropy]
  glcm:
setting: {binWidth: 10, normalize: true, normalizeScale: 100, resampledPixelSpacing: [2, 2, 2], label: 2}
"""


@pytest.fixture
def save(tmp_path):
    def write(name, data, affine=AFFINE):
        write_volume(tmp_path / f"{name}.nii.gz", Volume(data, affine))
        return tmp_path / f"{name}.nii.gz"

    return write


def test_the_region_is_one_label_or_all_and_leaves_out_unknown_voxels(save):
    image, mask = save("image", IMAGE), save("mask", LABELS)
    assert measure(image, mask)["intensity_mean"] == pytest.approx(IMAGE[LABELS > 0].mean())
    assert measure(str(image), str(mask), label=1)["intensity_mean"] == pytest.approx(
        IMAGE[LABELS == 1].mean()
    )
    holed = save("holed", np.where(LABELS == 1, np.nan, IMAGE))
    assert measure(holed, mask).equals(measure(image, mask, label=2))
    assert len(measure(image, mask, "paper")) == 15


@pytest.mark.parametrize("value", [255, 0.0039])
def test_a_mask_in_another_axis_order_and_value_gives_the_same(save, value):
    turned = Volume((LABELS > 0) * np.float32(value), AFFINE).crop((slice(2, None),) * 3).canonical()
    other = save("turned", turned.data.T, turned.affine[:, [2, 1, 0, 3]])
    image = save("image", IMAGE)
    assert measure(image, other).equals(measure(image, save("mask", LABELS)))


@pytest.mark.parametrize(
    ("labels", "shift", "options", "message"),
    [
        (0 * LABELS, 0, {}, "mask.nii.gz is empty"),
        (IMAGE, 0, {}, "mask.nii.gz holds 399 values"),
        (LABELS, 500, {}, "mask.nii.gz marks no voxel"),
        (LABELS, -500, {}, "mask.nii.gz marks no voxel"),
        (LABELS, 0, {"label": 4}, "no label 4; it has 1, 2"),
        (LABELS, 0, {"bin_width": 0.001}, "image.nii.gz: A bin width of 0.001 makes"),
        (LABELS, 0, {"bin_width": 0}, "bin_width"),
        (LABELS, 0, {"bin_width": 5, "bin_count": 8}, "not both"),
        (LABELS, 0, {"features": "all"}, "'paper' or 'full'"),
    ],
)
def test_bad_input_is_named(save, labels, shift, options, message):
    mask = save("mask", labels, AFFINE + shift * np.eye(4, k=3))
    with pytest.raises(InputError, match=message):
        measure(save("image", IMAGE), mask, **options)


def test_the_engine_gives_exactly_what_pyradiomics_gives(save, tmp_path):
    extractor = pytest.importorskip("radiomics.featureextractor").RadiomicsFeatureExtractor
    image, mask, parameters = save("image", IMAGE), save("mask", LABELS), tmp_path / "study.yaml"
    parameters.write_text(PARAMETERS)
    theirs = extractor(str(parameters)).execute(str(image), str(mask))
    expected = {name: float(value) for name, value in theirs.items() if not name.startswith("diagnostics")}
    assert len(expected) == 52
    assert measure(image, mask, pyradiomics=parameters).to_dict() == pytest.approx(expected, rel=1e-9)


def test_a_run_records_the_parameters_and_not_their_file(tmp_path):
    pytest.importorskip("radiomics")
    (tmp_path / "study.yaml").write_text(PARAMETERS)
    (tmp_path / "study.toml").write_text('[features]\npyradiomics = "study.yaml"')
    write_run_file(tmp_path / "run.toml", resolve_settings(tmp_path / "study.toml"), {}, {})
    (tmp_path / "study.yaml").unlink()
    assert (
        json.loads(resolve_settings(tmp_path / "run.toml").features.pyradiomics)["setting"]["binWidth"] == 10
    )


@pytest.mark.parametrize(
    "text", [None, "", "setting: [", "setting: {binWdth: 3}", "featureClass: {glcm: [Nope]}", "3"]
)
def test_a_bad_parameter_file_is_named(tmp_path, text):
    pytest.importorskip("radiomics")
    if text is not None:
        (tmp_path / "study.yaml").write_text(text)
    with pytest.raises(InputError, match=r"study\.yaml cannot be used"):
        resolve_settings(features={"pyradiomics": str(tmp_path / "study.yaml")})
