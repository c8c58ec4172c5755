"""Cases on this machine's cores."""

from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, wait

import psutil
from loky import cpu_count  # it knows a container's quota and a SLURM job's cores

from radiogenomics.core.case import CaseResult
from radiogenomics.study.execution.job import Job
from radiogenomics.study.execution.worker import GB, WATCH_SECONDS, Worker

MEMORY_PER_WORKER = 2 * GB


def run_locally(jobs: Sequence[Job], processes: int | None) -> Generator[CaseResult, None, None]:
    """Yield the results as they finish. Closing the generator ends the workers."""
    affordable = max(1, min(cpu_count(), round(psutil.virtual_memory().total / MEMORY_PER_WORKER)))
    workers = [Worker() for _ in range(min(processes or affordable, len(jobs)))]
    try:
        yield from run_on(workers, jobs)
    finally:
        for worker in workers:
            worker.close()


def run_on(workers: Sequence[Worker], jobs: Sequence[Job]) -> Generator[CaseResult, None, None]:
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
