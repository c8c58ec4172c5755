"""Cases on this machine's cores."""

import os
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from queue import SimpleQueue

import psutil

from radiogenomics.core.case import CaseResult
from radiogenomics.study.execution.job import Job
from radiogenomics.study.execution.worker import GB, Worker

MEMORY_PER_WORKER = 2 * GB


def run_locally(jobs: Sequence[Job], processes: int | None) -> Generator[CaseResult, None, None]:
    """Yield the results as they finish. Closing the generator ends the workers."""
    workers = [Worker() for _ in range(min(processes or _default_processes(), len(jobs)))]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(job: Job) -> CaseResult:
        worker = idle.get()
        try:
            return worker.run(job)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(max(len(workers), 1))
    try:
        for future in as_completed(threads.submit(run, job) for job in jobs):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.close()


def _default_processes() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, min(cores, round(psutil.virtual_memory().total / MEMORY_PER_WORKER)))
