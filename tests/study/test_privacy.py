"""No face, name or date leaves private/, and nothing leaves the result folder."""

import os
import shutil
import subprocess
import sys

import nibabel as nib
import numpy as np
import pytest
from scipy import ndimage

import radiogenomics
from pipelines.accuracy import read_labels
from radiogenomics import InputError, Settings
from radiogenomics.core.compiling import PACKAGE
from radiogenomics.core.image import dice
from radiogenomics.io.sources.vocabulary import harmless_name
from radiogenomics.preprocess.resample import resample_labels
from radiogenomics.study.phantoms import make_phantom

RAW = "mri/raw/TCGA-FG-6692"
COARSE = Settings(preprocess={"spacing_mm": 2}, execution={"jobs": 1})


def scaled(image, values, factor):
    return nib.Nifti1Image(values.astype(np.float32), np.diag([factor] * 3 + [1]) @ image.affine)


def without_air(head, brain, level=0.3):
    return head * (head > level * np.median(head[brain]))


def with_face_left_on(head, brain):
    kept = brain.copy()
    kept[:, :, :9] = True
    return without_air(head, brain) * kept


def with_an_offset(head, brain):
    slices = np.pad(np.ones((3, 3, 1)), [(0, 0), (0, 0), (1, 1)])
    outline = ndimage.binary_closing(without_air(head, brain, 0.25) > 0, np.ones((9, 9, 1)))
    return (head + 3 * np.median(head[brain])) * ndimage.binary_fill_holes(outline, slices)


def as_a_slab(head, brain):
    return with_an_offset(head, brain) * np.isin(np.arange(head.shape[2]), range(2, 12))


def in_loud_air(head, brain):
    noise = np.random.default_rng(0).uniform(0, 1.2 * np.median(head[brain]), head.shape)
    return np.where(without_air(head, brain) > 0, head, noise)


# How each scan is changed, its scale, the sequences kept, and whether it must be stripped or may fail.
HEADS = {
    "thresholded": (without_air, 0.9, ("t1", "t1ce", "t2", "flair"), True),
    "small": (lambda head, brain: without_air(head, brain, 0.5), 0.75, ("t2",), True),
    "badly_stripped": (with_face_left_on, 0.95, ("t1ce",), True),
    "bright_bone": (with_an_offset, 0.8, ("t1ce",), False),
    "slab": (as_a_slab, 1, ("t1ce",), False),
    "loud_air": (in_loud_air, 1, ("t1ce",), False),
    "loud_flair": (in_loud_air, 1, ("flair",), False),
}


@pytest.fixture(scope="module")
def heads(data, tmp_path_factory):
    root = tmp_path_factory.mktemp("heads")
    for case, (change, factor, sequences, _) in HEADS.items():
        (root / "mri" / case).mkdir(parents=True)
        for name in sequences:
            head = nib.load(data / RAW / f"{name}.nii.gz")
            brain = nib.load(data / f"mri/raw-reference/{name}_hdbet_mask.nii.gz").get_fdata() > 0
            changed = change(head.get_fdata(), brain)
            scaled(head, changed, factor).to_filename(root / f"mri/{case}/{name}.nii.gz")
            if name == "t1ce" or len(sequences) == 1:
                scaled(head, brain & changed.any(axis=(0, 1)), factor).to_filename(root / f"{case}.nii.gz")
    return root, radiogenomics.extract(root / "mri", root / "out", config=COARSE)


@pytest.mark.parametrize("case", HEADS)
def test_no_face_is_written_whatever_the_background(heads, case):
    root, result = heads
    folder = root / "out/cases" / case
    if not HEADS[case][3] and not folder.exists():
        assert "might show the face" in result.reasons[case]
        return
    found = read_labels(folder / "brain_mask.nii.gz")
    brain = resample_labels(read_labels(root / f"{case}.nii.gz"), found.grid).mask()
    far = ndimage.distance_transform_edt(~brain, found.grid.spacing) > (
        10 if HEADS[case][3] else 12
    )  # two slices
    assert dice(found.mask(), brain) > 0.88
    for path in set(folder.glob("*.nii.gz")) - {folder / "core_atlas.nii.gz"}:
        assert not nib.load(path).get_fdata()[far].any(), path.name


def test_a_head_given_as_a_mask_is_not_stored(tmp_path):
    head = make_phantom(0, spacing=3, skull=True)
    head.labels.data[...] = ndimage.binary_fill_holes(head.images["T1"].data > 150)
    with pytest.raises(InputError, match=r"most of the brain|outside the brain"):
        radiogenomics.extract(head.write(tmp_path / "P01"), tmp_path / "out", config=COARSE)
    assert not {"labels.npz", "segmentation.nii.gz"} & {path.name for path in (tmp_path / "out").rglob("*")}
    assert np.count_nonzero(nib.load(tmp_path / "out/cases/P01/T1.nii.gz").dataobj) * 0.027 < 1700


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Doe_Jane_2019-07-23_edema_seg.nii.gz", "*_*_*-*-*_edema_seg.nii.gz"),
        ("seg 23.07.19.nrrd", "seg *.*.*.nrrd"),
        ("mask_23_Jul.nii", "mask_*_*.nii"),
        ("J_D_seg.nii", "*_*_seg.nii"),
        ("t1_2.nii.gz", "t1_2.nii.gz"),
        ("sub-07_run-2_echo-1_T2w.nii", "sub-*_run-2_echo-1_T2w.nii"),
    ],
)
def test_a_file_name_shows_no_name_or_date(name, shown):
    assert harmless_name(name, ["case-5d0c1e77a2"]) == shown


def test_extract_writes_only_to_its_folder_and_needs_no_network(data, tmp_path):
    """onnxruntime's telemetry would store a device id under the home folder."""
    isolated = ["unshare", "--net", *(["--map-root-user"] if os.name == "posix" and os.geteuid() else [])]
    if not shutil.which("unshare") or subprocess.run([*isolated, "true"]).returncode:
        pytest.skip("needs a network namespace")

    def package_files():
        paths = (path for path in PACKAGE.rglob("*") if "__pycache__" not in path.parts and path.is_file())
        return {path: path.stat().st_mtime_ns for path in paths}

    places = {name: tmp_path / name for name in ("HOME", "TMPDIR", "cwd")}
    for place in places.values():
        place.mkdir()
    before = package_files()
    line = [
        *isolated,
        sys.executable,
        "-m",
        "radiogenomics",
        "extract",
        data / RAW,
        "--out",
        tmp_path / "out",
    ]
    # A bare environment, without the switch and without CI, which onnxruntime also heeds.
    subprocess.run(line, cwd=places["cwd"], env={"PATH": os.environ["PATH"], **places}, check=True)
    assert [path for place in places.values() for path in place.rglob("*")] == []
    assert package_files() == before
    assert (tmp_path / "out/features.csv").exists()
