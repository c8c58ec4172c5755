"""DICOM files sorted into series, and what each series is."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import prod
from pathlib import Path
from statistics import median_low

from radiogenomics.core.case import Quality, Scan
from radiogenomics.core.sequences import TIME_SERIES
from radiogenomics.io.files import fingerprint
from radiogenomics.io.images.dicom_headers import (
    SAME_SLICE_MM,
    Header,
    is_even,
    read_dicom_header,
    slice_positions,
)
from radiogenomics.io.sources.choice import Candidate
from radiogenomics.io.sources.files import Unused
from radiogenomics.io.sources.vocabulary import MASK, role_of, words

FEWEST_SLICES = 6
FEWEST_VOLUMES = {"DWI": 2, "DSC": 15}
_NO_VOLUME = {"LOCALIZER", "MIP", "MIN IP", "PROJECTION IMAGE", "SCREEN SAVE", "SUB", "SUBTRACTION"}
_NO_MAGNITUDE = {"P", "PHASE", "R", "REAL", "I", "IMAGINARY"}
_NO_AGENT = re.compile(r"(no|none|n/?a|nil|nein|0|-)?", re.IGNORECASE)
_ELSEWHERE = re.compile(r"spine|chest|abdomen|pelvis|knee|breast|liver|prostate", re.IGNORECASE)


@dataclass(frozen=True)
class DicomSeries:
    """The files of one series that share their orientation, size and echo."""

    headers: list[Header]
    token: str  # the series number and a digest, as a manifest names it

    @property
    def first(self) -> Header:
        return self.headers[0]

    @cached_property
    def positions(self) -> list[float]:
        return slice_positions(self.headers)

    @cached_property
    def slices(self) -> int:
        return max(len(self.positions), self.first.slices)

    @property
    def volumes(self) -> float:
        return sum(header.frames for header in self.headers) / self.slices

    @cached_property
    def said(self) -> set[str]:
        return words(self.first.description)

    @property
    def has_agent(self) -> bool:
        return not _NO_AGENT.fullmatch(self.first.contrast_agent)

    def role(self) -> str | None:
        """By its description; failing that, by its timing. A T1's contrast is taken from the name alone."""
        header, kinds = self.first, set(self.first.image_type)
        if header.modality == "SEG":
            return MASK
        if header.modality not in ("MR", "") or _ELSEWHERE.search(header.body_part) or "other" in self.said:
            return None
        if kinds & (_NO_VOLUME | _NO_MAGNITUDE) or (self.slices < FEWEST_SLICES and "MOSAIC" not in kinds):
            return None
        if "ADC" in kinds or "ADC" in self.said:
            return "ADC" if self.volumes < 2 else None
        # Words such as "tumor" or "roi" name the protocol here, never a mask.
        named = role_of(self.said - {"mask", "tumour", "tissue"}, maps=False)
        if named in TIME_SERIES or "DIFFUSION" in kinds:
            named = named if named in TIME_SERIES else "DWI"
            return named if self.volumes >= FEWEST_VOLUMES[named] and "DERIVED" not in kinds else None
        timed = self._role_by_timing() if self.volumes < 3 else None
        if named is None or self.volumes >= 3:
            return "T1Gd" if timed == "T1" and "post" in self.said else timed
        return "FLAIR" if (named, timed) == ("T2", "FLAIR") else named

    def _role_by_timing(self) -> str | None:
        repetition, echo, inversion = self.first.timing
        if not (repetition and echo) or "EP" in self.first.technique:
            return None
        if echo >= 70 and repetition >= 1500:
            return "T2" if not inversion else "FLAIR" if inversion >= 1500 else None
        susceptibility = "GR" in self.first.technique and echo > 12
        short = repetition <= 1000 or 300 <= (inversion or 0) <= 1300
        return "T1" if echo <= 30 and short and not susceptibility else None

    def candidate(self, role: str) -> Candidate:
        """Ranks original before derived, whole before gapped, fine before coarse, and late before early."""
        header, quality = self.first, Quality()
        name = f"series {header.series_number} ({role})"
        headers = self.headers
        if role not in TIME_SERIES and header.frames == 1 and len(headers) > len(self.positions):
            headers = self._latest_per_slice()
            quality.notes.append(f"{name} repeats {len(self.headers) - len(headers)} slices; took the latest")
        if not is_even(self.positions):
            steps = [upper - lower for lower, upper in pairwise(self.positions)]
            quality.doubts.append(
                f"{name} has missing slices: a gap of {max(steps):.1f} mm instead of {median_low(steps):.1f}"
            )
        if role == "T1Gd":
            maker, model, tesla = header.scanner
            scanner = {"manufacturer": maker, "scanner_model": model, "field_strength_t": tesla}
            quality.measures |= {key: value for key, value in scanner.items() if value}
        echo = header.timing[1] or 0
        rank = (
            "DERIVED" in header.image_type and role != MASK,
            role == "T2" and 0 < echo < 60,  # the proton density half of a double echo
            bool(quality.doubts),
            -self.volumes if role in TIME_SERIES else 0,
            not self._covers_the_brain(),
            round(prod(header.voxel_mm), 1),
            -header.series_number,
            -echo if role == "T2" else echo,
            self.token,
        )
        scan = Scan(tuple(header.path for header in headers), name, dicom_series=self.token)
        return Candidate(role, scan, rank, quality)

    def _covers_the_brain(self) -> bool:
        stacked = self.first.slices * max(self.first.voxel_mm[2:], default=0)
        return max(stacked, self.positions[-1] - self.positions[0]) >= 90

    def _latest_per_slice(self) -> list[Header]:
        slices: list[Header] = []
        for header in sorted(self.headers, key=lambda header: header.height):
            if slices and header.height - slices[-1].height <= SAME_SLICE_MM:
                slices[-1] = max(slices[-1], header, key=lambda header: (header.order, header.instance))
            else:
                slices.append(header)
        return slices


def read_series(paths: Iterable[Path], unused: Unused) -> list[DicomSeries]:
    """Group files by their headers alone, so their names and folders do not matter."""
    groups: dict[tuple[object, ...], list[list[Header]]] = defaultdict(list)
    seen = set()
    for path in paths:
        try:
            header = read_dicom_header(path)
        except OSError as error:
            unused[path] = f"cannot be opened: {error.strerror}"
            continue
        if header is None:
            unused[path] = "it is no image"
        elif (identity := (header.series, header.instance, header.position, header.order)) not in seen:
            seen.add(identity)  # a second copy of a file is the same file
            part = sorted(_NO_MAGNITUDE.intersection(header.image_type)), "DERIVED" in header.image_type
            stacks = groups[header.study, header.series, header.size, header.timing[1], str(part)]
            stack = next((stack for stack in stacks if _parallel(stack[0], header)), None)
            stacks.append([header]) if stack is None else stack.append(header)
    series = []
    for key, stacks in groups.items():
        for stack in stacks:
            stack.sort(key=lambda header: (header.order, header.instance))
            digest = fingerprint([key, [round(part, 1) + 0 for part in stack[0].orientation]])[:6]
            series.append(DicomSeries(stack, f"{stack[0].series_number}-{digest}"))
    return sorted(series, key=lambda one: (one.first.study, one.first.series_number, one.token))


def _parallel(first: Header, second: Header) -> bool:
    return all(abs(a - b) < 0.01 for a, b in zip(first.orientation, second.orientation, strict=False))
