"""Image files whose names say nothing, sorted into cases for their voxels to name."""

import re
from collections import defaultdict
from pathlib import Path

from radiogenomics.core.ids import id_key
from radiogenomics.io.sources.choice import MOST_CONTENDERS, UNNAMED, Candidate, Draft
from radiogenomics.io.sources.files import image_stem
from radiogenomics.io.sources.vocabulary import tokens

_NUMBERED = re.compile(r"(.*\d.*?)[\W_]+[a-z]*\d+|(.*\d)[\W_]+[a-z]", re.IGNORECASE)


def add_nameless(drafts: list[Draft], homes: dict[Path, list[Path]]) -> list[Draft]:
    """The drafts with these files, which are listed under their cases' folders, and any new drafts."""
    by_folder = {draft.folder: draft for draft in drafts if draft.folder}
    by_id = {(draft.home, id_key(draft.case_id)): draft for draft in drafts if not draft.folder}
    cases = [draft for draft in drafts if draft.sequences]
    shelves = {draft.folder.parent for draft in cases if draft.folder}
    shared = {draft.home for draft in cases if not draft.folder}
    added = []
    for folder, paths in homes.items():
        if folder in shared:
            for path in paths:
                stem = image_stem(path) or ""
                starts = (by_id.get((folder, id_key(stem[: token.end()]))) for token in tokens(stem)[::-1])
                if mine := next(filter(None, starts), None):
                    mine.candidates.append(Candidate(UNNAMED, path))
            continue
        owner = by_folder.get(folder)
        is_named = bool(owner and owner.sequences)
        for name, group in ({"": paths} if is_named else _by_patient(paths)).items():
            candidates = [Candidate(UNNAMED, path) for path in group]
            # Elsewhere among named cases, it is a folder of templates or of another program's output.
            is_new = 1 < len(group) <= MOST_CONTENDERS and (not cases or folder.parent in shelves)
            if (own := by_id.get((folder, id_key(name))) if name else owner) and (is_named or is_new):
                own.candidates += candidates
            elif is_new:
                added.append(Draft(name or folder.name, candidates, folder=None if name else folder))
    return drafts + added


def _by_patient(paths: list[Path]) -> dict[str, list[Path]]:
    """P01_1, P01_2, P02_1 and P02_2 are two patients' scans. Any other folder is one patient's."""
    groups = defaultdict(list)
    for path in paths:
        match = _NUMBERED.fullmatch(image_stem(path) or "")
        groups[match[1] or match[2] if match else ""].append(path)
    several = len(groups) > 1 and "" not in groups and 2 * len(groups) <= len(paths)
    return groups if several else {"": paths}
