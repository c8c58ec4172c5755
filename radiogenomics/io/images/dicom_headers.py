"""The few fields of a DICOM header that sort files into series and tell sequences apart."""

import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from statistics import median_low
from sys import intern
from typing import Any

from pydicom import Dataset
from pydicom.datadict import tag_for_keyword
from pydicom.filereader import read_partial

from radiogenomics.io.images.dicom_frames import read_frame_fields

_KEYWORDS = (
    *("ImageType", "SOPInstanceUID", "StudyDate", "SeriesDate", "AccessionNumber", "Modality"),
    *("Manufacturer", "InstitutionName", "SeriesDescription", "ManufacturerModelName", "PatientName"),
    *("PatientID", "PatientBirthDate", "ContrastBolusAgent", "BodyPartExamined", "ScanningSequence"),
    *(
        "RepetitionTime",
        "EchoTime",
        "InversionTime",
        "MagneticFieldStrength",
        "ProtocolName",
        "SliceThickness",
    ),
    *("StudyInstanceUID", "SeriesInstanceUID", "SeriesNumber", "AcquisitionNumber", "InstanceNumber"),
    *("ImagePositionPatient", "ImageOrientationPatient", "NumberOfFrames", "Rows", "Columns", "PixelSpacing"),
    "FrameOfReferenceUID",
)
_TAGS: dict[str, Any] = {keyword: tag_for_keyword(keyword) for keyword in _KEYWORDS}
_LAST_TAG = max(_TAGS.values())
# Those that may hold other letters than ASCII, and so need the file's character set.
_WORDED = ("PatientName", "PatientID", "InstitutionName", "SeriesDescription", "ProtocolName")
SAME_SLICE_MM = 0.05
MASK_MODALITIES = ("SEG", "RTSTRUCT")
_GE_IMAGE_TYPE = 0x0043102F


@dataclass(frozen=True, slots=True)
class Header:
    path: Path
    patient_id: str
    patient_name: str
    birth_date: str
    accession: str
    study: str
    date: str
    institution: str
    scanner: tuple[str, str, float | None]  # maker, model, tesla
    series: str
    series_number: int
    frame_of_reference: str
    description: str
    body_part: str
    modality: str
    image_type: tuple[str, ...]
    technique: str
    contrast_agent: str
    timing: tuple[float | None, ...]  # TR, TE and TI in ms
    instance: str
    order: tuple[int, int]  # acquisition, instance
    size: tuple[int, int]
    frames: int
    voxel_mm: tuple[float, ...]
    orientation: tuple[float, ...]
    position: tuple[float, ...]
    slices: int = 1  # the places among its frames; one if they form no stack
    stack: tuple[float, ...] = ()  # its frames' orientation, then their lowest and highest position
    kind: str = ""  # the echo and component of the frames that it describes, if the file has others too

    @property
    def height(self) -> float:
        """The slice's position along its normal."""
        if not (self.position and self.orientation):
            return 0.0
        (a, b, c, d, e, f), (x, y, z) = self.orientation, self.position
        return (b * f - c * e) * x + (c * d - a * f) * y + (a * e - b * d) * z


def read_dicom_headers(path: Path) -> list[Header]:
    """A file's header, once for each kind of frame in it.

    Empty for a file that is no DICOM image or mask, or is damaged inside its header.
    """
    with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):  # they would quote the values
        start = stream.read(132)
        if start[128:] != b"DICM" and start[:2] not in (b"\x02\0", b"\x08\0"):
            return []
        stream.seek(0)
        try:
            dataset = read_partial(stream, _past_last_tag, force=True, specific_tags=list(_TAGS.values()))
            header = _header(path, dataset)
            if header and header.frames > 1 and header.modality == "MR":
                return [replace(header, **fields) for fields in read_frame_fields(path)] or [header]
            return [header] if header else []
        except Exception:  # pydicom has no one exception for damaged files
            return []


