"""Images to features, for a whole archive."""

import shutil
from collections import Counter
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from radiogenomics.core.case import Case, CaseResult
from radiogenomics.core.compiling import announce_compiling
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import counted
from radiogenomics.core.progress import SILENT, Reporter
from radiogenomics.core.quality import Status
from radiogenomics.core.settings import Settings
from radiogenomics.core.studies import studies_left_out
from radiogenomics.io import layout
from radiogenomics.io.atomic import PARTIAL_PREFIX, write_text
from radiogenomics.io.case_tables import CaseTables
from radiogenomics.io.config import Config, resolve_settings, write_run_file
from radiogenomics.io.discovery import Found, find_cases
from radiogenomics.io.private import record_sources
from radiogenomics.io.review import read_decisions
from radiogenomics.study.execution.job import Job
from radiogenomics.study.guards import guard_extraction
from radiogenomics.study.lock import locked
from radiogenomics.study.stages.case import cached_result, clear_outputs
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

    @property
    def failed(self) -> list[str]:
        return [case_id for case_id, status in self.statuses.items() if status == "failed"]

    @cached_property
    def features(self) -> "pd.DataFrame":
        """features.csv, indexed by case_id."""
        from radiogenomics.io.extraction import read_extraction

        return read_extraction(self.folder).features


def extract(
    mri: Path | str,
    out: Path | str,
    *,
    segment: bool | None = None,
    label_scheme: str | None = None,
    features: str | None = None,
    pyradiomics: Path | str | None = None,
    atlases: Sequence[Path | str] | None = None,
    dicom_seg: bool | None = None,
    scheduler: str | None = None,
    config: Config = None,
    jobs: int | None = None,
    seed: int | None = None,
    reporter: Reporter = SILENT,
    synthetic: bool = False,
) -> Extracted:
    """Preprocess, segment and measure every case in a folder or a manifest.

    A bad case fails alone; InputError is raised only if none is usable. A second call redoes only what
    has changed.
    """
    options = extraction_options(
        segment=segment,
        label_scheme=label_scheme,
        features=features,
        pyradiomics=pyradiomics,
        atlases=atlases,
        dicom_seg=dicom_seg,
        scheduler=scheduler,
        jobs=jobs,
    )
    settings = resolve_settings(config, seed=seed, **options)
    found = find_cases(mri, settings)
    reporter.say(found.summary)
    return extract_cases(found, Path(out), settings, reporter, synthetic=synthetic)


def extraction_options(
    *,
    segment: bool | None = None,
    label_scheme: str | None = None,
    features: str | None = None,
    pyradiomics: Path | str | None = None,
    atlases: Sequence[Path | str] | None = None,
    dicom_seg: bool | None = None,
    scheduler: str | None = None,
    jobs: int | None = None,
) -> dict[str, Any]:
    """The command's options as keywords for `resolve_settings`."""
    return {
        "segment": {"ignore_supplied": segment or None},
        "cases": {"label_scheme": label_scheme},
        "features": {
            "set": features,
            "pyradiomics": str(Path(pyradiomics).resolve()) if pyradiomics else None,
            "atlases": [str(Path(atlas).resolve()) for atlas in atlases] if atlases else None,
        },
        "pages": {"dicom_seg": dicom_seg or None},
        "execution": {"scheduler": scheduler, "jobs": jobs},
    }


def extract_cases(
    found: Found,
    out: Path,
    settings: Settings,
    reporter: Reporter = SILENT,
    *,
    synthetic: bool = False,
    report: bool = True,
) -> Extracted:
    """Process cases that have been found, and write the folder's tables. `report` adds report.html."""
    out = out.absolute()
    guard_extraction(out, found)
    with locked(out):
        read_decisions(out, found.ids)  # a slip in review.csv should not wait to be told until the end
        _prepare(out)
        cases = record_sources(out, found)
        if found.unused:
            reporter.say(
                f"Not used: {counted(len(found.unused), 'file')} or series; see {layout.UNUSED_FILE}."
            )
        tables = CaseTables(cases)
        _process(cases, tables, out, settings, reporter, synthetic=synthetic)
        results = [tables.results[case.case_id] for case in cases]
        record = {
            "features_fingerprint": features_fingerprint(settings),
            "synthetic": synthetic,
            "scans": {result.case_id: result.checksums for result in results if result.checksums},
        }
        tables.write(out, studies_left_out(case.study for case in cases))
        write_run_file(out, settings, "extract", **record)
        (out / layout.UNFINISHED_FILE).unlink()
        shutil.rmtree(out / layout.SCRATCH, ignore_errors=True)
        if report:
            from radiogenomics.study.cohort_page import cohort_page

            write_text(out / layout.REPORT_FILE, cohort_page(out, synthetic=synthetic))
    statuses = {result.case_id: result.status for result in results}
    extracted = Extracted(out, statuses, {r.case_id: r.reason for r in results if r.reason}, record)
    _sum_up(extracted, reporter)
    return extracted


def _prepare(out: Path) -> None:
    """Mark the folder as ours and unfinished, and clear away what a killed run left."""
    layout.make_private(out)
    (out / layout.CASES).mkdir(exist_ok=True)
    for name in (layout.CASES, layout.PRIVATE):
        (out / name / layout.OURS_FILE).touch()
    (out / layout.UNFINISHED_FILE).touch()
    shutil.rmtree(out / layout.SCRATCH, ignore_errors=True)
    (out / layout.SCRATCH).mkdir(exist_ok=True)
    for pattern in ("", f"{layout.PRIVATE}/", f"{layout.CASES}/**/"):
        for partial in out.glob(f"{pattern}{PARTIAL_PREFIX}*"):
            partial.unlink(missing_ok=True)


def _process(
    cases: Sequence[Case],
    tables: CaseTables,
    out: Path,
    settings: Settings,
    reporter: Reporter,
    *,
    synthetic: bool,
) -> None:
    pending = []
    for case in cases:
        job = Job(replace(case, aliases=(), acquired=None, surgery=None), out, settings, synthetic)
        if case.failure:
            clear_outputs(job.folder)
            tables.add(job.failed(case.failure))
        elif known := _finished_earlier(job):
            tables.add(known)
        else:
            pending.append(job)
    if finished := sum(result.failure is None for result in tables.results.values()):
        reporter.say(f"Unchanged since the last run: {counted(finished, 'case')}.")
    if pending:
        with closing(_run(pending, settings, reporter)) as results:
            for result in reporter.track(results, "Measuring", len(pending)):
                tables.add(result)


def _finished_earlier(job: Job) -> CaseResult | None:
    try:
        return cached_result(job.case, job.folder, job.settings, synthetic=job.synthetic)
    except InputError:
        return None  # the worker will meet it too, and clear the case's old results away


def _run(jobs: list[Job], settings: Settings, reporter: Reporter) -> Generator[CaseResult, None, None]:
    if settings.execution.scheduler:
        from radiogenomics.study.execution.cluster import run_on_cluster

        return run_on_cluster(jobs, settings.execution.scheduler, reporter)
    from radiogenomics.study.execution.local import run_locally

    announce_compiling("denoise", reporter)
    return run_locally(jobs, settings.execution.jobs)


def _sum_up(extracted: Extracted, reporter: Reporter) -> None:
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
