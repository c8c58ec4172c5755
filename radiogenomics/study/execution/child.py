"""A worker process: jobs come in on standard input, and results go out on standard output."""

import faulthandler
import os
import pickle
import signal
import sys
import tempfile
from importlib import import_module
from queue import SimpleQueue
from threading import Thread
from typing import Any

from radiogenomics.io import layout


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C ends
    faulthandler.enable()
    results = os.fdopen(os.dup(1), "wb")
    jobs: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(jobs,), daemon=True).start()
    _import_nibabel_alone()
    while True:
        job = pickle.loads(jobs.get())
        outcome: Any
        try:
            # What libraries print, and converted scans with their faces, stay in private/.
            tempfile.tempdir = str(job.out / layout.SCRATCH)
            with (job.out / layout.LOG_FILE).open("ab") as log:
                os.dup2(log.fileno(), 1)
                os.dup2(log.fileno(), 2)
            outcome = job.run()
        except OSError as error:
            outcome = OSError(error.errno, error.strerror, str(job.out))
        pickle.dump(outcome, results)
        results.flush()


def _import_nibabel_alone() -> None:
    """nibabel imports pydicom, for a header extension that we never read. That doubles its start-up."""
    modules: dict[str, Any] = sys.modules
    modules["pydicom"] = None  # makes its import fail
    try:
        import_module("nibabel")
    finally:
        del modules["pydicom"]


def _listen(jobs: SimpleQueue[bytes]) -> None:
    """The input ends when the parent is done or dead. Either way nothing more may be written."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()
