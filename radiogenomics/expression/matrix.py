"""An expression matrix: its values, the scale that they are on, and their gaps."""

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


DESCRIPTIONS: dict[Scale, str] = {
    "counts": "counts: corrected for sequencing depth, then log2(x + 1)",
    "tpm": "TPM: log2(x + 1)",
    "intensity": "unlogged intensities: log2(x), with values under 1 raised to 1",
    "log": "log values: used as they are",
    "ratio": "log ratios or centred values: used as they are",
}
LARGEST_LOG_VALUE = 40
MEAN_COUNT = 1000  # 20 million reads over 20,000 genes
FLOOR_SLOPE = 2.0**-20  # intensities under 1 all become about 0, but keep their order for the rank methods


def detect_scale(values: np.ndarray) -> Scale:
    some = values[:: max(len(values) // 50, 1)]
    finite = some[np.isfinite(some)]
    negative = np.mean(finite < 0)
    if np.quantile(finite, 0.999) <= LARGEST_LOG_VALUE:
        # Log CPM can be negative too, but its genes lie much further apart than ratios do.
        return "ratio" if negative > 0.2 and finite.std() < 2.5 else "log"
    if negative:
        return "intensity"
    if np.allclose(np.nansum(some, axis=1), 1e6, rtol=0.02):
        return "tpm"
    lowest = finite.min()
    floored = np.mean(finite == lowest) > 0.05
    whole = np.array_equal(finite, finite.round())
    return "counts" if lowest == 0 or (whole and not floored) else "intensity"


def depth_factors(counts: np.ndarray) -> np.ndarray:
    """Each sample's median ratio to the genes' geometric means (Anders and Huber 2010)."""
    always_seen = counts[:, (counts > 0).all(axis=0)]
    if always_seen.shape[1] < 20:
        totals = np.maximum(np.nansum(counts, axis=1), 1)
        return totals / np.median(totals)
    logs = np.log(always_seen)
    logs -= logs.mean(axis=0)
    return np.exp(np.median(logs, axis=1))


def to_log(values: np.ndarray, scale: Scale) -> np.ndarray:
    if scale in ("log", "ratio"):
        return values
    if scale == "intensity":
        return np.log2(np.maximum(values, 1)) + np.minimum(values - 1, 0) * FLOOR_SLOPE
    if scale == "counts":
        values = values / depth_factors(values)[:, None]
        # One depth for all cohorts, so that a sample that comes alone has the values it would have in one.
        values *= MEAN_COUNT / max(float(np.median(np.nanmean(values, axis=1))), 1e-9)
    return np.log2(values + 1)


def to_intensities(logs: np.ndarray) -> np.ndarray:
    """Undo `to_log` for the two methods that were published on unlogged intensities: NMF and GSEA."""
    return np.exp2(np.maximum(logs, 0)) + np.minimum(logs, 0) / FLOOR_SLOPE
