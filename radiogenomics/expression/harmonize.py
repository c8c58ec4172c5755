"""Putting cohorts from different platforms on one scale: the four methods that Sha 2015 compares."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Settings
from radiogenomics.core.settings.expression import Harmonization
from radiogenomics.expression.matrix import usable_genes


def harmonize(
    cohorts: Sequence[pd.DataFrame], method: Harmonization, settings: Settings
) -> list[pd.DataFrame]:
    """The cohorts, adjusted, on the genes that vary in all of them. Samples are in rows."""
    cohorts = [usable_genes(cohort) for cohort in cohorts]
    genes = reduce(pd.Index.intersection, (cohort.columns for cohort in cohorts))
    if len(genes) < 2:
        raise InputError(f"The cohorts share {len(genes)} genes that vary. For probes, give --probes TABLE.")
    cohorts = [cohort[genes] for cohort in cohorts]
    if method == "zscore":
        return [(cohort - cohort.mean()) / cohort.std() for cohort in cohorts]
    if method == "rank":
        return [cohort.rank() / len(cohort) - 0.5 for cohort in cohorts]
    if len(cohorts) != 2:
        raise InputError(f"{method.upper()} joins exactly two cohorts, not {len(cohorts)}.")
    first, second = (cohort.to_numpy() for cohort in cohorts)
    if method == "dwd":
        from radiogenomics.expression.dwd import dwd

        adjusted = dwd(first, second)
    else:
        from radiogenomics.expression.xpn import xpn

        adjusted = xpn(first, second, settings.expression, np.random.default_rng(settings.seed))
    return [pd.DataFrame(new, old.index, genes) for new, old in zip(adjusted, cohorts, strict=True)]
