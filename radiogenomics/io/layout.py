"""The names of the files in an extract folder."""

from pathlib import Path

CASES_FILE = "cases.csv"
FEATURES_FILE = "features.csv"
REVIEW_FILE = "review.csv"
REPORT_FILE = "report.html"
CASES = "cases"

PRIVATE = "private"
KEY_FILE = f"{PRIVATE}/key.csv"
SOURCES_FILE = f"{PRIVATE}/sources.csv"
UNUSED_FILE = f"{PRIVATE}/unused_files.csv"
LOG_FILE = f"{PRIVATE}/log.txt"
SCRATCH = f"{PRIVATE}/scratch"

LOCK_FILE = ".lock"
UNFINISHED_FILE = ".unfinished"  # while it exists, the tables may not describe the case folders
OURS_FILE = ".radiogenomics"  # marks a folder of results, which is never searched for scans


def case_folder(folder: Path, case_id: str) -> Path:
    return folder / CASES / case_id
