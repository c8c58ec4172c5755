import json
from datetime import date

import pytest

from radiogenomics import InputError, Settings
from radiogenomics.cohort.studies import studies_left_out
from radiogenomics.io.sources.discovery import find_cases
from radiogenomics.io.sources.manifest import write_manifest

ROLES = ("T1", "T1Gd", "T2", "FLAIR", "mask")
PLAIN = "t1 t1ce t2 flair seg"


def touch(root, pattern, names=PLAIN):
    paths = [root / pattern.format(name) for name in names.split()]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return paths


def found(root):
    return {case.case_id: case for case in find_cases(root, Settings()).cases}


def paths(case):
    return [case.inputs[role].paths[0] for role in ROLES]


@pytest.mark.parametrize(
    ("pattern", "names", "case_id"),
    [
        ("a/{}.nii.gz", PLAIN, "a"),
        ("a/{}.NII", "T1 T1c T2 FLAIR Mask", "a"),
        ("a/{}.nrrd", "T1w_pre T1w_post T2w T2_FLAIR tumor", "a"),
        ("a/{}.nii", "ax_t1_se_3 ax_t1_se_+C_7 ax_t2_tse_4 t2_tirm_tra_dark-fluid_5 roi", "a"),
        ("a/{}.nii.gz", "T1 CT1 T2 FLAIR seg_mask", "a"),
        ("a/{}/image.nii.gz", "T1 T1Gd T2 FLAIR mask", "a"),
        ("a/nifti/{}.nii.gz", PLAIN, "a"),
        ("no_flair_mask/no_flair_mask_{}.nii.gz", PLAIN, "no_flair_mask"),
        ("Müller 王 (2)/{}.nii.gz", PLAIN, "Müller 王 (2)"),
        ("HGG/Brats18_2013_2_1/Brats18_2013_2_1_{}.nii.gz", PLAIN, "Brats18_2013_2_1"),
        ("copy/BraTS2021_00002_{}.nii.gz", PLAIN, "copy"),
        ("BraTS-GLI-00002-000/BraTS-GLI-00002-000-{}.nii.gz", "t1n t1c t2w t2f seg", "BraTS-GLI-00002-000"),
        ("pat1/VSD.Brain.XX.O.{0}.545/VSD.Brain.XX.O.{0}.545.mha", "MR_T1 MR_T1c MR_T2 MR_Flair OT", "pat1"),
        ("TCGA-02-0006/TCGA-02-0006_1996.08.23_{}.nii.gz", "t1 t1Gd t2 flair GlistrBoost", "TCGA-02-0006"),
    ],
)
def test_sequences_are_found_by_name(tmp_path, pattern, names, case_id):
    expected = touch(tmp_path, pattern, names)
    cases = found(tmp_path)
    assert list(cases) == [case_id]
    assert paths(cases[case_id]) == expected
    assert not cases[case_id].quality.doubts


def test_a_case_folder_may_be_given_alone(tmp_path):
    touch(tmp_path, "a/{}.nii.gz")
    assert list(found(tmp_path / "a")) == ["a"]


@pytest.mark.parametrize("pattern", ["ID_{}.nii.gz", "{}_ID.nii.gz", "{}/ID.nii.gz"])
def test_one_folder_may_hold_many_cases(tmp_path, pattern):
    expected = {name: touch(tmp_path, pattern.replace("ID", name)) for name in ("P01", "P02")}
    assert {name: paths(case) for name, case in found(tmp_path).items()} == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("P00_flair P01_t1 P01_t2 P01_flair", {"P00": "P00", "P01": "P01 P01 P01"}),
        ("P01_t1 P01_t2 P02_flair", {"P01": "P01 P01", "P02": "P02"}),
        ("P01_t1 P01_t2 P02_seg", {"P01": "P01 P01"}),
        ("P01_t1ce P02_t1ce", {"P01": "P01", "P02": "P02"}),
        ("anna_flair bert_t1 bert_t2 bert_flair", {"all": "bert bert bert"}),
        ("3_t1 3_t1_seg 5_t2 7_flair", {"all": "3 5 7 3"}),
    ],
)
def test_two_patients_in_one_folder_never_share_a_case(tmp_path, names, expected):
    touch(tmp_path, "all/{}.nii.gz", names)
    owners = {
        name: " ".join(scan.paths[0].name.split("_")[0] for scan in case.inputs.values())
        for name, case in found(tmp_path / "all").items()
    }
    assert owners == expected


