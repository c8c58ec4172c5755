"""What a model may know about a set of cases, and how they are dealt into folds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from radiogenomics.model.location import Cores

Split = tuple[np.ndarray, np.ndarray]

# Three nested levels of folds must each leave a class someone to learn from.
SMALLEST_CLASS = 5
# A region of up to a few voxels has no texture or shape.
NO_REGION_ML = 0.03


@dataclass(frozen=True)
class Cohort:
    """Rows are cases. Labels are kept apart, so that they reach only what is handed them."""

    names: tuple[str, ...]
    values: np.ndarray
    """NaN where a feature is missing."""
    undefined: np.ndarray
    """Where it is missing because the tumour lacks that region, which is a finding and not a gap."""
    patients: np.ndarray
    sites: np.ndarray
    """Empty text where the site is unknown."""
    cores: Cores | None = None

    @classmethod
    def of(
        cls,
        names: Sequence[str],
        values: np.ndarray,
        patients: Sequence | np.ndarray | None = None,
        sites: Sequence[str] | np.ndarray | None = None,
        cores: Cores | None = None,
    ) -> Self:
        values = np.ascontiguousarray(values, dtype=np.float64)
        rows = len(values)
        codes = np.arange(rows) if patients is None else np.unique(patients, return_inverse=True)[1]
        places = np.full(rows, "") if sites is None else np.asarray(sites, dtype=str)
        return cls(tuple(names), values, _undefined_cells(names, values), codes, places, cores)

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: np.ndarray) -> Self:
        cores = self.cores.take(rows) if self.cores else None
        parts = (self.values[rows], self.undefined[rows], self.patients[rows], self.sites[rows])
        return type(self)(self.names, *parts, cores)

    def with_features(self, names: Sequence[str]) -> Self:
        """These columns, in this order; one that the cohort lacks is missing for everyone."""
        positions = {name: column for column, name in enumerate(self.names)}
        columns = np.array([positions.get(name, -1) for name in names], dtype=int)
        values = np.where(columns >= 0, self.values[:, columns], np.nan)
        undefined = self.undefined[:, columns] & (columns >= 0)
        return replace(self, names=tuple(names), values=np.ascontiguousarray(values), undefined=undefined)

    @property
    def gaps(self) -> np.ndarray:
        return np.isnan(self.values) & ~self.undefined


def family(name: str) -> str:
    return _words(name)[0]


def _words(name: str) -> list[str]:
    return re.split(r"[\W_]+", name.casefold())


def _undefined_cells(names: Sequence[str], values: np.ndarray) -> np.ndarray:
    """Empty cells of a feature that names a region, in a case whose `volume_REGION` is next to nothing."""
    words = [_words(name) for name in names]
    absent = np.zeros(values.shape, dtype=bool)
    for column, parts in enumerate(words):
        if parts[0] == "volume" and len(parts) > 1 and parts[2:] in ([], ["ml"]):
            absent |= np.outer(values[:, column] < NO_REGION_ML, [parts[1] in other for other in words])
    return absent & np.isnan(values)


def patient_labels(patients: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return labels[np.unique(patients, return_index=True)[1]]


def stratified_group_folds(
    patients: np.ndarray, strata: np.ndarray, most: int, rng: np.random.Generator
) -> Iterator[Split]:
    """Training and test rows of stratified folds that keep each patient whole, with every stratum in each."""
    _, first, owner = np.unique(patients, return_index=True, return_inverse=True)
    count = min(most, int(np.unique(strata[first], return_counts=True)[1].min()))
    folds = np.empty(len(first), dtype=int)
    folds[np.lexsort((rng.random(len(first)), strata[first]))] = np.arange(len(first)) % count
    for fold in range(count):
        yield np.flatnonzero(folds[owner] != fold), np.flatnonzero(folds[owner] == fold)
