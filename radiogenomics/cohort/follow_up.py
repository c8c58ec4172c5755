"""A clinical table's follow-up times, events, groups and covariates."""

import re
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import pandas as pd

from radiogenomics.cohort.linking import join_labels
from radiogenomics.cohort.matching import id_columns
from radiogenomics.cohort.source import Labelling
from radiogenomics.core.cells import UNKNOWN
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import class_key, merge_spellings, parse_barcode, some, split_names
from radiogenomics.io.tables.frames import find_column, number_column, optional_column, read_table, to_numbers
from radiogenomics.options import SurvivalOptions

MAX_LEVELS = 20
ID_NAMES = ("patient_id", "patient", "bcr_patient_barcode", "case_id", "sample_id", "sample", "id")
_EVENTS = dict.fromkeys(("1", "true", "yes", "y", "dead", "deceased", "died", "death", "event"), True)
_EVENTS |= dict.fromkeys(("0", "false", "no", "n", "alive", "living", "censored"), False)


@dataclass(frozen=True)
class FollowUp:
    patients: pd.DataFrame  # time, event and group, none of them missing
    covariates: dict[str, pd.Series]
    notes: list[str]


def read_follow_up(path: Path, options: SurvivalOptions) -> FollowUp:
    """One row for each patient. The group is a column of this table, or of the table `groups`."""
    time, event, group = options["time"], options["event"], options["group"]
    covariates, links = split_names(options.get("covariates")), Labelling.of(options)
    rows = read_table(path, [time, event, *covariates])
    times = [time] if optional_column(rows, time) else split_names(time)
    if groups := options.get("groups"):
        rows, labels, notes = _join_groups(rows, Path(groups), group, links)
    else:
        labels, notes = rows[find_column(rows, group, path)], []
        rows = _one_row_each(rows, links.patient_column or links.id_column, [*times, event, group], path)

    patients = pd.DataFrame(
        {
            "time": reduce(
                pd.Series.fillna, (number_column(rows, find_column(rows, t, path)) for t in times)
            ),
            "event": _events(rows[find_column(rows, event, path)], path),
            "group": labels[rows.index].mask(labels.str.lower().isin(UNKNOWN)),
        }
    )
    _require_follow_up(patients, time, path)
    usable = patients.notna().all(axis=1) & (patients["time"] >= 0)
    if not usable.all():
        notes.append(
            f"{(~usable).sum()} rows are left out: no time, a negative one, no event status or no group."
        )
    patients = patients[usable].astype({"event": bool})
    patients["group"] = _categories(patients["group"], group, path, options.get("baseline"))
    if patients["group"].nunique() < 2 or not patients["event"].any():
        raise InputError(
            f"{path} gives {patients['group'].nunique()} group(s) and {patients['event'].sum()} events. "
            "Two groups and an event are needed."
        )
    return FollowUp(patients, {name: _covariate(rows[usable], name, path) for name in covariates}, notes)


def _join_groups(
    clinical: pd.DataFrame, path: Path, group: str, links: Labelling
) -> tuple[pd.DataFrame, pd.Series, list[str]]:
    """One clinical row and one group for each patient, from a table of samples or cases."""
    table = read_table(path, [group])
    column = find_column(table, group, path)
    name = optional_column(table, "sample_id", "case_id") or [*id_columns(table), table.columns[0]][0]
    calls = table[[name, column]].dropna().set_axis(["id", "group"], axis=1)
    if optional_column(table, "repeat"):
        # Cross-validation calls a case once in each repeat.
        calls = calls.groupby("id")["group"].agg(lambda votes: votes.mode()[0]).reset_index()
    join = join_labels(
        calls["id"].unique(),
        clinical,
        None,
        id_column=links.id_column,
        patient_column=links.patient_column,
        links=links.ids,
    )
    calls = calls[calls["id"].isin(join.rows.index)]
    patients = calls["id"].map(join.patients)
    kind = calls["id"].map(lambda name: ((barcode := parse_barcode(name)) and barcode.sample_type) or 0)
    calls = calls[kind == kind.groupby(patients).transform("min")]
    agreed = calls["group"].map(class_key).groupby(patients).transform("nunique") == 1
    notes = [join.summary.replace("\n", " ")]
    if not agreed.all():
        notes.append(
            f"{patients[calls.index][~agreed].nunique()} patients are left out: their samples disagree."
        )
    calls = calls[agreed & ~patients[calls.index].duplicated()].set_index("id")
    rows = join.rows.loc[calls.index]
    rows.attrs = clinical.attrs
    return rows, calls["group"], notes


def _one_row_each(rows: pd.DataFrame, id_column: str | None, used: list[str], path: Path) -> pd.DataFrame:
    name = find_column(rows, id_column, path) if id_column else optional_column(rows, *ID_NAMES)
    if name is None:
        return rows
    named = rows[name].notna()
    rows = rows[~(named & rows.duplicated([name, *(find_column(rows, column, path) for column in used)]))]
    if repeats := int(rows[name].dropna().duplicated().sum()):
        raise InputError(
            f"{path}: {repeats} rows repeat a {name!r} with another time, event or group. Keep one row each."
        )
    return rows


def _require_follow_up(patients: pd.DataFrame, time: str, path: Path) -> None:
    """A column of days to death leaves out the living, and would understate survival."""
    timeless = patients["time"].isna().groupby(patients["event"]).mean()
    if timeless.get(False, 0) > 0.5 + timeless.get(True, 0):
        raise InputError(
            f"{path}: most patients without an event have no {time!r}. "
            f"Name their column of follow-up too, as in --time {time},COLUMN."
        )


def _events(cells: pd.Series, path: Path) -> pd.Series:
    """cBioPortal's `1:DECEASED` is read by its number."""
    events = cells.map(lambda cell: _EVENTS.get(re.sub(r"(?<=^[01]):.*", "", class_key(cell))), "ignore")
    unclear = cells[events.isna() & cells.notna() & ~cells.str.lower().isin(UNKNOWN)]
    if len(unclear):
        raise InputError(
            f"{path}, column {cells.name!r} holds {some(list(unclear.unique()))}. "
            "Write 1 or dead for an event, and 0 or alive for none."
        )
    return events


def _categories(cells: pd.Series, name: str, path: Path, first: str | None = None) -> pd.Series:
    """Ordered categories, whose first is the baseline."""
    cells = cells.map(merge_spellings(cells.dropna()))
    levels = sorted(
        cells.dropna().unique(), key=lambda level: (class_key(level) != class_key(first or ""), level)
    )
    if len(levels) > MAX_LEVELS:
        raise InputError(
            f"{path}: {name!r} has {len(levels)} different values, and the limit is {MAX_LEVELS}."
        )
    if first and class_key(first) not in map(class_key, levels):
        raise InputError(f"{path}: the baseline {first!r} is none of the groups {some(levels)}.")
    return cells.astype(pd.CategoricalDtype(levels, ordered=True))


def _covariate(rows: pd.DataFrame, name: str, path: Path) -> pd.Series:
    column = find_column(rows, name, path)
    numbers = to_numbers(rows[[column]])
    if column in numbers:
        return numbers[column]
    return _categories(rows[column].mask(rows[column].str.lower().isin(UNKNOWN)), name, path)
