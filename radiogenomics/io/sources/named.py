"""Image files that their names and folders sort into cases."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from radiogenomics.core.case import Quality
from radiogenomics.core.cells import possible_dates
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.io.sources import collections
from radiogenomics.io.sources.choice import Candidate, Draft
from radiogenomics.io.sources.files import Unused, image_stem
from radiogenomics.io.sources.vocabulary import MASK, role_of, split_name, tokens, words

_CONTAINERS = {"anat", "nifti", "nii", "niftis", "images", "mri", "scans", "structural"}
_TIME_POINT = re.compile(
    r"(pre|post)[-_ ]?op\w*|baseline|follow[-_ ]?up.*|(ses|session|tp|timepoint|visit|week)[-_ ]?\d[\d-]*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class _Named:
    folder: Path
    identity: str
    candidate: Candidate


def find_named(root: Path, images: Iterable[Path], present: set[Path], unused: Unused) -> list[Draft]:
    """One draft per case folder, or per id where a folder holds several cases' files."""
    by_folder = defaultdict(list)
    for path in images:
        by_folder[path.parent].append(path)
    homes = defaultdict(list)
    for folder, paths in by_folder.items():
        for named in _read_folder(folder, paths, root, present, unused):
            homes[named.folder].append(named)
    drafts = [draft for folder, files in homes.items() for draft in _split_folder(folder, files, root)]
    drafts = _merge_upenn(drafts)
    _name_cases([draft for draft in drafts if draft.sequences], root)
    for draft in drafts:
        tell_contrast_from_sidecars(draft)
        masks = [c.source for c in draft.candidates if c.role == MASK and isinstance(c.source, Path)]
        draft.label_scheme = next(filter(None, map(collections.scheme_of, masks)), None)
    return drafts


def candidate_for(path: Path, said: set[str], present: set[Path], unused: Unused) -> Candidate | None:
    """What a file is, given the meanings in its name. Plain names rank before qualified ones."""
    stem = image_stem(path) or ""
    role = role_of(said)
    if role in (None, "DWI", "DSC") and any(path.with_name(stem + s) in present for s in (".bval", ".bvals")):
        role = "DWI"
    elif role in (None, "DWI"):
        unused[path] = "diffusion without a .bval" if role else "its name is not understood"
        return None
    penalty = ("worse" in said) - ("better" in said)
    if role == MASK:  # t1_mask may well be a brain mask
        penalty += bool(said & {"T1", "T2", "FLAIR"}) - ("tumour" in said)
    return Candidate(role, path, (penalty, len(tokens(stem)), stem))


def tell_contrast_from_sidecars(draft: Draft) -> None:
    """Where no name says T1-Gd, the JSON that dcm2niix wrote beside a T1 may."""
    for index, candidate in enumerate(draft.candidates if "T1Gd" not in draft.sequences else ()):
        if candidate.role == "T1" and isinstance(path := candidate.source, Path):
            try:
                sidecar = dict(json.loads(path.with_name(f"{image_stem(path)}.json").read_bytes()))
            except (OSError, ValueError, TypeError):
                continue
            said = words(str(sidecar.get("SeriesDescription", "")))
            agent = sidecar.get("ContrastBolusIngredient") or sidecar.get("ContrastBolusAgent")
            if (agent or "post" in said) and "pre" not in said:
                draft.candidates[index] = replace(candidate, role="T1Gd")


def _read_folder(
    folder: Path, paths: list[Path], root: Path, present: set[Path], unused: Unused
) -> list[_Named]:
    folder_identity, folder_words = split_name(folder.name)
    names_a_role = not folder_identity and role_of(folder_words) is not None and folder != root
    files = []
    for path in paths:
        stem = image_stem(path) or ""
        own = (
            stem[len(folder.name) :]
            if folder_identity and stem.lower().startswith(folder.name.lower())
            else ""
        )
        if own[:1].isalnum() or not role_of(words(own)):
            identity, said = split_name(stem)
        else:  # the case's own name may hold any word
            identity, said = folder.name, split_name(own)[1]
        if names_a_role and role_of(said) in (None, "T1") and not said & {"other", "tissue", "brain"}:
            said = said | folder_words
        if candidate := candidate_for(path, said, present, unused):
            files.append(_Named(folder, identity, candidate))
    sequences = {file.candidate.role for file in files} & set(SEQUENCES)
    wrapper = len(paths) == 1 and folder.name in (image_stem(paths[0]), paths[0].name)
    is_case = len(sequences) > 1 and folder.parent == root and folder.name != "anat"
    if folder != root and not is_case and (names_a_role or wrapper or folder.name.lower() in _CONTAINERS):
        return [replace(file, folder=folder.parent) for file in files]
    return files


