"""Nameless scans, a cohort's label scheme and a declared protocol, through the commands."""

import shutil

import nibabel as nib
import numpy as np
import pandas as pd
import pytest

import radiogenomics as rg
from pipelines.benchmarks.dicom_export import dicom_study, write_shuffled
from radiogenomics import InputError, Settings
from radiogenomics.cohort.label_schemes import cohort_schemes
from radiogenomics.core.case import CaseResult, Quality
from radiogenomics.core.progress import Reporter
from radiogenomics.io.sources.discovery import find_cases
from radiogenomics.study.phantoms import make_phantom
from tests.io.inputs import touch

QUICK = Settings(
    preprocess={"spacing_mm": 3},
    pages={"patient_pages": False},
    model={"permutations": 0, "repeats": 1, "location_atlases": False},
    execution={"jobs": 1},
)
ENDINGS = {"T1": "t1", "T1Gd": "t1ce", "T2": "t2", "FLAIR": "flair"}


class Heard(Reporter):
    text = ""

    def say(self, text):
        self.text += f"{text}\n"

    def track(self, items, description, total):
        self.say(description)
        return iter(items)


def test_scans_without_names_are_named_once_and_the_choice_is_recorded(data, tmp_path):
    (case := tmp_path / "mri/P01").mkdir(parents=True)
    source, files = data / "mri/brats/Brats18_CBICA_AVG_1", {"T1": 3, "T1Gd": 1, "T2": 4, "FLAIR": 2}
    for role, number in files.items():
        shutil.copy(source / f"{source.name}_{ENDINGS[role]}.nii.gz", case / f"x{number}.nii.gz")
    shutil.copy(source / f"{source.name}_seg.nii.gz", case / "seg.nii.gz")
    checked = rg.check(tmp_path / "mri", reporter=(heard := Heard()))
    assert (checked.problems, checked.doubts) == ({}, {})
    assert "choose the scans by their voxels" in heard.text
    for is_first in (True, False):
        result = rg.extract(tmp_path / "mri", tmp_path / "out", config=QUICK, reporter=(heard := Heard()))
        assert (result.statuses, "Naming scans" in heard.text) == ({"P01": "ok"}, is_first)
    sources = pd.read_csv(tmp_path / "out/private/sources.csv").iloc[0]
    assert {role: int(sources[role][-8]) for role in files} == files
    assert "named from its voxels" in pd.read_csv(tmp_path / "out/cases.csv").notes[0]


@pytest.mark.parametrize("keeps_timing", [True, False])
def test_dicom_after_a_strict_anonymiser_is_named(tmp_path, keeps_timing):
    datasets = dicom_study(make_phantom(1, spacing=3).images)
    gone = ["SeriesDescription", "ProtocolName", "ContrastBolusAgent", "InversionTime"]
    for dataset in datasets:
        for keyword in gone + ["RepetitionTime", "EchoTime"] * (not keeps_timing):
            dataset.pop(keyword, None)
    write_shuffled(tmp_path / "mri", datasets)
    rg.extract(tmp_path / "mri", tmp_path / "out", config=QUICK)
    case = pd.read_csv(tmp_path / "out/cases.csv").iloc[0]
    assert [case[role] for role in ENDINGS] == [f"series {n} ({role})" for n, role in enumerate(ENDINGS, 2)]
    assert (case.status, len(pd.read_csv(tmp_path / "out/private/unused_files.csv"))) == ("ok", 0)


@pytest.mark.parametrize(
    ("files", "contenders"),
    [
        ("A/1 A/2 B/1 B/2 B/3", {"A": 2, "B": 3}),
        ("A/nifti/x A/nifti/y", {"A": 2}),
        ("P01_0000 P01_0001 P02_0000 P02_0001", {"P01": 2, "P02": 2}),
        ("P01_t1 P01_t2 P01_x P02_t1 P02_t2", {"P01": 3, "P02": 0}),
        ("A/t1 A/t1ce A/t2 A/flair A/x", {"A": 0}),
        ("A/t1 A/t1_2 A/t2 A/flair", {"A": 4}),
        ("mri/A/t1 mri/A/t2 atlas/x atlas/y", {"A": 0}),
    ],
)
def test_nameless_files_contend_only_in_their_own_case_and_where_there_is_a_choice(
    tmp_path, files, contenders
):
    touch(tmp_path, "{}", files)
    assert {
        case.case_id: len(case.contenders) for case in find_cases(tmp_path, Settings()).cases
    } == contenders


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        (["hdglio"] * 3 + [None], {"3": "hdglio"}),
        (["hdglio"] * 3 + ["1=ED,2=TC"], {"3": "hdglio"}),
        (["hdglio", None], {}),
        (["hdglio"] * 2 + ["1=TC,2=ED"] * 2 + [None], {}),
        (["brats"] * 3 + [None], {}),
    ],
)
def test_a_cohorts_scheme_needs_a_clear_majority(seen, expected):
    measures = [{"label_values": "1 2"} | ({"label_scheme_seen": one} if one else {}) for one in seen]
    assert cohort_schemes([CaseResult(str(n), Quality(one)) for n, one in enumerate(measures)]) == expected


