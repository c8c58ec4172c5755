"""DICOM files sorted into series, and what each series is."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from math import prod
from pathlib import Path
from statistics import median_low

from radiogenomics.core.case import Quality, Scan
from radiogenomics.core.sequences import TIME_SERIES
from radiogenomics.io.files import fingerprint
from radiogenomics.io.images.dicom_headers import (
    MASK_MODALITIES,
    SAME_SLICE_MM,
    Header,
    is_even,
    read_dicom_headers,
    slice_positions,
    with_ge_component,
)
from radiogenomics.io.sources.acquisition import Acquisition, components
from radiogenomics.io.sources.choice import Candidate
from radiogenomics.io.sources.files import Unused
from radiogenomics.io.sources.vocabulary import MASK, is_ruled_out, role_of

FEWEST_SLICES = 6
FEWEST_NAMELESS_SLICES = 10  # unless they cover the brain
FEWEST_VOLUMES = {"DWI": 2, "DSC": 15}
_ELSEWHERE = re.compile(r"spine|chest|abdomen|pelvis|knee|breast|liver|prostate", re.IGNORECASE)


@dataclass(frozen=True)
class DicomSeries:
    """The files of one series that share their orientation, size, echo and component."""

    headers: list[Header]
    token: str  # the series number and a digest, as a manifest names it
    planes: int = 1  # the orientations among its series' stacks; a localiser has three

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
    def acquisition(self) -> Acquisition:
        header = self.first
        return Acquisition(
            header.description, header.image_type, header.timing[1] or 0, (header.contrast_agent,)
        )

    @cached_property
    def said(self) -> set[str]:
        # Words such as "tumor" or "roi" name the protocol here, never a mask.
        return self.acquisition.said - {"mask", "tumour", "tissue"}

    @cached_property
    def is_ruled_out(self) -> bool:
        """Whether its header shows it to be none of the sequences. Otherwise one with no role may be any."""
        header, named = self.first, role_of(self.said, maps=False)
        if header.modality not in ("MR", "") or _ELSEWHERE.search(header.body_part) or self.planes > 2:
            return True
        if self.slices < FEWEST_SLICES and "MOSAIC" not in header.image_type:
            return True
        is_adc = "ADC" in (*header.image_type, *self.said)
        return is_ruled_out(self.said) or self.acquisition.rules_out("ADC" if is_adc else named)

    def role(self) -> str | None:
        """By its description; failing that, by its timing. A T1's contrast is taken from the name alone."""
        kinds = set(self.first.image_type)
        if self.first.modality in MASK_MODALITIES:
            return MASK
        if self.is_ruled_out:
            return None
        if "ADC" in kinds or "ADC" in self.said:
            return "ADC" if self.volumes < 2 else None
        named = role_of(self.said, maps=False)
        if named in TIME_SERIES or "DIFFUSION" in kinds:
            named = named if named in TIME_SERIES else "DWI"
            return named if self.volumes >= FEWEST_VOLUMES[named] and "DERIVED" not in kinds else None
        timed = self._role_by_timing() if self.volumes < 3 else None
        if named is None or self.volumes >= 3:
            if self.slices < FEWEST_NAMELESS_SLICES and not self._covers_the_brain():
                return None
            return "T1Gd" if timed == "T1" and "post" in self.said else timed
        return "FLAIR" if (named, timed) == ("T2", "FLAIR") else named

    @property
    def may_be_structural(self) -> bool:
        """Whether a series with no role is one volume of the brain, which its header says nothing against."""
        repetition, echo, _ = self.first.timing
        says_more = (
            (repetition and echo) or "EP" in self.first.technique or "DIFFUSION" in self.first.image_type
        )
        return not (self.is_ruled_out or says_more) and self.volumes < 2 and self._covers_the_brain()

    def _role_by_timing(self) -> str | None:
        repetition, echo, inversion = self.first.timing
        if "UNI" in self.first.image_type:
            return "T1"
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
        name = f"series {header.series_number}" + f" ({role})" * bool(role)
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
            "DERIVED" in header.image_type and not self.acquisition.is_combined,
            role == "T2" and 0 < echo < 60,  # the proton density half of a double echo
            bool(quality.doubts),
            -self.volumes if role in TIME_SERIES else 0,
            not self._covers_the_brain(),
            round(prod(header.voxel_mm), 1),
            not self.acquisition.is_combined,
            "better" not in self.said,
            -header.series_number,
            -echo if role == "T2" else echo,
        )
        scan = Scan(
            tuple(header.path for header in headers), name, dicom_series=self.token, frames=header.kind
        )
        return Candidate(role, scan, rank, quality, series=header.series)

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
    headers: dict[tuple[object, ...], Header] = {}
    for path in paths:
        try:
            found = read_dicom_headers(path)
        except OSError as error:
            unused[path] = f"cannot be opened: {error.strerror}"
            continue
        if not found:
            unused[path] = "it is no image"
        for header in found:  # a second copy of a file is the same file
            headers.setdefault(
                (header.series, header.instance, header.position, header.order, header.kind), header
            )
    groups = _stacks(headers.values())
    # To look for GE's private element in every file would double the time.
    mixed = [key for key, stacks in groups.items() if _may_mix_components(stacks[0])]
    groups |= _stacks(
        [with_ge_component(header) for key in mixed for stack in groups.pop(key) for header in stack]
    )
    series = []
    for key, stacks in groups.items():
        planes = sum(len(stack) > 1 for stack in stacks)
        for stack in stacks:
            stack.sort(key=lambda header: (header.order, header.instance))
            digest = fingerprint([key, [round(part, 1) + 0 for part in stack[0].orientation]])[:6]
            series.append(DicomSeries(stack, f"{stack[0].series_number}-{digest}", planes))
    return sorted(series, key=lambda one: (one.first.study, one.first.series_number, one.token))


def _stacks(headers: Iterable[Header]) -> dict[tuple[object, ...], list[list[Header]]]:
    """The parallel stacks of each series' size, echo and component."""
    groups: dict[tuple[object, ...], list[list[Header]]] = defaultdict(list)
    for header in headers:
        stacks = groups[header.study, header.series, header.size, header.timing[1], _part(header.image_type)]
        stack = next((stack for stack in stacks if _parallel(stack[0], header)), None)
        stacks.append([header]) if stack is None else stack.append(header)
    return groups


@lru_cache(maxsize=1024)
def _part(image_type: tuple[str, ...]) -> str:
    return str((components(image_type), "DERIVED" in image_type))


def _may_mix_components(stack: list[Header]) -> bool:
    return stack[0].scanner[0].startswith("GE") and 1 < len(stack) / len(slice_positions(stack)) <= 4


def _parallel(first: Header, second: Header) -> bool:
    return all(abs(a - b) < 0.01 for a, b in zip(first.orientation, second.orientation, strict=False))