def test_a_scan_named_unlike_the_others_is_doubted(tmp_path):
    touch(tmp_path, "a/{}.nii.gz", "anna_flair bert_t1 bert_t1ce bert_t2")
    [doubt] = found(tmp_path)["a"].quality.doubts
    assert "FLAIR is named unlike" in doubt


def test_masks_in_a_folder_of_their_own_find_their_cases(tmp_path):
    for name in ("P01", "P02"):
        touch(tmp_path, f"scans/{name}/{{}}.nii.gz", "t1 t1ce t2 flair")
    masks = touch(tmp_path, "masks/{}.nii.gz", "P01 P02 P03")
    assert [case.mask.paths[0] for case in found(tmp_path).values()] == masks[:2]
    assert list(find_cases(tmp_path, Settings()).unused) == masks[2:]


def test_each_years_brats_names_tell_the_scheme_and_the_patient(tmp_path):
    for name in ("BraTS-GLI-00002-000", "BraTS-GLI-00002-100"):
        touch(tmp_path, f"{name}/{name}-{{}}.nii.gz", "t1n t1c t2w t2f seg")
    result = find_cases(tmp_path, Settings())
    assert [case.label_scheme for case in result.cases] == ["brats2023", "brats2024"]
    assert list(studies_left_out(case.study for case in result.cases)) == ["BraTS-GLI-00002-100"]
    assert find_cases(tmp_path, Settings(cases={"label_scheme": "msd"})).cases[0].label_scheme == "decathlon"


def test_ucsf_pdgm(tmp_path):
    pattern = "UCSF-PDGM-0004_nifti/UCSF-PDGM-0004_{}.nii.gz"
    expected = touch(tmp_path, pattern, "T1 T1c T2 FLAIR tumor_segmentation")
    touch(
        tmp_path, pattern, "T1_bias T1c_bias ADC ASL DWI SWI DTI_eddy_FA DTI_eddy_MD DTI_eddy_L1 DTI_eddy_L2"
    )
    touch(tmp_path, pattern, "brain_segmentation brain_parenchyma_segmentation DTI_eddy_noreg")
    case = found(tmp_path)["UCSF-PDGM-0004_nifti"]
    assert paths(case) == expected and not case.quality.doubts
    assert set(case.scans) - set(ROLES) == {"ADC", "FA", "MD", "AD"}
    assert "UCSF-PDGM-004" in case.aliases


def test_upenn_gbm(tmp_path):
    for name in ("UPENN-GBM-00001_11", "UPENN-GBM-00001_21"):
        expected = touch(tmp_path, f"images_structural/{name}/{name}_{{}}.nii.gz", "T1 T1GD T2 FLAIR")
        expected += touch(tmp_path, f"images_segm/{name}_{{}}.nii.gz", "segm")
        touch(tmp_path, f"automated_segm/{name}_{{}}.nii.gz", "automated_approx_segm")
        touch(
            tmp_path, f"images_structural_unstripped/{name}/{name}_{{}}_unstripped.nii.gz", "T1 T1GD T2 FLAIR"
        )
        touch(tmp_path, f"images_DTI/{name}/{name}_DTI_{{}}.nii.gz", "AD FA RD TR")
        touch(tmp_path, f"images_DSC/{name}/{name}_{{}}.nii.gz", "DSC DSC_ap-rCBV DSC_PH DSC_PSR")
    result = find_cases(tmp_path, Settings())
    case = result.cases[1]
    assert paths(case) == expected and not case.quality.doubts
    assert set(case.scans) - set(ROLES) == {"AD", "FA", "RD", "TR", "rCBV", "PH", "PSR", "DSC"}
    assert studies_left_out(case.study for case in result.cases) == {
        name: "UPENN-GBM-00001_11 is this patient's earliest complete study"
    }


