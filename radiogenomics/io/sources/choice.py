"""From the candidates for each sequence to a case."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from radiogenomics.core.case import Case, Quality, Scan
from radiogenomics.core.sequences import MAPS, SEQUENCES, TIME_SERIES
from radiogenomics.io.sources.files import Unused, sidecars
from radiogenomics.io.sources.vocabulary import MASK, harmless_name

ROLES = (*SEQUENCES, *MAPS, *TIME_SERIES, MASK)


@dataclass(frozen=True)
class Candidate:
    role: str
    source: Path | Scan
    rank: tuple[Any, ...] = ()  # the lowest wins
    quality: Quality = field(default_factory=Quality)  # goes to the case if this candidate is chosen
    channel: int | None = None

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
    aliases: list[str] = field(default_factory=list)
    site: str = ""
    label_scheme: str | None = None
    acquired: date | None = None
    surgery: date | None = None
    quality: Quality = field(default_factory=Quality)
    failure: str | None = None
    from_dicom: bool = False

    @property
    def sequences(self) -> set[str]:
        return {candidate.role for candidate in self.candidates} & set(SEQUENCES)

    def settle(self, label_scheme: str | None, unused: Unused) -> Case:
        """Take the best candidate for each role, and say so where there was a choice."""
        by_role = defaultdict(list)
        for candidate in sorted(self.candidates, key=lambda candidate: candidate.rank):
            by_role[candidate.role].append(candidate)
        scans, quality = {}, Quality()
        for role in filter(by_role.__contains__, ROLES):
            best, *others = by_role[role]
            scans[role] = best.scan(self.case_id)
            quality.update(best.quality)
            if others:
                rivals = [other.scan(self.case_id) for other in others]
                unused |= {rival.paths[0]: f"another {role} of {self.case_id}" for rival in rivals}
                toss_up = role == MASK and others[0].rank[:1] == best.rank[:1]
                choice = f"{role}: chose {scans[role].name} over {', '.join(rival.name for rival in rivals)}"
                (quality.doubts if toss_up else quality.notes).append(choice)
        quality.update(self.quality)
        if missing := [sequence for sequence in SEQUENCES if sequence not in scans]:
            quality.doubts.append(f"no {' and no '.join(missing)} was found")
        mask = scans.pop(MASK, None)
        return Case(
            case_id=self.case_id,
            patient_id=self.patient_id or self.case_id,
            scans=scans,
            mask=mask,
            site=self.site,
            label_scheme=label_scheme or self.label_scheme,
            quality=quality,
            failure=self.failure or (None if self.sequences else f"none of {', '.join(SEQUENCES)} was found"),
            aliases=tuple(dict.fromkeys(alias for alias in self.aliases if alias and alias != self.case_id)),
            acquired=self.acquired,
            surgery=self.surgery,
        )
