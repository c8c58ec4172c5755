"""Work that goes wrong as its case's name says. Workers import it."""

import errno
import os
import signal
import time

from radiogenomics.core.case import CaseResult
from radiogenomics.core.quality import Quality


def misbehave(case, folder, settings, *, synthetic):
    print("a library's chatter")
    match case.case_id:
        case "crash":
            os.kill(os.getpid(), signal.SIGSEGV)
        case "killed":
            os.kill(os.getpid(), signal.SIGKILL)
        case "hang":
            time.sleep(600)
        case "hog":
            hoard = b"x" * 2**28
            time.sleep(len(hoard))
        case "bug":
            raise KeyError("/archive/Planted Name")
        case "full":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), "/archive/Planted Name")
    return CaseResult(case.case_id, Quality(), {"worker": os.getpid()})
