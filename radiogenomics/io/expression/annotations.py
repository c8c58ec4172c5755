"""Rows and columns of a matrix that hold numbers, but no expression."""

import re

import numpy as np
import pandas as pd

from radiogenomics.core.cells import column_key

# Matched against a whole `column_key`.
_ENTREZ = re.compile("entrez(gene)?(id)?|(ncbi)?geneid")
_GENE_FACT = re.compile(
    f"{_ENTREZ.pattern}|(gene|transcript|effective)?length|chr(om(osome)?)?|start|end|strand|g?weight|width"
    "|(gene)?(description|name|symbol)|gc(content)?"
    "|sd|std|sem|cv|var|iqr|mad|min(imum)?|max(imum)?|range|(row|grand)?(sum|total)s?|rank|ratio|score|fc"
)
_SAMPLE_FACT = re.compile(
    "(class|label|subtype|group|cluster|batch|target|age|sex|grade|eweight|total|sum|mean|average|median)s?"
)
# Found anywhere in a name, as in `log2FC_A_vs_B` or `Mean of controls`.
_TEST_RESULT = re.compile(
    r"(?<![a-z])((adj|raw)?[\W_]?[pq][\W_]?val(ue)?s?|p[\W_]?adj(ust(ed)?)?|adj[\W_]?p|statistic"
    r"|(fdr|lfc(se)?)(?![\W_]?\d)"
    r"|log[\W_]?(2|10)?[\W_]?(fc|fold[\W_]?change)|fold[\W_]?change|base[\W_]?mean|ave[\W_]?expr"
    r"|st(d|andard)?[\W_]?(dev(iation)?|err(or)?)|variance)(?![a-z])"
)
_AVERAGE = re.compile(r"(?<![a-z])(row)?(average|avg|mean|median)s?(?![a-z])")
# Columns of limma, edgeR and DESeq2 that could be samples, each with one that shows the table to be theirs.
_SHORT_RESULTS = {"adjpval": ("t", "B", "F"), "logcpm": ("logCPM", "LR", "F"), "basemean": ("stat",)}
_GENES_COMPARED = 200
_ROUNDING = 0.02  # of the samples' usual distance from their mean


def is_entrez(name: str) -> bool:
    return bool(_ENTREZ.fullmatch(column_key(name)))


def is_sample_fact(name: str) -> bool:
    """Whether this name among the genes is of something else that was noted for each sample."""
    return bool(_SAMPLE_FACT.fullmatch(column_key(name)))


def is_annotation(name: str) -> bool:
    """Whether this name among the samples is of a fact about each gene, or of a test's result."""
    return bool(_GENE_FACT.fullmatch(column_key(name)) or _TEST_RESULT.search(name.lower()))


def not_samples(values: pd.DataFrame) -> np.ndarray:
    """Which rows are annotations or summaries of the genes in the columns, by their names or their values."""
    names = [name.lower() for name in values.index]
    aside = np.array([is_annotation(name) for name in names], dtype=bool)
    short = [name for key in map(column_key, names) for name in _SHORT_RESULTS.get(key, ())]
    aside |= values.index.isin(short)
    averages = ~aside & np.array([bool(_AVERAGE.search(name)) for name in names], dtype=bool)
    if averages.sum() < (~aside).sum() / 2:  # Illumina calls every sample AVG_Signal
        aside |= averages
    aside[~aside] = _summarise_the_rest(values.iloc[~aside, :_GENES_COMPARED].dropna(axis=1).to_numpy())
    return aside


def _summarise_the_rest(values: np.ndarray) -> np.ndarray:
    """Which rows are the mean or the sum of the others, whatever they are called."""
    if len(values) < 5 or values.shape[1] < 20:
        return np.zeros(len(values), dtype=bool)
    # The mean of the others is the mean of all, and their sum is half the sum of all.
    from_mean, from_sum = (
        np.abs(values - summary).mean(axis=1) for summary in (values.mean(axis=0), values.sum(axis=0) / 2)
    )
    return np.minimum(from_mean, from_sum) < _ROUNDING * np.median(from_mean)
