"""Masks that lie apart from their scans and are named after their cases, as nnU-Net writes them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement
from pathlib import Path

from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import counted, id_key, some
from radiogenomics.core.sequences import MAPS, TIME_SERIES
from radiogenomics.io.sources.bids import BIDS_NAME, bids_words, is_in_template
from radiogenomics.io.sources.choice import Candidate, Draft
from radiogenomics.io.sources.collections import scheme_of
from radiogenomics.io.sources.decathlon import description_of, predicted_scheme
from radiogenomics.io.sources.files import Unused, image_stem, may_be_dicom, walk
from radiogenomics.io.sources.image_files import mask_candidate
from radiogenomics.io.sources.vocabulary import MASK, is_ruled_out, is_understood, tokens, words

Owners = Mapping[str, list[Draft]]
_NO_CASE = "it is in --masks, but its name is not that of one case"


def owners_by_name(drafts: Sequence[Draft]) -> dict[str, list[Draft]]:
    """The cases that go by each name. A case's own id is no other's alias."""
    owners = defaultdict(list)
    for draft in drafts:
        for name in {id_key(name) for name in (draft.patient_id, *draft.aliases) if name}:
            owners[name].append(draft)
    return owners | {id_key(draft.case_id): [draft] for draft in drafts}


def owner_in_name(stem: str, owners: Owners) -> tuple[Draft, set[str]] | None:
    """The one case that a mask's name holds, and what its other words mean. They must all be understood."""
    if match := BIDS_NAME.fullmatch(stem):
        found = owners.get(id_key(stem[: match.start(3) - 1]), [])
        if len(found) == 1 and not is_in_template(match[3]):
            return found[0], bids_words(match[3] if "mask" in words(match[3]) else f"{match[3]}_mask")
    spans = [(first.start(), last.end()) for first, last in combinations_with_replacement(tokens(stem), 2)]
    for start, end in sorted([(0, len(stem)), *spans], key=lambda span: span[0] - span[1]):
        if found := owners.get(id_key(stem[start:end]), []):
            rest = f"mask {stem[:start]} {stem[end:]}"
            return (found[0], words(rest)) if len(found) == 1 and is_understood(rest) else None
    return None


def take_masks(folder: Path, drafts: Sequence[Draft], unused: Unused) -> list[str]:
    """Give each case its mask from this folder, in place of any other. Returns lines on what did not pair."""
    if not folder.is_dir():
        raise InputError(f"--masks {folder} is no folder.")
    cases, skipped = [draft for draft in drafts if draft.is_case], Unused()
    scans = {one.source for d in drafts for one in d.candidates if one.role != MASK and not one.series}
    files = [path for path in walk(folder, skipped) if path not in scans]
    owners, found = owners_by_name(cases), defaultdict(list)
    for path in files:
        if (stem := image_stem(path)) is None:
            continue
        owned = _owner_on_path([*path.relative_to(folder).parts[:-1], stem], owners)
        if not owned:
            skipped[path] = _NO_CASE
        elif is_ruled_out(owned[1]) or owned[1] & {*MAPS, *TIME_SERIES}:
            skipped[path] = "it is in --masks, but its name says that it is no tumour mask"
        else:
            found[owned[0].case_id].append(mask_candidate(path, owned[1]))
    if others := [path for path in files if may_be_dicom(path)]:
        for draft, candidate in _dicom_masks(folder, others, cases, owners, skipped):
            found[draft.case_id].append(candidate)
    if not found:
        raise InputError(
            f"--masks {folder} holds no mask that is named after a case, such as "
            f"{cases[0].case_id if cases else 'ID'}.nii.gz. Saw {counted(len(files), 'file')}."
        )
    unused |= skipped
    for draft in cases:
        _replace_mask(draft, found.get(draft.case_id, []), unused)
    without = sorted(draft.case_id for draft in cases if draft.case_id not in found)
    strays = [path.name for path, reason in skipped.items() if reason == _NO_CASE]
    shown = "" if any(draft.from_dicom for draft in drafts) else f": {some(strays)}"
    lines = [f"--masks holds {counted(len(strays), 'mask')} that no one case is named as{shown}."] * bool(
        strays
    )
    return lines + [f"--masks has no mask for {counted(len(without), 'case')}: {some(without)}."] * bool(
        without
    )


def _owner_on_path(parts: list[str], owners: Owners) -> tuple[Draft, set[str]] | None:
    """By the file's own name, or else with the folders above it: P01/seg, P01/preop/seg, edema/P01."""
    for first in reversed(range(len(parts))):
        if owned := owner_in_name("_".join(parts[first:]), owners):
            folders = (owners.get(id_key(part), []) for part in parts[:first])
            if any(found and all(draft is not owned[0] for draft in found) for found in folders):
                continue  # 1/seg_2 is not case 2's
            above = "".join(parts[first - 1 : first])
            return owned[0], owned[1] | (words(f"mask {above}") if is_understood(f"mask {above}") else set())
    return None


def _dicom_masks(
    folder: Path, paths: list[Path], cases: list[Draft], owners: Owners, skipped: Unused
) -> list[tuple[Draft, Candidate]]:
    """Each SEG and RTSTRUCT with the case whose series it refers to, or else is named after."""
    from radiogenomics.io.sources.dicom_masks import dicom_mask, read_outlines
    from radiogenomics.io.sources.dicom_series import read_series

    by_series, paired = {one.first.series: draft for draft in cases for one in draft.series}, []
    for mask in (one for one in read_series(paths, {}) if one.role() == MASK):
        path = mask.first.path
        named = _owner_on_path([*path.relative_to(folder).parts[:-1], path.stem], owners)
        named = (
            named or owner_in_name(path.parent.name, owners) or owner_in_name(mask.first.patient_id, owners)
        )
        referred = (by_series[uid] for uid in read_outlines(mask.first).series if uid in by_series)
        if draft := next(referred, named[0] if named else None):
            paired.append((draft, dicom_mask(mask, draft.series)))
        else:
            skipped[path] = _NO_CASE
    return paired


def _replace_mask(draft: Draft, masks: list[Candidate], unused: Unused) -> None:
    earlier = [one for one in draft.candidates if one.role == MASK]
    if not masks:
        outcome = (
            "the one beside its scans was used" if any(not m.refusal for m in earlier) else "it is segmented"
        )
        draft.quality.notes.append(f"--masks has no mask for this case, so {outcome}")
        return
    unused |= {one.scan(draft.case_id).paths[0]: "--masks has another for its case" for one in earlier}
    draft.candidates = [one for one in draft.candidates if one.role != MASK] + masks
    for mask in masks:
        unused.pop(mask.scan(draft.case_id).paths[0], None)
    path = min(masks, key=lambda mask: mask.rank).scan(draft.case_id).paths[0]
    beside = path.with_name("dataset.json")
    description = beside if beside.is_file() else description_of(path)
    draft.label_scheme = predicted_scheme(description) if description else scheme_of(path)
    if description and not draft.label_scheme:
        draft.scheme_doubt = "the labels that the dataset.json in --masks names are not understood"
