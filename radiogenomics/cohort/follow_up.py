"""A clinical table's follow-up times, events, groups and covariates."""

import re
from dataclasses import dataclass
from functools import reduce
from pathlib import Path

import numpy as np
import pandas as pd

from radiogenomics.cohort.linking import PATIENT_COLUMNS, join_labels
from radiogenomics.cohort.matching import id_columns
from radiogenomics.cohort.patients import collection_columns, patient_keys, person_columns, visit_order
from radiogenomics.cohort.source import Labelling
from radiogenomics.core.cells import column_key, is_unknown
from radiogenomics.core.classes import class_key, class_spellings, spelling_notes, tally
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import names_ids, some, split_names
from radiogenomics.core.settings import Settings
from radiogenomics.io.tables.frames import (
    find_column,
    number_column,
    optional_column,
    read_table,
    reading_notes,
    to_numbers,
)
from radiogenomics.options import SurvivalOptions

MAX_LEVELS = 20
ID_NAMES = ("case_id", "sample_id", "sample", "id")
_ID_ENDING = re.compile("(id|identifier|barcode|code|no|nr|number|name|case|accession)$")
# Matched against `class_key`. A death from another cause is an event in some analyses only, so it is refused.
_EVENT = re.compile(
    r"1(:.*|[.,]0+)?|true|yes|y|event|expired|dod|(dead|deceased|died|death)((of|from)disease|uncertaindate.*)?"
)
_CENSORED = re.compile(
    r"0(:.*|[.,]0+)?|false|no|n|noevent|lt?fu|ned|awd|(alive|living|censored|lost|withdr[ae]w|losstofollow).*"
)


@dataclass(frozen=True)
class FollowUp:
    patients: pd.DataFrame  # time, event and group, none of them missing
    covariates: dict[str, pd.Series]
    notes: list[str]


def read_follow_up(path: Path, options: SurvivalOptions, settings: Settings) -> FollowUp:
    """One row for each patient. The group is a column of this table, or of the table `groups`."""
    time, event, group = options["time"], options["event"], options["group"]
    covariates, links = split_names(options.get("covariates")), Labelling.of(options, settings)
    rows = read_table(path, [time, event, *covariates], settings.decimal)
    times = [time] if optional_column(rows, time) else split_names(time)
    id_column: str | None
    if groups := options.get("groups"):
        labels, id_column, notes = _join_groups(rows, Path(groups), group, links)
        patient_column = links.patient_column and optional_column(rows, links.patient_column)
    else:
        cells = rows[find_column(rows, group, path)]
        labels = cells.map(spellings := class_spellings(cells))
        notes = [*reading_notes(rows), *spelling_notes(cells, spellings)]
        id_column = links.id_column and find_column(rows, links.id_column, path)
        patient_column = links.patient_column and find_column(rows, links.patient_column, path)
    used = [find_column(rows, name, path) for name in (*times, event, *covariates, *[group] * (not groups))]
    named_by = patient_column or _patient_column(rows.drop(columns=used), id_column)
    owners = rows.index.to_series().astype(object)
    if named_by:
        owners.update(patient_keys(rows[named_by]))
    if groups:  # a patient's other rows count too: they may be earlier, or disagree
        labels = labels.fillna(labels.groupby(owners).transform("first"))
        rows = rows[labels.notna()]

    patients = pd.DataFrame(
        {
            "time": reduce(pd.Series.fillna, (number_column(rows, name) for name in used[: len(times)])),
            "event": _events(rows[used[len(times)]], path),
            "group": labels[rows.index],
        }
    )
    if named_by:
        first = _is_first(visit_order(rows.drop(columns=used)), owners)
        patients = _one_row_each(patients[first], owners, named_by, path)
        if repeats := len(rows) - len(patients):
            notes.append(f"{repeats} rows repeat a patient of the column {named_by!r}; each counts once.")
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
    notes.append(f"Patients in each group: {tally(patients['group'])}.")
    rows = rows.loc[patients.index]
    return FollowUp(patients, {name: _covariate(rows, name, path) for name in covariates}, notes)


def _patient_column(rows: pd.DataFrame, id_column: str | None) -> str | None:
    """The column that best tells one patient from another: of patients, or else of cases or samples."""
    people = optional_column(rows, *PATIENT_COLUMNS) or next(iter(person_columns(rows)), None)
    if named := people or id_column or optional_column(rows, *ID_NAMES):
        return named
    likely = [
        name
        for name in id_columns(rows)
        if (_ID_ENDING.search(column_key(name)) if names_ids(name) else name == rows.columns[0])
        and 3 * rows[name].nunique() > len(rows)
    ]
    return max(collection_columns(rows) or likely, key=lambda name: rows[name].nunique(), default=None)


