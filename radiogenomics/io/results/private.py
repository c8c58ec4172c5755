"""The private/ folder, the only place for what may identify a patient."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from radiogenomics.core.case import Case
from radiogenomics.io.discovery import Found
from radiogenomics.io.results import layout
from radiogenomics.io.rows import read_records, write_rows
from radiogenomics.io.sources.manifest import write_manifest

KEY_COLUMNS = ("case_id", "patient_id", "known_as")


def record_sources(out: Path, found: Found, staged: Callable[[str], Path]) -> list[Case]:
    """Save the pseudonym key and where every scan came from. Returns the cases under their lasting names."""
    path = out / layout.KEY_FILE
    earlier = [[row.get(column, "") for column in KEY_COLUMNS] for row in _read_key(path)]
    cases = _keep_pseudonyms(found.cases, {case_id: patient for case_id, patient, _ in earlier})
    current = set(found.ids)
    # The folder of a case that has left the archive stays, so its key must too.
    rows = [row for row in earlier if row[0] not in current]
    rows += [[case.case_id, case.patient_id, alias] for case in cases for alias in case.aliases]
    write_rows(staged(layout.KEY_FILE), KEY_COLUMNS, rows)
    write_manifest(staged(layout.SOURCES_FILE), cases, out / layout.PRIVATE)
    write_rows(staged(layout.UNUSED_FILE), ("path", "reason"), sorted(found.unused.items()))
    return cases


def _read_key(path: Path) -> list[dict[str, str]]:
    return read_records(path, KEY_COLUMNS) if path.is_file() else []


def _keep_pseudonyms(cases: Sequence[Case], earlier: dict[str, str]) -> list[Case]:
    """A patient's pseudonym comes from their first study, and must outlast the arrival of an older one."""
    generated = {
        case.case_id.replace("case-", "patient-") for case in cases if case.case_id.startswith("case-")
    }
    taken, renamed = {case.patient_id for case in cases}, dict[str, str]()
    for case in cases:
        name = earlier.get(case.case_id, "")
        if case.patient_id in generated and name.startswith("patient-") and name not in taken:
            taken.add(name)
            renamed.setdefault(case.patient_id, name)
    return [replace(case, patient_id=renamed.get(case.patient_id, case.patient_id)) for case in cases]
