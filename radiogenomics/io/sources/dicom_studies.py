"""DICOM series sorted into pseudonymised cases."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path

from radiogenomics.core.cells import possible_dates
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.io.files import fingerprint
from radiogenomics.io.images.dicom_headers import Header
from radiogenomics.io.sources.choice import Candidate, Draft
from radiogenomics.io.sources.dicom_series import DicomSeries
from radiogenomics.io.sources.files import Unused

_PLACEHOLDER = re.compile(
    r"(anon(ym(ous|i[sz]ed))?|unknown|none|removed|patient|test|0*|[\W_]*)", re.IGNORECASE
)


def find_studies(root: Path, series: Iterable[DicomSeries], window_days: int, unused: Unused) -> list[Draft]:
    """One draft per study, or per pair of incomplete studies within the window."""
    patients: dict[tuple[str, ...], dict[str, list[DicomSeries]]] = defaultdict(lambda: defaultdict(list))
    studies = defaultdict(list)
    for one in series:
        studies[one.first.study, one.first.patient_id].append(one)
    for (study, _), members in studies.items():
        patients[_patient_key(members[0].first)][study] = members
    drafts, names = [], {}
    for found in patients.values():
        own = [_draft(root, members, unused) for members in found.values()]
        own = _join_close(
            sorted(own, key=lambda draft: (draft.acquired or date.max, draft.case_id)), window_days
        )
        patient_id = own[0].case_id.replace("case", "patient")
        for draft in own:
            draft.patient_id = patient_id
        names[patient_id] = [name for members in found.values() for name in personal_names(members[0].first)]
        # A study of the spine or a CT is no failure of the patient's other studies.
        drafts += [draft for draft in own if draft.candidates] or own[:1]
    _keep_unique_aliases(drafts, {})
    _keep_unique_aliases(drafts, names)  # second, so that a namesake costs nobody their folder's name
    return drafts


def known_ids(header: Header, folders: Sequence[str] = ()) -> list[str]:
    """What a label table may call this patient or study, besides the person's name."""
    names = [header.patient_id, *folders, header.accession]
    return [name for name in names if not _PLACEHOLDER.fullmatch(name)]


def personal_names(header: Header) -> list[str]:
    name = header.patient_name
    return [] if _PLACEHOLDER.fullmatch(name) else [name, " ".join(name.replace("^", " ").split())]


def study_date(header: Header) -> date | None:
    return possible_dates(header.date).get("any")


def common_folder(paths: Iterable[Path]) -> Path:
    return Path(os.path.commonpath({str(path.parent) for path in paths}))


def _patient_key(header: Header) -> tuple[str, ...]:
    """Anonymisers give everybody one id, or none. Two patients must never share scans."""
    if not _PLACEHOLDER.fullmatch(header.patient_id):
        return header.patient_id, header.birth_date
    if not _PLACEHOLDER.fullmatch(header.patient_name):
        return "", header.patient_name, header.birth_date
    return (header.study,)


def _draft(root: Path, members: list[DicomSeries], unused: Unused) -> Draft:
    header = next((one.first for one in members if one.first.modality != "SEG"), members[0].first)
    folder = common_folder(header.path for one in members for header in one.headers)
    # The study's UID is too long to guess, so the digest cannot be tried against a list of hospital numbers.
    case_id = f"case-{fingerprint([header.study, header.patient_id])[:10]}"
    candidates = _candidates(members, case_id, unused)
    return Draft(
        case_id,
        candidates,
        folder=folder,
        aliases=known_ids(header, [*folder.relative_to(root).parts, root.name]),
        site=header.institution,
        acquired=study_date(header),
        from_dicom=True,
    )


def _candidates(members: list[DicomSeries], case_id: str, unused: Unused) -> list[Candidate]:
    roles = [one.role() for one in members]
    # Some scanners copy the contrast agent into every series of a study. Then only names can tell.
    t1s = [one for one, role in zip(members, roles, strict=True) if role in ("T1", "T1Gd")]
    agent_tells = not all(one.has_agent for one in t1s) or "T1Gd" not in roles
    candidates = []
    for one, role in zip(members, roles, strict=True):
        if role == "T1" and one.has_agent and agent_tells and "pre" not in one.said:
            role = "T1Gd"
        if role:
            candidates.append(one.candidate(role))
        else:
            about = f"series {one.token} of {case_id} ({one.first.description}, {len(one.headers)} files)"
            unused[one.first.path] = f"{about} is no sequence that is measured"
    return candidates


def _join_close(drafts: list[Draft], window_days: int) -> list[Draft]:
    joined = drafts[:1]
    for draft in drafts[1:]:
        earlier = joined[-1]
        days = (draft.acquired - earlier.acquired).days if draft.acquired and earlier.acquired else None
        incomplete = len(SEQUENCES) > max(len(draft.sequences), len(earlier.sequences))
        lacking = draft.sequences - earlier.sequences
        if days is None or days > window_days or not (incomplete and lacking and earlier.sequences):
            joined.append(draft)
            continue
        present = {candidate.role for candidate in earlier.candidates}
        earlier.candidates += [candidate for candidate in draft.candidates if candidate.role not in present]
        earlier.aliases += draft.aliases
        earlier.acquired = draft.acquired  # so that it counts as preoperative only if all of it is
        told = f"{', '.join(sorted(lacking))} came from another study, {days} days later"
        (earlier.quality.doubts if days else earlier.quality.notes).append(told)
    return joined


def _keep_unique_aliases(drafts: list[Draft], added: dict[str, list[str]]) -> None:
    """A folder called DICOM, or the name of two namesakes, tells nobody apart.

    With names to add for each patient, the aliases that are there already stay.
    """
    owners = defaultdict(set)
    for draft in drafts:
        for alias in (*draft.aliases, *added.get(draft.patient_id, ())):
            owners[alias.casefold()].add(draft.patient_id)
    for draft in drafts:
        settled, offered = (draft.aliases, added[draft.patient_id]) if added else ([], draft.aliases)
        draft.aliases = settled + [alias for alias in offered if len(owners[alias.casefold()]) == 1]
