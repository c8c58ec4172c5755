"""Choosing the genes to cluster on, and preparing their values."""

import numpy as np
import pandas as pd

from radiogenomics.expression.scale import to_intensities

EXPLAINED_VARIANCE, STRONG_LOADING = 0.85, 0.75


def genes_by_variance(values: pd.DataFrame, count: int) -> pd.Index:
    return values.var().nlargest(count).index


def genes_by_pca(values: pd.DataFrame) -> pd.Index:
    """Brannon's rule: in the components that hold 85% of the variance, loadings near either extreme."""
    _, lengths, components = np.linalg.svd((values - values.mean()).to_numpy(), full_matrices=False)
    explained = np.cumsum(lengths**2) / np.sum(lengths**2)
    loadings = components[: max(int(np.searchsorted(explained, EXPLAINED_VARIANCE)) + 1, 2)]
    high = loadings >= STRONG_LOADING * loadings.max(axis=1, keepdims=True)
    low = loadings <= STRONG_LOADING * loadings.min(axis=1, keepdims=True)
    return values.columns[(high | low).any(axis=0)]


def non_negative(logs: np.ndarray, were_intensities: bool) -> np.ndarray:
    """NMF's input: intensities as Brunet used them, or else each gene's rise and fall as two columns."""
    if were_intensities:
        values = np.maximum(to_intensities(logs), 0)
    else:
        centred = logs - logs.mean(axis=0)
        values = np.maximum(np.hstack([centred, -centred]), 0)
    return np.ascontiguousarray(values / values.mean(), dtype=np.float32)
