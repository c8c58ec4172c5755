"""Single-sample gene set enrichment (Barbie 2009), as GSVA 1.46 computes it without normalisation."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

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
