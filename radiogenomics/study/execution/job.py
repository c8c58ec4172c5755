"""One case's work, as it is sent to a worker."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from radiogenomics.core.case import CaseResult, Quality
from radiogenomics.core.errors import InputError
from radiogenomics.io.files import is_disk_full
from radiogenomics.io.results import layout
from radiogenomics.study.stages.case import process_case
from radiogenomics.study.stages.plan import Task


@dataclass(frozen=True)
class Job:
    task: Task
    log: Path  # in private/, like whatever the job leaves in the folder for temporary files beside it
    work: Callable[[Task], CaseResult] = process_case

    def failed(self, reason: str) -> CaseResult:
        return CaseResult(self.task.case.case_id, Quality(), failure=reason)

    def run(self) -> CaseResult:
        """Whatever goes wrong fails this case alone, except a full disk."""
        try:
            return self.work(self.task)
        except InputError as error:
            return self.failed(str(error))
        except MemoryError:
            return self.failed("it ran out of memory; try fewer --jobs")
        except Exception as error:
            if is_disk_full(error):
                raise
            traceback.print_exc()  # its message may hold a source path, so it goes to the private log
            return self.failed(
                f"an unexpected {type(error).__name__}; please report it with {layout.LOG_FILE}"
            )
