"""Work that goes wrong as its case's name says. Workers import it."""

import errno
import faulthandler
import os
import time

import psutil

from radiogenomics.core.case import CaseResult, Quality


def misbehave(task):
    case = task.case
    print("a library's chatter")
    match case.case_id:
        case "crash":
            faulthandler._sigsegv()
        case "killed":
            psutil.Process().kill()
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
