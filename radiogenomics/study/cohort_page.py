"""The cases of an extract folder, as sections of a report."""

import os
from collections.abc import Mapping
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from urllib.parse import quote

from radiogenomics.core.cells import NUMBER
from radiogenomics.io.results import layout
from radiogenomics.io.tables.rows import read_records
from radiogenomics.report.cases import CaseRow, render_cases, render_table
from radiogenomics.report.page import Section
from radiogenomics.report.tumour_map import tumour_map

PICTURE_BYTES = 12 * 2**20  # for all cases together; beyond it, the pictures shrink
SMALLEST_SCALE = 0.3
SHOWN_FAMILIES = ("volume_", "location_", "surgical_")


def case_sections(
    folder: Path, decisions: Mapping[str, str], linked_from: Path | None = None
) -> list[Section]:
    """A map of the tumours, a table of the cases, and each case with its reason and picture, the worst first.

    `linked_from` is the report's folder, if that has no `cases` folder of its own.
    """
    features = _read_features(folder)
    records = sorted(read_records(folder / layout.CASES_FILE, ["case_id"]), key=_severity)
    pictures = {
        record["case_id"]: path
        for record in records
        if (path := layout.case_folder(folder, record["case_id"]) / layout.PICTURE_FILE).is_file()
    }
    scale = (PICTURE_BYTES / max(sum(path.stat().st_size for path in pictures.values()), 1)) ** 0.5
    rows, room = [], 2 * PICTURE_BYTES
    for record in records:
        case_id, picture = record["case_id"], None
        if case_id in pictures and room > 0:
            # Doubtful cases are the ones that get looked at, so theirs stay whole while there is room.
            whole = record["status"] != "ok" and room > PICTURE_BYTES * 3 / 2
            picture = _shrunk(pictures[case_id], 1 if whole else max(scale, SMALLEST_SCALE))
            room -= len(picture)
        rows.append(
            CaseRow(
                case_id=case_id,
                status=record["status"],
                reason=record["reason"],
                notes=record["notes"],
                left_out=record["left_out"],
                decision=decisions.get(case_id, ""),
                picture=picture,
                link=_link(folder, case_id, linked_from or folder),
                features=features.get(case_id, {}),
            )
        )
    mapped = [row.case_id for row in rows if row.status != "failed" and row.decision != "reject"]
    paths = [layout.case_folder(folder, case_id) / layout.FOOTPRINT_FILE for case_id in mapped]
    footprints = [path.read_bytes() for path in paths if path.is_file()]
    sections = [*([tumour_map(footprints)] if footprints else []), render_table(rows), render_cases(rows)]
    return [replace(section, step="extract") for section in sections]


def _read_features(folder: Path) -> dict[str, dict[str, float]]:
    return {
        record["case_id"]: {
            name: float(cell)
            for name, cell in record.items()
            if name.startswith(SHOWN_FAMILIES) and NUMBER.fullmatch(cell)
        }
        for record in read_records(folder / layout.FEATURES_FILE, ["case_id"])
    }


def _link(folder: Path, case_id: str, linked_from: Path) -> str | None:
    """Only between neighbouring folders: a longer way would spell out the user's paths."""
    folder, linked_from = folder.resolve(), linked_from.resolve()
    page = layout.case_folder(folder, case_id) / layout.REPORT_FILE
    if page.is_file() and folder.is_relative_to(linked_from.parent):
        return quote(Path(os.path.relpath(page, linked_from)).as_posix(), errors="surrogateescape")
    return None


def _severity(record: dict[str, str]) -> tuple[int, int]:
    return ("failed", "review", "ok").index(record["status"]), -record["reason"].count("; ")


def _shrunk(path: Path, scale: float) -> bytes:
    if scale >= 1:
        return path.read_bytes()
    from PIL import Image

    buffer = BytesIO()
    with Image.open(path) as picture:
        picture.thumbnail((round(picture.width * scale), round(picture.height * scale)))
        picture.save(buffer, "JPEG", quality=70)
    return buffer.getvalue()
