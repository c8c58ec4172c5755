"""One phantom, stored in every awkward way that users bring, through one run of extract."""

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from nibabel.orientations import axcodes2ornt, ornt_transform
from scipy.spatial.transform import Rotation

from radiogenomics import Settings, extract
from radiogenomics.core.image import LabelMap
from radiogenomics.preprocess.resample import resample_labels
from radiogenomics.study.phantoms import FILE_NAMES, make_phantom

SEQUENCES = tuple(FILE_NAMES.values())
ALL = (*SEQUENCES, "seg")
VOLUMES = ["volume_ET_ml", "volume_NET_ml", "volume_ED_ml"]


def voxels(change):
    return lambda image: nib.Nifti1Image(change(np.asarray(image.dataobj)), image.affine)


def moved(matrix):
    return lambda image: nib.Nifti1Image(np.asarray(image.dataobj), matrix @ image.affine)


def turned(axes):
    return lambda image: image.as_reoriented(ornt_transform(axcodes2ornt("RAS"), axcodes2ornt(axes)))


def relabelled(mapping):
    return voxels(lambda data: np.float32([mapping.get(label, label) for label in range(5)])[data])


def matrix(shift=(0, 0, 0), degrees=0, shear=0):
    result = np.eye(4)
    result[:3, :3] = Rotation.from_euler("x", degrees, degrees=True).as_matrix()
    result[1, 2] += shear
    result[:3, 3] = shift
    return result


def finer(image):
    labels = LabelMap(np.asarray(image.dataobj), image.affine)
    fine = resample_labels(labels, labels.grid.with_spacing(1.0))
    return nib.Nifti1Image(fine.data, fine.affine).slicer[6:-6, 3:, :]


def with_other_qform(image):
    image.header.set_qform(matrix(shift=(20, 0, 0)) @ image.affine, code=1)
    return image


def two_enhancing_voxels(data):
    data = data.copy()
    data.flat[np.flatnonzero(data == 4)[2:]] = 1
    return data


def spoilt(data):
    data = data.astype(np.float32)
    data[:2], data[30, 40, 30], data[25:28, 30:33, 40] = np.nan, np.nan, -50
    return data


def scaled(image):
    result = voxels(lambda data: data * 0.01)(image)
    result.set_data_dtype(np.int16)
    return result


VARIANTS = {
    "clean": ((), None),
    "mask_rounded": (["seg"], moved(matrix(shift=(0.004, -0.003, 0.001)))),
    "mask_turned": (["seg"], turned("PIL")),
    "mask_finer": (["seg"], finer),
    "mask_outside": (["seg"], moved(matrix(shift=(500, 0, 0)))),
    "askew": (ALL, moved(matrix(shear=3e-4))),
    "sheared": (ALL, moved(matrix(shear=0.1))),
    "qform": (["t1ce"], with_other_qform),
    "lps": (ALL, turned("LPS")),
    "sagittal": (ALL, turned("PIR")),
    "brats2023": (["seg"], relabelled({4: 3})),
    "BraTS-GLI-00001-000": (["seg"], relabelled({4: 3})),
    "BraTS-GLI-00002-000": (["seg"], relabelled({1: 2, 2: 1, 4: 3})),
    "BraTS-GLI-00003-000": (["seg"], relabelled({1: 3, 4: 1})),
    "binary": (["seg"], relabelled(dict.fromkeys((1, 2, 4), 0.0039))),
    "core_and_oedema": (["seg"], relabelled({4: 1})),
    "two_voxels": (["seg"], voxels(two_enhancing_voxels)),
    "fourth_axis": (ALL, voxels(lambda data: data[..., None])),
    "four_d": (["t2"], voxels(lambda data: np.stack([data] * 3, axis=3))),
    "nan": (SEQUENCES, voxels(spoilt)),
    "scaled": (SEQUENCES, scaled),
    "eight_bit": (SEQUENCES, voxels(lambda data: np.round(data * (255 / data.max())).astype(np.uint8))),
    "thick": (["t2"], lambda image: image.slicer[:, :, ::2]),
    "cropped": (["t2"], lambda image: image.slicer[:, :, 12:-8]),
    "far": (["t2"], moved(matrix(shift=(30, -40, 0), degrees=30))),
    "noise": (["t2"], voxels(lambda data: np.random.default_rng(0).permuted(data))),
    "no_t2": (["t2"], None),
    "no_tumour": (["seg"], voxels(np.zeros_like)),
    "Müller 王 (2)": ((), None),
    **dict.fromkeys(("swapped", "one_grey", "intensities", "truncated", "empty"), ((), None)),
}


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    root, phantom = tmp_path_factory.mktemp("awkward"), make_phantom(1, spacing=3, side=-1)
    for name, (files, change) in VARIANTS.items():
        folder = phantom.write(root / "mri" / name)
        for path in (folder / f"{file}.nii.gz" for file in files):
            image = nib.Nifti1Image.from_bytes(nib.load(path).to_bytes())
            nib.save(change(image), path) if change else path.unlink()
        if name.startswith("BraTS"):
            (folder / "seg.nii.gz").rename(folder / f"{name}-seg.nii.gz")
        (folder / "._t1.nii.gz").write_bytes(b"clutter")
    source = {file: (root / "mri/clean" / f"{file}.nii.gz").read_bytes() for file in ALL}
    replaced = {"swapped/t1": source["t1ce"], "swapped/t1ce": source["t1"], "intensities/seg": source["t2"]}
    for file, content in (replaced | {"truncated/flair": source["flair"][:5000], "empty/t1": b""}).items():
        (root / "mri" / f"{file}.nii.gz").write_bytes(content)
    flat = np.where(phantom.labels.data > 0, 700, phantom.images["T2"].data)
    nib.save(nib.Nifti1Image(flat, phantom.labels.affine), root / "mri/one_grey/t2.nii.gz")

    coarse = Settings(preprocess={"spacing_mm": 3}, pages={"patient_pages": False})
    features = extract(root / "mri", root / "out", config=coarse, jobs=1).features
    cases = pd.read_csv(root / "out/cases.csv", index_col="case_id", keep_default_na=False)
    return cases, features, phantom


