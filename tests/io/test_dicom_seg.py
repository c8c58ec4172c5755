from dataclasses import replace

import highdicom
import numpy as np
import pandas as pd
import pytest

from pipelines.benchmarks.dicom_export import dicom_series, dicom_study, write_shuffled
from radiogenomics import InputError, Settings, extract
from radiogenomics.core.case import Quality, Scan
from radiogenomics.core.image import LabelMap
from radiogenomics.io.images.dicom_seg import write_dicom_seg
from radiogenomics.io.images.masks import read_mask
from radiogenomics.io.images.volumes import file_scan, read_image, write_volume
from radiogenomics.preprocess.linear import motion
from radiogenomics.preprocess.resample import resample_labels
from radiogenomics.report.qc_picture import LABEL_COLOURS
from radiogenomics.study.phantoms import make_phantom

LABELS = {"Non-enhancing tumour": 1, "Edema": 2, "Enhancing tumour": 4, "Whole tumour": 2}
OBLIQUE = motion(np.array([5, -8, 3, 0.2, -0.1, 0.3, *[0] * 6]), np.zeros(3)) @ np.diag([0.9, 1.1, 4, 1])


def on_source(path, slices):
    """The labels on each source slice, as a workstation finds them."""
    segmentation = highdicom.seg.segread(path)
    numbers = segmentation.get_pixels_by_source_instance(
        [dataset.SOPInstanceUID for dataset in slices],
        combine_segments=True,
        assert_missing_frames_are_empty=True,
    )
    return np.array([0, *(LABELS[segment.SegmentLabel] for segment in segmentation.SegmentSequence)])[
        numbers
    ].T


def export(folder, labels, slices, whole_only=False):
    write_shuffled(folder / "in", slices)
    scan = Scan(tuple((folder / "in").iterdir()), "T1Gd", dicom_series="1")
    write_dicom_seg(folder / "seg.dcm", labels, scan, LABEL_COLOURS, whole_only=whole_only, automatic=True)
    return folder / "seg.dcm"


def speckles(affine, values=(0, 1, 2, 4)):
    data = np.random.default_rng(0).choice(values, (13, 11, 7)).astype(np.uint8)
    data[..., 0] = 0
    return LabelMap(data, affine)


@pytest.mark.parametrize(
    "affine", [np.diag([-1, -1, 3, 1.0]), np.diag([1, 1, -3, 1.0])[:, [1, 2, 0, 3]], OBLIQUE]
)
def test_the_mask_comes_back_voxel_for_voxel(tmp_path, affine):
    labels = speckles(affine)
    slices = dicom_series(labels, 2)
    path = export(tmp_path, labels.canonical(), slices)
    np.testing.assert_array_equal(on_source(path, slices), labels.data)
    ours = read_mask(replace(file_scan(path), dicom_series="1"), None, Quality()).labels
    np.testing.assert_array_equal(resample_labels(ours, labels.grid).data, labels.data)


def test_a_series_with_a_gap_and_without_optional_headers(tmp_path):
    labels = speckles(OBLIQUE, (0, 2))
    slices = dicom_series(labels, 2)
    del slices[3]
    for dataset in slices:
        del dataset.PatientBirthDate, dataset.PatientSex, dataset.StudyID, dataset.AccessionNumber
    path = export(tmp_path, labels, slices, whole_only=True)
    np.testing.assert_array_equal(on_source(path, slices), np.delete(labels.data, 3, axis=2))
    assert highdicom.seg.segread(path).SegmentSequence[0].SegmentLabel == "Whole tumour"


@pytest.mark.parametrize(
    "fields",
    [
        {"PatientSex": "0000"},
        {"PatientBirthDate": "00000000", "StudyTime": "99"},
        {"FrameOfReferenceUID": ""},
    ],
)
@pytest.mark.filterwarnings("ignore:Invalid value")
def test_what_an_anonymiser_left_does_not_stop_it(tmp_path, fields):
    labels = speckles(OBLIQUE)
    slices = dicom_series(labels, 2, **fields)
    np.testing.assert_array_equal(on_source(export(tmp_path, labels, slices), slices), labels.data)


def test_a_source_that_is_one_multiframe_file(tmp_path):
    labels = speckles(OBLIQUE)
    slices = dicom_series(labels, 2, SeriesDate="20200301", SeriesTime="120000", ReferringPhysicianName="")
    source = highdicom.legacy.LegacyConvertedEnhancedMRImage(slices, highdicom.UID(), 3, highdicom.UID(), 1)
    path = export(tmp_path, labels, [source])
    ours = read_mask(replace(file_scan(path), dicom_series="1"), None, Quality()).labels
    np.testing.assert_array_equal(resample_labels(ours, labels.grid).data, labels.data)


def test_unusable_headers_are_named_without_their_values(tmp_path):
    slices = dicom_series(speckles(OBLIQUE), 2)
    del slices[2].ImagePositionPatient
    with pytest.raises(InputError, match="headers of T1Gd"):
        export(tmp_path, speckles(OBLIQUE), slices)
    assert not (tmp_path / "seg.dcm").exists()


def test_extract_writes_it_to_private_and_keeps_it_current(tmp_path):
    phantom, out = make_phantom(0, spacing=3), tmp_path / "out"
    datasets = dicom_study(phantom.images)
    write_shuffled(tmp_path / "mri" / "dicom", datasets)
    phantom.write(tmp_path / "mri" / "nifti")
    slices = [dataset for dataset in datasets if "ContrastBolusAgent" in dataset]

    def run(wanted):
        chosen = {"preprocess": {"spacing_mm": 3}, "pages": {"dicom_seg": wanted}}
        return extract(tmp_path / "mri", out, config=Settings.model_validate(chosen), jobs=1)

    (case,) = set(run(False).statuses) - {"nifti"}
    assert not list(out.rglob("*.dcm"))
    write_volume(out / "cases" / case / "segmentation_corrected.nii.gz", phantom.labels)
    assert run(True).unused == ["nifti: no DICOM SEG was written, because the T1Gd is not DICOM."]
    path = out / "private" / "dicom_seg" / f"{case}.dcm"
    assert list(out.rglob("*.dcm")) == [path]
    assert highdicom.seg.segread(path).PatientName == "Planted^Name"
    np.testing.assert_array_equal(on_source(path, slices), phantom.labels.data)
    stored = read_image(file_scan(out / "cases" / case / "segmentation.nii.gz"), Quality())
    np.testing.assert_array_equal(stored.canonical().data, phantom.labels.data)
    assert "Planted" not in (out / "cases" / case / "report.html").read_text()
    assert "not DICOM" in pd.read_csv(out / "cases.csv", index_col="case_id").at["nifti", "notes"]
    run(False)
    assert not path.exists()
