import gzip
from pathlib import Path

import highdicom
import nibabel
import numpy as np
import pytest
from pydicom.sr.codedict import codes
from pydicom.uid import ImplicitVRLittleEndian, RLELossless
from scipy.spatial.transform import Rotation

from pipelines.benchmarks.dicom_export import PROTOCOLS, dicom_series, dicom_study, uid, write_shuffled
from radiogenomics import InputError, Settings
from radiogenomics.cohort.linking import join_labels
from radiogenomics.cohort.studies import studies_left_out
from radiogenomics.core.case import Quality
from radiogenomics.core.image import Grid, Image, LabelMap
from radiogenomics.io.images.masks import read_mask
from radiogenomics.io.images.volumes import read_image, read_series, write_volume
from radiogenomics.io.sources.discovery import find_cases
from radiogenomics.io.sources.manifest import write_manifest


def ramp(angles=(0.1, -0.2, 0.05), flip=1, shear=0):
    """Linear in world coordinates, so that any voxel out of place shows."""
    affine = np.eye(4)
    affine[:3, :3] = Rotation.from_rotvec(angles).as_matrix() @ [[2, 0, 0], [0, 3, shear], [0, 0, 10 * flip]]
    affine[:3, 3] = (-8, 5, -40)
    image = Image(np.zeros((10, 8, 12), np.float32), affine)
    return image.with_data(expected(image))


def expected(image):
    points = image.grid.to_world(np.moveaxis(np.indices(image.grid.shape), 0, -1))
    return (points @ [7, 11, 13] + 5000).astype(np.float32)


IMAGE = ramp()
STUDY = dict.fromkeys(PROTOCOLS, IMAGE)


def cases_of(folder, datasets=()):
    write_shuffled(folder, list(datasets))
    return find_cases(folder, Settings()).cases


def chosen(case):
    return {role: int(scan.name.split()[1]) for role, scan in case.inputs.items()}


@pytest.mark.parametrize(
    "image", [IMAGE, ramp(flip=-1), ramp((0, np.pi / 2, 0)), ramp((np.pi / 2, 0, 0.3), -1)]
)
def test_every_voxel_of_a_shuffled_series_lands_in_its_place(tmp_path, image):
    (case,) = cases_of(tmp_path, dicom_series(image, 2, **PROTOCOLS["T2"]))
    read = read_image(case.scans["T2"], quality := Quality())
    assert read.data.size == image.data.size and quality == Quality()
    np.testing.assert_allclose(read.data, expected(read), atol=0.6)


def in_one_file(image, number, **fields):
    slices = dicom_series(image, number, **fields)
    whole = highdicom.legacy.LegacyConvertedEnhancedMRImage(slices, uid(number), number, uid(number, 1), 1)
    whole.SeriesDescription = fields["SeriesDescription"]
    return whole


@pytest.mark.parametrize("named", [True, False])
def test_a_study_of_multiframe_files_is_told_apart_by_name_or_by_timing(tmp_path, named):
    image = Image(np.zeros((10, 8, 24), np.float32), IMAGE.affine)
    image, hidden = image.with_data(expected(image)), {} if named else {"SeriesDescription": "series"}
    files = [in_one_file(image, n, **fields | hidden) for n, fields in enumerate(PROTOCOLS.values(), 2)]
    (case,) = cases_of(tmp_path, files)
    assert chosen(case) == {"T1": 2, "T1Gd": 3, "T2": 4, "FLAIR": 5}
    read = read_image(case.scans["T2"], Quality())
    assert read.data.size == image.data.size
    np.testing.assert_allclose(read.data, expected(read), atol=0.6)


