"""The names of the files in a result folder."""

import shutil
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from radiogenomics.core.sequences import MAPS, SEQUENCES
from radiogenomics.io.results import layout

RUN_FILE = "run.toml"
REPORT_FILE = "report.html"
CASES_FILE = "cases.csv"
FEATURES_FILE = "features.csv"
REVIEW_FILE = "review.csv"
MODEL_FILE = "model.zip"
PREDICTIONS_FILE = "predictions.csv"
METRICS_FILE = "metrics.json"
COMPARISONS_FILE = "feature_comparisons.csv"
SUBTYPES_FILE = "subtypes.csv"
GENES_FILE = "signature_genes.csv"
CASES = "cases"
OUTDATED = "outdated"  # a model whose features or labels have since changed
DEMO_INPUT = "synthetic-input"

PRIVATE = "private"
KEY_FILE = f"{PRIVATE}/key.csv"
SOURCES_FILE = f"{PRIVATE}/sources.csv"
UNUSED_FILE = f"{PRIVATE}/unused_files.csv"
JOIN_FILE = f"{PRIVATE}/join.csv"
TRAINED_ON_FILE = f"{PRIVATE}/trained_on.csv"
LOG_FILE = f"{PRIVATE}/log.txt"

LOCK_FILE = ".lock"
UNFINISHED_FILE = ".unfinished"  # while it exists, the tables may not describe the case folders
OURS_FILE = ".radiogenomics"  # marks a folder of results, which is never searched for scans
LEDGER_FILE = ".radiogenomics.jsonl"
STAGING = ".staging-rg"

# What each step of a command writes, besides run.toml and report.html. The first file is always written.
STEP_FILES = {
    "demo": (f"{DEMO_INPUT}/expression.csv",),
    "extract": (CASES_FILE, FEATURES_FILE, KEY_FILE, SOURCES_FILE, UNUSED_FILE, LOG_FILE),
    "train": (MODEL_FILE, PREDICTIONS_FILE, COMPARISONS_FILE, METRICS_FILE, JOIN_FILE, TRAINED_ON_FILE),
    "predict": (PREDICTIONS_FILE,),
    "survival": ("cox.csv", "kaplan_meier.csv", "kaplan_meier.png", "groups.csv", METRICS_FILE),
    "classify": (SUBTYPES_FILE, GENES_FILE),
    "fit": ("signature.zip", PREDICTIONS_FILE, GENES_FILE, METRICS_FILE, "patterns.csv", JOIN_FILE),
    "discover": (
        *("clusters.csv", "core_clusters.csv", "silhouettes.csv", "stability.csv", "cluster_genes.csv"),
        METRICS_FILE,
    ),
    "compare": ("genes.csv", "deltas.csv"),
    "harmonize": ("harmonized.csv", "samples.csv"),
    "gsea": ("gsea.csv", "ranking.csv"),
    "ssgsea": ("ssgsea.csv",),
}

# In a case's folder.
SEGMENTATION_FILE = "segmentation.nii.gz"
PICTURE_FILE = "qc.jpg"
FOOTPRINT_FILE = "footprint.png"
CORE_ATLAS_FILE = "core_atlas.nii.gz"
NO_DICOM_SEG = "no DICOM SEG was written"  # begins the note that says why
CACHE = "cache"
RESULT_FILE = f"{CACHE}/result.json"
CACHE_FILES = tuple(f"{CACHE}/{stage}.npz" for stage in ("prepare", "labels", "atlas"))


def case_folder(folder: Path, case_id: str) -> Path:
    return folder / CASES / case_id


def case_file(case_id: str, name: str) -> str:
    """The name, within the result folder, of a file in a case's folder."""
    return f"{CASES}/{case_id}/{name}"


def dicom_seg_file(case_id: str) -> str:
    return f"{PRIVATE}/dicom_seg/{case_id}.dcm"


def case_outputs(case_id: str, *, maps: bool = True, dicom_seg: bool = True) -> list[str]:
    """The files that may be written for a case, besides its segmentation and its cache."""
    images = (f"{name}.nii.gz" for name in ("brain_mask", *SEQUENCES, *(MAPS if maps else ())))
    names = (REPORT_FILE, PICTURE_FILE, FOOTPRINT_FILE, CORE_ATLAS_FILE, *images)
    return [case_file(case_id, name) for name in names] + [dicom_seg_file(case_id)] * dicom_seg


STAGING_FOLDERS = (layout.STAGING, *(f"{name}/{layout.STAGING}" for name in (layout.CASES, layout.PRIVATE)))


@dataclass(frozen=True)
class Staging:
    """The place of one set of files. It can be handed to another process."""

    root: Path
    token: str = field(default_factory=lambda: uuid.uuid4().hex[:8])

    def path(self, name: str) -> Path:
        """cases/ and private/ stage their own files: one may be another disk, and the other is private."""
        top, _, rest = name.partition("/")
        if top in (layout.CASES, layout.PRIVATE):
            return self.root / top / layout.STAGING / self.token / rest
        return self.root / layout.STAGING / self.token / name

    def discard(self) -> None:
        for name in STAGING_FOLDERS:
            shutil.rmtree(self.root / name / self.token, ignore_errors=True)
