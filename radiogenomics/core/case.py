"""One imaging study: what was found for it, and what came of it."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from radiogenomics.core.quality import Quality, Status
from radiogenomics.core.regions import SEQUENCES
from radiogenomics.core.studies import Study


@dataclass(frozen=True)
class Scan:
    """Where one volume is stored: an image file and its sidecars, or the files of a DICOM series."""

    paths: tuple[Path, ...]
    name: str  # stands for the scan in messages and results, so it must not identify the patient
    channel: int | None = None  # its place on the fourth axis of a file that holds several sequences
    dicom_series: str | None = None  # tells the series from the others in its folder

    @property
    def selector(self) -> str:
        """Whatever besides the files' contents decides what is read."""
        return "" if self.channel is None else f"channel {self.channel}"


@dataclass(frozen=True)
class Case:
    """A study's scans, keyed by sequence, quantitative map, or DWI or DSC."""

    case_id: str
    patient_id: str
    scans: dict[str, Scan]
    mask: Scan | None = None
    site: str = ""
    label_scheme: str | None = None  # as the user or the data set itself tells it
    quality: Quality = field(default_factory=Quality)
    failure: str | None = None  # why it cannot be processed, if that is plain before any image is read
    # The rest may identify the patient, and is written to private/ only.
    aliases: tuple[str, ...] = field(default=(), repr=False)
    acquired: date | None = field(default=None, repr=False)
    surgery: date | None = field(default=None, repr=False)

    @property
    def inputs(self) -> dict[str, Scan]:
        return self.scans | ({"mask": self.mask} if self.mask else {})

    @property
    def missing_sequences(self) -> list[str]:
        return [sequence for sequence in SEQUENCES if sequence not in self.scans]

    @property
    def study(self) -> Study:
        return Study(self.case_id, self.patient_id, self.acquired, self.surgery, not self.missing_sequences)


@dataclass(frozen=True)
class CaseResult:
    case_id: str
    quality: Quality
    features: dict[str, float] = field(default_factory=dict)
    failure: str | None = None
    checksums: dict[str, str] = field(default_factory=dict)

    @property
    def scans(self) -> dict[str, str]:
        """The checksums of the sequences."""
        return {name: self.checksums[name] for name in SEQUENCES if name in self.checksums}

    @property
    def status(self) -> Status:
        if self.failure is not None:
            return "failed"
        return "review" if self.quality.doubts else "ok"

    @property
    def reason(self) -> str:
        return self.failure or "; ".join(self.quality.doubts)
