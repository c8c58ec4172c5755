"""The one join of a label table to cases or samples."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from radiogenomics.cohort.matching import IdColumn, Matches, Names, id_columns, is_normal_tissue
from radiogenomics.cohort.patients import patient_keys, person_columns
from radiogenomics.core.cells import is_unknown, possible_number
from radiogenomics.core.classes import class_spellings, merge_spellings, spelling_notes, tally
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import id_key, parse_barcode, some
from radiogenomics.io.sources.collections import patient_of
from radiogenomics.io.tables.frames import find_column, optional_column, read_table, reading_notes
from radiogenomics.io.tables.ours import write_rows

PATIENT_COLUMNS = ("patient_id", "patient")


@dataclass(frozen=True)
class Join:
    """Every series and frame is indexed by the ids that were given, in their order."""

    labels: pd.Series  # the class of each id that has one
    rows: pd.DataFrame  # the table's row, as text, of each id that has one
    patients: pd.Series  # of every id. Ids that anything ties to one patient share a name
    sites: pd.Series  # of every id; empty text where unknown
    id_column: str
    unlabelled: list[str]  # ids with no row, or no class in it
    unused: list[str]  # the table's ids that joined nothing. They may be hospital numbers
    summary: str  # for the terminal and reports. Holds no alias

    def class_counts(self, ids: Iterable[str] | None = None) -> str:
        """A sentence with each class and its number of patients, among these ids or all that have one."""
        labels = self.labels if ids is None else self.labels[list(ids)]
        members = set(zip(self.patients[labels.index], labels, strict=True))
        return f"Patients in each class of {labels.name!r}: {tally(label for _, label in members)}."

    def save(self, path: Path) -> None:
        """List everything that did and did not join. The table may hold hospital numbers."""
        rows = [(name, self.rows.at[name, self.id_column], label) for name, label in self.labels.items()]
        rows += [(name, None, None) for name in self.unlabelled]
        rows += [(None, name, None) for name in self.unused]
        write_rows(path, ("id", "id_in_table", "label"), rows)


def join_labels(
    ids: Iterable[str],
    table: Path | str | pd.DataFrame,
    target: str | None,
    *,
    id_column: str | None = None,
    patient_column: str | None = None,
    site_column: str | None = None,
    links: Path | str | None = None,
    aliases: Names | None = None,
    patients: Mapping[str, str] | None = None,
    sites: Mapping[str, str] | None = None,
    classes: Iterable[str] = (),
    decimal: str | None = None,
) -> Join:
    """Give each case or sample its row of a table and, unless `target` is None, its class.

    `links` is the table of `--ids`. `aliases`, `patients` and `sites` are what is already known of the ids.
    Labels take the spelling of `classes`. An id with two classes is refused.
    The patient and site columns may be in either table.
    """
    ids, aliases, patients = list(ids), aliases or {}, patients or {}
    table, source = _load(table, [name for name in (target, id_column) if name], decimal)
    target = target and find_column(table, target, source)
    names = {i: list(dict.fromkeys([i, *aliases.get(i, ()), patients.get(i) or i])) for i in ids}
    link_table = read_table(Path(links)) if links else pd.DataFrame()
    link_rows, linked_names = _follow_links(names, link_table)
    chosen = id_column and find_column(table, id_column, source)
    id_column, matches = _best_matches(names, linked_names, table, chosen, target, source)

    cells = table[target].tolist() if target else [""] * len(table)
    class_of = class_spellings(cells, classes)
    labels, rows, conflicts = _classes([class_of.get(cell) for cell in cells], matches)
    if conflicts:
        raise InputError(f"{source} gives more than one {target!r} to {some(conflicts)}. Keep one for each.")
    joined, linked = _rows_of(table, rows), _rows_of(link_table, {i: r[0] for i, r in link_rows.items()})
    same_patient = [
        _either(patient_column, joined, linked, source),
        {i: patient for i, patient in patients.items() if patient and patient != i},
        *(
            {i: patient for i, patient in frame[name].dropna().items() if not is_unknown(patient)}
            for frame in (joined, linked)
            if (name := optional_column(frame, *PATIENT_COLUMNS))
        ),
        {i: patient for i in ids if (patient := patient_of(i))},
    ]
    # These tie cases together but never name them, since they may be hospital numbers.
    unnamed = [
        joined[id_column],
        *(frame[name] for frame in (joined, linked) for name in person_columns(frame)),
    ]
    ties = [dict(patient_keys(column)) for column in unnamed]
    site = {**(sites or {}), **_either(site_column, joined, linked, source)}
    spelling = merge_spellings(site.values())

    used = {id_key(table[id_column].iat[row]) for found in matches.values() for row in found}
    unused = [name for name in table[id_column].dropna().unique() if id_key(name) not in used]
    unlabelled = [i for i in ids if i not in (labels if target else rows)]
    confidential = any(aliases.values())
    lines = [*reading_notes(table), *reading_notes(link_table)]
    lines.append(
        f"{len(ids) - len(unlabelled)} of {len(ids)} join {source.name} by its column {id_column!r}."
    )
    if target:
        lines += spelling_notes([cells[row] for row in rows.values()], class_of)
    for listed, words in (
        (unlabelled, "Without a label" if target else "Without a row"),
        ([i for i in ids if is_normal_tissue(i)], "Normal tissue, never joined"),
        (unused, "In the table only"),
    ):
        if listed:
            hidden = confidential and listed is unused
            lines.append(f"{words}: {len(listed)}" + ("." if hidden else f" ({some(listed)})."))
    return Join(
        labels=pd.Series(labels, dtype=object, name=target),
        rows=joined,
        patients=_group_patients(ids, same_patient + ties, [patients] if confidential else same_patient),
        sites=pd.Series({i: spelling.get(site.get(i, ""), "") for i in ids}, dtype=object),
        id_column=id_column,
        unlabelled=unlabelled,
        unused=unused,
        summary="\n".join(lines),
    )


def _load(
    table: Path | str | pd.DataFrame, expected: list[str], decimal: str | None
) -> tuple[pd.DataFrame, Path]:
    if isinstance(table, pd.DataFrame):
        text = table.astype(str).astype(object).where(table.notna(), None).reset_index(drop=True)
        return text, Path(table.attrs.get("path", "the table"))
    return read_table(Path(table), expected, decimal), Path(table)


def _follow_links(names: Names, links: pd.DataFrame) -> tuple[Matches, list[Names]]:
    """Each subject's rows in the link table, and per column of ids what those rows call it."""
    columns = id_columns(links)
    found = {column: IdColumn(links[column]).match(names) for column in columns}
    ranked = sorted(columns, key=lambda column: (-len(found[column]), "case" not in column.lower()))
    rows: Matches = {}
    for column in ranked:
        # Two columns of numbers overlap by chance, so only the best of them may name the subjects.
        if column == ranked[0] or not all(map(possible_number, links[column].dropna())):
            rows = found[column] | rows
    linked: list[Names] = []
    for column in reversed(ranked):
        cells = links[column].tolist()
        linked.append({i: _primary_first(cells[row] for row in found) for i, found in rows.items()})
    return rows, linked


