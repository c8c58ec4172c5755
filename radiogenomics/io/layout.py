"""The names of the files in a result folder."""

from pathlib import Path

CASES_FILE = "cases.csv"
FEATURES_FILE = "features.csv"
REVIEW_FILE = "review.csv"
REPORT_FILE = "report.html"
PREDICTIONS_FILE = "predictions.csv"
METRICS_FILE = "metrics.json"
CASES = "cases"

PRIVATE = "private"
KEY_FILE = f"{PRIVATE}/key.csv"
SOURCES_FILE = f"{PRIVATE}/sources.csv"
UNUSED_FILE = f"{PRIVATE}/unused_files.csv"
JOIN_FILE = f"{PRIVATE}/join.csv"
LOG_FILE = f"{PRIVATE}/log.txt"
SCRATCH = f"{PRIVATE}/scratch"

LOCK_FILE = ".lock"
UNFINISHED_FILE = ".unfinished"  # while it exists, the tables may not describe the case folders
OURS_FILE = ".radiogenomics"  # marks a folder of results, which is never searched for scans


# In a case's folder.
PICTURE_FILE = "qc.jpg"
FOOTPRINT_FILE = "footprint.png"
CORE_ATLAS_FILE = "core_atlas.nii.gz"


def case_folder(folder: Path, case_id: str) -> Path:
    return folder / CASES / case_id


def dicom_seg_file(of_case: Path) -> Path:
    return of_case.parents[1] / PRIVATE / "dicom_seg" / f"{of_case.name}.dcm"


def make_private(folder: Path) -> None:
    (folder / PRIVATE).mkdir(mode=0o700, parents=True, exist_ok=True)
