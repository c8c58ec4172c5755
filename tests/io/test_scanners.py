"""Which of the images that a scanner exports is taken for each sequence, and for which case."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydicom.uid import RLELossless

from pipelines.benchmarks.dicom_export import PROTOCOLS, dicom_series, dicom_study, uid, write_shuffled
from radiogenomics import Settings
from radiogenomics.core.case import Quality
from radiogenomics.core.image import Image
from radiogenomics.io.images.volumes import read_image, read_series, write_volume
from radiogenomics.io.sources.discovery import find_cases
from radiogenomics.io.sources.files import NAMELESS, RULED_OUT
from radiogenomics.io.sources.identities import Label, identify
from radiogenomics.io.sources.vocabulary import split_name
from tests.io.inputs import (
    OBLIQUE,
    SHAPE,
    STUDY,
    cases_in,
    enhanced,
    filled,
    stems,
    through_a_manifest,
    touch,
)

T1, T2 = PROTOCOLS["T1"], PROTOCOLS["T2"]


def voxels(case, role):
    return read_image(case.scans[role], Quality()).data


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("a/{}", "T1map T2map T1_map T2-mapping t2_se_Maps T1rho R2starmap T2starw PDw t1_biasfield"),
        ("a/{}", "T1_ph t2_tse_e2_ph T1_real T1_imaginary T1_phMag gre_field_mapping_e2_ph megre_e1_ph"),
        (
            "a/a_{}",
            "T1map T2_xyz_map T1_xyz_ph t1_fat T1_OutPhase t1_out_of_phase t1_dixon_F t1_vibe_xyz_opp",
        ),
        (
            "a/{}",
            "7_FAT_3DAx_T1 mp2rage_INV1 t1_mp2rage_0p8_inv-2 t1_mp2rage_sag_p3_T1_Images t1_3-plane t2_local",
        ),
        (
            "sub-1/anat/sub-1_{}",
            "T1map T2map part-imag_T1w part-phase_T2w inv-2_MP2RAGE acq-fat_T1w echo-9_MESE",
        ),
    ],
)
def test_a_map_phase_fat_or_localiser_is_never_taken_even_if_alone(tmp_path, pattern, names):
    touch(tmp_path, pattern, "FLAIR")
    others, (nameless,) = touch(tmp_path, pattern, names), touch(tmp_path, pattern, "series7")
    found = find_cases(tmp_path, Settings())
    assert [list(case.inputs) for case in found.cases] == [["FLAIR"]]
    contenders = {scan.paths[0]: NAMELESS for role, scan in found.cases[0].contenders if not role}
    assert found.unused | contenders == dict.fromkeys(others, f"it {RULED_OUT}") | {nameless: NAMELESS}


@pytest.mark.parametrize(
    "sidecar",
    [
        {"ImageType": ["ORIGINAL", "PRIMARY", "P", "ND", "PHASE"]},
        {"ImageType": ["DERIVED", "PRIMARY", "T2 MAP"]},
        {"ImageType": ["DERIVED", "PRIMARY", "F", "F", "DERIVED"]},
        {"SeriesDescription": "FAT: Ax T2 IDEAL"},
        {"EchoTime": 0.012},
    ],
)
def test_a_sidecar_rules_out_what_a_name_proposes(tmp_path, sidecar):
    touch(tmp_path, "a/{}", "t2", **sidecar)
    touch(tmp_path, "a/{}", "t2_tse_ax", EchoTime=0.1)
    assert stems(cases_in(tmp_path)[0]) == {"T2": "t2_tse_ax"}


@pytest.mark.parametrize(
    ("pattern", "role", "names"),
    [
        ("a/{}", "T2", "T2_e2 T2_e1"),
        ("a/{}", "T2", "pd+t2_tse_7_e2 pd+t2_tse_7 pd+t2_tse_7_e1"),
        ("a/{}", "T2", "T2_echo-2 T2_echo-1"),
        ("a/{}", "T1", "T1_e1 T1_e2"),
        ("sub-1/anat/sub-1_{}", "T2", "echo-2_T2w echo-1_T2w"),
        ("sub-1/anat/sub-1_{}", "T2", "echo-2_PDT2 echo-1_PDT2 PDw"),
        ("sub-1/anat/sub-1_{}", "T1", "part-mag_T1w part-imag_T1w"),
        ("a/{}", "T1Gd", "WATER_Ax_T1_+C FAT_Ax_T1_+C InPhase_Ax_T1_+C OutPhase_Ax_T1_+C"),
        ("a/{}", "T1", "t1_dixon_W t1_dixon_F t1_dixon_in t1_dixon_opp"),
        ("a/{}", "T1", "t1_fat_sat"),
        ("a/{}", "T1", "mp2rage_UNI_Images mp2rage_INV1 mp2rage_INV2 mp2rage_T1_Images"),
        ("a/{}", "T1", "t1_mp2rage_UNI-DEN t1_mp2rage_UNI"),
        ("sub-1/anat/sub-1_{}", "T1", "UNIT1 inv-1_MP2RAGE inv-2_MP2RAGE T1map"),
        ("a/{}", "T2", "FL_A_Ax_T2_PROPELLER"),
        ("a/{}", "FLAIR", "flair_to_t1ce flair_in_T1_space_reg"),
        ("a/{}", "T1Gd", "t1ce_native"),
    ],
)
def test_the_first_of_these_names_is_the_sequence(tmp_path, pattern, role, names):
    first = touch(tmp_path, pattern, names)[0]
    (case,) = cases_in(tmp_path)
    assert {role: scan.paths for role, scan in case.inputs.items()} == {role: (first,)}


def test_maps_phase_and_localisers_in_dicom_are_never_taken(tmp_path):
    extras = [
        T2 | {"SeriesDescription": "T2 map"},
        T2 | {"SeriesDescription": "anatomy", "ImageType": ["DERIVED", "PRIMARY", "T2 MAP"]},
        T2 | {"SeriesDescription": "PD/T2", "EchoTime": 12},
        T1 | {"SeriesDescription": "T1Map_LongT1"},
        T1 | {"SeriesDescription": "sag local"},
        T1 | {"SeriesDescription": "3 PLANE"},
        T1 | {"SeriesDescription": "FAT: Ax LAVA-Flex +C"},
    ]
    others = [
        one for number, fields in enumerate(extras, 9) for one in dicom_series(filled(1), number, **fields)
    ]
    thin = Image(np.ones((8, 8, 7), np.float32), np.eye(4))
    others += dicom_series(thin, 30, **T1 | {"SeriesDescription": ""})
    (case,) = cases_in(tmp_path, dicom_study({"FLAIR": filled(1)}) + others)
    assert list(case.scans) == ["FLAIR"]


def test_ges_filter_prefix_is_no_flair(tmp_path):
    datasets = dicom_series(filled(1), 2, **T2 | {"SeriesDescription": "FL:A/Ax T2 FSE"})
    assert list(cases_in(tmp_path, datasets)[0].scans) == ["T2"]


@pytest.mark.parametrize(
    ("role", "in_one_series", "variants"),
    [
        ("T1Gd", False, [f"{part}: Ax T1 LAVA-Flex +C" for part in ("WATER", "InPhase", "OutPhase", "FAT")]),
        ("T1", False, [f"t1_vibe_dixon_tra_{part}" for part in ("W", "F", "in", "opp")]),
        ("T1", False, [f"t1_mp2rage_sag_{part}" for part in ("UNI_Images", "INV1", "INV2", "T1_Images")]),
        ("T1", True, [["DERIVED", "PRIMARY", part, part, "DERIVED"] for part in ("W", "F", "IP", "OP")]),
    ],
)
def test_water_and_the_uniform_image_arrive(tmp_path, role, in_one_series, variants):
    datasets = []
    for index, variant in enumerate(variants):
        derived = {"ImageType": ["DERIVED", "PRIMARY"]} if index == 0 else {}
        fields = {"ImageType": variant} if in_one_series else {"SeriesDescription": variant} | derived
        datasets += dicom_series(filled(100 + index), 5 if in_one_series else 5 + index, **T1 | fields)
    (case,) = cases_in(tmp_path / "mri", datasets)
    assert list(case.scans) == [role] and np.unique(voxels(case, role)).tolist() == [100]
    assert through_a_manifest(case, tmp_path).scans == case.scans


def test_ges_phase_images_are_told_by_their_private_element(tmp_path):
    datasets = []
    for component in (0, 1):
        fields = {"Manufacturer": "GE MEDICAL SYSTEMS", "AcquisitionNumber": component + 1}
        for dataset in dicom_series(filled(100 + component), 5, **T1 | fields):
            dataset.private_block(0x0043, "GEMS_PARM_01", create=True).add_new(0x2F, "SS", component)
            datasets.append(dataset)
    assert np.unique(voxels(cases_in(tmp_path, datasets)[0], "T1")).tolist() == [100]


ECHOES = [(100, 12, r"ORIGINAL\PRIMARY\T2\NONE"), (500, 100, r"ORIGINAL\PRIMARY\T2\NONE")]
DIXON = [
    (500 if part == "WATER" else 100, 2, rf"DERIVED\PRIMARY\DIXON\{part}")
    for part in ("FAT", "IN_PHASE", "WATER", "OUT_OF_PHASE")
]


@pytest.mark.parametrize(
    ("role", "name", "kinds", "compressed"),
    [("T2", "dual", ECHOES, False), ("T2", "PD_T2", ECHOES[::-1], True), ("T1", "T1 mDIXON", DIXON, False)],
)
def test_the_right_frames_of_an_enhanced_file_arrive_in_their_places(tmp_path, role, name, kinds, compressed):
    whole = enhanced(4, name, kinds)
    if compressed:
        whole.compress(RLELossless)
    (case,) = cases_in(tmp_path / "mri", [whole])
    image = read_image(case.scans[role], Quality())
    places = filled(0).grid.to_indices(image.grid.to_world(np.moveaxis(np.indices(image.data.shape), 0, -1)))
    np.testing.assert_allclose(image.data, 501 + places[..., 2], atol=0.01)
    assert image.data.size == np.prod(SHAPE) and case.scans[role].selector
    assert through_a_manifest(case, tmp_path).scans == case.scans


def philips_dti(**fields):
    directions = [(0, 0, 0), *np.eye(3), *((1 - np.eye(3)) / 2**0.5), (0, 0, 0)]
    fields |= {
        "Manufacturer": "Philips Medical Systems",
        "SeriesDescription": "DTI",
        "ScanningSequence": "SE",
    }
    datasets = []
    for index, direction in enumerate(directions):
        diffusion = {
            "DiffusionBValue": 1000.0 * bool(index),
            "DiffusionGradientOrientation": list(map(float, direction)),
            "DiffusionDirectionality": {0: "NONE", 7: "ISOTROPIC"}.get(index, "DIRECTIONAL"),
        }
        for dataset in dicom_series(
            filled(100 + index), 9, **fields, **diffusion, EchoTime=80, RepetitionTime=6000
        ):
            dataset.InstanceNumber += index * SHAPE[2]
            dataset.private_block(0x2001, "Philips Imaging DD 001", create=True).add_new(
                0x03, "FL", dataset.DiffusionBValue
            )
            datasets.append(dataset)
    return datasets


def test_philips_dti_comes_with_its_bval_and_without_the_isotropic_volume(tmp_path):
    series = read_series(cases_in(tmp_path, dicom_study(STUDY) + philips_dti())[0].scans["DWI"], Quality())
    assert series.image.data[0, 0, 0].tolist() == list(range(100, 107))
    assert series.bval.split() == ["0"] + ["1000"] * 6


@pytest.mark.parametrize(("volumes", "roles"), [(8, ["T1", "DWI"]), (1, ["T1", "ADC", "DWI"])])
def test_dcm2niixs_adc_file_is_a_map_only_if_it_is_one_volume(tmp_path, volumes, roles):
    touch(tmp_path, "a/{}", "t1 DTI")
    (tmp_path / "a/DTI.bval").touch()
    write_volume(tmp_path / "a/DTI_ADC.nii.gz", Image(np.ones((2, 2, 2, volumes), np.float32), OBLIQUE))
    assert list(cases_in(tmp_path)[0].scans) == roles


@pytest.mark.parametrize("key", ["ContrastBolusIngredient", "ContrastBolusAgent"])
@pytest.mark.parametrize(
    "agent", ["NONE", "None ", "N/A", "UNKNOWN", "no contrast", "0 ml", False, None, "GADOLINIUM"]
)
def test_a_sidecar_that_names_no_agent_is_a_plain_t1(tmp_path, key, agent):
    touch(tmp_path, "sub-1/anat/sub-1_{}", "T1w", **{key: agent})
    assert list(cases_in(tmp_path)[0].scans) == ["T1Gd" if agent == "GADOLINIUM" else "T1"]


def test_bids_sidecars_are_inherited_and_the_nearest_wins(tmp_path):
    root, stem = tmp_path / "bids", "sub-1/ses-a/dwi/sub-1_ses-a_acq-x_dwi"
    touch(root, "sub-1/ses-a/anat/sub-1_ses-a_{}", "T1w acq-late_T1w")
    write_volume(root / f"{stem}.nii.gz", Image(np.ones((2, 2, 2, 2), np.float32), OBLIQUE))
    texts = {
        "dwi.bval": "root",
        "dwi.bvec": "root",
        "acq-y_dwi.bval": "other",
        "sub-1/sub-1_dwi.bvec": "subject",
    }
    texts |= {"dwi.json": json.dumps({"a": 1, "b": 1}), f"{stem}.json": json.dumps({"b": 2})}
    for name, text in (texts | {"acq-late_T1w.json": '{"ContrastBolusIngredient": "GADOLINIUM"}'}).items():
        (root / name).write_text(text)
    (case,) = cases_in(root)
    series = read_series(case.scans["DWI"], Quality())
    assert (series.bval, series.bvec, series.sidecar["a"], series.sidecar["b"]) == ("root", "subject", 1, 2)
    assert stems(case)["T1Gd"].endswith("late_T1w") and through_a_manifest(case, tmp_path).scans == case.scans


def in_own_studies(patient, day="20200301", **fields):
    fields |= {"PatientID": patient, "StudyDate": day}
    return [
        dicom_series(filled(1), number, **protocol | fields, StudyInstanceUID=uid(patient, day, number))
        for number, protocol in enumerate(PROTOCOLS.values(), 2)
    ]


def test_a_study_uid_for_each_series_of_one_day_gives_one_case(tmp_path):
    for patient, day in (("A", "20200301"), ("B", "20200301"), ("B", "20200302")):
        series = in_own_studies(patient, day, ContrastBolusAgent="Gd")
        series.append(philips_dti(PatientID=patient, StudyDate=day))
        for number, datasets in enumerate(series):
            write_shuffled(tmp_path / patient / f"{day}-{number}", datasets)
    touch(tmp_path, "A/20200301-2/{}", "seg")
    cases = cases_in(tmp_path)
    assert [list(case.scans) for case in cases] == [[*PROTOCOLS, "DWI"]] * 3
    assert not any(case.quality.doubts for case in cases) and sum(bool(case.mask) for case in cases) == 1
    assert all(len({scan.paths[0].parent.parent for scan in case.inputs.values()}) == 1 for case in cases)


def test_a_complete_study_keeps_its_id_and_scans_when_the_days_others_join_it(tmp_path):
    (alone,) = cases_in(tmp_path, dicom_study(STUDY))
    others = [dicom_series(filled(2), 20 + n, **T1, StudyInstanceUID=uid(n)) for n in range(4)]
    (case,) = cases_in(
        tmp_path, [one for datasets in (*others, philips_dti(StudyInstanceUID=uid())) for one in datasets]
    )
    assert case.case_id == alone.case_id and case.scans == alone.scans | {"DWI": case.scans["DWI"]}


def test_one_id_and_day_do_not_join_two_names_or_two_complete_studies(tmp_path):
    halves = [dict.fromkeys(names, filled(1)) for names in (["T1", "T1Gd"], ["T2", "FLAIR"])]
    datasets = dicom_study(halves[0], PatientName="One^A") + dicom_study(halves[1], PatientName="Two^B")
    assert len(cases_in(tmp_path / "names", datasets)) == 2
    again = dicom_study(STUDY, StudyInstanceUID=uid("evening"))
    assert len(cases_in(tmp_path / "twice", dicom_study(STUDY) + again)) == 2


@pytest.mark.parametrize("pattern", ["ID/{}", "ID/ID_{}", "ID_{}"])
@pytest.mark.parametrize(
    "names",
    [
        "T1_r2s_bet_reg CT1_r2s_bet_reg T2_r2s_bet_reg FLAIR_r2s_bet_reg",
        "t1_bc t1ce_bc t2_coreg_1mm flair_coreg_1mm",
        "t1_xyz_bet t1ce_xyz_bet t2_xyz_bet flair_xyz_bet",
        "t1_foo t1ce_foo t2_bar flair_bar",
        "t1_to_t1ce t1ce_skullstripped t2_to_t1ce flair_to_SRI24",
        "t1 t1ce coreg_t2 coreg_flair",
    ],
)
def test_processing_suffixes_neither_split_nor_mix_patients(tmp_path, pattern, names):
    expected = {name: touch(tmp_path, pattern.replace("ID", name), names) for name in ("P01", "P02")}
    cases = cases_in(tmp_path)
    assert {case.case_id: [scan.paths[0] for scan in case.scans.values()] for case in cases} == expected
    assert not any(case.quality.doubts for case in cases)


@pytest.mark.parametrize(
    ("pattern", "ids"),
    [
        ("P{}_coreg_SEQ", ["P1_coreg", "P2_coreg"]),
        ("GBM_SEQ_P{}", ["GBM_P1", "GBM_P2"]),
        ("P{}_WT_SEQ", ["P1_WT", "P2_WT"]),
        ("E{}_SEQ", ["E1", "E2"]),
        ("SEQ/WT_{}", ["WT_1", "WT_2"]),
        ("P1_SEQ_2020010{}120000_7", ["P1_20200101", "P1_20200102"]),
    ],
)
def test_an_id_may_hold_any_word(tmp_path, pattern, ids):
    for number in "12":
        touch(tmp_path, pattern.format(number).replace("SEQ", "{}"), "t1 t1ce t2 flair seg")
    assert {
        case.case_id: (len(case.inputs), case.mask.regions) for case in cases_in(tmp_path)
    } == dict.fromkeys(ids, (5, ()))


def test_processed_copies_in_a_folder_of_their_own_are_the_same_patients(tmp_path):
    for folder in ("P1/raw", "P1/registered", "P2", "P2/auto/skull_stripped"):
        touch(tmp_path, folder + "/{}")
    assert sorted(case.patient_id for case in cases_in(tmp_path)) == ["P1", "P1", "P2", "P2"]


SUFFIXES = st.lists(
    st.sampled_from(["r2s", "bet", "reg", "n4", "MNI152", "xyz", "1mm", "brain", "e2"]), max_size=3
)


@given(st.lists(st.integers(0, 999), min_size=2, max_size=3, unique=True), st.data())
def test_whatever_follows_the_sequence_each_file_is_its_own_patients(numbers, data):
    owners = [f"P{number}" for number in numbers for _ in range(3)]
    sequences = ["T1", "T2", "FLAIR"] * len(numbers)
    names = [
        split_name("_".join([*pair, *data.draw(SUFFIXES)])) for pair in zip(owners, sequences, strict=True)
    ]
    assert identify([Label(role, *name[1:]) for role, name in zip(sequences, names, strict=True)]) == owners
