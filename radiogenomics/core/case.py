"""One imaging study: what was found for it, and what came of it."""

from dataclasses import dataclass, field
from pathlib import Path

from radiogenomics.core.quality import Quality, Status


@dataclass(frozen=True)
class Scan:
    """Where one volume is stored: an image file, or the files of a DICOM series."""

    paths: tuple[Path, ...]
    name: str  # stands for the scan in messages and results, so it must not identify the patient


@dataclass(frozen=True)
class Case:
    """A study's scans, keyed by sequence, quantitative map, or DWI or DSC."""

    case_id: str
    patient_id: str
    scans: dict[str, Scan]
    mask: Scan | None = None
    site: str = ""
    label_scheme: str | None = None  # where the data set itself tells it
    quality: Quality = field(default_factory=Quality)


@dataclass(frozen=True)
class CaseResult:
    case_id: str
    quality: Quality
    features: dict[str, float] = field(default_factory=dict)
    failure: str | None = None
    checksums: dict[str, str] = field(default_factory=dict)

    @property
    def status(self) -> Status:
        if self.failure is not None:
            return "failed"
        return "review" if self.quality.doubts else "ok"

    @property
    def reason(self) -> str:
        return self.failure or "; ".join(self.quality.doubts)
