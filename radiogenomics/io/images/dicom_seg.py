"""A segmentation as DICOM SEG, on the series that it was drawn on."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import highdicom
import numpy as np
from pydicom import Dataset, dcmread
from pydicom.sr.coding import Code
from pydicom.uid import ExplicitVRLittleEndian, generate_uid
from pydicom.valuerep import DA, TM

from radiogenomics import __version__
from radiogenomics.core.case import Scan
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Grid, LabelMap
from radiogenomics.core.regions import ED, ET, NET
from radiogenomics.io.files import replacing
from radiogenomics.io.images.stored import LPS_TO_RAS
from radiogenomics.preprocess.resample import resample_labels

ABNORMAL_STRUCTURE = Code("49755003", "SCT", "Morphologically Abnormal Structure")
NEOPLASM = Code("108369006", "SCT", "Neoplasm")
BRAIN = Code("12738006", "SCT", "Brain")
SEGMENTS = {
    NET: ("Non-enhancing tumour", NEOPLASM),
    ED: ("Edema", Code("79654002", "SCT", "Edema")),
    ET: ("Enhancing tumour", Code("C113842", "NCIt", "Enhancing Lesion")),
}
# The standard asks only that these be present. Anonymisers remove them, or leave what their parser refuses.
MAY_BE_EMPTY: dict[str, Callable[[Any], object]] = {
    **dict.fromkeys(("PatientID", "PatientName", "AccessionNumber", "StudyID"), str),
    **dict.fromkeys(("PatientBirthDate", "StudyDate"), DA),
    "StudyTime": TM,
    "PatientSex": highdicom.PatientSexValues,
}
SERIES_NUMBER = 9001


def write_dicom_seg(
    path: Path,
    labels: LabelMap,
    scan: Scan,
    colours: dict[int, tuple[int, int, int]],
    *,
    whole_only: bool,
    automatic: bool,
) -> None:
    """One binary segment for each label that is present. `whole_only` says that the mask knows no subregions.

    The file carries the source's patient and study identifiers.
    """
    try:
        with warnings.catch_warnings(action="ignore"):  # they would quote the headers' values
            sources = _read_sources(scan)
            frames = np.stack([_frame(labels, s, n) for s in sources for n in _frame_numbers(s)])
            present = [label for label in SEGMENTS if (frames == label).any()]
            numbers = np.zeros(max(SEGMENTS) + 1, np.uint8)
            numbers[present] = range(1, len(present) + 1)
            descriptions = [
                _describe(
                    number,
                    *(("Whole tumour", NEOPLASM) if whole_only else SEGMENTS[label]),
                    colours[label],
                    automatic,
                )
                for number, label in enumerate(present, 1)
            ]
            segmentation = _assemble(sources, numbers[frames], descriptions)
            with replacing(path) as partial:
                segmentation.save_as(partial)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        # highdicom's own message may quote a header.
        raise InputError(
            f"the headers of {scan.name} lack or contradict what a DICOM SEG refers to"
        ) from error


def _read_sources(scan: Scan) -> list[Dataset]:
    sources = [dcmread(path, force=True) for path in scan.paths]
    for source in sources:
        for keyword in MAY_BE_EMPTY:
            if not _is_valid(keyword, source.get(keyword)):
                source.pop(keyword, None)
                setattr(source, keyword, "")
        if not source.get("FrameOfReferenceUID"):
            source.FrameOfReferenceUID = generate_uid(entropy_srcs=[source.SeriesInstanceUID])
    return sorted(sources, key=lambda source: int(source.get("InstanceNumber") or 0))


def _is_valid(keyword: str, value: object) -> bool:
    try:
        MAY_BE_EMPTY[keyword](value)
    except ValueError, TypeError, AttributeError:
        return False
    return value is not None


def _frame_numbers(source: Dataset) -> list[int | None]:
    multiframe = "PerFrameFunctionalGroupsSequence" in source
    return list(range(1, int(source.NumberOfFrames) + 1)) if multiframe else [None]


def _frame(labels: LabelMap, source: Dataset, number: int | None) -> np.ndarray:
    """The labels at a frame's pixels. Its own header places it, so gaps and tilts do no harm."""
    affine = highdicom.spatial.PixelToReferenceTransformer.for_image(source, number).affine
    return resample_labels(labels, Grid((source.Columns, source.Rows, 1), LPS_TO_RAS @ affine)).data[..., 0].T


def _describe(
    number: int, name: str, kind: Code, colour: tuple[int, int, int], automatic: bool
) -> highdicom.seg.SegmentDescription:
    network = highdicom.AlgorithmIdentificationSequence(
        "radiogenomics", Code("123110", "DCM", "Artificial Intelligence"), __version__
    )
    return highdicom.seg.SegmentDescription(
        segment_number=number,
        segment_label=name,
        segmented_property_category=ABNORMAL_STRUCTURE,
        segmented_property_type=kind,
        algorithm_type="AUTOMATIC" if automatic else "MANUAL",
        algorithm_identification=network if automatic else None,
        anatomic_regions=[BRAIN],
        display_color=highdicom.color.CIELabColor.from_rgb(*colour),
    )


def _assemble(
    sources: list[Dataset], frames: np.ndarray, descriptions: list[highdicom.seg.SegmentDescription]
) -> Dataset:
    return highdicom.seg.Segmentation(
        source_images=sources,
        pixel_array=frames,
        segmentation_type="BINARY",
        segment_descriptions=descriptions,
        series_instance_uid=highdicom.UID(),
        series_number=SERIES_NUMBER,
        sop_instance_uid=highdicom.UID(),
        instance_number=1,
        manufacturer="radiogenomics",
        manufacturer_model_name="radiogenomics",
        software_versions=__version__,
        device_serial_number="none",
        series_description="Tumour segmentation, for research only",
        transfer_syntax_uid=ExplicitVRLittleEndian,
    )
