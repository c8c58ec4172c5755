"""How `check` and `extract` bear a large, untidy archive.

python -m pipelines.benchmarks.archive [check] [scaling] [jobs] [kills] [limits] [forms --raw CASE_FOLDER]
"""

import argparse
import gzip
import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd

from pipelines.benchmarks.dicom_export import PROTOCOLS, dicom_series, dicom_study, uid, write_shuffled
from pipelines.benchmarks.timing import Timing, time_command
from radiogenomics import check
from radiogenomics.core.case import Quality
from radiogenomics.io import limits
from radiogenomics.io.images.volumes import read_image
from radiogenomics.study.phantoms import make_phantom

COMMAND = (sys.executable, "-m", "radiogenomics")
BIDS_SUFFIXES = {"T1": "T1w", "T1Gd": "ce-gd_T1w", "T2": "T2w", "FLAIR": "FLAIR"}


def cohort(folder: Path, size: int, spacing: float = 3) -> Path:
    """Phantom cases. Beyond the fourth they are links, which extract cannot tell from files."""
    for number in range(size):
        case = folder / f"P{number:04d}"
        if number < 4:
            make_phantom(number, spacing=spacing).write(case)
        else:
            shutil.copytree(folder / f"P{number % 4:04d}", case, copy_function=os.link)
    return folder


def extraction(mri: Path, out: Path, jobs: int = 1, spacing: float = 3) -> list[str | Path]:
    """At 3 mm and without patients' pages, a case is so cheap that the batch's own costs show."""
    config = out.with_suffix(".toml")
    config.write_text(
        f"[preprocess]\nspacing_mm = {spacing}\n[pages]\npatient_pages = {str(spacing == 1).lower()}\n"
    )
    return [*COMMAND, "extract", mri, "--out", out, "--config", config, "--jobs", str(jobs)]


def show(what: str, timing: Timing, per: int = 1) -> None:
    print(
        f"{what}: {timing.cpu_s / per:.2f} s CPU, {timing.wall_s / per:.2f} s wall, {timing.peak_mb:.0f} MB"
    )


def checking(scratch: Path) -> None:
    show("check, 1,000 NIfTI cases", time_command(*COMMAND, "check", cohort(scratch / "nifti", 1000)))
    small = make_phantom(0, spacing=3).images["T1"].crop(np.s_[:32, :32, :50])
    write_shuffled(scratch / "one", dicom_study(dict.fromkeys(PROTOCOLS, small)))
    # Patching the ids into one study's bytes is far quicker than writing 20,000 data sets.
    study = ("H0012345", "Planted^Name", "20200301")
    uids = [uid(*study), *(uid(*study, number) for number in range(2, 6))]
    (scratch / "dicom").mkdir()
    for path in (scratch / "one").iterdir():
        content = path.read_bytes()
        for patient in range(100):
            own = content.replace(b"H0012345", b"H%07d" % patient)
            for old in map(str.encode, uids):
                own = own.replace(old, old[:-3] + b"%03d" % patient)
            (scratch / "dicom" / f"{path.name}{patient:03d}").write_bytes(own)
    timing = time_command(*COMMAND, "check", scratch / "dicom")
    show(f"check, 20,000 DICOM files ({timing.output.splitlines()[-2]})", timing)


def scaling(scratch: Path) -> None:
    for size in (32, 300):
        line = extraction(cohort(scratch / f"mri{size}", size), scratch / f"out{size}")
        show(f"extract, per case of {size}", time_command(*line), size)
        show(f"rerun of all {size}", time_command(*line))


def jobs(scratch: Path) -> None:
    mri = cohort(scratch / "mri", 24, spacing=1)
    time_command(*extraction(mri / "P0000", scratch / "warm", spacing=1))
    one, two = (time_command(*extraction(mri, scratch / f"out{n}", n, spacing=1)).wall_s for n in (1, 2))
    print(f"24 cases at 1 mm: --jobs 1 {one:.1f} s, --jobs 2 {two:.1f} s, {one / two:.2f} times as fast")


