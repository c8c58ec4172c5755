"""A worker process that is watched, and replaced when it fails.

Each is a loky pool of one, since a death breaks a whole pool. loky starts a fresh interpreter, so it
inherits no threads or locks and callers need no `__main__` guard.
"""

import faulthandler
import os
import signal
import sys
import tempfile
import time
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor, cpu_count
from loky.backend.context import LokyContext

from radiogenomics.core.case import CaseResult
from radiogenomics.study.execution.job import Job

GB = 2**30
WATCH_SECONDS = 0.25
_ENVIRONMENT = {
    **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
    **dict.fromkeys(("VECLIB_MAXIMUM_THREADS", "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS"), "1"),
    "PYTHONSAFEPATH": "1",  # a numpy.py in the user's folder is no library
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # we watch memory ourselves, and a larger case is no leak
}
# glibc would return every freed volume to the system, and fault the next one in page by page.
_KEEP_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
    "MALLOC_TOP_PAD_": str(2**27),
}


class _Context(LokyContext):
    """Remembers the process that it starts, so that its memory and its end can be seen."""

    def Process(self, *arguments: Any, **options: Any) -> Any:
        self.process = LokyContext.Process(*arguments, **options)
        return self.process


class Worker:
    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._context = _Context()

    def start(self, job: Job) -> None:
        if self._pool is None or self._context.process.exitcode is not None:
            self.close()
            environment = {**_KEEP_MEMORY, **os.environ, **_ENVIRONMENT}
            self._pool = ProcessPoolExecutor(
                1, context=self._context, initializer=_set_up, initargs=(os.getpid(),), env=environment
            )
        self.job, self._started = job, time.monotonic()
        self.future: Future[CaseResult] = self._pool.submit(_run, job)

    def result(self) -> CaseResult | None:
        """The job's result, or its failure if it crashed or passed a limit. None while it goes on."""
        limits = self.job.task.settings.execution
        if self.future.done():
            try:
                return self.future.result()
            except BrokenProcessPool:
                self.close()
                return self.job.failed(_cause_of_death(self._context.process.exitcode))
        if time.monotonic() - self._started > 60 * limits.case_minutes:
            reason = f"it took over {limits.case_minutes:g} minutes (execution.case_minutes)"
        elif _memory(self._context.process.pid) > limits.case_memory_gb * GB:
            reason = f"it needed over {limits.case_memory_gb:g} GB of memory (execution.case_memory_gb)"
        else:
            return None
        self.close()
        return self.job.failed(reason)

    def close(self) -> None:
        """End the process, even in the middle of a job."""
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        self._pool = None


def _memory(pid: int) -> int:
    try:
        return int(psutil.Process(pid).memory_info().rss)
    except psutil.Error:
        return 0


def _cause_of_death(status: int | None) -> str:
    if os.name != "posix" or status is None or status >= 0:
        return f"its worker crashed (exit status {status})"
    if status == -signal.SIGKILL:
        return "its worker was killed, most likely for lack of memory; try fewer --jobs"
    return f"its worker crashed ({signal.strsignal(-status)})"


# The rest runs in the worker.


def _set_up(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    Thread(target=_end_with, args=(psutil.Process(parent),), daemon=True).start()
    modules: dict[str, Any] = sys.modules
    # nibabel imports pydicom, for a header extension that we never read. That doubles its start-up.
    modules["pydicom"] = None
    try:
        import_module("nibabel")
    finally:
        del modules["pydicom"]


def _end_with(parent: psutil.Process) -> None:
    """It polls: on Windows, a thread that waits on a pipe deadlocks numpy's import (numpy issue 24290)."""
    try:
        while parent.is_running() and (os.name == "nt" or os.getppid() == parent.pid):
            time.sleep(WATCH_SECONDS)
    finally:
        os._exit(0)


def _run(job: Job) -> CaseResult:
    """What libraries print, and converted scans with their faces, stay in private/."""
    tempfile.tempdir = str(job.log.parent)
    try:
        _send_output_to(job.log)
        return job.run()
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(job.task.staging.root)) from None
    finally:
        _send_output_to(Path(os.devnull))  # Windows cannot move the log while it is open


def _send_output_to(path: Path) -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()
    with path.open("ab") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    faulthandler.enable(2)


MEMORY_PER_WORKER = 2 * GB


def run_locally(jobs: Sequence[Job], processes: int | None) -> Generator[CaseResult]:
    """Yield the results as they finish. Closing the generator ends the workers."""
    # loky's count knows a container's quota and a SLURM job's cores.
    affordable = max(1, min(cpu_count(), round(psutil.virtual_memory().total / MEMORY_PER_WORKER)))
    workers = [Worker() for _ in range(min(processes or affordable, len(jobs)))]
    try:
        yield from run_on(workers, jobs)
    finally:
        for worker in workers:
            worker.close()


def run_on(workers: Sequence[Worker], jobs: Sequence[Job]) -> Generator[CaseResult]:
    """Yield the results as they finish. There must be no more workers than jobs."""
    waiting, busy = list(reversed(jobs)), list(workers)
    for worker in busy:
        worker.start(waiting.pop())
    while busy:
        wait([worker.future for worker in busy], WATCH_SECONDS, FIRST_COMPLETED)
        for worker in list(busy):
            if result := worker.result():
                worker.start(waiting.pop()) if waiting else busy.remove(worker)
                yield result
