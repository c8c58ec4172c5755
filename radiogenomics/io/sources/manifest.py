"""A table that names each case's scans, and so overrides every choice."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from radiogenomics.core.case import Case, Scan
from radiogenomics.core.errors import InputError
from radiogenomics.core.regions import scheme_name
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.io.sources.choice import ROLES, Candidate, Draft
from radiogenomics.io.sources.collections import patient_of, scheme_of
from radiogenomics.io.sources.files import image_stem, walk
from radiogenomics.io.sources.vocabulary import MASK, harmless_name, role_of, split_name
from radiogenomics.io.tables.ours import write_records

if TYPE_CHECKING:
    from radiogenomics.io.sources.dicom_series import DicomSeries

COLUMNS = ("case_id", "patient_id", "site", "date", "surgery_date", *SEQUENCES, MASK)
_NOT_ON_WINDOWS = r'|[<>:"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)'
_UNSAFE_NAME = re.compile(r"[/\\\x00-\x1f]|^\.|.{200}" + _NOT_ON_WINDOWS * (os.name == "nt"), re.IGNORECASE)


def read_manifest(path: Path) -> list[Draft]:
    from radiogenomics.io.tables.frames import date_column, optional_column, read_table

    table = read_table(path, ["case_id"])
    ids = optional_column(table, "case_id", "case", "id")
    roles = {column: role for column in table.columns if (role := _role_of_column(column))}
    if ids is None or not set(roles.values()) & set(SEQUENCES):
        raise InputError(
            f"{path} is no manifest: it needs the column case_id and at least one of {', '.join(SEQUENCES)}. "
            f"Its columns are {', '.join(table.columns[:12])}."
        )

    def cells(*names: str) -> list[str]:
        column = optional_column(table, *names)
        return [cell or "" for cell in table[column]] if column else [""] * len(table)

    dated = [optional_column(table, name) for name in ("date", "surgery_date")]
    dates, surgeries = (date_column(table, column) if column else [None] * len(table) for column in dated)
    patients, sites, schemes = cells("patient_id", "patient"), cells("site"), cells("label_scheme")
    resolver, drafts = _Resolver(path.parent), []
    for row, (case_id, sources) in enumerate(zip(cells(ids), table[list(roles)].to_numpy(), strict=True)):
        if not case_id or _UNSAFE_NAME.search(case_id):
            raise InputError(f"{path}, data row {row + 1}: the case_id {case_id!r} cannot name a folder.")
        draft = Draft(case_id, patient_id=patients[row] or patient_of(case_id) or "", site=sites[row])
        draft.acquired, draft.surgery = dates[row], surgeries[row]
        for role, source in zip(roles.values(), sources, strict=True):
            if source:
                resolver.add(draft, role, source)
        try:
            draft.label_scheme = scheme_name(schemes[row]) if schemes[row] else draft.label_scheme
        except ValueError as error:
            raise InputError(f"{path}, data row {row + 1}, label_scheme: {error}.") from error
        drafts.append(draft)
    return drafts


def write_manifest(path: Path, cases: Sequence[Case], home: Path) -> None:
    """Write what `read_manifest` reads from `home`. It holds source paths and dates, so it is private."""
    home = home.resolve()
    records = [
        {"case_id": case.case_id, "patient_id": case.patient_id, "site": case.site}
        | {"date": case.acquired, "surgery_date": case.surgery}
        | {role: _source_text(scan, home) for role, scan in case.inputs.items()}
        | ({"label_scheme": case.label_scheme} if case.label_scheme else {})
        for case in cases
    ]
    write_records(path, records, COLUMNS)


def _source_text(scan: Scan, home: Path) -> str:
    place = os.path.commonpath(scan.paths) if scan.dicom_series else scan.paths[0]
    part = scan.dicom_series or scan.channel
    same_drive = Path(place).drive == home.drive
    text = Path(os.path.relpath(place, home) if same_drive else place).as_posix()
    return text if part is None else f"{text}#{part}"


def _role_of_column(name: str) -> str | None:
    identity, said = split_name(re.sub(r"[\W_]*(path|file|filename)$", "", name, flags=re.IGNORECASE))
    # A column called label, tumour or contrast is about the patient, and TR is a repetition time.
    is_path = not re.fullmatch(r"labels?|tumou?r|glioma|lesion|truth|gt", name, re.IGNORECASE)
    return role if (role := role_of(said)) in ROLES and not identity and is_path else None


class _Resolver:
    """Turns `file`, `file#channel`, `folder` and `folder#series` into scans. Reads each DICOM folder once."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.folders: dict[Path, list[DicomSeries]] = {}

    def add(self, draft: Draft, role: str, text: str) -> None:
        path, part = self._path(text), ""
        if "#" in text and not os.path.lexists(path):
            text, part = text.rsplit("#", 1)
            path = self._path(text)
        if not os.path.lexists(path):
            is_measured_value = role not in (*SEQUENCES, MASK) and re.fullmatch(r"[\d.]+", text)
            if not is_measured_value:
                name = harmless_name(path.name, [draft.case_id])
                draft.failure = f"the manifest's {role}, {name}, does not exist (paths are relative to it)"
        elif image_stem(path) is not None and not path.is_dir():
            draft.candidates.append(Candidate(role, path, channel=int(part) if part.isdecimal() else None))
            draft.label_scheme = scheme_of(path) if role == MASK else draft.label_scheme
        else:
            self._add_dicom(draft, role, path, part)

    def _path(self, text: str) -> Path:
        typed = self.home / Path(text).expanduser() if text.startswith("~/") else self.home / text
        return (typed if os.path.lexists(typed) else self.home / text.replace("\\", "/")).absolute()

    def _add_dicom(self, draft: Draft, role: str, path: Path, part: str) -> None:
        from radiogenomics.io.sources.dicom_series import read_series
        from radiogenomics.io.sources.dicom_studies import known_ids, personal_names, study_date

        folder = path if path.is_dir() else path.parent
        if folder not in self.folders:
            self.folders[folder] = read_series(walk(folder, {}), {})
        found = [
            one
            for one in self.folders[folder]
            if part in ("", one.token, str(one.first.series_number))
            and (path == folder or any(header.path == path for header in one.headers))
        ]
        if len({one.first.study for one in found}) == 1 and len({one.first.series for one in found}) > 1:
            found = [one for one in found if one.role() == role] or found
        if len({one.first.series for one in found}) != 1:
            choices = ", ".join(f"#{one.token}" for one in found[:8])
            advice = (
                f"has several series; add one of {choices}" if found else "is no image and no DICOM series"
            )
            draft.failure = f"the manifest's {role} {advice}"
            return
        header = found[0].first
        draft.candidates.append(min((one.candidate(role) for one in found), key=lambda one: one.rank))
        draft.aliases += known_ids(header) + personal_names(header)
        draft.from_dicom = True
        draft.acquired = draft.acquired or study_date(header)
