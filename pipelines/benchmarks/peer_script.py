"""What users write today: ANTs and pyradiomics with their defaults. Prints each step's CPU seconds as JSON.

Run by pipelines.benchmarks.imaging, in an environment that has antspyx and pyradiomics-bhklab.
"""

import json
import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import ants
import numpy as np
import SimpleITK
from radiomics.featureextractor import RadiomicsFeatureExtractor

seconds: dict[str, float] = {}


@contextmanager
def step(name: str) -> Iterator[None]:
    start = time.process_time()
    yield
    seconds[name] = time.process_time() - start


def to_sitk(image: ants.ANTsImage) -> SimpleITK.Image:
    converted = SimpleITK.GetImageFromArray(image.numpy().T)
    converted.SetSpacing(image.spacing)
    return converted


def measure(images: list[SimpleITK.Image], mask: SimpleITK.Image) -> None:
    """pyradiomics' default features for each tumour region and sequence."""
    logging.getLogger("radiomics").setLevel(logging.ERROR)
    extractor = RadiomicsFeatureExtractor()
    labels, sizes = np.unique(SimpleITK.GetArrayViewFromImage(mask), return_counts=True)
    for label in labels[(labels > 0) & (sizes > 10)]:
        for image in images:
            extractor.execute(image, mask, label=int(label))


def main(kind: str, template_path: str, mask_path: str, *scan_paths: str) -> None:
    """The scans are T1-Gd, T1, T2 and FLAIR. The mask is on a 1 mm grid in the T1-Gd's world."""
    scans = [ants.image_read(path) for path in scan_paths]
    mask = ants.image_read(mask_path)
    if kind == "raw":
        with step("denoise"):
            scans = [ants.denoise_image(scan) for scan in scans]
    with step("bias"):
        scans = [ants.n4_bias_field_correction(scan) for scan in scans]
    if kind == "raw":
        with step("coregister"):
            moves = [[]] + [
                ants.registration(scans[0], scan, "Affine")["fwdtransforms"] for scan in scans[1:]
            ]
            scans = [ants.apply_transforms(mask, scan, move) for scan, move in zip(scans, moves, strict=True)]
    with step("atlas"):
        ants.registration(ants.image_read(template_path), scans[1], "SyN")
    with step("features"):
        measure([to_sitk(scan) for scan in scans], SimpleITK.Cast(to_sitk(mask), SimpleITK.sitkUInt8))
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
