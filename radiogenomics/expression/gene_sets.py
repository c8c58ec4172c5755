"""Finding gene sets' members in a matrix."""

from collections.abc import Mapping, Sequence

import numpy as np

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
