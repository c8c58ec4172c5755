"""BIDS data sets, with masks and maps from their derivatives."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from radiogenomics.core.cells import MISSING, possible_dates
from radiogenomics.io.sources.choice import Draft
from radiogenomics.io.sources.files import Unused, image_stem
from radiogenomics.io.sources.image_files import candidate_for, tell_contrast_from_sidecars
from radiogenomics.io.sources.vocabulary import ANATOMY, words
from radiogenomics.io.tables.rows import read_records

BIDS_NAME = re.compile(r"(sub-[^\W_]+)(?:_(ses-[^\W_]+))?_(.+)")
_OWN_SPACES = {"t1w", "t1gd", "t2w", "flair", "orig", "native", "individual", "scanner"}
_TISSUE_PIPELINES = re.compile(r"prep$|surfer|mriqc")  # their masks are of the brain and its tissues


def is_bids(path: Path) -> bool:
    match = BIDS_NAME.fullmatch(path.name)
    return match is not None and match[1] in path.parts


def find_bids(images: Iterable[Path], unused: Unused) -> list[Draft]:
    """One draft per subject and session."""
    drafts: dict[str, Draft] = {}
    participants: dict[Path, dict[str, str]] = {}
    for path in images:
        match = BIDS_NAME.fullmatch(image_stem(path) or "")
        subject, session, rest = match.groups() if match else ("", "", "")
        entities = _entities(rest)
        subject_folder = next((folder for folder in path.parents if folder.name == subject), path.parent)
        derived = "derivatives" in subject_folder.parts[-3:]
        if is_in_template(rest):
            unused[path] = "it is in a template's space"
        elif derived and _TISSUE_PIPELINES.search(subject_folder.parent.name.lower()):
            unused[path] = "it is a derivative for healthy brains"
        elif candidate := candidate_for(path, bids_words(rest), unused):
            case_id = f"{subject}_{session}" if session else subject
            draft = drafts.setdefault(case_id, Draft(case_id, patient_id=subject, aliases=[subject[4:]]))
            run = entities.get("run", "")  # a scan is repeated when the first one was bad
            rank = (candidate.rank[0], derived, -int(run) if run.isdecimal() else 0, *candidate.rank[1:])
            draft.candidates.append(replace(candidate, rank=rank))
            if not derived and draft.folder is None:
                draft.folder = subject_folder / (session or "")
                table = subject_folder.parent / "participants.tsv"
                if table not in participants:
                    participants[table] = _lookup(table, "participant_id", "site")
                draft.site = participants[table].get(subject, "")
                times = _lookup(subject_folder / f"{subject}_sessions.tsv", "session_id", "acq_time")
                draft.acquired = possible_dates(times.get(session) or (session or "")[4:]).get("any")
    for draft in drafts.values():
        tell_contrast_from_sidecars(draft)
    return list(drafts.values())


def is_in_template(rest: str) -> bool:
    return _entities(rest).get("space", "orig") not in _OWN_SPACES


def bids_words(rest: str) -> set[str]:
    """The meanings in the entities and the suffix that follow a name's subject and session."""
    entities, said = _entities(rest), words(" ".join(part for part in rest.split("_") if "-" not in part))

    def of(*keys: str, outline: bool = False) -> set[str]:
        return words(" ".join(entities.get(key, "") for key in keys), outline=outline)

    if "ce" in entities:
        said.add("pre" if re.match("no|pre|false|un", entities["ce"]) else "post")
    if "mask" in said:
        said |= of("desc", "label", "seg", outline=True)
        space = of("space")  # which overrules the scan that it was first drawn on
        return said - ANATOMY | space if space & ANATOMY else said
    if "inv" in entities or entities.get("part", "mag") != "mag":
        said.add("never")
    return said | of("acq", "rec", "desc") & {"pre", "post", "other", "never", "combined"} | of("param")


def _entities(rest: str) -> dict[str, str]:
    return dict(part.lower().split("-", 1) for part in rest.split("_") if "-" in part)


def _lookup(table: Path, key: str, column: str) -> dict[str, str]:
    records = read_records(table, [key, column]) if table.is_file() else []
    return {row[key]: row[column] for row in records if key in row and row.get(column, "") not in MISSING}
