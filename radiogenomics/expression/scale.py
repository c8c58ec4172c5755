"""Recognising what a matrix's values are, and putting them on a log scale. Samples are in rows."""

import numpy as np

from radiogenomics.core.settings import Scale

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
