"""A table that names each case's scans, and so overrides every choice."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from radiogenomics.core.case import Case, Scan
from radiogenomics.core.cells import column_key
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.core.regions import REGIONS, scheme_name
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.io.sources.choice import ROLES, Candidate, Draft
from radiogenomics.io.sources.collections import patient_of, scheme_of
from radiogenomics.io.sources.files import image_stem, walk
from radiogenomics.io.sources.image_files import mask_candidate
from radiogenomics.io.sources.vocabulary import (
    ANATOMY,
    MASK,
    RESECTION,
    TUMOUR,
    harmless_name,
    role_of,
    split_name,
    words,
)
from radiogenomics.io.tables.ours import write_records

if TYPE_CHECKING:
    from radiogenomics.io.sources.dicom_series import DicomSeries

COLUMNS = ("case_id", "patient_id", "site", "date", "surgery_date", *SEQUENCES, MASK)
MASK_SCAN = "mask_scan"
_SAYS_PATH = re.compile(
    r"(file|path|filename|filepath)$|(?<![a-z])(file|path|name|nifti|dir|folder)s?(?![a-z])", re.IGNORECASE
)
_NOT_ON_WINDOWS = r'|[<>:"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)'
_UNSAFE_NAME = re.compile(r"[/\\\x00-\x1f]|^\.|.{200}" + _NOT_ON_WINDOWS * (os.name == "nt"), re.IGNORECASE)


def read_manifest(path: Path, remarks: list[str]) -> list[Draft]:
    """A draft for each row. Columns of paths that are not used are named in `remarks`."""
    from radiogenomics.io.tables.frames import date_column, optional_column, read_table

    table = read_table(path, ["case_id"])
    ids = optional_column(table, "case_id", "case", "id")
    of_paths = [
        column for column in table.columns if column != ids and _holds_paths(table[column], path.parent)
    ]
    said = {column: _meanings_of_column(column, column in of_paths) for column in table.columns}
    roles = {column: role for column in table.columns if (role := role_of(said[column]))}
    if ids is None or not set(roles.values()) & set(SEQUENCES):
        raise InputError(
            f"{path} is no manifest: it needs the column case_id and at least one of {', '.join(SEQUENCES)}. "
            f"Its columns are {', '.join(table.columns[:12])}."
        )
    if ignored := [repr(column) for column in of_paths if column not in roles]:
        remarks.append(
            f"Not used: the manifest's column {some(ignored, 20)}, whose name is none of {', '.join(ROLES)}."
        )

    def cells(*names: str) -> list[str]:
        column = optional_column(table, *names)
        return [cell or "" for cell in table[column]] if column else [""] * len(table)

    dated = [optional_column(table, name) for name in ("date", "surgery_date")]
    dates, surgeries = (date_column(table, column) if column else [None] * len(table) for column in dated)
    patients, sites, schemes = cells("patient_id", "patient"), cells("site"), cells("label_scheme")
    mask_scans = cells(MASK_SCAN)
    resolver, drafts = _Resolver(path.parent), []
    for row, (case_id, sources) in enumerate(zip(cells(ids), table[list(roles)].to_numpy(), strict=True)):
        if not case_id or _UNSAFE_NAME.search(case_id):
            raise InputError(f"{path}, data row {row + 1}: the case_id {case_id!r} cannot name a folder.")
        draft = Draft(case_id, patient_id=patients[row] or patient_of(case_id) or "", site=sites[row])
        draft.from_manifest = True
        draft.acquired, draft.surgery = dates[row], surgeries[row]
        given = {column: source for column, source in zip(roles, sources, strict=True) if source}
        for column in sorted(given, key=lambda column: roles[column] == MASK):  # a mask refers to the scans
            resolver.add(draft, roles[column], given[column], said[column])
        if mask_scans[row]:
            _set_mask_scan(draft, mask_scans[row], f"{path}, data row {row + 1}")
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
        | {role: _source_text(scan, home) for role, scan in case.scans.items()}
        | {column: _source_text(scan, home) for column, scan in _mask_columns(case.mask).items()}
        | ({MASK_SCAN: case.mask_scan} if case.mask_scan else {})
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


def _mask_columns(mask: Scan | None) -> dict[str, Scan]:
    if mask is None:
        return {}
    regions = mask.regions or [""]
    return {f"{MASK}_{region}".rstrip("_"): part for region, part in zip(regions, mask.parts, strict=True)}


def _holds_paths(cells: Iterable[str | None], home: Path) -> bool:
    texts = [cell.rsplit("#", 1)[0] for cell in cells if cell]
    return any(
        image_stem(Path(text))
        or text.lower().endswith(".dcm")
        or ("/" in text[1:] and os.path.lexists(home / text))
        for text in texts
    )


def _meanings_of_column(name: str, holds_paths: bool) -> set[str]:
    """Empty unless the column's name is understood throughout."""
    said, before, after = split_name(subject := _SAYS_PATH.sub("", name).strip(" _-"))
    # A column called label, tumour or necrosis is about the patient, unless it holds paths.
    is_vague = re.fullmatch(r"labels?|truth|gt|ground.?truth", subject, re.IGNORECASE) or (
        "mask" not in said and said & {TUMOUR, RESECTION, *REGIONS}
    )
    is_setting = column_key(name) == column_key(MASK_SCAN)
    return set() if before or after or is_setting or (is_vague and not holds_paths) else said


