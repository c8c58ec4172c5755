"""A finished model: what model.zip holds, and how it calls a new patient."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, Field

from radiogenomics.core.ids import some
from radiogenomics.core.prediction import QUANTILES, Driver, Prediction
from radiogenomics.model.applicability import ApplicabilityDomain
from radiogenomics.model.cohort import Cohort
from radiogenomics.model.fitting import FittedModel
from radiogenomics.model.location import feature_names, fold_features
from radiogenomics.stats.calibration import Calibration, sole_prediction

MOST_DRIVERS = 10


class ModelCard(BaseModel, frozen=True):
    """What a model is, how it was made, and how far it can be trusted."""

    target: str
    patients: dict[str, int] = Field(min_length=2)
    """Training patients in each class, in the order of the model's scores."""
    validated: bool
    why_not_validated: str
    synthetic: bool
    verdict: list[str]
    cross_validation: dict[str, float | None]
    coverage: float = Field(gt=0, lt=1)
    settings: dict[str, Any]
    """The model's settings and, if its features came from extract, those that made them."""
    features_fingerprint: str | None
    """None if it was trained on a plain table."""
    portable: bool = False
    """Its features mean the same however the images were processed, so any extract folder will do."""
    caveat: str = ""
    made_by: str

    @property
    def classes(self) -> list[str]:
        return list(self.patients)


@dataclass(frozen=True)
class TrainedModel:
    card: ModelCard
    features: tuple[str, ...]
    fitted: FittedModel
    calibration: Calibration
    familiarity: ApplicabilityDomain
    quantiles: np.ndarray
    """Used features by classes by QUANTILES."""

    @property
    def design_names(self) -> list[str]:
        return [*self.features, *(feature_names(self.card.classes) if self.fitted.atlas else [])]

    @property
    def needs(self) -> list[str]:
        """The columns that a new patient must have."""
        return [self.features[column] for column in self.fitted.used_features]

    def predict(self, cohort: Cohort, case_ids: Sequence[str], doubts: Mapping[str, str]) -> list[Prediction]:
        """Call each row. A case that has a doubt against it is never confident."""
        cohort = cohort.with_features(self.features)
        classes, scorer, used = self.card.classes, self.fitted.learnt.scorer, self.fitted.used_features
        design = self.fitted.design(cohort)
        scores = scorer.scores(design)
        probabilities, sets = self.calibration.probabilities(scores), self.calibration.sets(scores)
        winners, sole = scores.argmax(axis=1), sole_prediction(scores, sets)
        values = np.hstack([cohort.values, self.fitted.location_features(cohort)])[:, scorer.used]
        contributions = scorer.contributions(design, winners)[:, scorer.used]
        names = np.array(self.design_names)[scorer.used]
        objections = self.familiarity.objections(self.fitted, cohort)
        gaps, undefined, needs = cohort.gaps[:, used], cohort.undefined[:, used], names[: len(used)]
        predictions = []
        for row, case_id in enumerate(case_ids):
            if gaps[row].any():
                lacking = some(needs[gaps[row]].tolist(), 3)
                predictions.append(self.no_call(case_id, f"it lacks {lacking}, which the model uses"))
                continue
            notes = [note for note in (doubts.get(case_id), objections[row]) if note]
            confident = self.card.validated and sole[row] and not notes
            if undefined[row].any():
                absent = some(needs[undefined[row]].tolist(), 3)
                notes.append(f"A tumour region is absent, so {absent} counted as average, as in training.")
            predictions.append(
                self._prediction(
                    case_id,
                    predicted=classes[winners[row]],
                    confident=bool(confident),
                    scores=dict(zip(classes, scores[row].tolist(), strict=True)),
                    probabilities=dict(zip(classes, probabilities[row].tolist(), strict=True)),
                    prediction_set=tuple(np.array(classes)[sets[row]].tolist()),
                    unlike_training=bool(objections[row]),
                    notes=tuple(notes),
                    drivers=self._drivers(names, values[row], contributions[row]),
                )
            )
        return predictions

    def no_call(self, case_id: str, cause: str) -> Prediction:
        return self._prediction(case_id, notes=(f"No call: {cause.removesuffix('.')}.",))

    def _prediction(self, case_id: str, **call: Any) -> Prediction:
        card = self.card
        return Prediction(
            case_id,
            card.target,
            card.validated,
            card.why_not_validated,
            card.coverage,
            caveat=card.caveat,
            **call,
        )

    def _drivers(
        self, names: np.ndarray, values: np.ndarray, contributions: np.ndarray
    ) -> tuple[Driver, ...]:
        order = np.argsort(-np.abs(contributions), kind="stable")
        return tuple(
            Driver(
                str(names[index]),
                float(values[index]),
                float(contributions[index]),
                dict(zip(self.card.classes, map(tuple, self.quantiles[index].tolist()), strict=True)),
            )
            for index in order[(contributions[order] != 0) & ~np.isnan(values[order])][:MOST_DRIVERS]
        )


def class_quantiles(model: FittedModel, cohort: Cohort, labels: np.ndarray) -> np.ndarray:
    """To three digits, so that none is a patient's own value. NaN for a class with under three values."""
    values = cohort.values
    if model.atlas and cohort.cores:
        values = np.hstack([values, fold_features(cohort.cores, labels, np.arange(len(labels)))])
    groups = pd.DataFrame(values[:, model.learnt.scorer.used]).groupby(labels)
    enough = groups.count().to_numpy() >= 3
    quantiles = np.array([np.where(enough, groups.quantile(level).to_numpy(), np.nan) for level in QUANTILES])
    return np.char.mod("%.3g", quantiles.T).astype(float).reshape(quantiles.T.shape)