def _split_folder(folder: Path, files: list[_Named], root: Path) -> list[Draft]:
    by_identity = defaultdict(list)
    for file in files:
        by_identity[file.identity].append(file.candidate)
    roles = {name: {candidate.role for candidate in group} for name, group in by_identity.items()}
    if _are_several_cases(roles, at_root=folder == root):
        return [Draft(name or folder.name, group) for name, group in by_identity.items()]
    main = next((name for name, found in roles.items() if name and _is_study(found)), "")
    draft = Draft(folder.name, [_beside(main, file) for file in files], folder=folder)
    if not draft.sequences:
        draft.aliases = list(by_identity)  # to find the case that these masks or maps belong to
    return [draft]


def _are_several_cases(roles: dict[str, set[str]], *, at_root: bool) -> bool:
    """Whether the ids in a folder's file names are patients'. They may be series' numbers instead."""
    named = {name: found for name, found in roles.items() if name}
    everything = set().union(*roles.values())
    if "" not in roles and len(named) > 1:
        one_sequence_each = len(everything) == 1 and (at_root or len(named) > 2)
        if one_sequence_each or everything.isdisjoint(SEQUENCES):
            return True
    patterns = {name: re.sub(r"\d+", "0", name) for name in named}
    uses = Counter(patterns.values())
    numbered_alike = any(uses[patterns[name]] > 1 and _is_study(found) for name, found in named.items())
    return numbered_alike or sum(len(found) > 1 for found in named.values()) > 1


def _is_study(roles: set[str]) -> bool:
    return len(roles.intersection(SEQUENCES)) > 1


def _beside(main: str, file: _Named) -> Candidate:
    """A scan named unlike the folder's others is a last resort, as it may be another patient's."""
    candidate = file.candidate
    if candidate.role not in SEQUENCES or not file.identity or main.casefold() in file.identity.casefold():
        return candidate
    doubt = f"the {candidate.role} is named unlike the other scans, and may be another patient's"
    return replace(candidate, rank=(math.inf, *candidate.rank), quality=Quality(doubts=[doubt]))


def _merge_upenn(drafts: list[Draft]) -> list[Draft]:
    """UPENN-GBM keeps each kind of scan in a tree of its own."""
    merged: dict[str | int, Draft] = {}
    for index, draft in enumerate(drafts):
        first = merged.setdefault(
            draft.case_id if collections.UPENN.fullmatch(draft.case_id) else index, draft
        )
        if first is not draft:
            first.candidates += draft.candidates
    return list(merged.values())


def _name_cases(drafts: list[Draft], root: Path) -> None:
    """A case is named after its folder, and after the folders above it where that would not tell it apart."""
    for draft in drafts:
        name, folder = draft.case_id, draft.folder
        day = collections.date_in(name)
        draft.acquired = possible_dates(day)["any"] if day else None
        if folder and folder != root and (name == day or _TIME_POINT.fullmatch(name)):
            if folder.parent != root or not day:  # eight digits alone may be a hospital number
                draft.patient_id, draft.case_id = folder.parent.name, f"{folder.parent.name}_{name}"
        elif day and name.endswith(day) and name[-len(day) - 1 : -len(day)] in ("_", "-", " "):
            draft.patient_id = name[: -len(day) - 1]
    uses = Counter(draft.case_id.casefold() for draft in drafts)
    for draft in drafts:
        draft.patient_id = collections.patient_of(draft.case_id) or draft.patient_id
        draft.aliases += collections.other_names(draft.case_id)
        if uses[draft.case_id.casefold()] > 1:
            source = draft.candidates[0].source
            place = draft.folder or (source.parent / draft.case_id if isinstance(source, Path) else root)
            draft.case_id = "_".join(place.relative_to(root).parts) or draft.case_id
