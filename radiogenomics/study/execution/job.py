"""One case's work, as it is sent to a worker."""

import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from radiogenomics.core.case import Case, CaseResult
from radiogenomics.core.errors import InputError
from radiogenomics.core.quality import Quality
from radiogenomics.core.regions import SEQUENCES
from radiogenomics.core.settings import Settings
from radiogenomics.io import layout
from radiogenomics.io.disk import is_disk_full
from radiogenomics.study.stages.case import process_case


@dataclass(frozen=True)
class Job:
    case: Case
    out: Path
    settings: Settings
    synthetic: bool = False
    work: Callable[..., CaseResult] = process_case

    @property
    def folder(self) -> Path:
        return layout.case_folder(self.out, self.case.case_id)

    def failed(self, reason: str) -> CaseResult:
        return CaseResult(self.case.case_id, Quality(), failure=reason)

    def run(self) -> CaseResult:
        """Whatever goes wrong fails this case alone, except a full disk."""
        try:
            if not self.folder.exists():  # else the stages must run, to clear the earlier results away
                self._check_headers()
            return self.work(self.case, self.folder, self.settings, synthetic=self.synthetic)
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

    def _check_headers(self) -> None:
        """Refuse an oversized or broken file before it is checksummed and the pipeline is loaded."""
        from radiogenomics.io.images import read_grid

        for role, scan in self.case.inputs.items():
            needed = role in SEQUENCES or (role == "mask" and not self.settings.segment.ignore_supplied)
            if needed and scan.dicom_series is None:
                read_grid(scan, Quality(), series=role == "mask")
