"""A finished model, measured on patients that it has not seen."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from radiogenomics.cohort.linking import Join
from radiogenomics.cohort.source import FeatureSource
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.core.prediction import Prediction
from radiogenomics.core.settings import Settings
from radiogenomics.io.results.layout import TRAINED_ON_FILE
from radiogenomics.io.tables.ours import read_ours
from radiogenomics.model import verdict
from radiogenomics.model.assessment import assess_calls
from radiogenomics.model.learners import LEARNERS
from radiogenomics.model.metrics import ExternalMetrics
from radiogenomics.model.targets import Classes
from radiogenomics.model.trained import TrainedModel
from radiogenomics.model.validation import Scored


def validate(
    model: TrainedModel,
    predictions: Sequence[Prediction],
    source: FeatureSource,
    join: Join,
    settings: Settings,
    model_path: Path | None,
) -> ExternalMetrics:
    classes = model.card.classes
    unfit = source.extraction.informed_by(join).left_out if source.extraction else {}
    labelled = [call for call in predictions if call.case_id in join.labels]
    causes = {
        "Not counted, as they got no call": [call.case_id for call in labelled if not call.predicted],
        "Not counted, as they await review or are a second study": [
            call.case_id for call in labelled if call.predicted and call.case_id in unfit
        ],
        f"Not counted, as their class is none of {', '.join(classes)}": [
            f"{case}: {label}" for case, label in join.labels.items() if label not in classes
        ],
    }
    given = set(join.labels)
    if (strange := sorted(given - set(classes))) and (absent := sorted(set(classes) - given)):
        raise InputError(
            f"The column {join.labels.name!r} has {some(strange)}, which the model does not know, and no "
            f"{some(absent)}. Spell the classes as the model does: {', '.join(classes)}."
        )
    notes = [f"{cause}: {len(cases)} ({some(cases)})." for cause, cases in causes.items() if cases]
    calls = [
        c for c in labelled if c.predicted and c.case_id not in unfit and join.labels[c.case_id] in classes
    ]
    if not calls:
        raise InputError(" ".join([f"No case can be checked against {join.labels.name!r}.", *notes]))

    case_ids = [call.case_id for call in calls]
    labels = np.array([classes.index(label) for label in join.labels[case_ids]])
    # Scans of one patient that carry different labels count apart.
    patients = np.unique(
        np.char.add(labels.astype(str), " " + join.patients[case_ids].to_numpy(str)), return_inverse=True
    )[1]
    sites = join.sites[case_ids].to_numpy(str)
    scores = np.array([[list(call.scores.values()) for call in calls]])
    target, card = Classes(labels, tuple(classes)), model.card
    validation = assess_calls(Scored(target, patients, scores, settings.seed), sites)
    seen = _seen_in_training(model_path, case_ids, join) if model_path else []
    warning = f"Not an external validation: {len(seen)} of these ids were in training ({some(seen, 3)})."
    probabilities, sets = model.calibration.probabilities(scores), model.calibration.sets(scores)
    learner = LEARNERS.get(card.settings.get("model", {}).get("kind"))
    return ExternalMetrics(
        *(validation, card.validated, [*[warning] * bool(seen), *verdict.verdict(validation), *notes]),
        *(card.target, card.synthetic or source.synthetic),
        target.detail(patients, scores, probabilities, sets, bool(learner and learner.selects)),
        join.summary.splitlines(),
        replicated=not seen and not verdict.why_not_validated(validation, source.synthetic),
    )


def _seen_in_training(model_path: Path, case_ids: list[str], join: Join) -> list[str]:
    """Known only while the model lies beside the private folder that train wrote."""
    path = model_path.parent / TRAINED_ON_FILE
    names = {name for row in read_ours(path) for name in row.values()} if path.is_file() else set()
    return [case for case in case_ids if case in names or join.patients[case] in names]
