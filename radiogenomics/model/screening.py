"""Columns that must not be features."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

import numpy as np
import pandas as pd

from radiogenomics.core.cells import column_key

_DATE_NAME = re.compile(r"(?<![a-z])(date|dates|dob|timestamp|datetime)(?![a-z])")
# By the last word: `patient_no` and `Study ID`, but not `number_of_voxels`.
_ID_NAME = re.compile(
    r"(?<![a-z])(id|uid|mrn|pid|nr|no|index|patient|case|subject|accession)([ _.]?number)?\W*$"
)
# Under this many patients, a feature can be all whole numbers in a row, or split the classes, by chance.
TOO_MANY_FOR_CHANCE = 20
# Normal brain differs far less than this between people; units differ by a hundred or a thousand.
UNIT_RATIO = 20
# The other families are taken on grey levels, or against normal brain.
FAMILIES_WITH_UNITS = ("intensity", "edge", "pyradiomics")


def screen_features(
    features: pd.DataFrame, labels: np.ndarray, target: str, exclude: Iterable[str]
) -> dict[str, list[str]]:
    """The columns to leave out, by cause. Rows must be in the order of the user's table."""
    left_out: dict[str, list[str]] = {}
    patterns = [pattern.casefold() for pattern in exclude]
    for name, values in zip(features.columns, features.to_numpy().T, strict=True):
        known = ~np.isnan(values)
        if any(fnmatchcase(name.casefold(), pattern) for pattern in patterns):
            cause = "excluded by the settings"
        elif column_key(name) == column_key(target) or _recodes(values[known], labels[known]):
            cause = "the target itself"
        else:
            cause = _objection(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower(), values[known])
        if cause:
            left_out.setdefault(cause, []).append(name)
    return left_out


def in_mixed_units(names: Iterable[str], normal_levels: pd.DataFrame) -> list[str]:
    """Features in the unit of a map that came in several. They would measure where a case was scanned."""
    sizes = normal_levels.abs()
    mixed = set(sizes.columns[sizes.max() > UNIT_RATIO * sizes[sizes > 0].min()])
    return [name for name in names if name.startswith(FAMILIES_WITH_UNITS) and mixed & set(name.split("_"))]


def _recodes(values: np.ndarray, labels: np.ndarray) -> bool:
    """One value for each class, and another for each."""
    classes = len(np.unique(labels))
    same = len(np.unique(values)) == classes and len(set(zip(values, labels, strict=True))) == classes
    return same and classes > 1 and len(values) >= 4 * classes


def _objection(words: str, values: np.ndarray) -> str:
    distinct = np.unique(values)
    if len(distinct) < 2:
        return "constant or empty"
    whole = bool((values == values.round()).all())
    if _DATE_NAME.search(words) or (whole and _are_calendar_days(values)):
        return "dates"
    # A row number is whole, rises all the way down the table, and skips only the rows without a label.
    counts_rows = len(values) >= TOO_MANY_FOR_CHANCE and bool((np.diff(values) > 0).all())
    if whole and (counts_rows or (_ID_NAME.search(words) and 2 * len(distinct) > len(values))):
        return "ids or row numbers"
    return ""


def _are_calendar_days(values: np.ndarray) -> bool:
    """Numbers such as 20190314."""
    year, month, day = values // 10_000, values // 100 % 100, values % 100
    return bool(
        ((year >= 1900) & (year < 2100) & (month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all()
    )


def perfect_separators(features: pd.DataFrame, labels: np.ndarray) -> list[str]:
    """Features that alone split a class from all the rest, as one that the label was derived from would."""
    if len(labels) < TOO_MANY_FOR_CHANCE:
        return []
    complete = features.dropna(axis="columns")
    separates = np.zeros(complete.shape[1], dtype=bool)
    for label in np.unique(labels):
        ours, rest = complete[labels == label], complete[labels != label]
        if min(len(ours), len(rest)) >= TOO_MANY_FOR_CHANCE / 2:
            separates |= ((ours.min() > rest.max()) | (ours.max() < rest.min())).to_numpy()
    return complete.columns[separates].tolist()
