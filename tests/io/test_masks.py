"""Masks as people have them: a file per region, segments, outlines, and a folder of their own."""

import json

import highdicom
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path as Polygon
from pydicom.sr.codedict import codes

import radiogenomics as rg
from pipelines.benchmarks.dicom_export import dicom_series, dicom_study, uid, write_shuffled
from radiogenomics.core.case import Quality
from radiogenomics.core.image import LabelMap
from radiogenomics.core.regions import REGIONS
from radiogenomics.io.images.masks import read_mask
from radiogenomics.io.images.rtstruct import _fill
from radiogenomics.io.images.volumes import write_volume
from radiogenomics.io.results.layout import Staging
from radiogenomics.io.sources.discovery import find_cases
from radiogenomics.io.sources.vocabulary import structure_named
from radiogenomics.preprocess.resample import resample_labels
from radiogenomics.study.phantoms import make_phantom
from radiogenomics.study.stages.plan import Task, plan_case
from tests.io.inputs import (
    OBLIQUE,
    SHAPE,
    STUDY,
    cases_in,
    filled,
    rectangle,
    rtstruct,
    stems,
    through_a_manifest,
    touch,
)

TRUTH = np.zeros(SHAPE, np.uint8)
TRUTH[2:16, 2:15, 2:9], TRUTH[5:12, 5:12, 3:8], TRUTH[7:10, 7:10, 4:7] = 2, 4, 1
PARTS = {name: np.isin(TRUTH, labels) for name, labels in REGIONS.items()} | {"brain": TRUTH < 9}
ALL, CORE_AND_OEDEMA = tuple(REGIONS), ("ED", "TC", "WT")


def write(path, voxels):
    write_volume(path, LabelMap(voxels.astype(np.uint8), OBLIQUE))


def read(case):
    """The labels on the scans' grid, the regions that they define, and the doubts."""
    mask = read_mask(case.mask, case.label_scheme, quality := Quality.merged(case.quality))
    return resample_labels(mask.labels, filled(0).grid).data, mask.known_regions, quality.doubts


def assert_read_as(case, known):
    labels, regions, doubts = read(case)
    assert regions == known and not doubts
    for region in known:
        np.testing.assert_array_equal(np.isin(labels, REGIONS[region]), PARTS[region], region)


@pytest.mark.parametrize(
    ("files", "known"),
    [
        ({"tumor_mask": "TC", "edema_mask": "ED"}, CORE_AND_OEDEMA),
        ({"tumor_mask": "WT", "edema_mask": "ED"}, CORE_AND_OEDEMA),
        ({"tumour": "TC", "oedema": "WT"}, CORE_AND_OEDEMA),
        ({"whole_tumor": "WT", "tumor_core": "TC", "enhancing": "ET", "mask": "brain"}, ALL),
        ({"P1_WT": "WT", "P1_TC": "TC", "P1_ET": "ET", "P1_brain_mask": "brain"}, ALL),
        ({"necrosis": "NET", "enhancing_tumor": "TC", "peritumoral_edema": "ED"}, ALL),
        ({"seg_non-enhancing": "NET", "seg_CE": "ET", "seg_ED": "ED", "seg_CTV": "brain"}, ALL),
        ({"tumor": "ET", "necrosis": "NET", "edema": "ED"}, ALL),
        ({"wholetumor": "WT", "enh": "ET"}, ("ET", "WT")),
        ({"tumor": "WT", "whole_tumor": "WT"}, ("WT",)),
        ({"seg": None, "edema": "ED"}, ALL),
    ],
)
def test_a_file_per_region_is_merged_by_the_names(tmp_path, files, known):
    touch(tmp_path, "mri/P1/{}")
    for name, region in files.items():
        write(tmp_path / f"mri/P1/{name}.nii.gz", PARTS[region] * 255 if region else TRUTH)
    (case,) = cases_in(tmp_path / "mri")
    assert_read_as(case, known)
    assert through_a_manifest(case, tmp_path).mask == case.mask


