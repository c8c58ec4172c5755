"""The tables that `extract` writes of its cases, the private ones among them."""

from array import array
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from radiogenomics.core.case import Case, CaseResult, Quality
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.io.results import layout
from radiogenomics.io.sources.discovery import Found
from radiogenomics.io.sources.manifest import write_manifest
from radiogenomics.io.tables.ours import read_ours, write_records, write_rows

CASE_COLUMNS = ("case_id", "patient_id", "site", "status", "reason", "notes", "left_out", *SEQUENCES, "mask")


class CaseTables:
    """Holds each case's features as packed numbers, so memory stays flat over thousands of cases."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self.cases = {case.case_id: case for case in cases}
        self.results: dict[str, CaseResult] = {}  # without their features
        self._features: dict[str, tuple[tuple[str, ...], array[float]]] = {}
        self._names: dict[tuple[str, ...], tuple[str, ...]] = {}

    def add(self, result: CaseResult) -> None:
        """Keep a result, joined by what was noted when its case was found."""
        quality = Quality.merged(self.cases[result.case_id].quality, result.quality)
        self._features.pop(result.case_id, None)
        if result.failure is None:
            names = tuple(result.features)
            values = array("d", result.features.values())
            self._features[result.case_id] = self._names.setdefault(names, names), values
        self.results[result.case_id] = replace(result, quality=quality, features={})

    def write(self, staged: Callable[[str], Path], left_out: Mapping[str, str]) -> None:
        """Rows and columns are in the same order whichever case finished first."""
        measured = {case_id: self._features[case_id] for case_id in self.cases if case_id in self._features}
        layouts = dict.fromkeys(names for names, _ in measured.values())
        columns = list(dict.fromkeys(name for names in layouts for name in names))
        rows = (
            [case_id, *map(dict(zip(names, values, strict=True)).get, columns)]
            for case_id, (names, values) in measured.items()
        )
        write_rows(staged(layout.FEATURES_FILE), ["case_id", *columns], rows)
        records = [self._record(case, left_out.get(case_id)) for case_id, case in self.cases.items()]
        write_records(staged(layout.CASES_FILE), records, CASE_COLUMNS)

    def _record(self, case: Case, left_out: str | None) -> dict:
        result = self.results[case.case_id]
        return {
            **result.quality.measures,
            **{role: scan.name for role, scan in case.inputs.items()},
            "case_id": case.case_id,
            "patient_id": case.patient_id,
            "site": case.site,
            "status": result.status,
            "reason": result.reason,
            "notes": "; ".join(result.quality.notes),
            "left_out": left_out,
        }


KEY_COLUMNS = ("case_id", "patient_id", "known_as")


def record_sources(out: Path, found: Found, staged: Callable[[str], Path]) -> list[Case]:
    """Save the pseudonym key and where every scan came from. Returns the cases under their lasting names."""
    path = out / layout.KEY_FILE
    key = read_ours(path) if path.is_file() else []
    earlier = [[row.get(column, "") for column in KEY_COLUMNS] for row in key]
    cases = _keep_pseudonyms(found.cases, {case_id: patient for case_id, patient, _ in earlier})
    current = set(found.ids)
    # The folder of a case that has left the archive stays, so its key must too.
    rows = [row for row in earlier if row[0] not in current]
    rows += [[case.case_id, case.patient_id, alias] for case in cases for alias in case.aliases]
    write_rows(staged(layout.KEY_FILE), KEY_COLUMNS, rows)
    write_manifest(staged(layout.SOURCES_FILE), cases, out / layout.PRIVATE)
    write_rows(staged(layout.UNUSED_FILE), ("path", "reason"), sorted(found.unused.items()))
    return cases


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
