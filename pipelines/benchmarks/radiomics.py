"""`measure` beside pyradiomics and other radiomics packages, on a small, a whole-tumour and a large region.

python -m pipelines.benchmarks.radiomics BRATS_CASE_FOLDER [--peers PYTHON]

PYTHON is an interpreter with pictologics (Python 3.12 or later), and flash-radiomics and what it needs.
"""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import nibabel as nib
import numpy as np

from pipelines.benchmarks.timing import time_command

WORKER = Path(__file__).with_name("radiomics_worker.py")


def regions(labels: np.ndarray, brain: np.ndarray) -> dict[str, np.ndarray]:
    centre = np.argwhere(labels > 0).mean(axis=0)
    # A child's peak memory starts from this process's, so it must stay small.
    axes = np.indices(labels.shape, sparse=True)
    squared = sum(
        np.square(axis - middle, dtype=np.float32) for axis, middle in zip(axes, centre, strict=True)
    )
    return {"small": squared < 6**2, "whole tumour": labels > 0, "large": brain & (squared < 60**2)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", type=Path)
    parser.add_argument("--peers", type=Path)
    arguments = parser.parse_args()
    image = next(arguments.case.glob("*t1ce.nii.gz"))
    labels = nib.load(next(arguments.case.glob("*seg.nii.gz")))
    masks = regions(np.asarray(labels.dataobj), np.asarray(nib.load(image).dataobj) > 0)
    pythons = dict.fromkeys(("radiogenomics", "pyradiomics"), sys.executable)
    if arguments.peers:
        pythons |= dict.fromkeys(("flash_radiomics", "pictologics"), arguments.peers)
    os.environ["NUMBA_NUM_THREADS"] = "1"

    print(
        "| Package | Region | Voxels | Features | CPU ms | µs per feature | Times ours | Peak MB |\n"
        + "|---" * 8
        + "|"
    )
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{index}.nii.gz") for index in range(len(masks))]
        for path, mask in zip(paths, masks.values(), strict=True):
            nib.save(nib.Nifti1Image(mask.astype(np.uint8), labels.affine), path)
        ours: dict[str, float] = {}
        for package, python in pythons.items():
            # -P keeps this folder off the path, where this file would shadow pyradiomics.
            timing = time_command(python, "-P", WORKER, package, image, *paths)
            for name, result in zip(masks, json.loads(timing.output.splitlines()[-1]), strict=True):
                each = result["cpu_s"] / result["features"]
                print(
                    f"| {package} | {name} | {masks[name].sum()} | {result['features']} "
                    f"| {result['cpu_s'] * 1e3:.0f} | {each * 1e6:.0f} "
                    f"| {each / ours.setdefault(name, each):.1f} | {timing.peak_mb:.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