@pytest.mark.parametrize(
    ("scans", "pattern", "apart"),
    [
        ("sub-1/anat/sub-1_{}", "mri/derivatives/manual/sub-1/anat/sub-1_label-{}_mask", False),
        ("sub-1/anat/sub-1_{}", "drawn/sub-1/anat/sub-1_desc-{}_mask", True),
        ("P1/{}", "mri/P1/masks/{}", False),
        ("P1/{}", "mri/masks/P1_{}", False),
        ("P1/{}", "mri/{}/P1", False),
        ("P1/{}", "drawn/P1_{}", True),
        ("P1/{}", "drawn/P1/{}", True),
        ("P1/{}", "drawn/{}/P1", True),
    ],
)
def test_region_files_are_found_in_any_layout(tmp_path, scans, pattern, apart):
    touch(tmp_path / "mri", scans, "T1w ce-gd_T1w T2w FLAIR")
    for name, region in {"edema": "ED", "necrosis": "NET", "enhancing": "ET"}.items():
        write(tmp_path / f"{pattern.format(name)}.nii.gz", PARTS[region])
    (case,) = cases_in(tmp_path / "mri", masks=tmp_path / "drawn" if apart else None)
    assert_read_as(case, ALL)


@pytest.mark.parametrize("pattern", ["WT_{0}/WT_{0}_{{}}", "WT_{0}_{{}}"])
def test_an_id_that_is_a_word_for_a_region_makes_no_mask(tmp_path, pattern):
    for number in "12":
        touch(tmp_path, pattern.format(number), "t1 t2 brain_mask xyz")
    assert [case.mask for case in cases_in(tmp_path)] == [None, None]


def test_cropped_region_files_are_merged_and_swapping_two_changes_the_key(tmp_path):
    touch(tmp_path, "P1/{}")
    write_volume(
        tmp_path / "P1/core.nii.gz", LabelMap(PARTS["TC"].astype(np.uint8), OBLIQUE).crop(np.s_[4:13, 4:, 3:])
    )
    write(tmp_path / "P1/edema.nii.gz", PARTS["ED"])
    (case,) = cases_in(tmp_path)
    assert_read_as(case, CORE_AND_OEDEMA)
    task, (first, second) = Task(case, rg.Settings(), Staging(tmp_path)), case.mask.paths
    key, contents = plan_case(task).keys["labels"], (first.read_bytes(), second.read_bytes())
    second.write_bytes(contents[0]), first.write_bytes(contents[1])
    assert plan_case(task).keys["labels"] != key


@pytest.mark.parametrize("regions", [["ED"], ["ET"], ["ET", "NET"]])
def test_a_part_of_a_tumour_does_not_pass_for_the_whole(tmp_path, regions):
    touch(tmp_path, "P1/{}")
    for region in regions:
        write(tmp_path / f"P1/{region}_mask.nii.gz", PARTS[region])
    assert "outlines only the" in read(cases_in(tmp_path)[0])[2][0]


STRUCTURES = {
    "none": "Brain|Whole brain|BrainStem|Lateral ventricles|"
    "CTV_60|PTV60|Brain-GTV|GTV+5mm|BODY|Lens_L|OpticNrv_R"
    "|Normal tissue|White matter|non-tumor|Anatomical Structure|background|Skull",
    "tumour": "GTV|GTVp|GTV_T1|GTV2|Brain tumor|Neoplasm, Primary|Lesion 2|brainstem glioma|GBM|Mass",
    "ET": "Enhancing Lesion|ET|EnhancingTumor|ring enhancing|contrast-enhancing tumour|CE",
    "NET": "Necrosis|Non-enhancing tumour|NonEnhancing|nCET|NCR/NET|necrotic core|Nekrose",
    "ED": "Edema|PeritumoralEdema|Ödem|Surrounding non-enhancing FLAIR hyperintensity|brain oedema",
    "TC": "Tumor core|tumor without edema",
    "WT": "Whole tumour|GTV_FLAIR|FLAIR abnormality|tumor + edema|abnormal T2 signal",
    "": "Segment_1|Tissue|Label 3|ROI-1|Score",
}


@pytest.mark.parametrize("structure", STRUCTURES)
def test_structures_are_known_as_people_name_them(structure):
    found = {name: structure_named(name) for name in STRUCTURES[structure].split("|")}
    assert found == dict.fromkeys(found, structure)


