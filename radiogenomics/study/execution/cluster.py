"""Cases on a Dask cluster whose machines all see the scans and the result folder."""

import threading
from collections.abc import Generator, Sequence
from multiprocessing import current_process

from radiogenomics import __version__
from radiogenomics.core.case import CaseResult
from radiogenomics.core.errors import InputError, import_extra
from radiogenomics.core.progress import Reporter
from radiogenomics.io.results import layout
from radiogenomics.study.execution.job import Job
from radiogenomics.study.execution.worker import Worker, run_on
from radiogenomics.study.stages.versions import checks_version, features_fingerprint

CONNECT_SECONDS = 15
_THREAD = threading.local()


def run_on_cluster(jobs: Sequence[Job], address: str, reporter: Reporter) -> Generator[CaseResult]:
    """Yield the results as they finish. Dask gives the case of a worker that vanishes to another."""
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
        ) from error
    with client:
        if not client.nthreads():
            reporter.say(f"Waiting for workers. Start them with `dask worker {address}`.")
        waiting = {client.submit(_run, job, _build(job), pure=False): job for job in jobs}
        for future in distributed.as_completed(waiting, loop=client.loop):
            job = waiting.pop(future)
            try:
                yield future.result()
            except distributed.KilledWorker:
                yield job.failed("every Dask worker that took it died")
            except distributed.CancelledError as error:
                raise InputError(
                    f"The Dask scheduler at {address} was lost. Run again; finished cases are kept."
                ) from error


def _run(job: Job, build: str) -> CaseResult:
    """On a Dask worker. The case runs in a process of its own, so its crash takes no other case along."""
    if _build(job) != build:
        raise InputError(
            "A Dask worker has another version of radiogenomics. Install the same one everywhere."
        )
    out = job.task.staging.root
    if not (out / layout.UNFINISHED_FILE).exists():
        raise InputError(f"A Dask worker cannot see {out}. All machines need it under the same path.")
    if not hasattr(_THREAD, "worker"):
        _THREAD.worker = Worker()
        current_process().daemon = False  # Dask's nanny sets it, and a daemon may start no process
    return next(run_on([_THREAD.worker], [job]))


def _build(job: Job) -> str:
    return f"{__version__} {features_fingerprint(job.task.settings)} {checks_version()}"
