"""What a DICOM header, or the JSON sidecar that was made of one, says of how an image was acquired."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from radiogenomics.io.sources.vocabulary import ANATOMY, words

PROTON_DENSITY_MS = 40  # a T2's echo time is longer
# Values of Image Type. Philips abbreviates them.
_NO_VOLUME = {"LOCALIZER", "MIP", "MIN IP", "PROJECTION IMAGE", "SCREEN SAVE", "SUB", "SUBTRACTION"}
_NO_MAGNITUDE = {"P", "PHASE", "R", "REAL", "I", "IMAGINARY"}
_FAT = {"F", "FAT", "FF", "FAT_FRACTION", "OP", "OUT_PHASE", "OUT_OF_PHASE", "OPP_PHASE"}
_COMBINED = {"W", "WATER", "UNI"}
_MAP = re.compile(r"(?!ADC).*MAP(HZ)?|R2|R2_STAR")
_COMPONENTS = _NO_MAGNITUDE | _FAT | _COMBINED | {"IP", "IN_PHASE"}
_NO_AGENT = re.compile(r"(no(ne)?|n/?a|nil|null|nein|kein\w*|false|unknown|saline|nacl)\b.*|[\W0]*(ml|cc)?")


def components(image_type: Iterable[str]) -> list[str]:
    """The values of Image Type that tell apart the images that one series may hold of each slice."""
    return sorted({kind for kind in image_type if kind in _COMPONENTS or _MAP.fullmatch(kind)})


@dataclass(frozen=True)
class Acquisition:
    description: str = ""
    image_type: tuple[str, ...] = ()
    echo_ms: float = 0  # 0 if it is not known
    agents: tuple[str, ...] = ()

    @classmethod
    def of_sidecar(cls, fields: Mapping[str, Any]) -> Acquisition:
        kinds, echo_ms = list[Any](), 0.0
        for key in ("ImageType", "ImageTypeText", "ComplexImageComponent"):
            kinds += value if isinstance(value := fields.get(key, ""), list) else str(value).split("\\")
        with suppress(TypeError, ValueError):
            echo_ms = 1000 * float(fields.get("EchoTime", 0))
        return cls(
            str(fields.get("SeriesDescription", "")),
            tuple(str(kind).upper() for kind in kinds),
            echo_ms,
            tuple(str(fields.get(key, "")) for key in ("ContrastBolusIngredient", "ContrastBolusAgent")),
        )

    @cached_property
    def said(self) -> set[str]:
        return words(self.description, outline=False)

    @property
    def has_agent(self) -> bool:
        texts = (agent.strip().lower() for agent in self.agents)
        return any(not _NO_AGENT.fullmatch(text) and "pre" not in words(text) for text in texts)

    @property
    def is_combined(self) -> bool:
        """Whether it is a Dixon sequence's water image, or an MP2RAGE's uniform one."""
        return "combined" in self.said or not _COMBINED.isdisjoint(self.image_type)

    def rules_out(self, role: str | None) -> bool:
        """Whether it is a localiser, a projection, a map, phase or fat, or as a T2 the short echo."""
        kinds = set(self.image_type)
        if kinds & (_NO_MAGNITUDE | _NO_VOLUME):
            return True
        if role not in (None, "T1Gd", *ANATOMY):
            return False
        is_map = any(map(_MAP.fullmatch, kinds)) or ("map" in self.said and self.said & ANATOMY)
        is_short = role == "T2" and 0 < self.echo_ms < PROTON_DENSITY_MS
        return bool(kinds & _FAT or "never" in self.said or is_map or is_short)


def with_contrast(roles: Sequence[str | None], acquisitions: Sequence[Acquisition]) -> list[str | None]:
    """One study's roles, in which a T1 that was given a contrast agent is a T1-Gd."""
    pairs = list(zip(roles, acquisitions, strict=True))
    # Some scanners copy the contrast agent into every series of a study. Then only names can tell.
    if "T1Gd" in roles and all(one.has_agent for role, one in pairs if role in ("T1", "T1Gd")):
        return list(roles)
    return [
        "T1Gd" if role == "T1" and one.has_agent and "pre" not in one.said else role for role, one in pairs
    ]
