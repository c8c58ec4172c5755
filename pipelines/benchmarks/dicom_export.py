"""Volumes written out as a scanner would export them, for the tests and the archive benchmark."""

from pathlib import Path
from typing import Any

import numpy as np
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import ExplicitVRLittleEndian, MRImageStorage, generate_uid

from radiogenomics.core.image import Volume

RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])
PROTOCOLS: dict[str, dict[str, Any]] = {
    "T1": {"SeriesDescription": "AX T1 SE", "RepetitionTime": 500, "EchoTime": 12},
    "T1Gd": {
        "SeriesDescription": "AX T1 SE +C",
        "RepetitionTime": 500,
        "EchoTime": 12,
        "ContrastBolusAgent": "Gd",
    },
    "T2": {"SeriesDescription": "AX T2 FSE", "RepetitionTime": 4000, "EchoTime": 100},
    "FLAIR": {
        "SeriesDescription": "AX FLAIR",
        "RepetitionTime": 9000,
        "EchoTime": 120,
        "InversionTime": 2500,
    },
}


def uid(*parts: object) -> str:
    return generate_uid(entropy_srcs=["/".join(map(str, parts))])


def dicom_series(volume: Volume, number: int, **fields: Any) -> list[Dataset]:
    """One data set per slice. Fields are DICOM keywords; the patient and the date make the study."""
    fields = {"PatientID": "H0012345", "PatientName": "Planted^Name", "StudyDate": "20200301", **fields}
    study = (fields["PatientID"], fields["PatientName"], fields["StudyDate"])
    affine, spacing = RAS_TO_LPS @ volume.affine, volume.grid.spacing
    shared = {
        "SOPClassUID": MRImageStorage,
        "Modality": "MR",
        "Manufacturer": "Phantom Works",
        "MagneticFieldStrength": 1.5,
        "ImageType": ["ORIGINAL", "PRIMARY", "M"],
        "PatientBirthDate": "19570412",
        "PatientSex": "O",
        "AccessionNumber": "",
        "StudyID": "1",
        "StudyTime": "120000",
        "StudyInstanceUID": uid(*study),
        "FrameOfReferenceUID": uid(*study, "frame"),
        "SeriesInstanceUID": uid(*study, number),
        "SeriesNumber": number,
        "AcquisitionNumber": 1,
        "ImageOrientationPatient": _decimals((affine[:3, :2] / spacing[:2]).T.ravel()),
        "PixelSpacing": _decimals(spacing[1::-1]),
        "SliceThickness": _decimals(spacing)[2],
    }
    slices = []
    for index in range(volume.data.shape[2]):
        dataset = Dataset()
        dataset.file_meta = FileMetaDataset()
        dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
        dataset.SpecificCharacterSet = "ISO_IR 192"
        dataset.update(shared | fields)
        pixels = np.round(np.clip(volume.data[:, :, index].T, 0, 2**15 - 1)).astype(np.int16, order="C")
        dataset.set_pixel_data(pixels, "MONOCHROME2", 16, generate_instance_uid=False)
        dataset.SOPInstanceUID = uid(*study, number, index, fields)
        dataset.InstanceNumber = index + 1
        dataset.ImagePositionPatient = _decimals(affine[:3, 3] + index * affine[:3, 2])
        slices.append(dataset)
    return slices


def dicom_study(images: dict[str, Volume], **fields: Any) -> list[Dataset]:
    """The sequences as series 2, 3, ... of one study."""
    return [
        dataset
        for number, (sequence, image) in enumerate(images.items(), 2)
        for dataset in dicom_series(image, number, **PROTOCOLS[sequence] | fields)
    ]


def write_shuffled(folder: Path, datasets: list[Dataset], seed: int = 0) -> None:
    """Into one folder, under names that say nothing and have no extension."""
    folder.mkdir(parents=True, exist_ok=True)
    first = len(list(folder.iterdir()))
    for number, dataset in zip(np.random.default_rng(seed).permutation(len(datasets)), datasets, strict=True):
        dataset.save_as(folder / f"IM{first + number:06d}", enforce_file_format=True)


def _decimals(values: np.ndarray) -> list[str]:
    return [f"{value:.6f}" for value in values]
