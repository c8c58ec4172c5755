"""Nested cross-validation, then the final model."""

from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from radiogenomics import __version__
from radiogenomics.cohort.source import Labelling, read_source
from radiogenomics.cohort.training_set import assemble
from radiogenomics.core.compiling import announce_compiling
from radiogenomics.core.errors import InputError
from radiogenomics.core.progress import SILENT
from radiogenomics.core.settings import ModelSettings, Settings
from radiogenomics.io.atlases.packaged import load_atlas
from radiogenomics.io.config import settings_from
from radiogenomics.io.files import write_json
from radiogenomics.io.models import write_model
from radiogenomics.io.results import layout
from radiogenomics.io.results.corrections import is_same
from radiogenomics.io.tables.ours import write_table
from radiogenomics.model.learners import Learner, from_estimator
from radiogenomics.model.metrics import as_dict
from radiogenomics.model.targets import Classes
from radiogenomics.model.training import train_classes
from radiogenomics.options import TrainOptions, command, input_files
from radiogenomics.report.model import training_sections
from radiogenomics.study.cohort_page import case_sections
from radiogenomics.study.execution.batches import Workers
from radiogenomics.study.folder.owner import ResultFolder, open_folder
from radiogenomics.study.modelling import results
from radiogenomics.study.modelling.calls import Model


@dataclass(frozen=True)
class Training:
    model: Model
    metrics: dict[str, Any]
    predictions: pd.DataFrame

    @property
    def validated(self) -> bool:
        return self.metrics["model_validated"]

    @property
    def verdict(self) -> list[str]:
        return self.metrics["verdict"]


@command
def train(
    features: Path | str | pd.DataFrame, out: Path | str | None = None, **options: Unpack[TrainOptions]
) -> Training:
    """A model, measured by nested cross-validation, tested against chance, then fitted on every patient.

    `labels` may be a table's path or a DataFrame, with its column `target`, or a Series indexed by case.
    `model` may be any scikit-learn classifier. It gets imputed standard scores, and cannot be saved.

    Parameters
    ----------
    features : path or DataFrame
        An extract folder, which may also be `out`, or any table. A DataFrame is indexed by case.
    out : path
        The folder for the results. Without it, nothing is written.
    **options
        Those of the command.

    Returns
    -------
    Training
        With the `.model`, the `.metrics` of metrics.json, the out-of-fold `.predictions` and the `.verdict`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> features, labels = load_wine(return_X_y=True, as_frame=True)
    >>> result = rg.train(features, labels=labels, model="logistic", repeats=1, permutations=19, jobs=1)
    >>> result.validated, len(result.model.predict(features))
    (True, 178)
    """
    settings, inputs = settings_from(options, TrainOptions), input_files(options, features=features)
    with open_folder(out, "train", ["train"], inputs.values(), options) if out else nullcontext() as folder:
        return train_model(folder, features, Labelling.of(options, settings), settings, options)


def learner_for(settings: ModelSettings, model: Any) -> Learner:
    by_name = model is None or isinstance(model, str)
    return Classes.learner(settings.kind) if by_name else from_estimator(model)


def train_model(
    folder: ResultFolder | None,
    features: Path | str | pd.DataFrame,
    labelling: Labelling,
    settings: Settings,
    options: TrainOptions,
) -> Training:
    reporter = folder.reporter if folder else options.get("reporter") or SILENT
    learner = learner_for(settings.model, options.get("model"))
    source = read_source(features, labelling, settings.model.clinical)
    extraction, settings = source.extraction, results.with_image_settings(settings, source)
    if extraction and extraction.remasked:
        raise InputError(extraction.remeasuring)
    if folder:
        results.check_features(folder, source)
    provenance = results.provenance(source, labelling.files)
    training = assemble(source, join := source.join(labelling), labelling, settings, learner)
    training.notes.extend(results.leakage_notes(source))
    reporter.say_all(training.notes)
    if learner.selects:
        announce_compiling("solver", reporter)
    kept = {"seed", "model", *(results.IMAGE_SECTIONS if extraction else ())}
    model, metrics, predictions, comparisons = trained = train_classes(
        training,
        Workers(settings.execution.jobs, reporter).map,
        settings=settings.model_dump(mode="json", include=kept),
        features_fingerprint=provenance.get("features_fingerprint"),
        made_by=f"radiogenomics {__version__}",
    )
    reporter.say("\n".join(["", *metrics.verdict, ""]))
    if not folder:
        return Training(Model(model), as_dict(metrics), predictions)

    template = load_atlas().template if model.fitted.atlas else None
    sections = training_sections(trained, learner, settings, template)
    if extraction:
        sections += case_sections(extraction.folder, dict(extraction.cases["decision"]), folder.path)
    if saved := learner.name in Classes.learners:
        write_model(folder.staged(layout.MODEL_FILE), model)
    write_table(folder.staged(layout.PREDICTIONS_FILE), results.marked(predictions, model.card, source))
    write_table(folder.staged(layout.COMPARISONS_FILE), results.marked(comparisons, model.card, source))
    write_json(folder.staged(layout.METRICS_FILE), as_dict(metrics))
    join.save(folder.staged(layout.JOIN_FILE))
    members = {"case_id": training.case_ids, "patient_id": join.patients[training.case_ids].tolist()}
    write_table(folder.staged(layout.TRAINED_ON_FILE), pd.DataFrame(members))
    if is_same(labelling.source, folder.path / layout.SUBTYPES_FILE):
        provenance["made_from"]["subtypes"] = provenance["inputs"]["labels"]
    folder.finish("train", settings, f"Predicting {model.card.target}", sections, **provenance)
    path = folder.given / layout.MODEL_FILE if saved else None
    return Training(Model(model, path), as_dict(metrics), predictions)