def _primary_first(cells: Iterable[str | None]) -> list[str]:
    names = [cell for cell in cells if isinstance(cell, str)]
    return sorted(names, key=lambda name: ((barcode := parse_barcode(name)) and barcode.sample_type) or 0)


def _best_matches(
    names: Names,
    linked: list[Names],
    table: pd.DataFrame,
    chosen: str | None,
    target: str | None,
    source: Path,
) -> tuple[str, Matches]:
    """The column that matches most subjects. One that does not look like ids is the last resort."""
    likely = [column for column in id_columns(table) if column != target]
    first = [column for column in table.columns if column != target and column not in likely][:1]
    unique = [column for column in first if table[column].dropna().is_unique]
    for columns in [[chosen]] if chosen else [likely, unique]:
        found = {column: _match_column(IdColumn(table[column]), names, linked) for column in columns}
        best = max(found, key=lambda column: len(found[column]), default=None)
        if best is None or not found[best]:
            continue
        for rival, matches in found.items():
            clash = any(set(rows).isdisjoint(found[best].get(i, rows)) for i, rows in matches.items())
            if clash and len(matches) == len(found[best]):
                raise InputError(
                    f"In {source}, both {best!r} and {rival!r} could be the ids. Choose with --id."
                )
        return best, found[best]
    tried = f"Its column {chosen!r} holds" if chosen else f"Its columns ({some(list(table.columns), 8)}) hold"
    raise InputError(
        f"No case or sample joins {source}. {tried} none of {some(list(names), 3)}. "
        "If the names differ, give --ids a table with a column for each kind of name."
    )


def _match_column(column: IdColumn, names: Names, linked: list[Names]) -> Matches:
    """Links come first. A subject's own names count too, but not for a row that a link gave to another."""
    through_links = max((column.match(other) for other in linked), key=len, default={})
    taken = {row for rows in through_links.values() for row in rows}
    found = {i: rows for i, rows in column.match(names).items() if taken.isdisjoint(rows)} | through_links
    return {i: found[i] for i in names if i in found}


def _classes(classes: list[str | None], matches: Matches) -> tuple[dict[str, str], dict[str, int], list[str]]:
    """Each subject's class and row, and the subjects whose rows disagree."""
    labels, rows, conflicts = {}, {}, []
    for subject, found in matches.items():
        given = {label: row for row in reversed(found) if (label := classes[row])}
        if len(given) > 1:
            conflicts.append(f"{subject} ({' and '.join(sorted(given))})")
            continue
        rows[subject] = next(iter(given.values()), found[0])
        if given:
            labels[subject] = next(iter(given))
    return labels, rows, conflicts


def _rows_of(table: pd.DataFrame, rows: Mapping[str, int]) -> pd.DataFrame:
    return table.iloc[list(rows.values())].set_axis(pd.Index(list(rows), dtype=object))


def _either(name: str | None, joined: pd.DataFrame, linked: pd.DataFrame, source: Path) -> dict[str, str]:
    if name is None:
        return {}
    frame = linked if optional_column(linked, name) and not optional_column(joined, name) else joined
    return dict(frame[find_column(frame, name, source)].dropna())


def _group_patients(
    ids: list[str], evidence: Sequence[Mapping[str, str]], naming: Sequence[Mapping[str, str]]
) -> pd.Series:
    """Each id's patient, as the first of `naming` that knows it calls it.

    Ids that share a name in any one mapping of the `evidence` are one, and so never straddle folds.
    """
    # The connected components of "shares a name", by merging lists as in a disjoint-set union.
    groups = {i: [i] for i in ids}
    for mapping in evidence:
        first: dict[str, str] = {}
        for i, name in mapping.items():
            if i in groups and (group := groups[first.setdefault(id_key(name), i)]) is not groups[i]:
                group += groups[i]
                groups |= dict.fromkeys(groups[i], group)
    owners: dict[str, list[str]] = {}
    patients = {}
    for i in ids:
        group = groups[i]
        name = next((m[member] for m in naming for member in group if member in m), min(group))
        patients[i] = name if owners.setdefault(name, group) is group else f"{name} ({min(group)})"
    return pd.Series(patients, dtype=object)