def dicom_seg(source, segments):
    described = [
        highdicom.seg.SegmentDescription(number, label, codes.SCT.Tissue, code, "MANUAL")
        for number, (label, code, _) in enumerate(segments, 1)
    ]
    pixels = np.stack([PARTS[region].T for *_, region in segments], axis=-1).astype(np.uint8, order="C")
    makers = ("maker", "model", "1", "1")
    return highdicom.seg.Segmentation(
        source, pixels, "BINARY", described, uid("seg"), 99, uid("seg", 1), 1, *makers
    )


def test_a_seg_of_the_brain_alone_means_that_the_case_is_segmented(tmp_path):
    study = dicom_study(STUDY)
    write_shuffled(tmp_path, [*study, dicom_seg(study[12:24], [("Segment 1", codes.SCT.Brain, "brain")])])
    found = find_cases(tmp_path, rg.Settings())
    (case,) = found.cases
    assert case.mask is None and "the case is segmented" in case.quality.notes[0]
    assert f"the mask has no segment that is named as a tumour: {case.case_id}" in found.summary


def test_organs_beside_a_segs_tumour_are_left_out_and_its_scan_is_known(tmp_path):
    study = dicom_study(STUDY)
    segments = [
        ("Planted", codes.SCT.Neoplasm, "TC"),
        ("2", codes.SCT.Edema, "ED"),
        ("Brain", codes.SCT.Tissue, "brain"),
    ]
    (case,) = cases_in(tmp_path / "mri", [*study, dicom_seg(study[36:], segments)])
    assert_read_as(case, CORE_AND_OEDEMA)
    assert case.mask_scan == through_a_manifest(case, tmp_path).mask_scan == "FLAIR"


def write_older_slicer_file(path, segments):
    lps = np.diag([-1, -1, 1]) @ OBLIQUE[:3]
    vectors = [f"({','.join(map(str, column))})" for column in lps.T]
    lines = [
        "NRRD0004",
        "type: unsigned char",
        "dimension: 4",
        "space: left-posterior-superior",
        "encoding: raw",
    ]
    lines += [f"sizes: {len(segments)} {' '.join(map(str, SHAPE))}", "kinds: list domain domain domain"]
    lines += [f"space directions: none {' '.join(vectors[:3])}", f"space origin: {vectors[3]}"]
    lines += [f"Segment{index}_Name:={name}" for index, name in enumerate(segments)]
    voxels = np.stack([PARTS[region] for region in segments.values()]).astype(np.uint8)
    path.write_bytes("\n".join([*lines, "", ""]).encode() + voxels.tobytes("F"))


@pytest.mark.parametrize(
    ("segments", "known"),
    [
        ({"Brain": "brain", "necrosis": "NET", "edema": "WT", "enhancing": "TC"}, ALL),
        ({"Segment_1": "WT"}, ("WT",)),
        ({"Segment_1": "WT", "ventricles": "brain"}, ("WT",)),
        ({"Brain": "brain"}, None),
    ],
)
def test_an_older_slicer_file_has_a_layer_per_segment(tmp_path, segments, known):
    touch(tmp_path, "P1/{}")
    write_older_slicer_file(tmp_path / "P1/Segmentation.seg.nrrd", segments)
    (case,) = cases_in(tmp_path)
    assert (case.mask is None) == (known is None)
    if known:
        assert_read_as(case, known)


def test_a_segment_that_is_not_understood_is_doubted_and_never_named(tmp_path):
    touch(tmp_path, "P1/{}")
    write_older_slicer_file(tmp_path / "P1/Segmentation.seg.nrrd", {"tumor": "TC", "Planted": "ED"})
    (doubt,) = read(cases_in(tmp_path)[0])[2]
    assert "1 segment whose name is not understood" in doubt and "Planted" not in doubt


EVERYTHING = [rectangle(0, 0, 20, 18, plane) for plane in range(12)]
# The oedema, as a contour around the tumour and one around its core.
HOLLOW = [rectangle(2, 2, 16, 15, plane) for plane in range(2, 9)] + [
    rectangle(5, 5, 12, 12, z) for z in range(3, 8)
]
PLANNED = [("BODY", "EXTERNAL", EVERYTHING), ("CTV", "CTV", EVERYTHING), ("Hippo_L", "ORGAN", EVERYTHING)]


