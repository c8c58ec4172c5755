"""DICOM series sorted into pseudonymised cases."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from radiogenomics.core.cells import possible_dates
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.io.files import fingerprint
from radiogenomics.io.images.dicom_headers import MASK_MODALITIES, Header
from radiogenomics.io.sources.acquisition import with_contrast
from radiogenomics.io.sources.choice import UNNAMED, Draft
from radiogenomics.io.sources.dicom_masks import dicom_mask, read_outlines
from radiogenomics.io.sources.dicom_series import DicomSeries
from radiogenomics.io.sources.files import NAMELESS, RULED_OUT, Unused
from radiogenomics.io.sources.vocabulary import MASK

_PLACEHOLDER = re.compile(
    r"(anon(ym(ous|i[sz]ed))?|unknown|none|removed|patient|test|0*|[\W_]*)", re.IGNORECASE
)


@dataclass(frozen=True, eq=False)
class _Study:
    """The series of one study UID, or of several of one day."""

    series: list[DicomSeries]

    @cached_property
    def header(self) -> Header:
        headers = [one.first for one in self.series]
        return next((header for header in headers if header.modality not in MASK_MODALITIES), headers[0])

    @cached_property
    def case_id(self) -> str:
        # The UID is too long to guess, so the digest cannot be tried against a list of hospital numbers.
        return f"case-{fingerprint([self.header.study, self.header.patient_id])[:10]}"

    @cached_property
    def day(self) -> date | None:
        return study_date(self.header)

    @cached_property
    def person(self) -> list[str]:
        """The family and given name, which must agree besides the id: some anonymisers give all one id."""
        return re.findall(r"[^\W_]+", self.header.patient_name.casefold())[:2]

    @cached_property
    def roles(self) -> list[str | None]:
        return with_contrast([one.role() for one in self.series], [one.acquisition for one in self.series])


def find_studies(root: Path, series: Sequence[DicomSeries], window_days: int, unused: Unused) -> list[Draft]:
    """One draft for each day of a patient's, or for incomplete days within the window."""
    patients = defaultdict(list)
    for study in sorted(_studies(series), key=lambda study: (study.day or date.max, study.case_id)):
        patients[_patient_key(study.header)].append(study)
    drafts, names = [], {}
    for studies in patients.values():
        # Users' corrections hang on a case's id. A complete study, or run of studies, keeps its first one's.
        naming = [run[0] for run in _join_close(studies, window_days) if _is_complete(run)]
        own = []
        for visit in _join_close(_pool_days(studies), window_days, by_day=True):
            members = {id(one) for study in visit for one in study.series}
            inside = [study for study in studies if id(study.series[0]) in members]
            inside.sort(key=lambda study: (study not in naming, not _sequences([study])))
            own.append(_draft(root, inside, visit, unused))
        patient_id = own[0].case_id.replace("case", "patient")
        for draft in own:
            draft.patient_id = patient_id
        names[patient_id] = [name for study in studies for name in personal_names(study.header)]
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


def _studies(series: Sequence[DicomSeries]) -> list[_Study]:
    """A mask goes with the series that it was drawn on, whichever study it was saved under."""
    headers = {one.first.series: one.first for one in series}
    members = defaultdict(list)
    for one in series:
        referred = read_outlines(one.first).series if one.first.modality in MASK_MODALITIES else []
        home = next((headers[uid] for uid in referred if uid in headers), one.first)
        members[home.study, home.patient_id].append(one)
    return [_Study(found) for found in members.values()]


def _sequences(studies: Sequence[_Study]) -> set[str]:
    return {role for study in studies for role in study.roles if role and role in SEQUENCES}


def _is_complete(studies: Sequence[_Study]) -> bool:
    return len(_sequences(studies)) == len(SEQUENCES)


def _pool_days(studies: list[_Study]) -> list[_Study]:
    """Each complete study, and after it the day's other series as one study."""
    days = defaultdict(list)
    for study in studies:
        days[study.day or study.case_id, str(study.person)].append(study)
    pooled = []
    for found in days.values():
        complete = [study for study in found if _is_complete([study])]
        rest = [one for study in found if study not in complete for one in study.series]
        pooled += [*complete, *[_Study(rest)] * bool(rest)]
    return pooled


def _join_close(studies: list[_Study], window_days: int, *, by_day: bool = False) -> list[list[_Study]]:
    """Runs of studies that complete each other. `by_day` also joins a day's rest to its complete study."""
    runs = [studies[:1]]
    for study in studies[1:]:
        run = runs[-1]
        days = (study.day - run[-1].day).days if study.day and run[-1].day else None
        is_close = days is not None and days <= window_days and study.person == run[-1].person
        completes = _sequences(run) and _sequences([study]) - _sequences(run)
        # Beside two complete studies of one day, it is not known which the rest belongs to.
        is_rest = by_day and days == 0 and sum(other.day == study.day for other in studies) == 2
        if is_close and (completes or is_rest) and not _is_complete([study]):
            run.append(study)
        else:
            runs.append([study])
    return runs


def _draft(root: Path, studies: list[_Study], visit: list[_Study], unused: Unused) -> Draft:
    """The case of one visit, named after the first of its `studies`. Later parts only fill gaps."""
    folders = [common_folder(header.path for one in s.series for header in one.headers) for s in studies]
    draft = Draft(
        studies[0].case_id,
        folder=folders[0],
        other_folders=folders[1:],
        series=[one for study in visit for one in study.series],
        site=studies[0].header.institution,
        acquired=visit[-1].day,  # so that it counts as preoperative only if all of it is
        from_dicom=True,
    )
    for study, folder in zip(studies, folders, strict=True):
        draft.aliases += known_ids(study.header, [*folder.relative_to(root).parts, root.name])
    for part in visit:
        present, before = {candidate.role for candidate in draft.candidates}, draft.sequences
        for one, role in zip(part.series, part.roles, strict=True):
            about = (
                f"series {one.token} of {draft.case_id} ({one.first.description}, {len(one.headers)} files)"
            )
            if role == MASK:
                draft.candidates.append(dicom_mask(one, draft.series))
            elif role in present:
                unused[one.first.path] = f"{about} is another study's {role}"
            elif role:
                draft.candidates.append(one.candidate(role))
            else:
                draft.candidates += [one.candidate(UNNAMED)] if one.may_be_structural else []
                unused[one.first.path] = (
                    f"{about} {RULED_OUT}" if one.is_ruled_out else f"{about}: {NAMELESS}"
                )
        if part.day and visit[0].day and (days := (part.day - visit[0].day).days):
            lacking = ", ".join(sorted(draft.sequences - before))
            draft.quality.doubts += [f"{lacking} came from another study, {days} days later"] * bool(lacking)
    if len(studies) > len({study.day for study in studies}):
        draft.quality.notes.append("the series of one day were stored as several studies, and were joined")
    return draft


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