def test_bids(tmp_path):
    (tmp_path / "participants.tsv").write_text("participant_id\tsite\nsub-01\tGraz\n")
    for session in ("ses-preop", "ses-postop"):
        stem = f"sub-01/{session}/anat/sub-01_{session}_{{}}.nii.gz"
        expected = touch(tmp_path, stem, "run-2_T1w ce-gadolinium_T1w T2w FLAIR")
        expected += touch(tmp_path, f"derivatives/manual/{stem}", "label-tumor_dseg")
        touch(tmp_path, stem, "run-1_T1w T2starw")
        touch(tmp_path, f"derivatives/fmriprep/{stem}", "dseg desc-preproc_T1w")
        touch(tmp_path, f"derivatives/manual/{stem}", "desc-brain_mask space-MNI152_label-tumor_dseg")
        diffusion = touch(tmp_path, f"sub-01/{session}/dwi/sub-01_{session}_dwi.{{}}", "nii.gz bval bvec")
    result = find_cases(tmp_path, Settings())
    case = result.cases[0]
    assert (case.case_id, case.patient_id, case.site) == ("sub-01_ses-postop", "sub-01", "Graz")
    assert paths(case) == expected and list(case.scans["DWI"].paths) == diffusion
    assert not case.quality.doubts and list(studies_left_out(case.study for case in result.cases)) == [
        "sub-01_ses-postop"
    ]


def test_a_sidecar_tells_contrast_where_names_do_not(tmp_path):
    first, second = touch(tmp_path, "sub-01/anat/sub-01_run-{}_T1w.nii.gz", "1 2")
    (second.parent / "sub-01_run-2_T1w.json").write_text('{"ContrastBolusIngredient": "GADOLINIUM"}')
    assert [scan.paths[0] for scan in found(tmp_path)["sub-01"].scans.values()] == [first, second]


def test_decathlon(tmp_path):
    labels = {"0": "background", "1": "edema", "2": "non-enhancing tumor", "3": "enhancing tumour"}
    described = {"modality": {"0": "FLAIR", "1": "T1w", "2": "t1gd", "3": "T2w"}, "labels": labels}
    (tmp_path / "dataset.json").write_text(json.dumps(described))
    touch(tmp_path, "{}/BRATS_001.nii.gz", "imagesTr labelsTr")
    touch(tmp_path, "imagesTr/._BRATS_001.nii.gz", "clutter")
    case = found(tmp_path)["BRATS_001"]
    assert {role: scan.channel for role, scan in case.scans.items()} == {
        "FLAIR": 0,
        "T1": 1,
        "T1Gd": 2,
        "T2": 3,
    }
    assert case.mask and case.label_scheme == "decathlon"


def test_nnunet_with_nested_regions(tmp_path):
    labels = {"background": 0, "whole tumor": [1, 2, 3], "tumor core": [1, 3], "enhancing tumor": [3]}
    described = {"channel_names": dict(enumerate(["T1", "T1ce", "T2", "Flair"])), "labels": labels}
    (tmp_path / "dataset.json").write_text(json.dumps(described))
    expected = touch(tmp_path, "imagesTr/G_0001_000{}.nii.gz", "0 1 2 3")
    expected += touch(tmp_path, "labelsTr/{}.nii.gz", "G_0001")
    case = found(tmp_path)["G_0001"]
    assert paths(case) == expected and case.label_scheme == "brats2023"


def test_folders_of_dates_are_one_patients_studies(tmp_path):
    touch(tmp_path, "P1/2020-01-05/{}.nii.gz", "t1 t2")
    for folder in ("P1/2020-02-01", "P1/2020-06-01", "P2/2020-02-01", "north/7", "south/7"):
        touch(tmp_path, folder + "/{}.nii.gz")
    result = find_cases(tmp_path, Settings())
    assert set(result.patients.values()) == {"P1", "P2", "north_7", "south_7"}
    assert set(studies_left_out(case.study for case in result.cases)) == {"P1_2020-01-05", "P1_2020-06-01"}


