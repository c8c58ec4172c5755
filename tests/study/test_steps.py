"""The steps on images in memory, against planted truth and against `extract`."""

import re
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
import SimpleITK

import radiogenomics as rg
from radiogenomics.core.image import dice
from radiogenomics.io.images.volumes import to_nifti
from radiogenomics.preprocess.linear import motion
from radiogenomics.study.phantoms import make_phantom

GUIDE = Path(__file__).parents[2] / "docs/python.md"
READERS = {"nibabel": nib.load, "SimpleITK": SimpleITK.ReadImage}


def voxels(image):
    return (
        SimpleITK.GetArrayFromImage(image).T
        if isinstance(image, SimpleITK.Image)
        else np.asarray(image.dataobj)
    )


@pytest.fixture(scope="module")
def extracted(tmp_path_factory):
    """The example head's files, and what `extract` makes of them."""
    root = tmp_path_factory.mktemp("steps")
    (root / "mri/P1").mkdir(parents=True)
    files = {name: root / f"mri/P1/{name}.nii.gz" for name in rg.example_patient()[0]}
    for name, image in rg.example_patient()[0].items():
        nib.save(image, files[name])
    rg.extract(root / "mri", root / "out", jobs=1)
    return files, root / "out"


@pytest.mark.parametrize("kind", READERS)
def test_the_worked_example_gives_the_features_of_extract(kind, extracted, tmp_path, monkeypatch):
    files, out = extracted
    scans = {name: READERS[kind](path) for name, path in files.items()}
    monkeypatch.setattr(rg, "example_patient", lambda: (scans, None))
    monkeypatch.chdir(tmp_path)
    found = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", GUIDE.read_text(encoding="utf-8"), re.DOTALL)), found)

    row = pd.read_csv(out / "features.csv", index_col=0).loc["P1"]
    pd.testing.assert_series_equal(found["features"], row.astype(float), check_names=False, rtol=1e-8)
    assert found["features"].attrs["status"] == pd.read_csv(out / "cases.csv")["status"][0]
    for name in ("t1gd", "brain", "brain_on_flair", "labels"):
        assert type(found[name]) is type(scans["T1"])
    assert list(found["calls"]["predicted"]) == list(found["subtype"][60:])
    assert found["result"].validated and found["other"].validated
    assert [path.name for path in tmp_path.iterdir()] == ["model.zip"]


def test_the_labels_are_those_of_extract(extracted):
    files, out = extracted
    ours, saved = rg.segment_tumour(files), nib.load(out / "cases/P1/segmentation.nii.gz")
    assert ours.shape == nib.load(files["T1Gd"]).shape
    for label in (1, 2, 4):
        volumes = [np.sum(voxels(one) == label) * np.prod(one.header.get_zooms()) for one in (ours, saved)]
        assert volumes[0] == pytest.approx(volumes[1], rel=0.05) and volumes[0] > 0


def test_a_planted_bias_field_and_noise_are_reduced_and_the_input_is_left_alone():
    image = to_nifti(make_phantom(1, spacing=3).images["T1"])
    truth, tissue = voxels(image).copy(), voxels(image) > np.percentile(voxels(image), 85)
    ramp = np.linspace(0.7, 1.3, image.shape[0])[:, None, None]
    noise = np.random.default_rng(0).normal(0, 0.08 * truth[tissue].mean(), truth.shape) * (truth > 0)

    def error(data):
        return np.std(data[tissue] / truth[tissue]) / np.mean(data[tissue] / truth[tissue])

    for step, spoilt in ((rg.correct_bias, truth * ramp), (rg.denoise, truth + noise)):
        given = nib.Nifti1Image(spoilt.copy(), image.affine)
        assert error(voxels(step(given))) < 0.85 * error(spoilt)
        np.testing.assert_array_equal(voxels(given), spoilt)


@pytest.mark.parametrize("engine", ["builtin", "ants"])
def test_a_planted_motion_is_undone(engine):
    if engine == "ants":
        pytest.importorskip("ants")
    head = make_phantom(2, spacing=2, skull=True)
    turn = motion(np.array([6, -4, 5, 0.08, -0.05, 0.1]), np.zeros(3))
    moving, mask = (nib.Nifti1Image(one.data, turn @ one.affine) for one in (head.images["T2"], head.labels))
    found = rg.register(
        moving,
        to_nifti(head.images["T1"]),
        rigid=True,
        config=rg.Settings(engines={"coregistration": engine}),
    )
    points = np.column_stack([np.random.default_rng(0).uniform(-60, 60, (50, 3)), np.ones(50)])
    assert np.linalg.norm(points @ (found.transform - turn).T, axis=1).max() < 2
    assert dice(voxels(found.apply(mask)) == 2, head.labels.data == 2) > 0.9


def test_the_ants_engine_measures_a_case_as_ours_does():
    pytest.importorskip("ants")
    scans, labels = rg.example_patient()
    ants = rg.Settings(engines=dict.fromkeys(["bias", "coregistration", "atlas"], "ants"))
    ours, theirs = rg.measure_case(scans, labels), rg.measure_case(scans, labels, config=ants)
    places = ours.index[ours.index.str.fullmatch(r"location_WT_.*_pct")]
    assert theirs.attrs["status"] == "ok" and not ours.equals(theirs)
    assert len(places) and (ours[places] - theirs[places]).abs().max() < 10


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda scans: rg.denoise(voxels(scans["T1"])), "no place in the world"),
        (lambda scans: rg.segment_tumour({"t1ce": scans["T1Gd"]}), "keys are t1ce"),
        (
            lambda scans: rg.correct_bias(scans["T1"], config=rg.Settings(engines={"bias": "fsl"})),
            "builtin or ants",
        ),
    ],
)
def test_bad_input_is_refused_by_cause(call, message):
    with pytest.raises(rg.InputError, match=message):
        call(rg.example_patient()[0])
