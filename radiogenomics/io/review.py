"""review.csv, where the user accepts or rejects cases."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import class_key, id_key
from radiogenomics.io.layout import CASES_FILE, REVIEW_FILE
from radiogenomics.io.rows import read_records, write_records

COLUMNS = ("case_id", "decision", "reason")
_DECISIONS = {
    **dict.fromkeys(("accept", "accepted", "yes", "y", "ok", "true", "keep", "include"), "accept"),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false", "drop", "exclude"), "reject"),
    "": "",
}


def read_decisions(folder: Path, case_ids: Sequence[str]) -> dict[str, str]:
    """`accept` or `reject`, for each of these cases that has a decision."""
    path, decisions = folder / REVIEW_FILE, dict[str, str]()
    known = {id_key(case_id): case_id for case_id in case_ids}
    for row in _read(path):
        name, decision = row["case_id"], _DECISIONS.get(class_key(row["decision"]))
        if decision is None:
            raise InputError(f"{path}: {name} has the decision {row['decision']!r}. Write accept or reject.")
        case_id = known.get(id_key(name))
        if decision and case_id and decisions.setdefault(case_id, decision) != decision:
            raise InputError(f"{path} both accepts and rejects {name}.")
    return decisions


def update_review(folder: Path, doubts: Mapping[str, str]) -> None:
    """List the doubtful cases with their reasons. Whatever the user typed stays.

    An acceptance covers the doubts that were there to be seen. When others arise, it moves to another column.
    """
    path = folder / REVIEW_FILE
    before = _read(path)
    pending = {id_key(case_id): (case_id, reason) for case_id, reason in doubts.items()}
    seen, rows = _earlier_reasons(folder), []
    for row in before:
        if doubt := pending.pop(id_key(row["case_id"]), None):
            case_id, reason = doubt
            accepted = _DECISIONS.get(class_key(row["decision"])) == "accept"
            if accepted and _kinds(reason) - _kinds(seen.get(case_id, reason)):
                row = row | {"decision": "", "earlier_decision": row["decision"]}
            rows.append(row | {"reason": reason})
        elif any(cell for column, cell in row.items() if column not in ("case_id", "reason")):
            rows.append(row)
    rows += [{"case_id": case_id, "reason": reason} for case_id, reason in pending.values()]
    if rows != before or not path.exists():
        write_records(path, rows, COLUMNS)


def _earlier_reasons(folder: Path) -> dict[str, str]:
    rows = read_records(folder / CASES_FILE, COLUMNS) if (folder / CASES_FILE).is_file() else []
    return {row["case_id"]: row["reason"] for row in rows if row.get("status") in ("ok", "review")}


def _kinds(reason: str) -> set[str]:
    """The doubts without their figures, which a rerun may move a little."""
    return set(re.sub(r"(?<!\w)[\d.]+", "", reason).split("; "))


def _read(path: Path) -> list[dict[str, str]]:
    rows = read_records(path, COLUMNS) if path.is_file() else []
    if rows and not {"case_id", "decision"} <= set(rows[0]):
        raise InputError(f"{path} needs the columns case_id and decision.")
    return rows
