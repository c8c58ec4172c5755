"""One imaging study: what was found for it, and what came of it."""

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal, NamedTuple

from radiogenomics.core.sequences import SEQUENCES

Status = Literal["ok", "review", "failed"]
NAME_JOINER = " / "  # between the names of one mask's files; no file name holds a slash


@dataclass
class Quality:
    """Measures become columns of cases.csv, doubts mark the case for review, and notes only inform.

    A step that cannot go on raises InputError instead, which fails the case.
    """

    measures: dict[str, float | str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def merged(cls, *parts: Quality) -> Quality:
        whole = cls()
        for part in parts:
            whole.update(part)
        return whole

    def update(self, other: Quality) -> None:
        self.measures |= other.measures
        self.doubts += [doubt for doubt in other.doubts if doubt not in self.doubts]
        self.notes += [note for note in other.notes if note not in self.notes]


class Study(NamedTuple):
    case_id: str
    patient_id: str
    acquired: date | None
    surgery: date | None
    complete: bool  # has every sequence of the protocol


@dataclass(frozen=True)
class Scan:
    """Where one volume is stored: an image file and its sidecars, or the files of a DICOM series."""

    paths: tuple[Path, ...]
    name: str  # stands for the scan in messages and results, so it must not identify the patient
    channel: int | None = None  # its place on the fourth axis of a file that holds several sequences
    dicom_series: str | None = None  # tells the series from the others in its folder
    frames: str = ""  # which of a multi-frame file's frames, if it holds several echoes or components
    regions: tuple[str, ...] = ()  # what each path outlines, if a mask is a file per region
    drawn_grid: tuple[
        float, ...
    ] = ()  # for an RTSTRUCT: its series' shape, then three rows of its LPS affine

    @property
    def selector(self) -> str:
        """Whatever besides the files' contents decides what is read."""
        channel = "" if self.channel is None else f"channel {self.channel}"
        parts = [part for part in (self.frames, self.regions, self.drawn_grid) if part]
        return channel + "".join(map(str, parts))

    @property
    def parts(self) -> list[Scan]:
        """Each file of a mask that is a file per region, as a scan of its own; otherwise this one."""
        if not self.regions:
            return [self]
        names = self.name.split(NAME_JOINER)
        return [Scan((path,), name, self.channel) for path, name in zip(self.paths, names, strict=True)]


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
    synthetic: bool = False  # one of the demo's phantoms
    protocol: tuple[str, ...] = SEQUENCES  # what it should have
    # The scans that the voxels are yet to choose among, each with the sequence that its name proposes.
    contenders: tuple[tuple[str, Scan], ...] = ()
    mask_scan: str | None = None  # the sequence on which the mask is said to have been drawn
    # The rest may identify the patient, and is written to private/ only.
    aliases: tuple[str, ...] = field(default=(), repr=False)
    acquired: date | None = field(default=None, repr=False)
    surgery: date | None = field(default=None, repr=False)

    @property
    def inputs(self) -> dict[str, Scan]:
        return self.scans | ({"mask": self.mask} if self.mask else {})

    @property
    def missing_sequences(self) -> list[str]:
        return [sequence for sequence in self.protocol if sequence not in self.scans]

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
