"""Generated expression for the demo."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from radiogenomics.io.expression.signature import read_signature

# Generated tumours stray less from their class than real ones, so that their calls are the planted classes.
NOISE = 0.7


def simulate_expression(labels: Mapping[str, str], seed: int = 0) -> pd.DataFrame:
    """A `gene` column and a column for each sample, drawn around its class's `verhaak` centroid."""
    level = read_signature("verhaak").top
    assert level.statistics is not None
    means = level.statistics.means[[level.rule.classes.index(label) for label in labels.values()]]
    values = means + NOISE * level.statistics.draw_deviations(len(labels), np.random.default_rng(seed))
    return pd.DataFrame(values.T.round(3), pd.Index(level.features, name="gene"), list(labels)).reset_index()