@pytest.mark.filterwarnings("ignore:The DICOM readers")
def test_a_philips_enhanced_file_is_a_t1_where_nibabel_places_it(tmp_path):
    from nibabel.nicom.dicomwrappers import wrapper_from_file

    packed = Path(nibabel.__file__).parent / "nicom/tests/data/philips_mprage.dcm.gz"
    (tmp_path / "IM1").write_bytes(gzip.decompress(packed.read_bytes()))
    (case,) = cases_of(tmp_path)
    theirs = wrapper_from_file(tmp_path / "IM1")
    corners = Grid(theirs.image_shape, np.diag([-1, -1, 1, 1]) @ theirs.affine).corners
    ours = read_image(case.scans["T1"], Quality()).grid.corners
    assert np.linalg.norm(corners[:, None] - ours, axis=2).min(axis=1).max() < 0.01


@pytest.mark.parametrize("flip", [1, -1])
@pytest.mark.parametrize("missing", [[1], [5, 6], [10]])
def test_missing_slices_are_flagged_and_the_rest_stay_in_place(tmp_path, missing, flip):
    slices = dicom_series(ramp(flip=flip), 2, **PROTOCOLS["T2"])
    (case,) = cases_of(tmp_path, [dataset for index, dataset in enumerate(slices) if index not in missing])
    assert f"missing slices: a gap of {10 * len(missing) + 10}.0 mm" in case.quality.doubts[0]
    read = read_image(case.scans["T2"], Quality())
    assert read.data.size == IMAGE.data.size
    np.testing.assert_allclose(read.data, expected(read), atol=0.6)


def test_a_tilted_stack_is_resampled(tmp_path):
    (case,) = cases_of(tmp_path, dicom_series(ramp(shear=3), 2, **PROTOCOLS["T2"]))
    read = read_image(case.scans["T2"], quality := Quality())
    inside = read.data > 3000
    np.testing.assert_allclose(read.data[inside], expected(read)[inside], atol=0.7)
    assert inside.sum() == IMAGE.data.size and "sheared" in quality.notes[0]


def test_copied_files_and_repeated_slices_count_once(tmp_path):
    slices = dicom_series(IMAGE, 2, **PROTOCOLS["T2"], AcquisitionNumber=2)
    spoilt = dicom_series(IMAGE.with_data(IMAGE.data * 0), 2, **PROTOCOLS["T2"])
    (case,) = cases_of(tmp_path, slices + slices[:5] + spoilt[3:6])
    assert case.quality.notes == ["series 2 (T2) repeats 3 slices; took the latest"]
    read = read_image(case.scans["T2"], Quality())
    np.testing.assert_allclose(read.data, expected(read), atol=0.6)


@pytest.mark.parametrize("syntax", [ImplicitVRLittleEndian, RLELossless])
def test_other_transfer_syntaxes_and_rescaling(tmp_path, syntax):
    slices = dicom_series(IMAGE, 2, **PROTOCOLS["T2"], RescaleSlope=2, RescaleIntercept=10)
    for dataset in slices:
        dataset.compress(syntax) if syntax.is_compressed else setattr(
            dataset.file_meta, "TransferSyntaxUID", syntax
        )
    read = read_image(cases_of(tmp_path, slices)[0].scans["T2"], Quality())
    np.testing.assert_allclose(read.data, 2 * expected(read) + 10, atol=1.2)


def test_a_truncated_file_fails_the_series_without_naming_a_path(tmp_path):
    (case,) = cases_of(tmp_path, dicom_series(IMAGE, 2, **PROTOCOLS["T2"]))
    path = case.scans["T2"].paths[4]
    path.write_bytes(path.read_bytes()[:-50])
    with pytest.raises(InputError, match=r"^series 2 \(T2\)[^/]*truncated[^/]*$"):
        read_image(case.scans["T2"], Quality())


