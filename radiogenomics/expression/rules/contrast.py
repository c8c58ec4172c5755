"""Two lists of genes, compared within each sample."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from radiogenomics.expression.rules.rule import Rule, gene_agreement

CONFIDENT_AGREEMENT = 0.9


@dataclass(frozen=True)
class ContrastRule(Rule):
    """A class's score is the mean log value of its own genes less that of the other class's."""

    method = "contrast"
    single_sample = True
    marks: np.ndarray
    """For each gene, the class (0 or 1) in which it is high."""

    def restrict(self, keep: np.ndarray) -> Self:
        return replace(self, marks=self.marks[keep])

    def call(self, values: np.ndarray) -> pd.DataFrame:
        weights = np.array([1, -1])[self.marks] / np.bincount(self.marks)[self.marks]
        lead = values @ weights
        means = np.column_stack([values[:, self.marks == side].mean(axis=1) for side in (0, 1)])
        terms = (values - means[:, self.marks]) * weights + lead[:, None] / len(weights)
        confidence = gene_agreement(terms * np.sign(lead)[:, None])
        return self._table(np.column_stack([lead, -lead]), confidence, confidence >= CONFIDENT_AGREEMENT)
