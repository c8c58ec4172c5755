"""Cases on this machine's cores."""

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
    count = min(processes or _default_processes(), len(jobs)) if len(jobs) > 1 else 1
    workers = [Worker() for _ in range(count)]
    idle: SimpleQueue[Worker] = SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(job: Job) -> CaseResult:
        worker = idle.get()
        try:
            return worker.run(job)
        finally:
            idle.put(worker)

    threads = ThreadPoolExecutor(count)
    try:
        for future in as_completed(threads.submit(run, job) for job in jobs):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.close()


def _default_processes() -> int:
    from joblib import cpu_count  # it knows a container's quota and a SLURM job's cores

    return max(1, min(cpu_count(), round(psutil.virtual_memory().total / MEMORY_PER_WORKER)))
