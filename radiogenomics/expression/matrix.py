"""An expression matrix, and the steps that every analysis of one shares."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from radiogenomics.core.settings import Scale


@dataclass(frozen=True)
class Expression:
    """Samples in rows and genes in columns, whatever the file's layout."""

    source: str
    """The file's name, for messages."""
    log: pd.DataFrame
    """Log values under the file's own gene names, each name once."""
    symbols: list[str]
    """The approved symbol of each of those names, or the name if it has none."""
    scale: Scale
    """What the file's values were."""
    annotations: pd.DataFrame
    """Text that the file gave for each sample, such as a label row."""
    notes: list[str]
    """How the file was read, in sentences."""
    collapse: str = "mean"

    def by_symbol(self) -> pd.DataFrame:
        """Log values with one column for each approved symbol."""
        return collapse_genes(self.log, self.symbols, self.collapse)


def collapse_genes(values: pd.DataFrame, names: Sequence[str], rule: str) -> pd.DataFrame:
    """Rename the columns, and merge those of one name by their `mean` or by keeping the `highest`."""
    values = values.set_axis(pd.Index(names), axis=1)
    if values.columns.is_unique:
        return values
    if rule == "mean":
        return values.T.groupby(level=0, sort=False).mean().T
    means = values.mean().fillna(-np.inf).reset_index(drop=True)
    return values.iloc[:, means.groupby(values.columns, sort=False).idxmax().to_numpy()]


def usable_genes(values: pd.DataFrame) -> pd.DataFrame:
    """The genes that vary and are measured in at least half the samples; gaps get the gene's mean."""
    return fill_gaps(values.loc[:, (values.notna().mean() >= 0.5) & (values.max() > values.min())])


def fill_gaps(values: pd.DataFrame, fill: np.ndarray | None = None) -> pd.DataFrame:
    """Put one value per gene, by default its mean, in the empty cells."""
    array = values.to_numpy()
    gaps = np.isnan(array)
    if not gaps.any():
        return values
    filled = np.where(gaps, values.mean().to_numpy() if fill is None else fill, array)
    return pd.DataFrame(filled, values.index, values.columns)