def test_an_rtstructs_gtv_is_read_with_its_hole_on_oblique_planes(tmp_path):
    study = dicom_study(STUDY)
    outlines = rtstruct(
        study[12], [*PLANNED, ("Planted", "GTV", HOLLOW)], StudyInstanceUID=uid(), StudyDate="20200401"
    )
    (case,) = cases_in(tmp_path / "mri", [*study, outlines])
    labels, known, doubts = read(case)
    np.testing.assert_array_equal(labels > 0, PARTS["ED"])
    assert (known, doubts, case.mask_scan) == (("WT",), [], "T1Gd")
    assert through_a_manifest(case, tmp_path).mask == case.mask


def test_an_rtstruct_is_read_without_its_series(tmp_path):
    touch(tmp_path, "mri/P1/{}")
    rois = [("GTV", "", HOLLOW[7:]), ("Edema", "ORGAN", HOLLOW), *PLANNED]
    write_shuffled(tmp_path / "drawn/P1", [rtstruct(dicom_study(STUDY)[0], rois)])
    assert_read_as(cases_in(tmp_path / "mri", masks=tmp_path / "drawn")[0], CORE_AND_OEDEMA)


@pytest.mark.parametrize("on_ct", [False, True])
def test_an_rtstruct_without_a_tumour_or_on_the_planning_ct_is_not_used(tmp_path, on_ct):
    study = dicom_study(STUDY) + dicom_series(filled(1), 8, Modality="CT", FrameOfReferenceUID=uid("ct"))
    outlines = rtstruct(study[-1], [("GTV", "GTV", HOLLOW)]) if on_ct else rtstruct(study[0], PLANNED)
    (case,) = cases_in(tmp_path, [*study, outlines])
    assert case.mask is None and "the case is segmented" in case.quality.notes[0]


@given(st.integers(0, 2**32 - 1), st.integers(3, 12))
def test_a_contour_holds_the_points_that_matplotlib_finds_inside_it(seed, corners):
    random = np.random.default_rng(seed)
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False) + random.uniform(0, 1)
    polygon = 9.3 + random.uniform(2, 14, (corners, 1)) * np.c_[np.cos(angles), np.sin(angles)]
    _fill(layer := np.zeros((20, 18, 1), np.uint8), [np.c_[polygon, np.zeros(corners)]])
    centres = np.argwhere(np.ones((20, 18)))
    inner, outer = (Polygon(polygon).contains_points(centres, radius=margin) for margin in (-0.1, 0.1))
    assert (layer.ravel() >= inner & outer).all() and (layer.ravel() <= inner | outer).all()


@pytest.mark.parametrize(
    ("name", "sidecar", "expected"),
    [
        ("P1/flair_mask", {}, "FLAIR"),
        ("P1/P1_t1_post_tumor_seg", {}, "T1Gd"),
        ("P1/flair_mask_to_t1", {}, None),
        ("P1/seg", {}, None),
        ("derivatives/x/sub-1/anat/sub-1_space-T2w_label-tumor_mask", {}, "T2"),
        (
            "derivatives/x/sub-1/anat/sub-1_mask",
            {"Sources": ["bids:raw:sub-1/anat/sub-1_ce-gd_T1w.nii.gz"]},
            "T1Gd",
        ),
    ],
)
def test_a_masks_name_or_sidecar_tells_its_scan(tmp_path, name, sidecar, expected):
    touch(tmp_path / "mri", "sub-1/anat/sub-1_{}" if "sub-" in name else "P1/{}", "T1w ce-gd_T1w T2w FLAIR")
    touch(tmp_path / "mri", "{}", name, **sidecar)
    (case,) = cases_in(tmp_path / "mri")
    assert case.mask and case.mask_scan == through_a_manifest(case, tmp_path).mask_scan == expected


