"""The list of cases in a cohort's report."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from radiogenomics.core.regions import ATLAS_REGIONS
from radiogenomics.features.surgical.catalogue import SHIFT
from radiogenomics.report.page import Section, data_uri, render
from radiogenomics.report.patient.names import SIDES, lobe_title

Features = Mapping[str, float]  # without those that are missing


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


@dataclass(frozen=True)
class Column:
    title: str
    cell: Callable[[Features], str]
    numeric: bool = True


def _region(features: Features) -> str:
    return "TC" if features.get("volume_TC_ml") else "WT"


def _least(*patterns: str, digits: int = 0) -> Callable[[Features], str]:
    def cell(features: Features) -> str:
        names = [pattern.format(_region(features)) for pattern in patterns]
        values = [features[name] for name in names if name in features]
        return f"{min(values):.{digits}f}" if values else ""

    return cell


def _side(features: Features) -> str:
    side = features.get(f"surgical_{_region(features)}_side")
    return "" if side is None else SIDES[int(side)]


def _lobe(features: Features) -> str:
    shares = {lobe: features.get(f"location_{_region(features)}_{lobe}_pct", 0) for lobe in ATLAS_REGIONS}
    return lobe_title(max(shares, key=shares.__getitem__)) if any(shares.values()) else ""


COLUMNS = (
    Column("Side*", _side, numeric=False),
    Column("Main lobe*", _lobe, numeric=False),
    Column("Core, ml", _least("volume_TC_ml", digits=1)),
    Column("Whole, ml", _least("volume_WT_ml", digits=1)),
    Column("Diameter, mm", _least("surgical_{}_diameter_mm")),
    Column("Foci", _least("surgical_{}_foci")),
    Column("Depth, mm", _least("surgical_{}_depth_mm")),
    Column("To ventricle, mm", _least("surgical_{}_ventricle_mm")),
    Column("Shift*, mm", _least(SHIFT)),
    Column("To motor*, mm", _least("surgical_{}_motor_mm")),
    Column("To language*, mm", _least("surgical_{}_language_frontal_mm", "surgical_{}_language_temporal_mm")),
    Column("To visual*, mm", _least("surgical_{}_visual_mm")),
)
