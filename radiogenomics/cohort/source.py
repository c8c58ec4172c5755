"""Features from an extract folder or any table, joined to their labels."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any, Self, cast

import pandas as pd

from radiogenomics.cohort.extraction import Extraction, is_extraction, read_extraction
from radiogenomics.cohort.linking import PATIENT_COLUMNS, Join, join_labels
from radiogenomics.cohort.matching import id_columns
from radiogenomics.core.case import Quality
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import id_key, some
from radiogenomics.core.settings import Settings
from radiogenomics.io.files import checksum, fingerprint
from radiogenomics.io.images.volumes import file_scan, read_image
from radiogenomics.io.results import layout
from radiogenomics.io.tables.frames import optional_column, read_table, reading_notes, to_numbers
from radiogenomics.model.location import Cores

IN_MEMORY = Path("<the DataFrame>")


@dataclass(frozen=True)
class Labelling:
    """The options that say where the labels are. A named column may be in the feature table instead."""

    labels: Path | str | pd.DataFrame | pd.Series | None = None
    target: str | None = None
    id_column: str | None = None
    patient_column: str | None = None
    site_column: str | None = None
    ids: Path | str | None = None
    decimal: str | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any], settings: Settings) -> Self:
        return cls(
            **{part.name: options.get(part.name) for part in fields(cls)} | {"decimal": settings.decimal}
        )

    @property
    def files(self) -> dict[str, Path]:
        given = {"labels": self.labels, "ids": self.ids}
        return {role: Path(path) for role, path in given.items() if isinstance(path, str | PathLike)}

    @property
    def source(self) -> Path:
        return self.files.get("labels", Path("the labels"))

    def join(self, case_ids: Iterable[str], features: pd.DataFrame | None = None, **known: Any) -> Join:
        labels, target, id_column = self.labels, self.target, self.id_column
        if isinstance(labels, pd.Series):
            target, id_column = str(target or labels.name or "label"), "case_id"
            labels = pd.DataFrame({id_column: labels.index.map(str), target: labels.array})
        if labels is None or target is None:
            raise InputError("Give both --labels TABLE and --target COLUMN.")
        if isinstance(labels, pd.DataFrame):
            table = _with_ids(labels, id_column)
            table.attrs["path"] = self.source
        elif "labels" in self.files:
            table = read_table(self.source, [name for name in (target, id_column) if name], self.decimal)
        else:
            raise InputError("labels must be a table's path, a DataFrame, or a Series indexed by case.")

        def unless_elsewhere(name: str | None) -> str | None:
            elsewhere = name and features is not None and optional_column(features, name)
            return None if name and elsewhere and not optional_column(table, name) else name

        return join_labels(
            case_ids,
            table,
            target,
            id_column=unless_elsewhere(id_column),
            patient_column=unless_elsewhere(self.patient_column),
            site_column=unless_elsewhere(self.site_column),
            links=self.ids,
            **known,
        )


@dataclass(frozen=True)
class FeatureSource:
    path: Path
    """The table of features."""
    features: pd.DataFrame
    extraction: Extraction | None = None
    text: pd.DataFrame | None = None
    """A plain table as it was read, by id."""
    patients: dict[str, str] = field(default_factory=dict)
    sites: dict[str, str] = field(default_factory=dict)
    not_numbers: list[str] = field(default_factory=list)
    has_cores: bool = False

    @property
    def case_ids(self) -> list[str]:
        return list(self.extraction.cases.index if self.extraction else self.features.index)

    @property
    def notes(self) -> list[str]:
        """What the user should be told of how the features were read."""
        return (
            list(self.extraction.unused) if self.extraction else reading_notes(cast(pd.DataFrame, self.text))
        )

    @property
    def synthetic(self) -> bool:
        return bool(self.extraction and self.extraction.record.get("synthetic"))

    @property
    def checksum(self) -> str:
        if self.path == IN_MEMORY:
            return fingerprint([list(self.features), pd.util.hash_pandas_object(self.features).tolist()])
        return checksum(self.path)

    def lies_in(self, folder: Path) -> bool:
        return self.extraction is not None and self.extraction.folder.samefile(folder)

    def join(self, labelling: Labelling, classes: Iterable[str] = ()) -> Join:
        aliases = self.extraction.aliases if self.extraction else None
        return labelling.join(
            self.case_ids,
            self.text,
            aliases=aliases,
            patients=self.patients,
            sites=self.sites,
            classes=classes,
        )

    def cores(self, case_ids: Sequence[str]) -> Cores:
        assert self.extraction
        paths = [self.extraction.core_atlas(case_id) for case_id in case_ids]
        if lost := [str(path) for path in paths if not path.is_file()]:
            raise InputError(
                f"L1 to L4 need {some(lost, 2)}. Run extract again, "
                f"or train on {self.path} to do without them."
            )
        return Cores.of(read_image(file_scan(path), Quality()).data > 0 for path in paths)


def read_source(
    given: Path | str | pd.DataFrame, labelling: Labelling, not_features: Iterable[str] = ()
) -> FeatureSource:
    """An extract folder's own features.csv stands for that folder, with its reviews and its record."""
    if isinstance(given, pd.DataFrame):
        path, table = IN_MEMORY, _with_ids(given, labelling.id_column)
    else:
        path = Path(given)
        folder = path.parent if path.name == layout.FEATURES_FILE and is_extraction(path.parent) else path
        if folder.is_dir():
            found, file = read_extraction(folder, labelling.decimal), folder / layout.FEATURES_FILE
            return FeatureSource(
                file, found.features, found, None, found.patients, found.sites, [], folder == path
            )
        table = read_table(path, decimal=labelling.decimal)
    table = table.drop_duplicates()
    candidates = _id_candidates(table, labelling, path)
    sources = [_plain_source(path, table, column, labelling, not_features) for column in candidates]
    if len(sources) == 1 or labelling.labels is None:
        return sources[0]
    return max(sources, key=lambda source: _count_joined(source, labelling))


