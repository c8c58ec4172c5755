"""From the candidates for each sequence to a case."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from radiogenomics.core.case import NAME_JOINER, Case, Quality, Scan
from radiogenomics.core.sequences import MAPS, SEQUENCES, TIME_SERIES
from radiogenomics.core.settings import Settings
from radiogenomics.io.sources.acquisition import Acquisition
from radiogenomics.io.sources.files import NAMELESS, Unused, image_stem, sidecars
from radiogenomics.io.sources.vocabulary import MASK, TUMOUR, harmless_name

if TYPE_CHECKING:
    from radiogenomics.io.sources.dicom_series import DicomSeries

ROLES = (*SEQUENCES, *MAPS, *TIME_SERIES, MASK)
UNNAMED = ""  # the role of a scan whose name and header say nothing
MOST_CONTENDERS = 24
_ALIKE = {"T1": "T1Gd", "T1Gd": "T1", "T2": "FLAIR", "FLAIR": "T2"}  # what a header may take each for


@dataclass(frozen=True)
class Candidate:
    role: str
    source: Path | Scan
    rank: tuple[float, ...] = ()  # the lowest wins
    quality: Quality = field(default_factory=Quality)  # goes to the case if this candidate is chosen
    channel: int | None = None
    acquisition: Acquisition = field(default_factory=Acquisition)  # as an image file's sidecar tells it
    series: str = ""  # the UID, for DICOM
    # For a mask:
    region: str = ""  # the part of the tumour that its name says it outlines
    drawn_on: tuple[str, ...] = ()  # the sequence, file names or series' UIDs that it refers to
    refusal: str = ""  # why it cannot be used, to follow its name

    def order(self) -> tuple[tuple[float, ...], str]:
        """Its place among its rivals: by rank, then by name."""
        source = self.source
        return self.rank, (source.dicom_series if isinstance(source, Scan) else image_stem(source)) or ""

    def scan(self, case_id: str) -> Scan:
        if isinstance(self.source, Scan):
            return self.source
        name = harmless_name(self.source.name, [case_id])
        name += "" if self.channel is None else f" channel {self.channel}"
        return Scan((self.source, *sidecars(self.source, self.role)), name, self.channel)


@dataclass
class Draft:
    """A case while its scans are being gathered."""

    case_id: str
    candidates: list[Candidate] = field(default_factory=list)
    patient_id: str = ""
    folder: Path | None = None  # where it lies, if it has a folder to itself
    other_folders: list[Path] = field(default_factory=list)  # of the DICOM studies that were joined to it
    series: list[DicomSeries] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)
    site: str = ""
    label_scheme: str | None = None
    scheme_doubt: str = ""  # holds unless the user gives a scheme
    acquired: date | None = None
    surgery: date | None = None
    quality: Quality = field(default_factory=Quality)
    failure: str | None = None
    from_dicom: bool = False
    from_manifest: bool = False  # whose word the voxels may doubt, but never overrule
    is_named: bool = False  # the voxels have chosen among its contenders

    @property
    def sequences(self) -> set[str]:
        return {candidate.role for candidate in self.candidates} & set(SEQUENCES)

    @property
    def home(self) -> Path | None:
        """The folder of its first file."""
        files = (one.source for one in self.candidates if isinstance(one.source, Path))
        return next((path.parent for path in files), None)

    @property
    def is_case(self) -> bool:
        """Whether it has a scan that is one of the sequences, or may be."""
        return any(candidate.role in (*SEQUENCES, UNNAMED) for candidate in self.candidates)

    def contenders(self, protocol: Collection[str]) -> list[Candidate]:
        """The scans among which names leave a choice, best first. Empty if they leave none."""
        scans = [
            one for one in sorted(self.candidates, key=Candidate.order) if one.role in (*SEQUENCES, UNNAMED)
        ]
        if not (missing := set(protocol).intersection(SEQUENCES) - self.sequences):
            scans = [one for one in scans if one.role in protocol]
        elif "T1Gd" not in missing:  # which alone a header may not tell
            scans = [one for one in scans if one.role in (*protocol, UNNAMED)]
        if self.failure or self.from_manifest or len(scans) == len(self.sequences.intersection(protocol)):
            return []
        return sorted(scans, key=lambda one: one.role == UNNAMED)[:MOST_CONTENDERS]

    def named(self, choice: Mapping[str, int], protocol: Collection[str]) -> Draft:
        """The draft in which these of its contenders are these sequences, and the rest cannot win."""
        contenders, candidates = self.contenders(protocol), list(self.candidates)
        for role, index in choice.items():
            chosen = earlier = contenders[index]
            if role != earlier.role:
                token = getattr(earlier.source, "dicom_series", None)
                series = [one.candidate(role) for one in self.series if one.token == token]
                chosen = series[0] if series else replace(earlier, role=role)
                note = f"the {role} was named from its voxels"
                chosen = replace(chosen, quality=Quality.merged(chosen.quality, Quality(notes=[note])))
            candidates[self.candidates.index(earlier)] = replace(chosen, rank=(-math.inf, *chosen.rank))
        return replace(self, candidates=candidates, is_named=True)

    def settle(self, settings: Settings, unused: Unused) -> Case:
        """Take the best candidate for each role, and say so where there was a choice."""
        quality, label_scheme = Quality(), settings.cases.label_scheme
        declared = settings.preprocess.sequences
        protocol = declared or SEQUENCES
        contenders = [] if self.is_named else self.contenders(protocol)
        usable = sorted((one for one in self.candidates if not one.refusal), key=Candidate.order)
        rivals = {role: [one for one in usable if one.role == role] for role in (*(declared or ROLES), MASK)}
        for one in usable:
            if one.role not in rivals:
                why = NAMELESS if one.role == UNNAMED else "--sequences does not list it"
                unused.setdefault(one.scan(self.case_id).paths[0], why)
        masks = [self._choose(group, quality, unused) for group in _by_region(rivals.pop(MASK))]
        chosen = {role: self._choose(group, quality, unused) for role, group in rivals.items() if group}
        scans = {role: best.scan(self.case_id) for role, best in chosen.items()}
        for refused in (one for one in self.candidates if one.refusal):
            scan = refused.scan(self.case_id)
            unused[scan.paths[0]] = f"it {refused.refusal}"
            outcome = "it was not used" if masks else "the case is segmented"
            quality.notes.append(f"{scan.name} {refused.refusal}, so {outcome}")
        quality.update(self.quality)
        if self.scheme_doubt and not label_scheme:
            quality.doubts.append(f"{self.scheme_doubt}; give --label-scheme")
        missing, structural = [role for role in protocol if role not in scans], set(SEQUENCES) & set(protocol)
        spare = {one.role for one in contenders if one is not chosen.get(one.role)}
        may_come = {role for role, like in _ALIKE.items() if spare & {UNNAMED, like}}
        if lacking := [role for role in missing if role not in may_come]:
            quality.doubts.append(f"no {' and no '.join(lacking)} was found")
        nothing = f"none of {', '.join(role for role in protocol if role in structural)} was found"
        for scan in [*scans.values(), *(one.scan(self.case_id) for one in contenders)]:
            if unused.get(scan.paths[0], "").endswith(NAMELESS):
                del unused[scan.paths[0]]
        drawn_on = {_sequence_referred_to(mask, chosen) for mask in masks}
        return Case(
            case_id=self.case_id,
            patient_id=self.patient_id or self.case_id,
            scans=scans,
            mask=self._merged(masks),
            mask_scan=drawn_on.pop() if len(drawn_on) == 1 else None,
            site=self.site,
            label_scheme=label_scheme or self.label_scheme,
            quality=quality,
            failure=self.failure or (None if contenders or structural & scans.keys() else nothing),
            protocol=protocol,
            contenders=tuple((one.role, one.scan(self.case_id)) for one in contenders),
            aliases=tuple(dict.fromkeys(alias for alias in self.aliases if alias and alias != self.case_id)),
            acquired=self.acquired,
            surgery=self.surgery,
        )

    def _choose(self, ranked: list[Candidate], quality: Quality, unused: Unused) -> Candidate:
        best, *others = ranked
        quality.update(best.quality)
        if others:
            name, rivals = best.scan(self.case_id).name, [other.scan(self.case_id) for other in others]
            unused |= {rival.paths[0]: f"another {best.role} of {self.case_id}" for rival in rivals}
            toss_up = best.role == MASK and others[0].rank[:1] == best.rank[:1]
            choice = f"{best.role}: chose {name} over {', '.join(rival.name for rival in rivals)}"
            (quality.doubts if toss_up else quality.notes).append(choice)
        return best

    def _merged(self, masks: list[Candidate]) -> Scan | None:
        masks = sorted(masks, key=lambda mask: mask.region)
        scans, regions = [mask.scan(self.case_id) for mask in masks], tuple(mask.region for mask in masks)
        if len(masks) < 2 and set(regions) <= {"", TUMOUR, "WT"}:
            return scans[0] if scans else None
        paths, name = tuple(scan.paths[0] for scan in scans), NAME_JOINER.join(scan.name for scan in scans)
        return Scan(paths, name, regions=regions)


def _by_region(masks: list[Candidate]) -> list[list[Candidate]]:
    """Masks in groups of rivals. Files that name different regions are no rivals, but parts of one mask."""
    named = {mask.region for mask in masks} - {"", TUMOUR}
    if not named or any(isinstance(mask.source, Scan) or mask.channel is not None for mask in masks):
        return [masks] if masks else []
    groups = defaultdict(list)
    for mask in masks:
        groups[mask.region or TUMOUR].append(mask)
    return list(groups.values())


def _sequence_referred_to(mask: Candidate, chosen: dict[str, Candidate]) -> str | None:
    """None if the mask refers to no sequence that was chosen, or to several."""
    found = {
        role
        for role, best in chosen.items()
        if role in SEQUENCES and {role, best.series or best.source.name}.intersection(mask.drawn_on)
    }
    return found.pop() if len(found) == 1 else None
