"""BraTS patients, prepared as `extract` prepares them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from radiogenomics.core.case import Quality
from radiogenomics.core.image import Image, LabelMap
from radiogenomics.core.settings import Settings
from radiogenomics.imaging.prepare import correct_scan
from radiogenomics.io.images.volumes import file_scan, read_image
from radiogenomics.preprocess.foreground import clean
from radiogenomics.preprocess.resample import resample, resample_labels
from radiogenomics.study.engines import choose_engines

ENDINGS = {"T1": "t1", "T1Gd": "t1ce", "T2": "t2", "FLAIR": "flair"}
HELD_OUT_SHARE = 0.25


@dataclass(frozen=True)
class Patient:
    images: dict[str, Image]
    brain: np.ndarray
    labels: LabelMap


def split(brats: Path) -> tuple[list[Path], list[Path]]:
    """The case folders to train on, and those kept out of training and of every choice."""
    folders = sorted(folder for folder in brats.iterdir() if folder.is_dir())
    held_out = np.random.default_rng(0).permutation(len(folders))[: round(HELD_OUT_SHARE * len(folders))]
    return [f for n, f in enumerate(folders) if n not in held_out], [folders[n] for n in sorted(held_out)]


def read(folder: Path, ending: str) -> Image:
    return read_image(file_scan(folder / f"{folder.name}_{ending}.nii.gz"), Quality())


def load_patient(folder: Path) -> Patient:
    scans = {
        sequence: correct_scan(
            clean(read(folder, ending), ending),
            sequence,
            Settings().preprocess,
            choose_engines(Settings()),
            Quality(),
        )
        for sequence, ending in ENDINGS.items()
    }
    grid = scans["T1Gd"].grid
    mask = read(folder, "seg")
    labels = resample_labels(LabelMap(mask.data.astype(np.uint8), mask.affine), grid)
    return Patient(
        {name: resample(scan, grid) for name, scan in scans.items()}, scans["T1Gd"].data > 0, labels
    )