def test_the_right_series_are_chosen_from_an_untidy_study(tmp_path):
    extras = {
        1: {"SeriesDescription": "3-pl loc", "RepetitionTime": 7, "EchoTime": 2},
        6: PROTOCOLS["FLAIR"],
        7: PROTOCOLS["T1Gd"] | {"ImageType": ["DERIVED", "SECONDARY", "MPR"]},
        8: {"SeriesDescription": "AX T2* GRE", "RepetitionTime": 600, "EchoTime": 20},
        9: PROTOCOLS["T2"] | {"SeriesDescription": "SAG T2", "BodyPartExamined": "CSPINE"},
        10: PROTOCOLS["T1"] | {"ImageType": ["ORIGINAL", "PRIMARY", "P"]},
        11: PROTOCOLS["T1"] | {"Modality": "CT"},
    }
    others = [
        dataset for number, fields in extras.items() for dataset in dicom_series(IMAGE, number, **fields)
    ]
    (case,) = cases_of(tmp_path, dicom_study(STUDY) + others)
    assert chosen(case) == {"T1": 2, "T1Gd": 3, "T2": 4, "FLAIR": 6}
    assert "FLAIR: chose series 6 (FLAIR) over series 5 (FLAIR)" in case.quality.notes
    assert not case.quality.doubts


@pytest.mark.parametrize(
    "fields", [{"SeriesDescription": ""}, {"ContrastBolusAgent": "Gd"}, {"EchoTime": None}]
)
def test_either_names_or_headers_suffice(tmp_path, fields):
    assert chosen(cases_of(tmp_path, dicom_study(STUDY, **fields))[0]) == {
        "T1": 2,
        "T1Gd": 3,
        "T2": 4,
        "FLAIR": 5,
    }


def test_the_long_echo_of_a_double_echo_is_the_t2(tmp_path):
    fields = {"SeriesDescription": "pd+t2_tse_tra", "RepetitionTime": 3000}
    short = dicom_series(IMAGE.with_data(IMAGE.data * 0), 2, **fields, EchoTime=14, EchoNumbers=1)
    (case,) = cases_of(tmp_path, short + dicom_series(IMAGE, 2, **fields, EchoTime=95, EchoNumbers=2))
    assert read_image(case.scans["T2"], Quality()).data.min() > 0


def test_a_perfusion_series_keeps_its_time_axis(tmp_path):
    frames = []
    for frame in range(16):
        fields = {"SeriesDescription": "ep2d_perf", "RepetitionTime": 1500, "EchoTime": 30}
        frames += dicom_series(
            IMAGE.with_data(IMAGE.data * 0 + frame), 9, **fields, AcquisitionNumber=frame + 1
        )
    for number, dataset in enumerate(frames, 1):
        dataset.InstanceNumber = number
    series = read_series(cases_of(tmp_path, dicom_study(STUDY) + frames)[0].scans["DSC"], Quality())
    assert series.image.data[0, 0, 0].tolist() == list(range(16))
    assert series.sidecar["RepetitionTime"] == 1.5 and series.sidecar["EchoTime"] == 0.03


def test_a_dicom_seg_is_read_by_the_names_of_its_segments(tmp_path):
    study = dicom_study(STUDY)
    regions = np.zeros(IMAGE.data.shape, np.uint8)
    regions[1:4, 2:5, 3:5], regions[5:7, 1:3, 8:9] = 1, 2
    described = [
        highdicom.seg.SegmentDescription(number, name, codes.SCT.Tissue, codes.SCT.Neoplasm, "MANUAL")
        for number, name in enumerate(["Enhancing", "Edema"], 1)
    ]
    makers = ("maker", "model", "1", "1")
    segmentation = highdicom.seg.Segmentation(
        study[12:24], regions.T.copy(), "BINARY", described, uid("seg"), 99, uid("seg", 1), 1, *makers
    )
    (case,) = cases_of(tmp_path, [*study, segmentation])
    labels = read_mask(case.mask, None, Quality()).labels
    for ours, theirs in ((4, 1), (2, 2)):
        places = IMAGE.grid.to_indices(labels.grid.to_world(np.argwhere(labels.data == ours)))
        assert sorted(np.round(places).tolist()) == np.argwhere(regions == theirs).tolist()