def test_a_choice_between_two_candidates_is_shown_and_a_missing_sequence_doubted(tmp_path):
    touch(tmp_path, "a/{}.nii.gz", "t1 t1_repeat t1ce flair seg labels")
    quality = found(tmp_path)["a"].quality
    assert quality.notes == ["T1: chose t1.nii.gz over t1_repeat.nii.gz"]
    assert quality.doubts == ["mask: chose labels.nii.gz over seg.nii.gz", "no T2 was found"]


def test_unknown_files_are_listed_and_clutter_is_ignored(tmp_path):
    touch(tmp_path, "a/{}.nii.gz")
    unknown = touch(tmp_path, "a/{}.nii.gz", "brain_mask image7 t2star")
    touch(tmp_path, "{}", "a/._t1.nii.gz a/.DS_Store __MACOSX/a/t1.nii.gz out/cases/.radiogenomics")
    touch(tmp_path, "out/cases/a/{}.nii.gz", "T1 segmentation")
    (tmp_path / "a/loop").symlink_to(tmp_path)
    result = find_cases(tmp_path, Settings())
    assert result.ids == ["a"] and sorted(result.unused) == unknown


def test_a_case_folder_without_a_sequence_fails_by_name(tmp_path):
    touch(tmp_path, "a/{}.nii.gz")
    touch(tmp_path, "b/{}.nii.gz", "first seg")
    assert found(tmp_path)["b"].failure == "none of T1, T1Gd, T2, FLAIR was found"


def test_a_name_in_a_file_name_is_not_shown(tmp_path):
    touch(tmp_path, "P01/P01_Planted_19570412_{}.nii.gz")
    assert found(tmp_path)["P01"].scans["T1"].name == "P01_*_*_t1.nii.gz"


def test_a_folder_without_cases_says_what_was_sought_and_seen(tmp_path, command):
    touch(tmp_path, "{}", "notes.pdf image7.nii.gz")
    said = command("extract", tmp_path, "--out", tmp_path / "out", status=2)
    assert all(part in said for part in ("DICOM", "FLAIR", "1 .pdf", "image7.nii.gz"))


def test_a_manifest_names_any_files_and_picks_the_last_study_before_surgery(tmp_path):
    touch(tmp_path, "scans/{}.nii", "w x y z")
    rows = [
        f"{day};P;Graz;{day}.03.2020;15.03.2020;scans\\w.nii;scans/x.nii;scans/y.nii;scans/z.nii"
        for day in (1, 9, 15)
    ]
    rows.append("lost;;;;;scans/t1.nii;;;")
    (tmp_path / "list.csv").write_text(
        "\n".join(["Case ID;patient_id;site;date;surgery_date;T1;t1ce;T2;Flair", *rows])
    )
    result = find_cases(tmp_path / "list.csv", Settings())
    assert studies_left_out(case.study for case in result.cases) == {
        "1": "9 is this patient's last study before surgery",
        "15": "not dated before surgery",
    }
    assert result.cases[0].acquired == date(2020, 3, 1)
    assert result.cases[0].scans["T1Gd"].paths == (tmp_path / "scans/x.nii",)
    assert "T1, t1.nii, does not exist" in result.cases[-1].failure


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("case_id,T1\n../up,t1.nii", "cannot name a folder"),
        ("case_id,T1\na,t1.nii\nA,t1.nii", "more than one case named a"),
        ("case_id,age\na,61", "is no manifest"),
    ],
)
def test_a_bad_manifest_is_refused(tmp_path, text, cause):
    (tmp_path / "list.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        find_cases(tmp_path / "list.csv", Settings())


def test_a_written_manifest_gives_the_same_cases(tmp_path):
    touch(tmp_path, "mri/BraTS-GLI-00002-000/BraTS-GLI-00002-000-{}.nii.gz", "t1n t1c t2w t2f seg")
    touch(tmp_path, "mri/=a#1/{}", "t1.nii t1c.nii t2.nii flair.nii dti.nii dti.bval dti.bvec fa.nii")
    cases = find_cases(tmp_path / "mri", Settings()).cases
    write_manifest(tmp_path / "list.csv", cases, tmp_path)
    assert find_cases(tmp_path / "list.csv", Settings()).cases == cases
