"""The kinds of image that are measured. One entry here finds, aligns, measures and shows another map.

A new structural sequence also needs its quantiles in assets/atlas/intensity_reference.json.
"""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple


class Kind(NamedTuple):
    group: Literal["structural", "diffusion", "perfusion"]
    tokens: str  # the words that stand for it in a file name or a series description
    rank: int  # in one group, the lowest shows the most anatomy, and the others are aligned to it
    histogram_edges: tuple[float, ...]  # the five bins' inner edges, in percent of normal brain's median


_DIFFUSIVITY, _BLOOD = (100, 130, 165, 210), (50, 100, 175, 275)
KINDS = {
    "T1": Kind("structural", "t1 mprage mpr spgr fspgr bravo", 2, (75, 90, 100, 110)),
    "T1Gd": Kind("structural", "", 1, (85, 110, 140, 180)),  # named by a T1's word and one for contrast
    "T2": Kind("structural", "t2", 4, (120, 150, 185, 225)),
    "FLAIR": Kind("structural", "flair flr fl tirm darkfluid", 3, (120, 145, 175, 210)),
    "FA": Kind("diffusion", "fa", 6, (35, 60, 90, 130)),
    "MD": Kind("diffusion", "md", 1, _DIFFUSIVITY),
    "ADC": Kind("diffusion", "adc", 2, _DIFFUSIVITY),
    "TR": Kind("diffusion", "tr", 3, _DIFFUSIVITY),
    "AD": Kind("diffusion", "ad l1", 5, _DIFFUSIVITY),
    "RD": Kind("diffusion", "rd", 4, _DIFFUSIVITY),
    "rCBV": Kind("perfusion", "rcbv cbv", 2, _BLOOD),
    "PH": Kind("perfusion", "ph", 1, _BLOOD),
    "PSR": Kind("perfusion", "psr", 3, (70, 85, 100, 115)),
}
SEQUENCES = tuple(name for name, kind in KINDS.items() if kind.group == "structural")
# Quantitative maps keep their units: they are aligned but never corrected or matched.
MAPS = tuple(name for name in KINDS if name not in SEQUENCES)
TIME_SERIES = ("DWI", "DSC")
ANCHOR_ORDER = tuple(sorted(SEQUENCES, key=lambda name: KINDS[name].rank))


def protocol_of(names: Iterable[str]) -> tuple[str, ...]:
    """The sequences, maps and series that a user has listed, in our spelling and order."""
    ours = {name.lower(): name for name in (*KINDS, *TIME_SERIES)}
    spellings = ours | dict.fromkeys(("t1c", "t1ce", "t1post", "ct1"), "T1Gd") | {"t1w": "T1", "t2w": "T2"}
    listed = {spellings.get(re.sub(r"[\W_]", "", name.lower()), name) for name in names}
    if unknown := sorted(listed - set(ours.values())):
        raise ValueError(f"{unknown[0]!r} is none of {', '.join(ours.values())}")
    if listed.isdisjoint(SEQUENCES):
        raise ValueError(f"at least one of {', '.join(SEQUENCES)} is needed")
    return tuple(name for name in ours.values() if name in listed)