def kills(scratch: Path) -> None:
    mri = cohort(scratch / "mri", 12)
    torn = mri / "P0001/t2.nii.gz"
    content = torn.read_bytes()
    torn.unlink()
    torn.write_bytes(content[: len(content) // 2])
    start = time.perf_counter()
    subprocess.run(extraction(mri, scratch / "calm"), capture_output=True)
    per_case, draw, killed = (time.perf_counter() - start) / 12, random.Random(0), 0
    line = extraction(mri, scratch / "killed")
    for begun in range(10):  # a random time after each further case has begun, so the kills span the batch
        with subprocess.Popen(line, stdout=subprocess.DEVNULL) as run:
            while len(list(scratch.glob("killed/cases/P*"))) < begun and run.poll() is None:
                time.sleep(0.01)
            time.sleep(draw.uniform(0, per_case))
            killed += run.poll() is None
            run.kill()
    done = len(list(scratch.glob("killed/cases/*/qc.jpg")))
    status = subprocess.run(line, capture_output=True).returncode
    same = len({(scratch / out / "features.csv").read_bytes() for out in ("calm", "killed")}) == 1
    print(f"{killed} kills, {done} of 11 cases done by then; exit status {status}, same features.csv: {same}")


def oversized(scratch: Path) -> None:
    lines = {}
    for name, shape in {
        "voxels": (1024,) * 3,
        "bytes": (512, 512, 512, 8),
        "trailing bytes": (8, 8, 8),
    }.items():
        header = nib.Nifti1Header()
        header.set_data_shape(shape)
        path = make_phantom(0, spacing=3).write(scratch / name) / "t1.nii.gz"
        path.write_bytes(gzip.compress(header.binaryblock) + gzip.compress(bytes(2**24)) * 200)
        lines[f"image {name}"] = ["extract", path.parent]
    (scratch / "bytes.csv.gz").write_bytes(gzip.compress(b"a" * 2**24) * 200)
    (scratch / "cells.csv").write_bytes(b"1," * (limits.MAX_TABLE_CELLS + 1))
    lines |= {f"table {name}": ["extract", scratch / name] for name in ("bytes.csv.gz", "cells.csv")}
    for number, (name, line) in enumerate(lines.items()):
        start, cpu = time.perf_counter(), sum(os.times()[2:4])
        run = subprocess.run(
            [*COMMAND, *line, "--out", scratch / f"out{number}"],
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
        )
        spent = f"{sum(os.times()[2:4]) - cpu:.2f} s CPU, {time.perf_counter() - start:.2f} s wall"
        print(f"{name}, under 1 GB: exit {run.returncode}, {spent}: {run.stderr.splitlines()[-1]}")


def forms(scratch: Path, raw: Path) -> None:
    """One real case as NIfTI, as a shuffled DICOM export, as BIDS and as a manifest."""
    (case,) = check(raw, manifest=scratch / "manifest.csv").cases
    images = {name: read_image(scan, Quality()) for name, scan in case.scans.items()}
    extras = dicom_series(images["T1"].crop(np.s_[:, :, 10:13]), 1, SeriesDescription="localizer")
    extras += dicom_series(images["FLAIR"], 9, **PROTOCOLS["FLAIR"])
    write_shuffled(scratch / "dicom/Planted Name", dicom_study(images) + extras)
    (scratch / "bids/sub-01/anat").mkdir(parents=True)
    for name, scan in case.scans.items():
        shutil.copyfile(scan.paths[0], scratch / f"bids/sub-01/anat/sub-01_{BIDS_SUFFIXES[name]}.nii.gz")
    volumes = {}
    for mri in (raw, scratch / "dicom", scratch / "bids", scratch / "manifest.csv"):
        out = scratch / f"out-{mri.stem}"
        time_command(*COMMAND, "extract", mri, "--out", out)
        volumes[mri.name] = pd.read_csv(out / "features.csv").filter(regex="^volume_.*_ml").iloc[0]
    print(pd.DataFrame(volumes).round(2))
    public = [
        path for path in scratch.glob("out-dicom/**/*") if path.is_file() and "private" not in path.parts
    ]
    contents = (gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in public)
    print(
        f"The name is in {sum(b'Planted' in content for content in contents)} of {len(public)} public files"
    )


def main() -> None:
    parts = {"check": checking, "scaling": scaling, "jobs": jobs, "kills": kills, "limits": oversized}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=[*parts, "forms"])
    parser.add_argument("--raw", type=Path, help="for `forms`: a folder with one case's four NIfTI scans")
    arguments = parser.parse_args()
    for part in arguments.parts:
        with tempfile.TemporaryDirectory() as scratch:
            forms(Path(scratch), arguments.raw) if part == "forms" else parts[part](Path(scratch))


if __name__ == "__main__":
    main()
