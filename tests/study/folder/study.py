"""A small study on disk, and what its user does to it."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest

import radiogenomics
from radiogenomics import Settings
from radiogenomics.core.progress import Reporter
from radiogenomics.study.phantoms import make_phantom

SETTINGS = Settings(
    preprocess={"spacing_mm": 3},
    execution={"jobs": 1},
    model={"kind": "logistic", "repeats": 1, "permutations": 0},
)


class Listener(Reporter):
    said = ""

    def say(self, text):
        self.said += text + "\n"


@cache
def phantom(seed):
    return make_phantom(seed, spacing=3, side=1 if seed % 2 else -1)


def snapshot(folder):
    """Every file's content and every link's target."""
    paths = [Path(home, name) for home, folders, files in os.walk(folder) for name in folders + files]
    return {
        path: path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()
        for path in paths
        if path.name != ".lock"
    }


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.symlink_to(target, target.is_dir())
    except OSError:
        pytest.skip("this system lets us make no links")
    if not path.is_symlink():
        pytest.skip("this system makes no links")


@dataclass
class Study:
    root: Path

    def __post_init__(self):
        self.mri, self.out, self.labels = self.root / "mri", self.root / "out", self.root / "labels.csv"

    @classmethod
    def create(cls, root, cases):
        study, names = cls(root), [f"P{number:02}" for number in range(1, cases + 1)]
        for seed, name in enumerate(names):
            study.scan(name, seed)
        table = {"case_id": names, "side": ["left", "right"] * (cases // 2), "days": range(1, cases + 1)}
        pd.DataFrame(table).assign(dead=1).to_csv(study.labels, index=False)
        return study

    def scan(self, case, seed):
        phantom(seed).write(self.mri / case)

    def extract(self, mri=None, out=None, **options):
        self.listener = Listener()
        options = {"config": SETTINGS, "reporter": self.listener} | options
        return radiogenomics.extract(mri or self.mri, out or self.out, **options)

    def run(self):
        return radiogenomics.run(self.mri, self.out, labels=self.labels, target="side", config=SETTINGS)

    def train(self, out=None):
        return radiogenomics.train(
            self.out, out or self.out, labels=self.labels, target="side", config=SETTINGS
        )

    def predict(self, cases=None, out="calls"):
        self.listener = Listener()
        return radiogenomics.predict(
            "idh", cases or self.out, self.root / out, config=SETTINGS, reporter=self.listener
        )

    def survival(self, out):
        return radiogenomics.survival(self.labels, out, time="days", event="dead", group="side")

    def correct(
        self, case, change=lambda labels: labels * (labels != 2), name="segmentation_corrected.nii.gz"
    ):
        """Save an edit of the case's mask. By default, it loses its oedema."""
        mask = nib.load(self.out / "cases" / case / "segmentation.nii.gz")
        path = self.out / "cases" / case / name
        nib.Nifti1Image(change(np.asarray(mask.dataobj)).astype(np.uint8), mask.affine).to_filename(path)
        return path

    def decide(self, **decisions):
        rows = "".join(f"{case},{decision}\n" for case, decision in decisions.items())
        (self.out / "review.csv").write_text(f"case_id,decision\n{rows}")

    def table(self, name, out=None):
        return pd.read_csv((out or self.out) / name, dtype={"case_id": str}).set_index("case_id")

    def page(self, name="report.html"):
        return (self.out / name).read_text(encoding="utf-8")
