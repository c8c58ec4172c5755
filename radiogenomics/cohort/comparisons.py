"""Which samples `compare` and `enrich` set against which."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from radiogenomics.cohort.linking import Join
from radiogenomics.core.classes import class_key
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some

FEWEST_PATIENTS, MAX_CLASSES = 3, 20


@dataclass(frozen=True)
class Comparison:
    first: str
    second: str
    values: pd.DataFrame
    """One row for each patient of either side."""
    inside: np.ndarray
    """The rows of the first side."""

    @property
    def name(self) -> str:
        return f"{self.first} vs {self.second}"

    @property
    def sides(self) -> pd.Series:
        return pd.Series(np.where(self.inside, self.first, self.second), self.values.index)


def plan_comparisons(values: pd.DataFrame, join: Join, classes: str | None) -> list[Comparison]:
    """`A,B`, or `A` against the rest; by default two classes in the labels' order, or each against the rest.

    A patient's replicates are averaged: shuffled as if they were independent, they would inflate results.
    """
    labels, known = join.labels, list(join.labels.unique())
    if not 2 <= len(known) <= MAX_CLASSES:
        raise InputError(f"{labels.name!r} has {len(known)} classes; 2 to {MAX_CLASSES} can be compared.")
    values = values.loc[labels.index].groupby([join.patients[labels.index], labels], sort=False).mean()
    labels = pd.Index(values.index.get_level_values(1))
    if classes:
        spelling = {class_key(name): name for name in known}
        chosen = [spelling.get(class_key(name), "") for name in classes.split(",")]
        if not all(chosen) or len(chosen) > 2 or len(set(chosen)) < len(chosen):
            raise InputError(f"--classes {classes}: name one or two of {some(known, MAX_CLASSES)}.")
        pairs = [chosen]
    else:
        pairs = [known] if len(known) == 2 else [[name] for name in sorted(known)]
    comparisons = []
    for first, *second in pairs:
        used = labels.isin([first, *second] if second else known)
        inside = np.asarray(labels[used] == first)
        comparison = Comparison(first, [*second, "the rest"][0], values[used].reset_index(drop=True), inside)
        if min(inside.sum(), (~inside).sum()) < FEWEST_PATIENTS:
            raise InputError(
                f"{comparison.name} has {inside.sum()} and {(~inside).sum()} patients; each side needs "
                f"{FEWEST_PATIENTS}. Choose others with --classes."
            )
        comparisons.append(comparison)
    return comparisons