def test_a_mask_that_says_too_little_is_read_like_the_cohorts_others(tmp_path):
    for number in range(3):
        phantom = make_phantom(number, spacing=3)
        labels = phantom.labels.data
        if number == 2:  # it does not enhance
            phantom.images["T1Gd"].data[labels == 4] *= 0.4
            labels[labels == 4] = 1
        labels[...] = np.array([0, 2, 1, 0, 3], np.uint8)[labels]
        phantom.write(tmp_path / f"mri/P{number}")
    for is_first in (True, False):
        result = rg.extract(tmp_path / "mri", tmp_path / "out", config=QUICK, reporter=(heard := Heard()))
        assert ("Measuring" in heard.text) == is_first
    cases = pd.read_csv(tmp_path / "out/cases.csv")
    assert (set(cases.label_scheme), "like the cohort's others" in cases.notes[2]) == ({"decathlon"}, True)
    assert result.features.volume_ED_ml["P2"] == pytest.approx(
        np.count_nonzero(labels == 1) * 0.027, rel=0.01
    )


def test_a_correction_keeps_undefined_what_the_cohorts_scheme_cannot_mark(tmp_path):
    for number in range(3):
        phantom = make_phantom(number, spacing=3)
        labels = phantom.labels.data
        phantom.images["T1Gd"].data[labels == 4] *= 0.4 if number == 2 else 1
        labels[labels == 4] = 1
        phantom.write(tmp_path / f"mri/P{number}")
    before = rg.extract(tmp_path / "mri", tmp_path / "out", config=QUICK).features.loc["P2"]
    folder = tmp_path / "out/cases/P2"
    shutil.copy(folder / "segmentation.nii.gz", folder / "segmentation_corrected.nii.gz")
    after = rg.extract(tmp_path / "mri", tmp_path / "out", config=QUICK).features.loc["P2"]
    assert pd.read_csv(tmp_path / "out/cases.csv").mask_source[2] == "corrected"
    assert np.isnan([before.volume_ET_ml, after.volume_ET_ml]).all()
    assert after.volume_TC_ml == before.volume_TC_ml > 0


def test_a_declared_protocol_goes_from_run_to_predict_without_review(tmp_path):
    subtypes = ["Classical", "Mesenchymal"] * 5
    for number, subtype in enumerate(subtypes):
        folder = make_phantom(number, subtype, spacing=3).write(tmp_path / f"mri/P{number}")
        for name in ("t1", "t2"):
            (folder / f"{name}.nii.gz").unlink()
    assert len(rg.check(tmp_path / "mri", reporter=(heard := Heard())).doubts) == 10
    assert "--sequences T1Gd,FLAIR" in heard.text

    labels = (
        pd.Series(subtypes, [f"P{number}" for number in range(10)]).rename_axis("case_id").rename("subtype")
    )
    labels.to_csv(tmp_path / "labels.csv")
    options = {"labels": tmp_path / "labels.csv", "target": "subtype", "config": QUICK}
    study = rg.run(tmp_path / "mri", tmp_path / "study", sequences="flair, t1ce", **options)
    assert (set(study.extracted.statuses.values()), study.training.metrics["n"]) == ({"ok"}, 10)

    new = make_phantom(20, spacing=3).write(tmp_path / "new/N1")
    assert rg.predict(tmp_path / "study", new, tmp_path / "calls").calls[0].predicted
    case = pd.read_csv(tmp_path / "calls/cases.csv").iloc[0]
    assert (case.status, pd.isna(case["T2"])) == ("ok", True)
    with pytest.raises(InputError, match="trained on T1Gd, FLAIR"):
        rg.predict(tmp_path / "study", new, tmp_path / "other", sequences="T1Gd")


@pytest.mark.parametrize(
    ("names", "cause"), [("T1Gd,FLIAR", "'FLIAR' is none of"), ("ADC", "at least one of")]
)
def test_a_protocol_that_cannot_be_is_refused(tmp_path, names, cause):
    with pytest.raises(InputError, match=cause):
        rg.check(tmp_path, sequences=names)


def test_the_noise_around_an_mp2rages_uniform_image_is_not_taken_for_brain(data):
    head = nib.load(data / "mri/raw/TCGA-FG-6692/t1.nii.gz")
    brain = nib.load(data / "mri/raw-reference/t1_hdbet_mask.nii.gz").get_fdata() > 0
    signal = head.get_fdata() / np.median(head.get_fdata()[brain])
    # The ratio of Marques et al. 2010, of two noisy complex images.
    parts = np.random.default_rng(0).normal(0, 0.03, (2, 2, *signal.shape))
    first, second = (
        parts[:, 0] + 1j * parts[:, 1] + [(signal > 0.3) * (signal - 0.9).clip(-1, 1), signal > 0.3]
    )
    uniform = 4095 * ((first.conj() * second).real / (abs(first) ** 2 + abs(second) ** 2) + 0.5)
    found = rg.strip_skull(nib.Nifti1Image(uniform.astype(np.float32), head.affine)).get_fdata() > 0
    assert 2 * (found & brain).sum() / (found.sum() + brain.sum()) > 0.93
