"""Gene sets: matched to a cohort, and scored in each sample."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from radiogenomics.expression.genes import GeneNames
from radiogenomics.expression.matrix import Expression

# Below this gain, the two files already name genes alike, and a look-up would add only doubtful matches.
WORTHWHILE_GAIN = 1.05


def match_sets(
    sets: Mapping[str, Sequence[str]], cohort: Expression, names: GeneNames, smallest: int, largest: int
) -> dict[str, np.ndarray]:
    """For each set of an allowed size, the columns of `cohort.log` that are its members."""
    members = list(dict.fromkeys(gene for genes in sets.values() for gene in genes))
    by_name = {name: column for column, name in enumerate(cohort.log.columns)}
    columns = {gene: by_name[gene] for gene in members if gene in by_name}
    by_symbol = {symbol: column for column, symbol in enumerate(cohort.symbols)}
    symbols = zip(members, names.to_symbols(members), strict=True)
    translated = {gene: by_symbol[symbol] for gene, symbol in symbols if symbol in by_symbol} | columns
    if len(translated) > WORTHWHILE_GAIN * len(columns):
        columns = translated
    found = {
        name: sorted({columns[gene] for gene in genes if gene in columns}) for name, genes in sets.items()
    }
    largest = min(largest, len(by_name) - 1)
    return {name: np.array(genes) for name, genes in found.items() if smallest <= len(genes) <= largest}


EXPONENT = 0.25


def ssgsea(values: pd.DataFrame, sets: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """Each sample's score for each set of columns. A gene that a sample lacks is left out of its ranking.

    The score sums, over a walk from the highest gene down, the members' weight seen so far less the share
    of other genes seen so far. A gene with q steps to go adds to q terms, which gives a closed form.
    """
    columns = np.concatenate([np.zeros(0, dtype=int), *sets.values()])
    starts = np.cumsum([0, *map(len, sets.values())])
    membership = csr_array((np.ones(len(columns)), columns, starts), shape=(len(sets), values.shape[1]))
    scores = np.empty((len(values), len(sets)))
    for row, sample in enumerate(values.to_numpy()):
        count = np.count_nonzero(~np.isnan(sample))
        order = np.argsort(-sample, kind="stable")[:count]
        steps = np.arange(count, 0, -1.0)
        tie = np.cumsum(np.diff(sample[order], prepend=np.nan) != 0) - 1
        weights = np.floor(np.bincount(tie, steps) / np.bincount(tie))[tie] ** EXPONENT
        terms = np.zeros((len(sample), 4))
        terms[order] = np.column_stack([weights * steps, weights, steps, np.ones(count)])
        weighted_steps, weight, member_steps, size = (membership @ terms).T
        with np.errstate(invalid="ignore", divide="ignore"):
            scores[row] = weighted_steps / weight - (count * (count + 1) / 2 - member_steps) / (count - size)
    return pd.DataFrame(scores, values.index, list(sets))
