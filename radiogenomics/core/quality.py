"""What the steps have to say about a case."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

Status = Literal["ok", "review", "failed"]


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
