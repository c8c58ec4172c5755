"""What all rules have in common."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Rule(ABC):
    """A fitted classifier. Its fields are arrays, numbers and text, so it can be stored without pickle."""

    method: ClassVar[str]
    single_sample: ClassVar[bool] = False
    """It compares values within a sample, so it needs no reference."""
    classes: list[str]

    @abstractmethod
    def restrict(self, keep: np.ndarray) -> Self:
        """The rule refitted on the genes that this mask keeps."""

    @abstractmethod
    def call(self, values: np.ndarray) -> pd.DataFrame:
        """A row for each sample: subtype, confident, confidence and a score for each class."""

    def _table(
        self,
        scores: np.ndarray,
        confidence: np.ndarray,
        confident: np.ndarray,
        best: np.ndarray | None = None,
    ) -> pd.DataFrame:
        best = scores.argmax(axis=1) if best is None else best
        calls = {"subtype": np.array(self.classes)[best], "confident": confident, "confidence": confidence}
        return pd.DataFrame(calls | {f"score_{name}": scores[:, i] for i, name in enumerate(self.classes)})


@dataclass(frozen=True)
class RuleWithRows(Rule):
    """A rule that needs its training samples' values. It never holds their ids."""

    rows: np.ndarray
    codes: np.ndarray


def gene_agreement(terms: np.ndarray) -> np.ndarray:
    """The chance that a row's sum would stay positive if its genes were drawn again with replacement."""
    from scipy.special import ndtr

    return ndtr(terms.sum(axis=1) / np.maximum(terms.std(axis=1) * np.sqrt(terms.shape[1]), 1e-12))