def _join_groups(
    clinical: pd.DataFrame, path: Path, group: str, links: Labelling
) -> tuple[pd.Series, str, list[str]]:
    """The clinical rows' groups, from a table of samples or cases; the column that joined them; and notes."""
    table = read_table(path, [group])
    cells = table.pop(find_column(table, group, path))
    if table.columns.empty:
        raise InputError(f"{path} has no column of ids beside {group!r}.")
    name = optional_column(table, "sample_id", "case_id") or [*id_columns(table), table.columns[0]][0]
    spellings = class_spellings(cells)
    calls = pd.DataFrame({"id": table[name], "group": cells.map(spellings)}).dropna()
    if optional_column(table, "repeat"):
        # Cross-validation calls a case once in each repeat.
        calls = calls.groupby("id")["group"].agg(lambda votes: votes.mode()[0]).reset_index()

    def beside_ids(*names: str | None) -> dict[str, str]:
        column = optional_column(table, *filter(None, names))
        pairs = zip(table[name], table[column], strict=True) if column else ()
        return {i: cell for i, cell in pairs if isinstance(cell, str) and not is_unknown(cell)}

    def in_clinical(column: str | None) -> str | None:
        here_only = column and optional_column(table, column) and not optional_column(clinical, column)
        return None if here_only else column

    # cBioPortal's file of samples, for one, names each sample's patient.
    shared = [column for column in id_columns(table) if column != name and optional_column(clinical, column)]
    shared = [column for column in shared if clinical[find_column(clinical, column, path)].dropna().is_unique]
    join = join_labels(
        calls["id"].unique(),
        clinical,
        None,
        id_column=in_clinical(links.id_column),
        patient_column=in_clinical(links.patient_column),
        links=links.ids,
        patients=beside_ids(links.patient_column, *person_columns(table), links.id_column, *shared),
    )
    calls = calls[calls["id"].isin(join.rows.index)]
    patients = calls["id"].map(join.patients)
    order = visit_order(table).groupby(table[name]).min()
    calls = calls[_is_first(calls["id"].map(order), patients)]
    agreed = calls["group"].groupby(patients).transform("nunique") == 1
    notes = [*reading_notes(table), join.summary.replace("\n", " "), *spelling_notes(cells, spellings)]
    if not agreed.all():
        notes.append(
            f"{patients[calls.index][~agreed].nunique()} patients are left out: their samples disagree."
        )
    calls = calls[agreed & ~patients[calls.index].duplicated()]
    by_clinical_id = dict(zip(join.rows.loc[calls["id"], join.id_column], calls["group"], strict=True))
    return clinical[join.id_column].map(by_clinical_id).astype(object), join.id_column, notes


def _is_first(order: pd.Series, patients: pd.Series) -> pd.Series:
    """Which rows have the lowest rank among their patient's."""
    return order == order.groupby(patients).transform("min")


def _one_row_each(rows: pd.DataFrame, patients: pd.Series, column: str, path: Path) -> pd.DataFrame:
    """Each patient's rows as one. They must agree wherever they have a value."""
    by_patient = rows.groupby(patients, sort=False)
    if torn := int((by_patient.nunique() > 1).any(axis=1).sum()):
        raise InputError(
            f"{path}: the rows of {torn} patients repeat a {column!r} with another time, event or group. "
            "Keep one row each or, if they are different people, name their column with --patient."
        )
    return by_patient.transform("first")[by_patient.cumcount() == 0]


def _require_follow_up(patients: pd.DataFrame, time: str, path: Path) -> None:
    """A column of days to death leaves out the living, and would understate survival."""
    timeless = patients["time"].isna().groupby(patients["event"]).mean()
    if timeless.get(0.0, 0) > 0.5 + timeless.get(1.0, 0):
        raise InputError(
            f"{path}: most patients without an event have no {time!r}. "
            f"Name their column of follow-up too, as in --time {time},COLUMN."
        )


def _events(cells: pd.Series, path: Path) -> pd.Series:
    """1 for an event and 0 for none. cBioPortal's `1:DECEASED` is read by its number."""
    keys = cells.map(class_key, "ignore").fillna("").astype(str)
    events = pd.Series(np.nan, cells.index).mask(keys.str.fullmatch(_EVENT), 1)
    events = events.mask(keys.str.fullmatch(_CENSORED), 0)
    unclear = cells[events.isna() & ~cells.fillna("").map(is_unknown).astype(bool)]
    if len(unclear):
        raise InputError(
            f"{path}, column {cells.name!r} holds {some(list(unclear.unique()))}. "
            "Write 1 or dead for an event, and 0 or alive for none."
        )
    return events


def _categories(cells: pd.Series, name: str, path: Path, first: str | None = None) -> pd.Series:
    """Ordered categories, whose first is the baseline."""
    cells = cells.map(class_spellings(cells))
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
    return _categories(rows[column], name, path)