def share_alike(features, name, tolerance):
    return np.isclose(features.loc[name], features.loc["clean"], tolerance, 1e-6, equal_nan=True).mean()


@pytest.mark.parametrize(
    "name",
    [
        *("mask_rounded", "mask_turned", "mask_finer", "lps", "sagittal"),
        *("fourth_axis", "BraTS-GLI-00001-000", "Müller 王 (2)"),
    ],
)
def test_the_same_head_gives_the_same_features(batch, name):
    cases, features, _ = batch
    assert cases.status[name] == "ok", cases.reason[name]
    assert share_alike(features, name, 0.01) >= 0.99


@pytest.mark.parametrize(
    "name", ["askew", "sheared", "nan", "scaled", "eight_bit", "thick", "cropped", "far"]
)
def test_repaired_scaled_or_registered_scans_measure_alike(batch, name):
    cases, features, _ = batch
    assert cases.status[name] == "ok", cases.reason[name]
    np.testing.assert_allclose(features.loc[name, VOLUMES], features.loc["clean", VOLUMES], rtol=0.01)
    # The lesion is twice as bright as brain, so a scan out of place would read half. Resampling blurs it.
    bright = ["intensity_ED_T2_mean", "intensity_ET_T1Gd_mean"]
    np.testing.assert_allclose(features.loc[name, bright], features.loc["clean", bright], rtol=0.2)


def test_repairs_are_recorded(batch):
    assert "repaired" in batch[0].notes["askew"]
    assert "resampled" in batch[0].notes["sheared"]


@pytest.mark.parametrize(
    ("name", "status", "reason"),
    [
        ("mask_outside", "failed", "The mask has .* origin .*; the image has .* origin"),
        ("intensities", "failed", r"seg.nii.gz is no mask: it holds \d+ values"),
        ("four_d", "failed", r"t2.nii.gz has the shape \d+ x \d+ x \d+ x 3"),
        ("no_tumour", "failed", "[Nn]o tumour"),
        ("truncated", "failed", "flair.nii.gz is truncated"),
        ("empty", "failed", "t1.nii.gz is an empty file"),
        ("qform", "review", "qform and sform of t1ce.nii.gz"),
        ("swapped", "review", "swapped"),
        ("no_t2", "review", "no T2"),
        ("BraTS-GLI-00003-000", "review", "label"),
        ("BraTS-GLI-00002-000", "review", "label"),
        ("noise", "review|failed", "T2"),
    ],
)
def test_what_is_wrong_is_said(batch, name, status, reason):
    cases, features, _ = batch
    assert cases.status[name] in status.split("|")
    assert pd.Series([cases.reason[name]]).str.contains(reason).all(), cases.reason[name]
    assert (name in features.index) == (cases.status[name] != "failed")


def test_volumes_are_true_and_what_is_undefined_is_empty(batch):
    _, features, phantom = batch
    enhancing, necrosis, oedema = (np.sum(phantom.labels.data == label) * 0.027 for label in (4, 1, 2))
    truth = {
        "clean": [enhancing, necrosis, oedema],
        "brats2023": [enhancing, necrosis, oedema],
        "core_and_oedema": [np.nan, np.nan, oedema],
        "two_voxels": [0.054, enhancing + necrosis - 0.054, oedema],
        "one_grey": [enhancing, necrosis, oedema],
        "binary": [np.nan] * 3,
    }
    np.testing.assert_allclose(features.loc[list(truth), VOLUMES], list(truth.values()), rtol=1e-5)
    assert features.volume_WT_ml["binary"] == pytest.approx(enhancing + necrosis + oedema)
    assert features.filter(like="_ET_T1Gd_").loc["core_and_oedema"].isna().all()
    assert features.filter(like="_T2_").loc["no_t2"].isna().all()
    assert features.filter(like="_FLAIR_").loc["no_t2"].notna().all()
