"""Images to features, for a whole archive."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from radiogenomics.cohort import review
from radiogenomics.cohort.studies import studies_left_out
from radiogenomics.core.case import CaseResult, Quality, Status
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import counted
from radiogenomics.core.progress import Reporter
from radiogenomics.core.settings import Settings
from radiogenomics.io.config import settings_from
from radiogenomics.io.results import layout
from radiogenomics.io.results.case_tables import CaseTables, record_sources
from radiogenomics.io.results.corrections import find_user_masks, keep_corrections, known_cases
from radiogenomics.io.sources.discovery import Found, find_cases
from radiogenomics.io.tables.ours import write_records
from radiogenomics.options import ExtractOptions, File, command
from radiogenomics.study.cohort_page import case_sections
from radiogenomics.study.folder.cases import claim_cases, clear_calls, remove_pages_of_departed
from radiogenomics.study.folder.owner import ResultFolder, open_folder
from radiogenomics.study.processing import make_task, measure_cases, with_scans_named
from radiogenomics.study.stages.versions import features_fingerprint

if TYPE_CHECKING:
    import pandas as pd

FAILURES_SHOWN = 20


@dataclass(frozen=True)
class Extracted:
    folder: Path
    statuses: dict[str, Status]
    reasons: dict[str, str]  # of the cases that are not ok
    record: dict[str, Any]  # what run.toml's [record] says of the extraction
    unused: list[str]  # a line for each mask, decision or option of the user's that had no effect

    @property
    def failed(self) -> list[str]:
        return [case_id for case_id, status in self.statuses.items() if status == "failed"]

    @cached_property
    def features(self) -> pd.DataFrame:
        """features.csv, indexed by case_id."""
        from radiogenomics.cohort.extraction import read_extraction

        return read_extraction(self.folder).features


@command
def extract(mri: Path | str, out: Path | str, **options: Unpack[ExtractOptions]) -> Extracted:
    """The features of every case in a folder or a manifest, each preprocessed, segmented and measured.

    A bad case fails alone; InputError is raised only if none is usable. A second call redoes only what has
    changed.

    Parameters
    ----------
    mri : path
        A folder of cases (NIfTI, DICOM, BIDS), one case's folder, or a manifest.
    out : path
        The folder for the results.
    **options
        Those of the command.

    Returns
    -------
    Extracted
        With the `.features`, each case's `.statuses` and `.reasons`, the `.failed` cases and the `.folder`.

    Examples
    --------
    >>> rg.extract("mri/P0000", "one-case").statuses
    {'P0000': 'ok'}
    """
    settings = settings_from(options, ExtractOptions)
    with open_folder(out, "extract", ["extract"], [mri], options) as folder:
        return extract_cases(folder, find_and_claim(folder, mri, settings, options.get("masks")), settings)


def find_and_claim(folder: ResultFolder, mri: Path | str, settings: Settings, masks: File = None) -> Found:
    found = find_cases(mri, settings, masks)
    folder.reporter.say(found.summary)
    claim_cases(folder, found, settings)
    return found


def extract_cases(folder: ResultFolder, found: Found, settings: Settings) -> Extracted:
    """Process the cases, which `find_and_claim` gave, and write the folder's tables and report."""
    reporter, ledger = folder.reporter, folder.ledger
    # A slip in review.csv should not be told at the end.
    review.read_decisions(folder.path, [*known_cases(ledger), *found.ids])
    _mark_unfinished(folder)
    found = with_scans_named(folder, found, settings)
    cases = record_sources(folder.path, found, folder.staged)
    folder.commit("extract")
    if found.unused:
        reporter.say(f"Not used: {counted(len(found.unused), 'file')} or series; see {layout.UNUSED_FILE}.")
    for case_id in found.ids:
        keep_corrections(ledger, case_id)
    masks, unused = find_user_masks(ledger, found.ids)
    cases = [replace(c, quality=Quality.merged(c.quality, masks[c.case_id].unused)) for c in cases]
    tables = CaseTables(cases)
    measure_cases(folder, [make_task(folder, c, settings, masks[c.case_id].newest) for c in cases], tables)
    remove_pages_of_departed(folder, found.ids)

    results = [tables.results[case.case_id] for case in cases]
    statuses = {result.case_id: result.status for result in results}
    unused += [
        f"{case_id}: {line}."
        for case_id, mine in masks.items()
        for line in mine.unused.doubts + mine.unused.notes
    ]
    unused += [
        f"{result.case_id}: {note}."
        for result in results
        for note in result.quality.notes
        if note.startswith(layout.NO_DICOM_SEG)
    ]
    unused += _update_review(folder, results)
    for case_id, mine in masks.items():
        ledger.note_case(case_id, correction=mine.newest and mine.newest.checksum)
    decisions = review.read_decisions(folder.path, known_cases(ledger))
    tables.write(folder.staged, studies_left_out(case.study for case in cases))
    sources = review.sources_of_results(folder.staging.path(layout.FEATURES_FILE), statuses, decisions)
    for step in folder.outdated(["train", "predict"], **sources):
        if step == "predict":
            clear_calls(folder, [result.case_id for result in results if result.failure is None])
        folder.retire(step)
    folder.commit("extract")
    record: dict[str, Any] = {
        "features_fingerprint": features_fingerprint(settings),
        "synthetic": any(case.synthetic for case in cases),
        "scans": {result.case_id: result.checksums for result in results if result.checksums},
    }
    folder.finish("extract", settings, "Cases", case_sections(folder.path, decisions), **record)
    (folder.path / layout.UNFINISHED_FILE).unlink()

    unused += review.unused_decisions(decisions, statuses)
    extracted = Extracted(
        folder.path, statuses, {r.case_id: r.reason for r in results if r.reason}, record, unused
    )
    _sum_up(extracted, reporter)
    reporter.say_all(found.protocol_advice)
    return extracted


