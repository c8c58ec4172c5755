"""The list of cases in a cohort's report."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from radiogenomics.report.case_table import COLUMNS, Features
from radiogenomics.report.page import Section, data_uri, render


@dataclass(frozen=True)
class CaseRow:
    case_id: str
    status: str
    reason: str
    notes: str
    left_out: str
    decision: str
    picture: bytes | None  # a JPEG
    link: str | None  # to its page
    features: Features


def render_table(rows: Sequence[CaseRow]) -> Section:
    columns = [column for column in COLUMNS if any(column.cell(row.features) for row in rows)]
    return Section("Table of cases", render("case_table.html", rows=rows, columns=columns))


def render_cases(rows: Sequence[CaseRow]) -> Section:
    counts = Counter(row.status for row in rows)
    return Section("Cases, worst first", render("cases.html", rows=rows, counts=counts, data_uri=data_uri))
