"""An extraction's passes over its cases: naming scans, measuring, and rereading masks."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import replace

from radiogenomics.cohort.label_schemes import cohort_schemes
from radiogenomics.core.case import Case, CaseResult, Quality
from radiogenomics.core.compiling import announce_compiling
from radiogenomics.core.ids import counted
from radiogenomics.core.settings import Settings
from radiogenomics.io.results import layout
from radiogenomics.io.results.case_tables import CaseTables
from radiogenomics.io.results.corrections import Correction
from radiogenomics.io.results.layout import Staging
from radiogenomics.io.sources.discovery import Found
from radiogenomics.study.execution.job import Job
from radiogenomics.study.folder.cases import put_in_place
from radiogenomics.study.folder.owner import ResultFolder
from radiogenomics.study.stages.case import cached_result, process_case
from radiogenomics.study.stages.naming import name_scans, naming_key
from radiogenomics.study.stages.plan import Task


def make_task(
    folder: ResultFolder, case: Case, settings: Settings, correction: Correction | None = None
) -> Task:
    """Workers get nothing that may identify a patient."""
    anonymous = replace(case, aliases=(), acquired=None, surgery=None)
    scheme = folder.ledger.case(case.case_id).get("cohort_scheme")
    return Task(anonymous, settings, Staging(folder.path), correction, scheme)


def with_scans_named(folder: ResultFolder, found: Found, settings: Settings) -> Found:
    """The cases once the voxels have chosen among their scans. Where that breaks off, names choose."""
    tasks = {case.case_id: make_task(folder, case, settings) for case in found.cases if case.contenders}
    keys, choices = {case_id: naming_key(task) for case_id, task in tasks.items()}, {}
    for case_id, key in keys.items():
        if (known := folder.ledger.case(case_id).get("naming", {})).get("key") == key:
            choices[case_id] = known["choice"]
    pending = [task for case_id, task in tasks.items() if case_id not in choices]
    with closing(_run(folder, pending, name_scans, "Naming scans")) as results:
        for result in (result for result in results if result.failure is None):
            choice = choices[result.case_id] = result.quality.measures
            folder.ledger.note_case(result.case_id, naming={"key": keys[result.case_id], "choice": choice})
    return found.named(choices) if tasks else found


def measure_cases(folder: ResultFolder, tasks: Sequence[Task], tables: CaseTables) -> None:
    """Put each case's files in place, and its result in the tables."""
    _measure(folder, tasks, tables)
    schemes = cohort_schemes(tables.results.values())
    changed = [task for task in tasks if task.cohort_scheme != schemes.get(task.case.case_id)]
    changed = [replace(task, cohort_scheme=schemes.get(task.case.case_id)) for task in changed]
    for task in changed:
        folder.ledger.note_case(task.case.case_id, cohort_scheme=task.cohort_scheme)
    if changed:
        folder.reporter.say(f"Reading {counted(len(changed), 'mask')} again, by what the others' scans show.")
        _measure(folder, changed, tables)
    folder.move_in("extract", folder.staging, [layout.LOG_FILE])


def _measure(folder: ResultFolder, tasks: Sequence[Task], tables: CaseTables) -> None:
    pending, unchanged = {}, 0
    for task in tasks:
        if task.case.failure:
            tables.add(failed := CaseResult(task.case.case_id, Quality(), failure=task.case.failure))
            put_in_place(folder, failed, task.staging)
        elif known := cached_result(task):
            tables.add(known)
            unchanged += known.failure is None
        else:
            pending[task.case.case_id] = task
    if unchanged:
        folder.reporter.say(f"Unchanged since the last run: {counted(unchanged, 'case')}.")
    with closing(_run(folder, list(pending.values()), process_case, "Measuring")) as results:
        for result in results:
            put_in_place(folder, result, pending[result.case_id].staging)
            tables.add(result)


def _run(
    folder: ResultFolder, tasks: Sequence[Task], work: Callable[[Task], CaseResult], title: str
) -> Generator[CaseResult]:
    if not tasks:
        return
    log, execution = folder.staging.path(layout.LOG_FILE), tasks[0].settings.execution
    log.parent.mkdir(parents=True, exist_ok=True)
    jobs = [Job(task, log, work) for task in tasks]
    if execution.scheduler:
        from radiogenomics.study.execution.cluster import run_on_cluster

        results = run_on_cluster(jobs, execution.scheduler, folder.reporter)
    else:
        from radiogenomics.study.execution.worker import run_locally

        if work is process_case:
            announce_compiling("denoise", folder.reporter)
        results = run_locally(jobs, execution.jobs)
    with closing(results):
        yield from folder.reporter.track(results, title, len(jobs))