def _mark_unfinished(folder: ResultFolder) -> None:
    for name in (layout.PRIVATE, layout.CASES):
        folder.make(name)
    folder.note_command("extract")
    folder.ledger.flush()  # first, or a kill would leave what looks like a folder without a ledger
    for name in (f"{layout.PRIVATE}/{layout.OURS_FILE}", f"{layout.CASES}/{layout.OURS_FILE}"):
        (folder.path / name).touch()
    (folder.path / layout.UNFINISHED_FILE).touch()


def _update_review(folder: ResultFolder, results: Sequence[CaseResult]) -> list[str]:
    """List the doubtful cases in review.csv. Returns a line for each acceptance that no longer holds."""
    ledger, measured = folder.ledger, [result for result in results if result.failure is None]
    rescanned = {
        r.case_id for r in measured if (ledger.case(r.case_id).get("reviewed") or r.scans) != r.scans
    }
    doubts = {result.case_id: result.reason for result in measured if result.status == "review"}
    rows, lapsed = review.updated_review(folder.path, doubts, rescanned)
    if rows != review.read_review(folder.path) or not (folder.path / layout.REVIEW_FILE).exists():
        write_records(folder.staged(layout.REVIEW_FILE), rows, review.COLUMNS)
        folder.commit("extract")
    for result in measured:
        ledger.note_case(result.case_id, reviewed=result.scans)
    return [
        f"{case_id} awaits review again: it was accepted with other doubts or scans." for case_id in lapsed
    ]


def _sum_up(extracted: Extracted, reporter: Reporter) -> None:
    reporter.say_all(extracted.unused)
    counts, failed = Counter(extracted.statuses.values()), extracted.failed
    failures = [f"{case_id} failed: {extracted.reasons[case_id]}" for case_id in failed[:FAILURES_SHOWN]]
    if len(failed) > FAILURES_SHOWN:
        failures.append(f"{len(failed) - FAILURES_SHOWN} more failed; see {layout.CASES_FILE}.")
    if len(failed) == len(extracted.statuses):
        raise InputError("\n".join(["No case could be used.", *failures]))
    for line in failures:
        reporter.say(line)
    reporter.say(
        f"{counts['ok']} ok, {counts['review']} for review, {len(failed)} failed. See {extracted.folder}"
    )
    if counts["review"]:
        reporter.say(
            f"Look at {layout.REPORT_FILE}, then accept or reject those cases in {layout.REVIEW_FILE}."
        )
