"""Whose each file is, among those of one folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.io.sources.vocabulary import is_processing, tokens

TIME_POINT = re.compile(
    r"(pre|post)[-_ ]?op\w*|baseline|follow[-_ ]?up.*|(ses|session|tp|timepoint|visit|week)[-_ ]?\d[\d-]*",
    re.IGNORECASE,
)
_DAY = re.compile(r"(?<!\d)(19|20)\d\d(-?)[01]\d\2[0-3]\d")
Roles = Mapping[str, set[str]]  # the roles of the files that bear each id


@dataclass(frozen=True)
class Label:
    """A file's role, and the unknown words before and after those that name it."""

    role: str
    before: str
    after: str


def identify(labels: Sequence[Label]) -> list[str]:
    """Each file's id; empty if it has none. Spellings that differ by the words of a pipeline become one."""
    ids = [label.before or label.after for label in labels]
    enclosed = [index for index, label in enumerate(labels) if label.before and label.after]
    for prefix in {ids[index] for index in enclosed}:
        own = [index for index in enclosed if ids[index] == prefix]
        suffixes = [_distinctive(labels[index].after) for index in own]
        roles = roles_by_id(suffixes, [labels[index] for index in own])
        # After P01, only a number or a visit tells studies apart. After GBM, anything may.
        is_visit = any(map(TIME_POINT.fullmatch, suffixes))
        if _repeat_sequences(roles) and (is_visit or numbered_alike(roles) or not has_digit(prefix)):
            for index, suffix in zip(own, suffixes, strict=True):
                ids[index] = f"{prefix}_{suffix}"
    roles = roles_by_id(ids, labels)
    sequences = {label.role for label in labels}.intersection(SEQUENCES)
    if len(sequences) > 1 and not (numbered_alike(roles) or _repeat_sequences(roles)):
        for index in enclosed:  # one patient's series, whose protocols' names begin differently
            ids[index] = f"{labels[index].before}_{labels[index].after}"
    spelling = _spellings(roles_by_id(ids, labels))
    return [spelling[name] for name in ids]


def roles_by_id(ids: Sequence[str], labels: Sequence[Label]) -> Roles:
    roles = defaultdict(set)
    for name, label in zip(ids, labels, strict=True):
        roles[name].add(label.role)
    return roles


def are_several_cases(roles: Roles, *, at_root: bool) -> bool:
    """Whether the ids in a folder's file names are patients'. They may be series' numbers instead."""
    named = {name: found for name, found in roles.items() if name}
    everything = set().union(*roles.values())
    if "" not in roles and len(named) > 1:
        one_sequence_each = len(everything) == 1 and (at_root or len(named) > 2)
        if one_sequence_each or everything.isdisjoint(SEQUENCES):
            return True
    return numbered_alike(named) or sum(len(found) > 1 for found in named.values()) > 1


def complete_each_other(roles: Roles) -> bool:
    """Whether no sequence comes under two of these ids, and they do not look like patients or visits."""
    uses = Counter(role for found in roles.values() for role in found.intersection(SEQUENCES))
    is_visit = any(TIME_POINT.fullmatch(name) or _DAY.search(name) for name in roles)
    return max(uses.values(), default=0) == 1 and not is_visit and not numbered_alike(roles)


def numbered_alike(roles: Roles) -> bool:
    """Whether a study's id differs from another id only in its digits."""
    patterns = {name: re.sub(r"\d+", "0", name) for name in roles}
    uses = Counter(patterns.values())
    return any(uses[patterns[name]] > 1 and is_study(found) for name, found in roles.items())


def is_study(roles: set[str]) -> bool:
    return len(roles.intersection(SEQUENCES)) > 1


def has_digit(name: str) -> bool:
    return any(map(str.isdigit, name))


def _repeat_sequences(roles: Roles) -> bool:
    """Whether two ids each have a study, and one sequence in both."""
    studies = [found.intersection(SEQUENCES) for found in roles.values() if is_study(found)]
    return any(first & second for first, second in combinations(studies, 2))


def _distinctive(suffix: str) -> str:
    """The day in a suffix, as dcm2niix writes it before a series' number; or else its own words."""
    return day[0] if (day := _DAY.search(suffix)) else _unprocessed(suffix)


def _unprocessed(name: str) -> str:
    kept = [token[0] for token in tokens(name) if not is_processing(token[0])]
    return "_".join(kept) if any(map(has_digit, kept)) else name


def _spellings(roles: Roles) -> dict[str, str]:
    """For each id, the one that its case goes by: of those alike, the one with most sequences."""
    # An echo's number ends the name of a series, not of a study.
    keys = {
        name: _unprocessed(name if is_study(found) else re.sub(r"_e\d\d?$", "", name))
        for name, found in roles.items()
    }
    sequences = defaultdict[str, set[str]](set)
    for name, key in keys.items():
        sequences[key] |= roles[name].intersection(SEQUENCES)
    alike = defaultdict(list)
    for name, key in keys.items():
        # P01_stealth is P01 too, if it only adds sequences that P01 lacks.
        match = re.fullmatch(r"(.*\d)_([^\W\d_]{3,})", key)
        if match and sequences.get(match[1]) and not TIME_POINT.fullmatch(match[2]):
            key = key if sequences[key] & sequences[match[1]] else match[1]
        alike[key].append(name)
    return {
        name: min(names, key=lambda one: (-len(roles[one].intersection(SEQUENCES)), len(one), one))
        for names in alike.values()
        for name in names
    }
