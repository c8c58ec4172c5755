"""CPU time and peak memory of a command, for the benchmarks."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS"), "1"
)


@dataclass(frozen=True)
class Timing:
    cpu_s: float
    wall_s: float
    peak_mb: float
    output: str


def time_command(*arguments: str | Path) -> Timing:
    """Run a command with one thread per process. CPU time covers its children; memory is the largest one's."""
    start = time.perf_counter()
    process = subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, env=os.environ | ONE_THREAD)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), arguments, output)
    return Timing(
        usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024, output
    )
