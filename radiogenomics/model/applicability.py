"""Whether a new patient is like those that a model learnt from."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from radiogenomics.model.cohort import Cohort
from radiogenomics.model.fitting import FittedModel
from radiogenomics.model.preparation import LARGEST_Z

# A patient is flagged a tenth beyond what 99% of the training patients reach.
USUAL, ALLOWANCE = 0.99, 1.1


@dataclass(frozen=True)
class ApplicabilityDomain:
    """Limits on two distances from the training mean, in standard deviations."""

    overall: float
    """The root mean square over all features, which another scanner or protocol shifts."""
    single: float
    """The largest among the features that the model uses."""

    @classmethod
    def fit(cls, model: FittedModel, cohort: Cohort) -> Self:
        # Each training patient's squared score as it would be had they been left out of the mean and scale.
        squares, count = _standard_scores(model, cohort) ** 2, len(cohort)
        squares = squares * count / np.maximum(count - 1 - squares, 1e-6)
        overall, single = (ALLOWANCE * np.quantile(d, USUAL) for d in _distances(model, np.sqrt(squares)))
        return cls(float(overall), max(float(single), LARGEST_Z))

    def objections(self, model: FittedModel, cohort: Cohort) -> list[str]:
        """For each row, a sentence on how it is unlike the training cohort, or empty text."""
        scores = np.abs(_standard_scores(model, cohort))
        effects, used = model.preparation.site_effects, model.used_features
        objections = []
        for row, (overall, single) in enumerate(zip(*_distances(model, scores), strict=True)):
            if single > self.single:
                name = cohort.names[used[np.nanargmax(scores[row, used])]]
                cause = f"{name} lies {single:.0f} standard deviations from their mean"
            elif overall > self.overall:
                cause = "its features as a whole lie further from their mean than any of theirs do"
            elif effects and cohort.sites[row] not in effects.sites:
                cause = "ComBat has no estimate for its site, so it was left unadjusted"
            else:
                cause = ""
            objections.append(cause and f"Unlike the training patients: {cause}.")
        return objections


def _standard_scores(model: FittedModel, cohort: Cohort) -> np.ndarray:
    preparation = model.preparation
    scores = (preparation.harmonise(cohort) - preparation.scaler.mean) / preparation.scaler.scale
    return np.where(preparation.usable, scores, np.nan)


def _distances(model: FittedModel, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    known = np.maximum((~np.isnan(scores)).sum(axis=1), 1)
    overall = np.sqrt(np.nansum(np.minimum(scores, LARGEST_Z) ** 2, axis=1) / known)
    return overall, np.nan_to_num(scores[:, model.used_features]).max(axis=1, initial=0)
