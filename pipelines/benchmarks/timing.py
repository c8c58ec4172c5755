"""CPU time and peak memory of a command, for the benchmarks."""

import json
import os
import subprocess
import sys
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
    """Run a command with one thread per process. CPU time covers its children; memory is the largest's."""
    # Through a small go-between, because a process's peak memory starts at its parent's.
    line = [sys.executable, "-I", "-S", __file__, *arguments]
    finished = subprocess.run(
        line, stdout=subprocess.PIPE, text=True, env=os.environ | ONE_THREAD, check=True
    )
    output, _, figures = finished.stdout.rpartition("\n")
    return Timing(*json.loads(figures), output)


if __name__ == "__main__":
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen(sys.argv[1:]).pid, 0)
    measured = [usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024]
    print(f"\n{json.dumps(measured)}", end="")
    sys.exit(os.waitstatus_to_exitcode(status))
