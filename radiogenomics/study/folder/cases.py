"""The cases/ folder: what an extraction may write there, and putting each case's files in place."""

import os
from collections.abc import Iterable
from pathlib import Path

from radiogenomics.core.case import CaseResult
from radiogenomics.core.errors import InputError
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.core.settings import Settings
from radiogenomics.io.files import write_text
from radiogenomics.io.results import layout
from radiogenomics.io.results.corrections import CORRECTION_NAME, is_same, keep_corrections
from radiogenomics.io.results.first_release import recognise_case
from radiogenomics.io.results.layout import Staging
from radiogenomics.io.sources.discovery import Found
from radiogenomics.report.patient.call import with_call
from radiogenomics.study.folder.owner import ResultFolder


def claim_cases(folder: ResultFolder, found: Found, settings: Settings) -> None:
    """Refuse an extraction that would touch the scans, or any file of the user's."""
    markers = [f"{name}/{layout.OURS_FILE}" for name in (layout.CASES, layout.PRIVATE)]
    folder.refuse_links(
        [*markers, f"{layout.CASES}/{layout.STAGING}", layout.REVIEW_FILE, layout.UNFINISHED_FILE]
    )
    _refuse_scans_among_results(folder, found)
    if not (folder.path / markers[0]).exists():
        _refuse_foreign_cases(folder)
    for case in found.cases:
        recognise_case(folder.ledger, case.case_id)
        mask, has_maps = _mask(case.case_id), bool(case.scans.keys() - set(SEQUENCES))
        names = layout.case_outputs(case.case_id, maps=has_maps, dicom_seg=settings.pages.dicom_seg)
        names += [layout.case_file(case.case_id, name) for name in (*layout.CACHE_FILES, layout.RESULT_FILE)]
        # In a folder that we made, a changed mask is a correction.
        is_ours = "step" in folder.ledger.case(case.case_id) and (folder.path / mask).is_file()
        folder.refuse_links([mask])
        folder.claim(names if is_ours else [*names, mask])


def put_in_place(folder: ResultFolder, result: CaseResult, staging: Staging) -> None:
    """Replace a case's earlier files with its staged ones. If it broke off, only its cache is kept."""
    ledger, case_id = folder.ledger, result.case_id
    outputs, mask = layout.case_outputs(case_id), _mask(case_id)
    cache = [layout.case_file(case_id, name) for name in layout.CACHE_FILES]
    summary = layout.case_file(case_id, layout.RESULT_FILE)
    keep_corrections(ledger, case_id)  # one may have been saved while the case ran
    folder.remove([summary, *outputs])
    if staging.path(summary).is_file():
        if result.scans != ledger.case(case_id).get("shown"):
            folder.remove([mask])
        ledger.note_case(case_id, step="extract", shown=result.scans)
        folder.move_in("extract", staging, [*cache, *outputs, mask, summary])
    elif folder.move_in("extract", staging, cache):
        ledger.note_case(case_id, step="extract")
    staging.discard()


def remove_pages_of_departed(folder: ResultFolder, case_ids: list[str]) -> None:
    """The folder of a case that has left the archive stays, but its page would pass for a present result."""
    present = {case_id.casefold(): layout.case_folder(folder.path, case_id) for case_id in case_ids}
    for case_id in set(folder.ledger.case_ids) - set(case_ids):
        namesake = present.get(case_id.casefold())
        if not (namesake and is_same(namesake, layout.case_folder(folder.path, case_id))):
            recognise_case(folder.ledger, case_id)
            folder.remove([layout.case_file(case_id, layout.REPORT_FILE)])


def clear_calls(folder: ResultFolder, case_ids: Iterable[str]) -> None:
    """Take a model's calls out of these cases' pages."""
    staging = Staging(folder.path)
    names = [
        name for case in case_ids if folder.ledger.owns(name := layout.case_file(case, layout.REPORT_FILE))
    ]
    for name in names:
        write_text(staging.path(name), with_call((folder.path / name).read_text(encoding="utf-8"), None))
    folder.move_in("extract", staging, names)


def _mask(case_id: str) -> str:
    return layout.case_file(case_id, layout.SEGMENTATION_FILE)


def _refuse_scans_among_results(folder: ResultFolder, found: Found) -> None:
    scans = [scan for case in found.cases for _, scan in (*case.inputs.items(), *case.contenders)]
    paths = [path for scan in scans for path in scan.paths]
    homes = {path.resolve().parent if path.is_symlink() else path.parent for path in paths}
    above = {place for home in map(Path.resolve, homes) for place in (home, *home.parents)}
    for name in (layout.CASES, layout.PRIVATE):
        if any(place.name.casefold() == name and is_same(place, folder.path / name) for place in above):
            raise InputError(f"Scans lie in {folder.path / name}, where results go. Choose another --out.")


def _refuse_foreign_cases(folder: ResultFolder) -> None:
    """A cases/ that we did not make may hold corrections for us, and pages of ours, but nothing else."""
    for home, _, names in os.walk(folder.path / layout.CASES):
        for path in (folder.path / home / name for name in names):
            is_correction = CORRECTION_NAME.fullmatch(path.name) and "corrected" in path.name.lower()
            name = path.relative_to(folder.path).as_posix()
            if not (is_correction or path.name.startswith(".") or folder.ledger.owns(name)):
                raise InputError(
                    f"{path} is yours, and results go in {folder.path / layout.CASES}. Choose another --out."
                )