def _set_mask_scan(draft: Draft, cell: str, where: str) -> None:
    if (sequence := role_of(words(cell))) not in SEQUENCES:
        raise InputError(f"{where}, {MASK_SCAN}: expected one of {', '.join(SEQUENCES)}, not {cell!r}.")
    if sequence not in draft.sequences:
        draft.failure = (
            draft.failure or f"the manifest's {MASK_SCAN} is {sequence}, but it gives no {sequence}"
        )
    draft.candidates = [replace(one, drawn_on=(str(sequence),)) for one in draft.candidates]


class _Resolver:
    """Turns `file`, `file#channel`, `folder` and `folder#series` into scans. Reads each DICOM folder once."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.folders: dict[Path, list[DicomSeries]] = {}

    def add(self, draft: Draft, role: str, text: str, said: set[str]) -> None:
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
            candidate = Candidate(role, path)
            if role == MASK:  # the column says which region it is, and the file's name may say which scan
                named = split_name(image_stem(path) or "").said & {*ANATOMY, "post", "pre", "moved"}
                candidate = mask_candidate(path, said if said & ANATOMY else said | named)
                draft.label_scheme = scheme_of(path)
            channel, rank = int(part) if part.isdecimal() else None, (0, len(draft.candidates))
            draft.candidates.append(replace(candidate, channel=channel, rank=rank))
        else:
            self._add_dicom(draft, role, path, part)

    def _path(self, text: str) -> Path:
        typed = self.home / Path(text).expanduser() if text.startswith("~/") else self.home / text
        return (typed if os.path.lexists(typed) else self.home / text.replace("\\", "/")).absolute()

    def _add_dicom(self, draft: Draft, role: str, path: Path, part: str) -> None:
        from radiogenomics.io.sources.dicom_masks import dicom_mask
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
        if len({one.first.study for one in found}) == 1:
            found = [one for one in found if one.role() == role] or found
        if len({one.first.series for one in found}) != 1:
            choices = ", ".join(f"#{one.token}" for one in found[:8])
            advice = (
                f"has several series; add one of {choices}" if found else "is no image and no DICOM series"
            )
            draft.failure = f"the manifest's {role} {advice}"
            return
        header = found[0].first
        if role == MASK and found[0].role() == MASK:
            draft.candidates.append(dicom_mask(found[0], draft.series))
        else:
            draft.candidates.append(min((one.candidate(role) for one in found), key=lambda one: one.rank))
            draft.series += [one for one in self.folders[folder] if one.first.study == header.study]
        draft.aliases += known_ids(header) + personal_names(header)
        draft.from_dicom = True
        draft.acquired = draft.acquired or study_date(header)
