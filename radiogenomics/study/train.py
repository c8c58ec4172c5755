"""Nested cross-validation, then the final model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from radiogenomics import __version__
from radiogenomics.core.compiling import announce_compiling
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import split_names
from radiogenomics.core.progress import SILENT, Reporter
from radiogenomics.core.settings import Settings
from radiogenomics.core.settings.model import ModelSettings
from radiogenomics.io.atlas import load_atlas
from radiogenomics.io.atomic import write_json
from radiogenomics.io.config import Config, resolve_settings
from radiogenomics.io.discovery import Found
from radiogenomics.io.models import write_model
from radiogenomics.io.results import layout
from radiogenomics.io.results.corrections import is_same
from radiogenomics.io.tables import write_table
from radiogenomics.model import verdict
from radiogenomics.model.familiarity import Familiarity
from radiogenomics.model.figures import selection_frequency
from radiogenomics.model.fitting import FittedModel
from radiogenomics.model.trained import ModelCard, TrainedModel, class_quantiles
from radiogenomics.report.model import training_sections
from radiogenomics.stats.association import compare_features
from radiogenomics.stats.calibration import sole_prediction
from radiogenomics.study.cohort_page import case_sections
from radiogenomics.study.folder.owner import ResultFolder, open_folder
from radiogenomics.study.modelling import results
from radiogenomics.study.modelling.assessment import Assessment, Workers, assess
from radiogenomics.study.modelling.source import FeatureSource, Labelling, read_source
from radiogenomics.study.modelling.training_set import TrainingSet, assemble, check_labels, clinical_variables


@dataclass(frozen=True)
class Training:
    model: Path
    metrics: dict[str, Any]
    predictions: pd.DataFrame

    @property
    def validated(self) -> bool:
        return self.metrics["model_validated"]

    @property
    def verdict(self) -> list[str]:
        return self.metrics["verdict"]


def training_options(
    model: str | None = None,
    repeats: int | None = None,
    permutations: int | None = None,
    combat: bool | None = None,
    clinical: Sequence[str] | str | None = None,
) -> dict[str, Any]:
    """train's options as `[model]` settings. Clinical columns may be separated by commas."""
    return {
        "kind": model,
        "repeats": repeats,
        "permutations": permutations,
        "combat": combat,
        "clinical": split_names(clinical) or None,
    }


def preview_join(found: Found, labelling: Labelling, settings: ModelSettings, reporter: Reporter) -> None:
    """Before any image is processed: show which cases have labels, and refuse if they are too few."""
    join = labelling.join(found.ids, aliases=found.aliases, patients=found.patients, sites=found.sites)
    reporter.say(join.summary)
    check_labels(join, list(join.labels.index), labelling, settings)
    clinical_variables(join, None, labelling, settings)


def train(
    features: Path | str,
    out: Path | str,
    *,
    labels: Path | str,
    target: str,
    id_column: str | None = None,
    patient_column: str | None = None,
    site_column: str | None = None,
    ids: Path | str | None = None,
    model: str | None = None,
    repeats: int | None = None,
    permutations: int | None = None,
    combat: bool | None = None,
    clinical: Sequence[str] | str | None = None,
    config: Config = None,
    jobs: int | None = None,
    seed: int | None = None,
    reporter: Reporter = SILENT,
) -> Training:
    """Measure a model by nested cross-validation, test it against chance, then fit it on every patient.

    `features` is an extract folder, which may also be `out`, or any table.
    """
    options = training_options(model, repeats, permutations, combat, clinical)
    settings = resolve_settings(config, seed=seed, model=options, execution={"jobs": jobs})
    labelling = Labelling(labels, target, id_column, patient_column, site_column, ids)
    with open_folder(out, "train", ["train"], [features, labels, ids], config, reporter) as folder:
        return train_model(folder, Path(features), labelling, settings)


def train_model(folder: ResultFolder, features: Path, labelling: Labelling, settings: Settings) -> Training:
    reporter, source = folder.reporter, read_source(features, labelling, settings.model.clinical)
    extraction, settings = source.extraction, results.with_image_settings(settings, source)
    results.check_features(folder, source)
    if extraction and extraction.remasked:
        raise InputError(extraction.remeasuring)
    provenance = results.provenance(source, labelling.files)
    if is_same(labelling.files["labels"], folder.path / layout.SUBTYPES_FILE):
        provenance["made_from"]["subtypes"] = provenance["inputs"]["labels"]
    join = source.join(labelling)
    reporter.say(join.summary)
    training = assemble(source, join, labelling, settings, with_cores=features.is_dir())
    reporter.say_all(training.notes)

    # First, so that the kernels are compiled once and not in every worker.
    if settings.model.kind == "svm":
        announce_compiling("solver", reporter)
    fitted = training.experiment.final_model()
    assessment = assess(training, Workers(settings.execution.jobs, reporter))
    trained = _finish(fitted, training, assessment, source, settings, str(join.labels.name))
    metrics = _all_metrics(trained, training, assessment, join.summary)
    predictions = _out_of_fold_table(training, assessment, trained.card.validated)
    comparisons = _compare_classes(training)
    anatomy = load_atlas().template if fitted.atlas else None
    sections = training_sections(metrics, trained, comparisons, settings, anatomy)
    if extraction:
        sections += case_sections(extraction.folder, dict(extraction.cases["decision"]), folder.path)

    write_model(folder.staged(layout.MODEL_FILE), trained)
    write_table(folder.staged(layout.PREDICTIONS_FILE), results.marked(predictions, source.synthetic))
    write_table(folder.staged(layout.COMPARISONS_FILE), results.marked(comparisons, source.synthetic))
    write_json(folder.staged(layout.METRICS_FILE), metrics)
    join.save(folder.staged(layout.JOIN_FILE))
    members = {"case_id": training.case_ids, "patient_id": join.patients[training.case_ids].tolist()}
    write_table(folder.staged(layout.TRAINED_ON_FILE), pd.DataFrame(members))
    folder.finish("train", settings, f"Predicting {trained.card.target}", sections, **provenance)
    reporter.say("\n".join(["", *metrics["verdict"], ""]))
    folder.show_report()
    return Training(folder.given / layout.MODEL_FILE, metrics, predictions)


