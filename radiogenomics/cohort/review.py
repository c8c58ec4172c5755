"""review.csv, where the user accepts or rejects cases."""

import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from radiogenomics.core.classes import class_key
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import id_key
from radiogenomics.io.files import checksum, fingerprint
from radiogenomics.io.results.layout import CASES_FILE, REVIEW_FILE
from radiogenomics.io.tables.ours import read_ours
from radiogenomics.io.tables.rows import read_records, read_rows

COLUMNS = ("case_id", "decision", "reason")
_DECISIONS = {
    **dict.fromkeys(("accept", "accepted", "yes", "y", "ok", "true", "keep", "include"), "accept"),
    **dict.fromkeys(("reject", "rejected", "no", "n", "false", "drop", "exclude"), "reject"),
    "": "",
}

Row = dict[str, str]


def read_decisions(folder: Path, case_ids: Iterable[str]) -> dict[str, str]:
    """`accept` or `reject`, by case. Give every case that the folder ever held: any other name is refused."""
    path, decisions = folder / REVIEW_FILE, dict[str, str]()
    known = {id_key(case_id): case_id for case_id in case_ids}
    for row in read_review(folder):
        name, decision = row["case_id"], _decision(row)
        if decision is None:
            raise InputError(f"{path}: {name} has the decision {row['decision']!r}. Write accept or reject.")
        if not decision:
            continue
        if id_key(name) not in known:
            raise InputError(
                f"{path}: the row that {decision}s {name!r} names no case.{_hint(name, known.values())} "
                "Correct its case_id, or empty its decision."
            )
        if decisions.setdefault(known[id_key(name)], decision) != decision:
            raise InputError(f"{path} both accepts and rejects {name}.")
    return decisions


def unused_decisions(decisions: Mapping[str, str], statuses: Mapping[str, str]) -> list[str]:
    """A line for each decision that has no effect, given the present cases' statuses."""
    lines = []
    for case_id, decision in decisions.items():
        if case_id not in statuses or (decision, statuses[case_id]) == ("accept", "failed"):
            cause = "failed" if case_id in statuses else "is no longer among the cases"
            lines.append(f"{REVIEW_FILE} {decision}s {case_id}, which {cause}. That row was not used.")
    return lines


def sources_of_results(
    features: Path, statuses: Mapping[str, str], decisions: Mapping[str, str]
) -> dict[str, str]:
    """Checksums of the features, and of who counts: a model or a call holds for as long as both do."""
    verdicts = {
        case_id: decisions.get(case_id) or ("accept" if status == "ok" else "")
        for case_id, status in statuses.items()
        if status != "failed"
    }
    return {"features": checksum(features), "verdicts": fingerprint(verdicts)}


def updated_review(
    folder: Path, doubts: Mapping[str, str], rescanned: Collection[str]
) -> tuple[list[Row], list[str]]:
    """The rows that list the doubtful cases and keep whatever the user typed, and the lapsed acceptances.

    An acceptance covers the doubts that were shown, on the scans that were shown. When either changes, it
    moves to another column.
    """
    pending = {id_key(case_id): (case_id, reason) for case_id, reason in doubts.items()}
    unlisted, shown, rows, lapsed = dict(pending), _reasons_shown(folder), [], []
    for row in read_review(folder):
        unlisted.pop(id_key(row["case_id"]), None)
        if doubt := pending.get(id_key(row["case_id"])):
            case_id, reason = doubt
            is_new = _kinds(reason) - _kinds(shown.get(case_id, "")) - _kinds(row.get("reason", ""))
            if _decision(row) == "accept" and (is_new or case_id in rescanned):
                row = row | {"decision": "", "earlier_decision": row["decision"]}
                lapsed.append(case_id)
            rows.append(row | {"reason": reason})
        elif any(cell for column, cell in row.items() if column not in ("case_id", "reason")):
            rows.append(row)
    return rows + [{"case_id": case_id, "reason": reason} for case_id, reason in unlisted.values()], lapsed


def read_review(folder: Path) -> list[Row]:
    path = folder / REVIEW_FILE
    if not path.is_file():
        return []
    rows = read_records(path, COLUMNS)
    cells = [cell for row in read_rows(path)[0] for cell in row] if not rows else []
    if (rows and not {"case_id", "decision"} <= set(rows[0])) or (
        cells and "decision" not in map(class_key, cells)
    ):
        raise InputError(f"{path} needs the columns case_id and decision.")
    return rows


def _decision(row: Row) -> str | None:
    return _DECISIONS.get(class_key(row["decision"]))


def _hint(name: str, case_ids: Iterable[str]) -> str:
    padded = [case_id for case_id in case_ids if case_id.lstrip("0") == id_key(name).lstrip("0")]
    return f" A spreadsheet may have dropped the zeros of {padded[0]}." if padded else ""


def _reasons_shown(folder: Path) -> dict[str, str]:
    rows = read_ours(folder / CASES_FILE) if (folder / CASES_FILE).is_file() else []
    return {row["case_id"]: row["reason"] for row in rows if row.get("status") == "review"}


def _kinds(reason: str) -> set[str]:
    """The doubts without their figures, which a rerun may move a little."""
    return set(re.sub(r"(?<!\w)[\d.]+", "", reason).split("; "))
