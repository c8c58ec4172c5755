"""Image files that their names and folders sort into cases."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from radiogenomics.core.case import Quality
from radiogenomics.core.cells import possible_dates
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.io.sources import collections, identities
from radiogenomics.io.sources.choice import Candidate, Draft
from radiogenomics.io.sources.files import NAMELESS, Unused, image_stem
from radiogenomics.io.sources.identities import TIME_POINT, Label
from radiogenomics.io.sources.image_files import candidate_for, tell_contrast_from_sidecars
from radiogenomics.io.sources.nameless import add_nameless
from radiogenomics.io.sources.vocabulary import (
    ANATOMY,
    MASK,
    Name,
    is_processing,
    is_understood,
    role_of,
    split_name,
    tokens,
    words,
)

_CONTAINERS = {"anat", "nifti", "nii", "niftis", "images", "mri", "scans", "structural"}


@dataclass(frozen=True)
class _Named:
    folder: Path
    label: Label
    candidate: Candidate


def find_named(root: Path, images: Iterable[Path], unused: Unused) -> list[Draft]:
    """One draft per case folder, or per id where a folder holds several cases' files."""
    by_folder = defaultdict(list)
    for path in images:
        by_folder[path.parent].append(path)
    homes = defaultdict(list)
    for folder, paths in by_folder.items():
        for named in _read_folder(folder, paths, root, unused):
            homes[named.folder].append(named)
    endings = Counter(after for files in homes.values() for after in {file.label.after for file in files})
    recurring = {after for after, folders in endings.items() if folders > 1 and not after.isdecimal()}
    drafts = [draft for folder, files in homes.items() for draft in _split(folder, files, root, recurring)]
    nameless = defaultdict[Path, list[Path]](list)
    for folder, paths in by_folder.items():
        is_container = folder != root and folder.name.lower() in _CONTAINERS and folder not in homes
        nameless[folder.parent if is_container else folder] += [p for p in paths if unused.get(p) == NAMELESS]
    drafts = _merge_upenn(add_nameless(drafts, nameless))
    _name_cases([draft for draft in drafts if draft.is_case], root)
    for draft in drafts:
        tell_contrast_from_sidecars(draft)
        masks = [c.source for c in draft.candidates if c.role == MASK and isinstance(c.source, Path)]
        draft.label_scheme = next(filter(None, map(collections.scheme_of, masks)), None)
    return drafts


def _read_folder(folder: Path, paths: list[Path], root: Path, unused: Unused) -> list[_Named]:
    stems = {path: image_stem(path) or "" for path in paths}
    scans = [name for name in map(split_name, stems.values()) if role_of(name.said) in SEQUENCES]
    # A folder of scans that is called WT holds wild-type tumours, not whole ones.
    of_folder = split_name(folder.name, outline=False if scans else None)
    has_own_name = bool(of_folder.before or of_folder.after)
    folder_role = None if has_own_name or folder == root else role_of(of_folder.said)
    owners = {name.before.lower() for name in scans if name.before and not name.after}
    files = []
    for path, stem in stems.items():
        outline = folder_role == MASK if folder_role else None
        name = _without(folder.name, stem, outline) if has_own_name else None
        name = name or split_name(stem, outline=outline)
        if role_of(name.said) == MASK and name.before != folder.name:
            ends = [token.end() for token in tokens(stem) if stem[: token.end()].lower() in owners]
            if ends and is_understood(stem[ends[-1] :]):  # P01_2_seg is not P01's
                name = _without(stem[: ends[-1]], stem, outline) or name
        said = name.said
        is_open = role_of(said) in (None, "T1") and not said & {"other", "tissue", "brain"}
        if folder_role and (is_open or role_of(said) == folder_role == MASK):
            said = said | of_folder.said
        if candidate := candidate_for(path, said, unused):
            files.append(_Named(folder, Label(candidate.role, name.before, name.after), candidate))
    sequences = {file.candidate.role for file in files} & set(SEQUENCES)
    wrapper = len(paths) == 1 and folder.name in (image_stem(paths[0]), paths[0].name)
    is_case = len(sequences) > 1 and folder.parent == root and folder.name != "anat"
    if folder != root and not is_case and (folder_role or wrapper or folder.name.lower() in _CONTAINERS):
        return [replace(file, folder=folder.parent) for file in files]
    return files


def _without(owner: str, stem: str, outline: bool | None) -> Name | None:
    """What a file name says, if it begins with its owner's name, which may hold any word."""
    rest = stem[len(owner) :]
    if not stem.lower().startswith(owner.lower()) or rest[:1].isalnum():
        return None
    said = words(rest)
    if role_of(said) or said & {"mask", *ANATOMY}:
        return Name(split_name(rest).said, owner, "")
    return split_name(stem, outline=bool(outline))


def _split(folder: Path, files: list[_Named], root: Path, recurring: set[str]) -> list[Draft]:
    """A folder's cases. `recurring` are the endings of names that other folders have too."""
    labels = [file.label for file in files]
    ids = identities.identify(labels)
    roles = identities.roles_by_id(ids, labels)
    # t1_foo, t2_foo and flair_bar in a patient's folder are one study, whatever foo and bar were.
    are_endings = not any(label.before for label in labels) and identities.complete_each_other(roles)
    if are_endings and recurring.issuperset(filter(None, ids)):
        ids = [""] * len(ids)
    elif not (are_endings and identities.has_digit(folder.name)) and identities.are_several_cases(
        roles, at_root=folder == root
    ):
        drafts = {name: Draft(name or folder.name) for name in roles}
        for name, file in zip(ids, files, strict=True):
            drafts[name].candidates.append(file.candidate)
        return list(drafts.values())
    main = next((name for name, found in roles.items() if name and identities.is_study(found)), "")
    candidates = [_beside(main, name, file.candidate) for name, file in zip(ids, files, strict=True)]
    draft = Draft(folder.name, candidates, folder=folder)
    if not draft.sequences:
        draft.aliases = list(roles)  # to find the case that these masks or maps belong to
    return [draft]


def _beside(main: str, identity: str, candidate: Candidate) -> Candidate:
    """A scan named unlike the folder's others is a last resort, as it may be another patient's."""
    if candidate.role not in SEQUENCES or not identity or main.casefold() in identity.casefold():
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
        if folder and folder != root and (name == day or TIME_POINT.fullmatch(name)):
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
    _assign_processed_copies(drafts, root)


def _assign_processed_copies(drafts: list[Draft], root: Path) -> None:
    """P01/raw and P01/registered hold one patient, who must not be trained on twice."""
    patients = {draft.folder: draft.patient_id or draft.case_id for draft in drafts if draft.folder}
    for draft in drafts:
        folder = draft.folder
        if folder and root in folder.parent.parents and all(is_processing(t[0]) for t in tokens(folder.name)):
            above = next((patients[place] for place in folder.parents[:2] if place in patients), None)
            draft.patient_id = above or "_".join(folder.parent.relative_to(root).parts)