def test_a_manifest_understands_plain_columns_and_names_the_unused(tmp_path):
    touch(tmp_path, "{}", "a b c d")
    header = "case_id,path_t1,T2 file,ground truth file,mask_scan,necrosis,second reader\n"
    (tmp_path / "list.csv").write_text(f"{header}P1,a.nii.gz,b.nii.gz,c.nii.gz,t2w,yes,d.nii.gz")
    found = find_cases(tmp_path / "list.csv", rg.Settings())
    assert stems(found.cases[0]) == {"T1": "a", "T2": "b", "mask": "c"} and found.cases[0].mask_scan == "T2"
    assert "Not used: the manifest's column 'second reader'," in found.summary
    (tmp_path / "list.csv").write_text(f"{header}P1,a.nii.gz,b.nii.gz,c.nii.gz,DWI,yes,")
    with pytest.raises(rg.InputError, match="row 1, mask_scan: expected one of"):
        cases_in(tmp_path / "list.csv")


def test_masks_in_a_folder_beat_others_and_what_does_not_pair_is_said(tmp_path):
    for name in ("P1", "P1_b", "P2", "P3"):
        touch(tmp_path, f"mri/{name}/{{}}", "t1 seg" if name != "P3" else "t1")
    touch(tmp_path, "drawn/{}", "p1 P1_b_pred P2_postop P22 P2/P3")
    labels = {"background": 0, "whole tumor": [1, 2, 3], "tumor core": [1, 3], "enhancing tumor": [3]}
    (tmp_path / "drawn/dataset.json").write_text(
        json.dumps({"labels": labels, "regions_class_order": [1, 2, 3]})
    )
    found = find_cases(tmp_path / "mri", rg.Settings(), tmp_path / "drawn")
    assert [stems(case).get("mask") for case in found.cases] == ["p1", "P1_b_pred", "seg", None]
    assert [case.label_scheme for case in found.cases] == ["decathlon", "decathlon", None, None]
    assert (
        "P22.nii.gz, P2_postop.nii.gz, P3.nii.gz" in found.summary
        and "no mask for 2 cases: P2, P3" in found.summary
    )
    with pytest.raises(rg.InputError, match="no mask that is named after a case"):
        cases_in(tmp_path / "mri/P1", masks=tmp_path / "drawn/P2")


def test_a_mask_may_be_named_after_a_dicom_patient_who_has_one_study(tmp_path):
    datasets = dicom_study(STUDY, PatientID="H1", PatientName="Doe^Jane")
    datasets += [
        one for day in ("20200101", "20200601") for one in dicom_study(STUDY, PatientID="H2", StudyDate=day)
    ]
    touch(tmp_path, "drawn/{}", "Doe^Jane H2")
    write_shuffled(tmp_path / "mri", datasets)
    found = find_cases(tmp_path / "mri", rg.Settings(), tmp_path / "drawn")
    assert [(case.mask.name, "H1" in case.aliases) for case in found.cases if case.mask] == [
        ("*^*.nii.gz", True)
    ]
    assert "holds 1 mask that" in found.summary and "H2" not in found.summary


def test_extract_measures_the_masks_in_a_folder_and_keeps_its_path_private(tmp_path):
    phantom, drawn, out = make_phantom(0, spacing=3), tmp_path / "Planted", tmp_path / "out"
    phantom.write(tmp_path / "mri/P1")
    labels = phantom.labels
    for region in ("WT", "ET"):
        write_volume(
            drawn / f"P1_{region}.nii.gz", labels.with_data(labels.mask(REGIONS[region]).astype(np.uint8))
        )
    options = {"masks": drawn, "config": rg.Settings(preprocess={"spacing_mm": 3})}
    assert rg.check(tmp_path / "mri", **options).cases[0].mask.regions == ("ET", "WT")
    with pytest.raises(rg.InputError, match="never written to"):
        rg.extract(tmp_path / "mri", drawn / "out", **options)
    volumes = rg.extract(tmp_path / "mri", out, jobs=1, **options).features.loc["P1"]
    assert volumes["volume_ET_ml"] == pytest.approx(labels.mask([4]).sum() * labels.grid.voxel_ml)
    assert np.isnan(volumes["volume_ED_ml"]) and len(list(drawn.iterdir())) == 2
    assert {
        path.parent.name for path in out.rglob("*.*") if path.is_file() and b"Planted" in path.read_bytes()
    } == {"private"}
