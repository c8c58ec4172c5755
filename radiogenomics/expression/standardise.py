"""Bringing a cohort to a signature's training scale, gene by gene."""

import numpy as np
import pandas as pd

from radiogenomics.expression.matrix import fill_gaps
from radiogenomics.expression.signature import Signature

REWEIGHTING_ROUNDS = 12
EXEMPLAR_SHARE = 0.1


def standardise(
    values: pd.DataFrame, anchor: pd.DataFrame, signature: Signature, method: str | None
) -> pd.DataFrame:
    """Move and stretch each gene so that the anchor cohort has the training cohort's centre and spread.

    By default, means are taken with the anchor's samples weighted to the training cohort's mix of classes.
    """
    if signature.levelled:
        means = anchor.mean()
        values, anchor = (table.sub((table - means).mean(axis=1), axis=0) for table in (values, anchor))
    if method == "rank":
        values, anchor = (_rank_in(table, anchor) for table in (values, anchor))
    anchor = fill_gaps(anchor)
    if method:
        return _rescale(values, anchor.mean().to_numpy(), anchor.std().to_numpy(), signature)
    if signature.median_centred:
        return _rescale(
            values, anchor.median().to_numpy(), signature.training["spread"].to_numpy(), signature
        )
    return _match(values, anchor, _balancing_weights(anchor, signature), signature)


def _balancing_weights(anchor: pd.DataFrame, signature: Signature) -> np.ndarray:
    """Weights under which the anchor's classes have the training shares, found by calling and reweighting.

    The search starts from each class's clearest samples. From equal weights it would stay where the largest
    class is split among the others.
    """
    level, weights = signature.top, np.ones(len(anchor))
    if level.statistics is None:
        return weights
    shares, classes = level.statistics.shares, np.array(level.rule.classes)
    scores = level.call(_match(anchor, anchor, weights, signature))[[f"score_{name}" for name in classes]]
    members = (scores.rank(ascending=False) <= max(2, EXEMPLAR_SHARE * len(anchor))).to_numpy()
    weights = members @ (shares / (members.sum(axis=0) + 1)) + 0.1 / len(anchor)
    for _ in range(REWEIGHTING_ROUNDS):
        called = level.call(_match(anchor, anchor, weights, signature))["subtype"].to_numpy(str)
        previous, members = members, called[:, None] == classes
        weights = members @ (shares / (members.sum(axis=0) + 1))
        if np.array_equal(previous, members):
            break
    return weights


def _match(
    values: pd.DataFrame, anchor: pd.DataFrame, weights: np.ndarray, signature: Signature
) -> pd.DataFrame:
    known = anchor.to_numpy()
    mean = np.average(known, axis=0, weights=weights)
    return _rescale(
        values, mean, np.sqrt(np.average((known - mean) ** 2, axis=0, weights=weights)), signature
    )


def _rescale(
    values: pd.DataFrame, centre: np.ndarray, spread: np.ndarray, signature: Signature
) -> pd.DataFrame:
    training = signature.training
    stretch = training["spread"].to_numpy() / np.where(spread > 1e-9, spread, np.inf)
    scaled = np.nan_to_num((values.to_numpy() - centre) * stretch) + training["centre"].to_numpy()
    return pd.DataFrame(scaled, values.index, values.columns)


def _rank_in(values: pd.DataFrame, anchor: pd.DataFrame) -> pd.DataFrame:
    """Each value's average rank among the anchor's values of that gene."""

    def rank(gene: pd.Series) -> pd.Series:
        known = np.sort(anchor[gene.name].dropna())
        places = np.searchsorted(known, gene, "left") + np.searchsorted(known, gene, "right")
        return pd.Series(places / 2, gene.index).where(gene.notna())

    return values.apply(rank)