def test_pseudonyms_are_stable_and_labels_join_by_folder_id_or_name(tmp_path):
    patients = {"Müller Jörg": ("H001", "Müller^Jörg"), "Wang Li": ("H002", "王^丽")}
    for folder, (number, name) in patients.items():
        write_shuffled(
            tmp_path / "mri" / folder / "DICOM", dicom_study(STUDY, PatientID=number, PatientName=name)
        )
    write_volume(tmp_path / "mri/Wang Li/seg.nii.gz", LabelMap(np.ones((2, 2, 2), np.uint8), np.eye(4)))
    found = find_cases(tmp_path / "mri", Settings())
    (alone,) = find_cases(tmp_path / "mri/Wang Li", Settings()).cases
    assert [case.case_id for case in found.cases if case.mask] == [alone.case_id]
    assert not any(word in repr(found.patients) for word in ("ller", "Wang", "H00"))
    for key in ("Wang Li", "H002", "王 丽"):
        (tmp_path / "labels.csv").write_text(f"who,y\n{key},a\nDICOM,b\n", encoding="utf-8")
        join = join_labels(found.ids, tmp_path / "labels.csv", "y", aliases=found.aliases)
        assert join.labels.to_dict() == {alone.case_id: "a"}


def test_anonymised_patients_with_one_id_are_kept_apart(tmp_path):
    datasets = []
    for name, sequences in (("a", ["T1", "T1Gd"]), ("b", ["T2", "FLAIR"])):
        fields = {"PatientID": "ANON", "PatientName": "Anonymous", "StudyInstanceUID": uid(name)}
        datasets += dicom_study(dict.fromkeys(sequences, IMAGE), **fields)
    assert len({case.patient_id for case in cases_of(tmp_path, datasets)}) == 2


def test_studies_are_joined_within_the_window_only_and_one_is_trained_on(tmp_path):
    early, late = (dict.fromkeys(names, IMAGE) for names in (["T1", "T1Gd", "T2"], ["FLAIR"]))
    visits = {"20200101": early, "20200120": late, "20200301": early, "20200303": late, "20200601": STUDY}
    datasets = [dataset for day, images in visits.items() for dataset in dicom_study(images, StudyDate=day)]
    cases = sorted(cases_of(tmp_path, datasets), key=lambda case: case.acquired)
    assert [len(case.scans) for case in cases] == [3, 1, 4, 4]
    assert cases[2].quality.doubts == ["FLAIR came from another study, 2 days later"]
    assert set(studies_left_out(case.study for case in cases)) == {
        cases[index].case_id for index in (0, 1, 3)
    }


def test_a_manifest_keeps_the_choice_of_series_or_overrides_it(tmp_path):
    (case,) = cases_of(tmp_path / "mri", dicom_study(STUDY) + dicom_series(IMAGE, 6, **PROTOCOLS["FLAIR"]))
    manifest = tmp_path / "list.csv"
    write_manifest(manifest, [case], manifest.parent)
    assert find_cases(manifest, Settings()).cases[0].scans == case.scans
    manifest.write_text(manifest.read_text().replace(case.scans["FLAIR"].dicom_series, "5"))
    assert chosen(find_cases(manifest, Settings()).cases[0])["FLAIR"] == 5


def test_converted_copies_go_under_the_studys_pseudonym(tmp_path):
    write_shuffled(tmp_path / "Planted Name/dicom", dicom_study(STUDY))
    write_volume(tmp_path / "Planted Name/Planted_t1.nii.gz", IMAGE)
    (case,) = find_cases(tmp_path, Settings()).cases
    assert case.case_id.startswith("case-") and case.scans["T1"].name == "*_t1.nii.gz"


def test_images_beside_two_studies_are_neither_guessed_at_nor_named_after_the_patient(tmp_path):
    for name, files in (("Planted A", ["seg"]), ("Planted B", ["t1", "seg"])):
        for day in ("20200101", "20200601"):
            write_shuffled(tmp_path / name / day, dicom_study(STUDY, PatientID=name[-1], StudyDate=day))
        for file in files:
            write_volume(tmp_path / name / f"{file}.nii.gz", IMAGE)
    found = find_cases(tmp_path, Settings())
    assert len(found.cases) == 5 and "Planted" not in repr(found.patients)
    assert [case.case_id[-7:] for case in found.cases if case.mask] == ["-images"]
    assert tmp_path / "Planted A/seg.nii.gz" in found.unused
