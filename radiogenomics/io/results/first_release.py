"""A ledger for a folder that release 0.1.0 wrote without one. Its files are known by name and content."""

import re
import shutil
from pathlib import Path
from typing import Any

from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.io.config import read_toml
from radiogenomics.io.results import layout
from radiogenomics.io.results.corrections import has_our_mark
from radiogenomics.io.results.ledger import Ledger
from radiogenomics.io.results.run_file import EXTRACTION_KEYS, own_settings
from radiogenomics.io.tables.rows import read_records

_STUDY_COMMANDS = ("run", "extract", "train", "predict", "expression classify")
_OTHER_FILES = {
    "discover": "consensus_k*.csv",
    "demo": f"{layout.DEMO_INPUT}/mri/synthetic-??/*.nii.gz",
}


def read_ledger(root: Path) -> Ledger:
    """The folder's ledger, worked out from its files if it has none. Nothing is written."""
    ledger = Ledger(root)
    if not ledger.facts:
        _recognise(ledger)
    return ledger


def recognise_case(ledger: Ledger, case_id: str) -> None:
    """Record a case's files, if they are plainly ours. It reads them all, so it waits until it is needed."""
    cache = [layout.case_file(case_id, name) for name in (layout.RESULT_FILE, *layout.CACHE_FILES)]
    names, mask = [*layout.case_outputs(case_id), *cache], layout.case_file(case_id, layout.SEGMENTATION_FILE)
    if "step" in ledger.case(case_id) or not (ledger.root / layout.CASES / layout.OURS_FILE).exists():
        return
    marked = has_our_mark(ledger.root / mask)
    signs = (*cache, *(layout.case_file(case_id, n) for n in (layout.FOOTPRINT_FILE, layout.CORE_ATLAS_FILE)))
    if marked or any((ledger.root / name).is_file() for name in signs):
        _add(ledger, "extract", [name for name in names + [mask] * marked if name not in ledger.files])
        ledger.note_case(case_id, step="extract")


def remove_leftovers(root: Path) -> None:
    """Delete the temporary files of a killed run. They lay beside their targets, and in private/scratch."""
    if not (root / layout.UNFINISHED_FILE).exists():
        return
    if not (root / layout.PRIVATE).is_symlink():
        shutil.rmtree(root / layout.PRIVATE / "scratch", ignore_errors=True)
    for pattern in ("", f"{layout.PRIVATE}/", f"{layout.CASES}/*/", f"{layout.CASES}/*/{layout.CACHE}/"):
        for path in root.glob(f"{pattern}.partial-*"):
            if re.match(r"\.partial-[0-9a-f]{8}-", path.name) and path.resolve().is_relative_to(
                root.resolve()
            ):
                path.unlink()


def _recognise(ledger: Ledger) -> None:
    root = ledger.root
    settings = read_toml(root / layout.RUN_FILE) if (root / layout.RUN_FILE).is_file() else {}
    record = settings.pop("record", {})
    command, inputs = record.get("command"), record.get("inputs", {})
    if command:
        has_our_page = "Research software, not a medical device" in _text(root / layout.REPORT_FILE)
        _add(ledger, "", [layout.RUN_FILE, *[layout.REPORT_FILE] * has_our_page])
    for step in _steps(root, record):
        names = [*layout.STEP_FILES[step], *_matching(root, _OTHER_FILES.get(step))]
        if step == "predict":
            names += [layout.METRICS_FILE, layout.JOIN_FILE] if "labels" in inputs else []
            if "extract" not in ledger.facts:
                pages = _matching(root, layout.case_file("*", layout.REPORT_FILE))
                names += [name for name in pages if "<!-- call -->" in _text(root / name)]
        _add(ledger, step, names)
        own = {key: record[key] for key in EXTRACTION_KEYS if key in record}
        ledger.note(
            step,
            command=command if command and step != "extract" else step,
            settings=own_settings(step, settings),
            record=own if step == "extract" else own | {"inputs": inputs},
            made_from=_made_from(step, inputs),
        )
    if "extract" in ledger.facts:
        _recognise_scans(ledger, record.get("scans", {}))


def _steps(root: Path, record: dict[str, Any]) -> list[str]:
    """run.toml names only the last command, so the steps that may share a folder are told by their files."""
    command = record.get("command", "")
    last = command.removeprefix("expression ")
    shared = command in _STUDY_COMMANDS
    trained = shared and (root / layout.COMPARISONS_FILE).is_file()
    present = {
        "demo": shared and record.get("synthetic"),
        "extract": (root / layout.CASES / layout.OURS_FILE).exists(),
        "train": trained,
        "predict": shared and not trained and ",unlike_training," in _text(root / layout.PREDICTIONS_FILE),
        "classify": shared and _text(root / layout.SUBTYPES_FILE).startswith("sample_id,subtype,"),
        "gsea": last == "enrich",
        "ssgsea": last == "enrich",
    }
    return [
        step
        for step, names in layout.STEP_FILES.items()
        if present.get(step, step == last) and (step == "extract" or (root / names[0]).is_file())
    ]


def _made_from(step: str, inputs: dict[str, str]) -> dict[str, str]:
    if step in ("train", "predict"):
        return {"features": inputs.get("features", "")}
    return {"inputs": ""} if step in ("gsea", "ssgsea") else {}


def _recognise_scans(ledger: Ledger, checksums: dict[str, dict[str, str]]) -> None:
    table = ledger.root / layout.CASES_FILE
    for row in read_records(table, ["case_id"]) if table.is_file() else ():
        inputs = checksums.get(row["case_id"], {})
        scans = {name: inputs[name] for name in SEQUENCES if name in inputs}
        correction = inputs.get("mask") if row.get("mask_source") == "corrected" else None
        ledger.note_case(row["case_id"], shown=scans, reviewed=scans, correction=correction)


def _add(ledger: Ledger, step: str, names: list[str]) -> None:
    for name in names:
        if (ledger.root / name).is_file() and not ledger.link_on_way(name):
            ledger.add(name, step, ledger.root / name)


def _matching(root: Path, pattern: str | None) -> list[str]:
    return [path.relative_to(root).as_posix() for path in root.glob(pattern)] if pattern else []


def _text(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.is_file() else ""