def _with_ids(frame: pd.DataFrame, id_column: str | None) -> pd.DataFrame:
    """A frame with its ids as text: those of `id_column` or case_id, or else those of its index."""
    frame = frame.rename(columns=str)
    if repeated := frame.columns[frame.columns.duplicated()].tolist():
        raise InputError(f"The DataFrame has more than one column named {some(repeated)}. Rename one.")
    named = optional_column(frame, *filter(None, (id_column, "case_id")))
    ids = frame[named] if named else frame.index.to_series(name=id_column or "case_id")
    parts = [ids.astype(object).map(str, "ignore"), frame.drop(columns=named or [])]
    return pd.concat([part.reset_index(drop=True) for part in parts], axis="columns")


def _count_joined(source: FeatureSource, labelling: Labelling) -> int:
    with suppress(InputError):
        return len(source.join(labelling).labels)
    return 0


def _id_candidates(table: pd.DataFrame, labelling: Labelling, path: Path) -> list[str]:
    """The columns that name every row once."""
    named = optional_column(table, *filter(None, (labelling.id_column, "case_id")))
    likely = list(dict.fromkeys(filter(None, (named, *id_columns(table))))) or [table.columns[0]]
    keys = {name: table[name].dropna().map(str).map(id_key) for name in likely}
    complete = [name for name in likely if len(keys[name]) == len(table) and keys[name].is_unique]
    if complete:
        return [named] if named and named in complete else complete[:3]
    column = likely[0]
    if repeated := table[column].dropna()[keys[column].duplicated()].unique().tolist():
        raise InputError(
            f"{path} has differing rows for {some(repeated)} in its column {column!r}. Keep one of each, or "
            "give every scan its own id and name the column of patients with --patient."
        )
    raise InputError(f"{path} has rows with nothing in its column of ids, {column!r}.")


def _plain_source(
    path: Path, table: pd.DataFrame, id_column: str, labelling: Labelling, not_features: Iterable[str]
) -> FeatureSource:
    table = table.set_index(id_column, drop=False).rename_axis(None)
    patient = optional_column(table, *filter(None, (labelling.patient_column, *PATIENT_COLUMNS)))
    site = labelling.site_column and optional_column(table, labelling.site_column)
    reserved = {id_column, patient, site, *(optional_column(table, name) for name in not_features)}
    rest = table.drop(columns=[name for name in reserved if name])
    features = to_numbers(rest)
    return FeatureSource(
        path,
        features,
        text=table,
        patients=dict(table[patient].dropna().map(str)) if patient else {},
        sites=dict(table[site].dropna().map(str)) if site else {},
        not_numbers=[name for name in rest.columns if name not in features.columns],
    )
