"""A worker process seen from outside: started when needed, watched, and replaced when it fails.

It is a fresh interpreter, so it inherits no threads or locks and callers need no `__main__` guard.
"""

import os
import pickle
import signal
import subprocess
import sys
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import IO, Any

import psutil

from radiogenomics.core.case import CaseResult
from radiogenomics.study.execution.job import Job

GB = 2**30
WATCH_SECONDS = 0.25
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS"),
    "1",
)
# glibc would return every freed volume to the system, and fault the next one in page by page.
_KEEP_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**30),
    "MALLOC_TOP_PAD_": str(2**27),
}


class Worker:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._replies: SimpleQueue[Any] = SimpleQueue()
        self._changing = Lock()
        self._closed = False

    def run(self, job: Job) -> CaseResult:
        """The job's result, or its failure if the process crashes, hangs or outgrows its memory."""
        process, limits = self._start(), job.settings.execution
        deadline = time.monotonic() + 60 * limits.case_minutes
        assert process.stdin
        with suppress(OSError, ValueError):  # a dead process is noticed below
            pickle.dump(pickle.dumps(job), process.stdin)  # unpacked by the process's main thread
            process.stdin.flush()
        while True:
            try:
                reply = self._replies.get(timeout=WATCH_SECONDS)
            except Empty:
                if time.monotonic() > deadline:
                    reason = f"it took over {limits.case_minutes:g} minutes (execution.case_minutes)"
                elif _memory(process) > limits.case_memory_gb * GB:
                    reason = (
                        f"it needed over {limits.case_memory_gb:g} GB of memory (execution.case_memory_gb)"
                    )
                else:
                    continue
            else:
                if isinstance(reply, OSError):
                    raise reply
                if isinstance(reply, CaseResult):
                    return reply
                reason = _cause_of_death(process.wait())
            self._stop()
            return job.failed(reason)

    def close(self) -> None:
        """End the process, even in the middle of a job. Any thread may call this."""
        self._closed = True
        self._stop()

    def _start(self) -> subprocess.Popen[bytes]:
        with self._changing:
            if self._closed:
                raise RuntimeError("The worker is closed.")
            if self._process is None or self._process.poll() is not None:
                line = [sys.executable, "-P", "-m", "radiogenomics.study.execution.child"]
                modules = {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
                environment = {**_KEEP_MEMORY, **os.environ, **_ONE_THREAD, **modules}
                pipe = subprocess.PIPE
                self._process = subprocess.Popen(line, stdin=pipe, stdout=pipe, env=environment)
                self._replies = SimpleQueue()
                Thread(target=_listen, args=(self._process.stdout, self._replies), daemon=True).start()
            return self._process

    def _stop(self) -> None:
        with self._changing:
            process, self._process = self._process, None
            if process and process.stdin:
                process.kill()
                with suppress(OSError):
                    process.stdin.close()
                process.wait()  # which also adds its CPU time to ours


def _listen(stream: IO[bytes], replies: SimpleQueue[Any]) -> None:
    with stream, suppress(EOFError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(stream))
    replies.put(None)


def _memory(process: subprocess.Popen[bytes]) -> int:
    try:
        return int(psutil.Process(process.pid).memory_info().rss)
    except psutil.Error:
        return 0


def _cause_of_death(status: int) -> str:
    if status == -getattr(signal, "SIGKILL", 9):
        return "its worker was killed, most likely for lack of memory; try fewer --jobs"
    return f"its worker crashed ({signal.strsignal(-status) if status < 0 else f'exit status {status}'})"