def read_up_to(path: Path, last_tag: int) -> Dataset:
    with path.open("rb") as stream:
        return read_partial(stream, lambda tag, *_: int(tag) > last_tag, force=True)


def with_ge_component(header: Header) -> Header:
    """GE says only in a private element whether an image is the phase, the real or the imaginary part."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"):  # absent, or damaged
        value = read_up_to(header.path, _GE_IMAGE_TYPE)[_GE_IMAGE_TYPE].value
        component = {1: "PHASE", 2: "REAL", 3: "IMAGINARY"}[value[0] if isinstance(value, bytes) else value]
        return replace(header, image_type=(*header.image_type, component))
    return header


def slice_positions(headers: Iterable[Header]) -> list[float]:
    """The distinct heights of a series' slices, rising."""
    heights = sorted(header.height for header in headers)
    return heights[:1] + [upper for lower, upper in pairwise(heights) if upper - lower > SAME_SLICE_MM]


def is_even(positions: Sequence[float]) -> bool:
    steps = [upper - lower for lower, upper in pairwise(positions)]
    return not steps or max(steps) - min(steps) < 0.2 * median_low(steps)


def _past_last_tag(tag: int, *_: Any) -> bool:
    return int(tag) > _LAST_TAG


def _header(path: Path, dataset: Any) -> Header | None:
    # pydicom's conversion of values would take longer than reading the file.
    raw = {int(element.tag): element.value for element in dataset.values()}
    values = {keyword: raw.get(tag) or b"" for keyword, tag in _TAGS.items()}
    text = {keyword: intern(value.decode("latin-1").strip("\0 ")) for keyword, value in values.items()}
    for keyword in _WORDED:
        if not text[keyword].isascii() or "\x1b" in text[keyword]:
            text[keyword] = intern(str(dataset[keyword].value))
    is_image = values["Rows"] and values["Columns"]
    if not (text["SeriesInstanceUID"] and (is_image or text["Modality"] == "RTSTRUCT")):
        return None
    byte_order: Any = "little" if dataset.original_encoding[1] else "big"

    def number(keyword: str) -> float | None:
        return next(iter(_numbers(text[keyword])), None)

    position, orientation = _numbers(text["ImagePositionPatient"]), _numbers(text["ImageOrientationPatient"])
    return Header(
        path=path,
        patient_id=text["PatientID"],
        patient_name=text["PatientName"],
        birth_date=text["PatientBirthDate"],
        accession=text["AccessionNumber"],
        study=text["StudyInstanceUID"],
        date=text["StudyDate"] or text["SeriesDate"],
        institution=text["InstitutionName"],
        scanner=(text["Manufacturer"], text["ManufacturerModelName"], number("MagneticFieldStrength")),
        series=text["SeriesInstanceUID"],
        series_number=int(number("SeriesNumber") or 0),
        frame_of_reference=text["FrameOfReferenceUID"],
        description=text["SeriesDescription"] or text["ProtocolName"],
        body_part=text["BodyPartExamined"],
        modality=text["Modality"],
        image_type=tuple(map(intern, text["ImageType"].upper().split("\\"))),
        technique=text["ScanningSequence"],
        contrast_agent=text["ContrastBolusAgent"],
        timing=(number("RepetitionTime"), number("EchoTime"), number("InversionTime")),
        instance=text["SOPInstanceUID"],
        order=(int(number("AcquisitionNumber") or 0), int(number("InstanceNumber") or 0)),
        size=(int.from_bytes(values["Columns"], byte_order), int.from_bytes(values["Rows"], byte_order)),
        frames=max(int(number("NumberOfFrames") or 1), 1),
        voxel_mm=_numbers(text["PixelSpacing"]) + _numbers(text["SliceThickness"]),
        orientation=orientation if len(orientation) == 6 else (),
        position=position if len(position) == 3 else (),
    )


@lru_cache(maxsize=1024)
def _numbers(text: str) -> tuple[float, ...]:
    try:
        return tuple(float(part) for part in text.split("\\"))
    except ValueError:
        return ()