def _finish(
    fitted: FittedModel,
    training: TrainingSet,
    assessment: Assessment,
    source: FeatureSource,
    settings: Settings,
    target: str,
) -> TrainedModel:
    experiment, metrics = training.experiment, assessment.metrics
    why_not = verdict.why_not_validated(metrics | {"synthetic": source.synthetic})
    kept = {"seed", "model", *(results.IMAGE_SECTIONS if source.extraction else ())}
    card = ModelCard(
        target=target,
        patients=assessment.scored.counts,
        validated=not why_not,
        why_not_validated=why_not,
        synthetic=source.synthetic,
        verdict=[
            *verdict.verdict(metrics),
            verdict.consequence(why_not),
            *verdict.on_separators(training.separators),
        ],
        cross_validation={
            name: metrics[name] for name in ("accuracy", "balanced_accuracy", "auc", "permutation_p")
        },
        coverage=settings.model.coverage,
        settings=settings.model_dump(mode="json", include=kept),
        features_fingerprint=source.extraction.record.get("features_fingerprint")
        if source.extraction
        else None,
        made_by=f"radiogenomics {__version__}",
    )
    return TrainedModel(
        card,
        experiment.cohort.names,
        fitted,
        experiment.calibrate(assessment.scored.scores),
        Familiarity.fit(fitted, experiment.cohort),
        class_quantiles(fitted, experiment.cohort, experiment.labels),
    )


def _all_metrics(
    trained: TrainedModel, training: TrainingSet, assessment: Assessment, joined: str
) -> dict[str, Any]:
    card, names, settings = trained.card, trained.design_names, training.experiment.settings
    measured = assessment.metrics
    leading = [result.leading for result in assessment.folds]
    return {
        **{name: measured[name] for name in ("n", *card.cross_validation, "permutation_p_within_site")},
        "model_validated": card.validated,
        "verdict": card.verdict,
        "synthetic": card.synthetic,
        "target": card.target,
        "model": settings.kind,
        "repeats": settings.repeats,
        "folds": len(assessment.folds) // settings.repeats,
        **measured,
        "notes": [*joined.splitlines(), *training.notes],
        "features": {
            "offered": len(names),
            "location_atlases": trained.fitted.atlas is not None,
            "left_out": training.left_out,
            "final": {
                name: [names[column] for column in columns]
                for name, columns in zip(card.classes, trained.fitted.learnt.leading, strict=True)
            },
            "frequency": selection_frequency(leading, card.classes, names),
        },
    }


def _out_of_fold_table(training: TrainingSet, assessment: Assessment, validated: bool) -> pd.DataFrame:
    experiment, classes, folds = training.experiment, np.array(training.classes), assessment.folds
    repeats = experiment.settings.repeats
    scores, probabilities, sets = map(
        np.concatenate, (assessment.scored.scores, assessment.probabilities, assessment.sets)
    )
    lacking = experiment.gather((result.fold, result.lacking) for result in folds).ravel()
    numbers = experiment.gather((r.fold, np.full(len(r.fold.test), r.fold.number)) for r in folds).ravel()
    calls = {
        "case_id": training.case_ids * repeats,
        "predicted": classes[scores.argmax(axis=1)],
        "confident": sole_prediction(scores, sets) & ~lacking & validated,
    }
    origin = {
        "label": np.tile(classes[experiment.labels], repeats),
        "repeat": np.repeat(np.arange(repeats), len(training.case_ids)) + 1,
        "fold": numbers + 1,
        "prediction_set": ["|".join(classes[members]) for members in sets],
    }
    parts = [
        pd.DataFrame(calls),
        results.class_columns("score", training.classes, scores),
        results.class_columns("probability", training.classes, probabilities),
        pd.DataFrame(origin),
    ]
    return pd.concat(parts, axis="columns")


def _compare_classes(training: TrainingSet) -> pd.DataFrame:
    """On one scan for each patient, since the tests take rows to be independent."""
    cohort = training.experiment.cohort
    first = np.unique(cohort.patients, return_index=True)[1]
    values = pd.DataFrame(cohort.values[first], columns=list(cohort.names))
    return compare_features(values, training.experiment.labels[first], training.classes)
