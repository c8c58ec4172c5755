"""A model for classes: validated, then fitted on every patient."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from radiogenomics.model import verdict
from radiogenomics.model.applicability import ApplicabilityDomain
from radiogenomics.model.assessment import Assessment, Runner, assess
from radiogenomics.model.metrics import FeatureUse, TrainingMetrics
from radiogenomics.model.targets import Classes
from radiogenomics.model.trained import ModelCard, TrainedModel, class_quantiles
from radiogenomics.model.validation import Experiment
from radiogenomics.stats.association import compare_features
from radiogenomics.stats.calibration import sole_prediction


@dataclass(frozen=True)
class TrainingSet:
    experiment: Experiment
    case_ids: list[str]
    target_name: str
    synthetic: bool
    clinical: pd.DataFrame  # the clinical baseline's variables, as numbers
    left_out: dict[str, list[str]]  # the columns that are not features, by cause
    separators: list[str]
    notes: list[str]


class Trained(NamedTuple):
    model: TrainedModel
    metrics: TrainingMetrics
    predictions: pd.DataFrame  # out of fold
    comparisons: pd.DataFrame


def train_classes(training: TrainingSet, run: Runner, **provenance: Any) -> Trained:
    """`provenance` fills the rest of the model's card."""
    experiment, target = training.experiment, training.experiment.target
    cohort, settings = experiment.cohort, experiment.settings
    assert isinstance(target, Classes)
    fitted = experiment.final_model()  # first, so that the kernels are compiled once and not in every worker
    assessment = assess(experiment, training.clinical, run)
    validation, scores, folds = assessment.validation, assessment.scored.scores, assessment.folds
    probabilities = experiment.gather((r.fold, r.calibration.probabilities(r.scores)) for r in folds)
    sets = experiment.gather((r.fold, r.calibration.sets(r.scores)) for r in folds)
    why_not = verdict.why_not_validated(validation, training.synthetic)
    card = ModelCard(
        target=training.target_name,
        patients=target.counts(cohort.patients),
        validated=not why_not,
        why_not_validated=why_not,
        synthetic=training.synthetic,
        verdict=[
            *verdict.verdict(validation),
            verdict.consequence(why_not),
            *verdict.on_separators(training.separators),
        ],
        cross_validation=validation.measures | {"permutation_p": validation.permutation_p},
        coverage=settings.coverage,
        **provenance,
    )
    domain = ApplicabilityDomain.fit(fitted, cohort)
    quantiles = class_quantiles(fitted, cohort, target.values)
    model = TrainedModel(card, cohort.names, fitted, experiment.calibrate(scores), domain, quantiles)

    names, final, frequency = model.design_names, {}, {}
    for label, name in enumerate(target.names):
        final[name] = [names[column] for column in fitted.learnt.leading[label]]
        chosen = Counter(names[column] for result in folds for column in result.leading[label])
        frequency[name] = {feature: count / len(folds) for feature, count in chosen.most_common()}
    metrics = TrainingMetrics(
        *(validation, card.validated, card.verdict, card.target, card.synthetic),
        target.detail(cohort.patients, scores, probabilities, sets, experiment.learner.selects),
        training.notes,
        *(experiment.learner.name, settings.repeats, len(folds) // settings.repeats),
        FeatureUse(len(names), fitted.atlas is not None, training.left_out, final, frequency),
    )
    # One scan for each patient, since the tests take rows to be independent.
    first = np.unique(cohort.patients, return_index=True)[1]
    values = pd.DataFrame(cohort.values[first], columns=list(cohort.names))
    table = _out_of_fold_table(training, assessment, probabilities, sets, card)
    return Trained(model, metrics, table, compare_features(values, target.values[first], target.names))


def _out_of_fold_table(
    training: TrainingSet,
    assessment: Assessment,
    probabilities: np.ndarray,
    sets: np.ndarray,
    card: ModelCard,
) -> pd.DataFrame:
    experiment, classes, folds = training.experiment, np.array(card.classes), assessment.folds
    repeats = experiment.settings.repeats
    scores, probabilities, sets = map(np.concatenate, (assessment.scored.scores, probabilities, sets))
    lacking = experiment.gather((result.fold, result.lacking) for result in folds).ravel()
    numbers = experiment.gather((r.fold, np.full(len(r.fold.test), r.fold.number)) for r in folds).ravel()
    return pd.DataFrame(
        {
            "case_id": training.case_ids * repeats,
            "predicted": classes[scores.argmax(axis=1)],
            "confident": sole_prediction(scores, sets) & ~lacking & card.validated,
            **{f"score_{name}": column for name, column in zip(classes, scores.T, strict=True)},
            **{f"probability_{name}": column for name, column in zip(classes, probabilities.T, strict=True)},
            "label": np.tile(classes[experiment.target.values], repeats),
            "repeat": np.repeat(np.arange(repeats), len(training.case_ids)) + 1,
            "fold": numbers + 1,
            "prediction_set": ["|".join(classes[members]) for members in sets],
        }
    )
