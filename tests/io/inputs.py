"""Small inputs as scanners, planning systems and pipelines leave them."""

import json
from copy import deepcopy

import numpy as np
from pydicom import Dataset
from pydicom.dataset import FileMetaDataset
from pydicom.uid import EnhancedMRImageStorage, ExplicitVRLittleEndian, RTStructureSetStorage
from scipy.spatial.transform import Rotation

from pipelines.benchmarks.dicom_export import PROTOCOLS, RAS_TO_LPS, dicom_series, uid, write_shuffled
from radiogenomics import Settings
from radiogenomics.core.image import Image
from radiogenomics.io.sources.discovery import find_cases
from radiogenomics.io.sources.manifest import write_manifest

SHAPE = (20, 18, 12)
OBLIQUE = np.eye(4)
OBLIQUE[:3] = np.c_[Rotation.from_rotvec((0.3, -0.2, 0.1)).as_matrix() * [2, 3, 10], (-8, 5, -40)]


def filled(value):
    return Image(np.full(SHAPE, value, np.float32), OBLIQUE)


STUDY = dict.fromkeys(PROTOCOLS, filled(1))


def touch(root, pattern, names="t1 t1ce t2 flair", **sidecar):
    paths = [root / f"{pattern.format(name)}.nii.gz" for name in names.split()]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        if sidecar:
            path.with_name(path.name.replace(".nii.gz", ".json")).write_text(json.dumps(sidecar))
    return paths


def cases_in(folder, datasets=(), masks=None):
    if datasets:
        write_shuffled(folder, list(datasets))
    return find_cases(folder, Settings(), masks).cases


def stems(case):
    return {role: scan.paths[0].name.removesuffix(".nii.gz") for role, scan in case.inputs.items()}


def through_a_manifest(case, folder):
    write_manifest(folder / "list.csv", [case], folder)
    return cases_in(folder / "list.csv")[0]


def item(**fields):
    dataset = Dataset()
    dataset.update(fields)
    return dataset


def enhanced(number, description, kinds, repetition=3000):
    """One multi-frame file. Each kind is the value of its voxels, its echo time and its Frame Type."""
    slices = dicom_series(filled(0), number, SeriesDescription=description)
    whole, frames, pixels = deepcopy(slices[0]), [], []
    for place, source in enumerate(slices, 1):
        for index, (value, echo, frame_type) in enumerate(kinds, 1):
            content = item(StackID="1", InStackPositionNumber=place, DimensionIndexValues=[1, place, index])
            frames.append(
                item(
                    FrameContentSequence=[content],
                    PlanePositionSequence=[item(ImagePositionPatient=source.ImagePositionPatient)],
                    PlaneOrientationSequence=[item(ImageOrientationPatient=source.ImageOrientationPatient)],
                    PixelMeasuresSequence=[item(PixelSpacing=source.PixelSpacing, SliceThickness=10)],
                    MREchoSequence=[item(EffectiveEchoTime=echo)],
                    MRImageFrameTypeSequence=[item(FrameType=frame_type.split("\\"))],
                )
            )
            pixels.append(source.pixel_array + value + place)
    for keyword in ("ImagePositionPatient", "ImageOrientationPatient", "PixelSpacing", "SliceThickness"):
        delattr(whole, keyword)
    whole.set_pixel_data(np.stack(pixels), "MONOCHROME2", 16)
    whole.SOPClassUID, whole.ImageType = EnhancedMRImageStorage, ["ORIGINAL", "PRIMARY", "T1", "MIXED"]
    timing = item(MRTimingAndRelatedParametersSequence=[item(RepetitionTime=repetition)])
    whole.SharedFunctionalGroupsSequence, whole.PerFrameFunctionalGroupsSequence = [timing], frames
    return whole


def rectangle(left, top, right, bottom, plane):
    """A contour along the edges of these voxels of OBLIQUE; the ends are left out, as in a slice."""
    corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
    return np.array([(x - 0.5, y - 0.5, plane) for x, y in corners])


def rtstruct(source, rois, **fields):
    """Each ROI is a name, a type, and contours in OBLIQUE's voxels."""
    dataset = item(SOPClassUID=RTStructureSetStorage, SOPInstanceUID=uid(rois), Modality="RTSTRUCT")
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    for keyword in ("PatientID", "PatientName", "PatientBirthDate", "StudyDate", "StudyInstanceUID"):
        dataset[keyword] = deepcopy(source[keyword])
    dataset.update({"SeriesInstanceUID": uid("outlines"), "SeriesNumber": 90} | fields)
    study = item(RTReferencedSeriesSequence=[item(SeriesInstanceUID=source.SeriesInstanceUID)])
    dataset.ReferencedFrameOfReferenceSequence = [item(RTReferencedStudySequence=[study])]
    dataset.StructureSetROISequence, dataset.ROIContourSequence, dataset.RTROIObservationsSequence = (
        [],
        [],
        [],
    )
    for number, (name, kind, contours) in enumerate(rois, 1):
        points = [
            (np.c_[contour, np.ones(len(contour))] @ (RAS_TO_LPS @ OBLIQUE)[:3].T) for contour in contours
        ]
        drawn = [
            item(ContourGeometricType="CLOSED_PLANAR", ContourData=p.round(4).ravel().tolist())
            for p in points
        ]
        space = source.FrameOfReferenceUID
        dataset.StructureSetROISequence.append(
            item(ROINumber=number, ROIName=name, ReferencedFrameOfReferenceUID=space)
        )
        dataset.ROIContourSequence.append(item(ReferencedROINumber=number, ContourSequence=drawn))
        dataset.RTROIObservationsSequence.append(item(ReferencedROINumber=number, RTROIInterpretedType=kind))
    return dataset
