"""A model's calls on new patients and, given their labels, its external validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.core.prediction import Prediction
from radiogenomics.core.progress import SILENT, Reporter
from radiogenomics.core.regions import SEQUENCES
from radiogenomics.core.settings import Settings
from radiogenomics.io.atomic import write_json, write_text
from radiogenomics.io.config import Config, resolve_settings
from radiogenomics.io.discovery import find_cases
from radiogenomics.io.models import find_model, read_model
from radiogenomics.io.results import layout
from radiogenomics.io.results.corrections import is_same
from radiogenomics.io.results.extraction import Extraction, is_extraction
from radiogenomics.io.results.first_release import recognise_case
from radiogenomics.io.tables import optional_column, read_table, write_table
from radiogenomics.model.cohort import Cohort
from radiogenomics.model.trained import ModelCard, TrainedModel
from radiogenomics.model.verdict import consequence
from radiogenomics.report.model import prediction_sections
from radiogenomics.report.patient.call import with_call
from radiogenomics.study.cohort_page import case_sections
from radiogenomics.study.extract import extract_cases, extraction_options
from radiogenomics.study.folder.cases import claim_cases
from radiogenomics.study.folder.owner import ResultFolder, open_folder
from radiogenomics.study.modelling import results
from radiogenomics.study.modelling.source import FeatureSource, Labelling, read_source
from radiogenomics.study.stages.versions import features_fingerprint

CALLS_SHOWN = 20


@dataclass(frozen=True)
class Predictions:
    calls: list[Prediction]
    table: pd.DataFrame
    """The content of predictions.csv."""
    metrics: dict[str, Any] | None
    failed: list[str]
    """The cases whose images could not be processed."""


def predict(
    model: Path | str,
    cases: Path | str,
    out: Path | str,
    *,
    labels: Path | str | None = None,
    target: str | None = None,
    id_column: str | None = None,
    patient_column: str | None = None,
    site_column: str | None = None,
    ids: Path | str | None = None,
    segment: bool | None = None,
    label_scheme: str | None = None,
    dicom_seg: bool | None = None,
    scheduler: str | None = None,
    config: Config = None,
    jobs: int | None = None,
    seed: int | None = None,
    reporter: Reporter = SILENT,
) -> Predictions:
    """Apply a model.zip, or the packaged model `idh`, to MRI, an extract folder or a table of features."""
    cases, model_path = Path(cases), find_model(model)
    trained = read_model(model_path)
    card = trained.card
    if target and not labels:
        raise InputError("--target names a column of --labels TABLE, which was not given.")
    labelling = Labelling(labels, target or card.target, id_column, patient_column, site_column, ids)
    options = extraction_options(
        segment=segment, label_scheme=label_scheme, dicom_seg=dicom_seg, scheduler=scheduler, jobs=jobs
    )
    settings = resolve_settings(config, seed=seed, **options)

    steps = ["predict", *["extract"] * _holds_images(cases)]
    inputs = {"model": model_path, **labelling.files}
    with open_folder(out, "predict", steps, [cases, *inputs.values()], config, reporter) as folder:
        folder.claim([layout.METRICS_FILE, layout.JOIN_FILE] if labels else [])
        if "extract" in steps:
            settings = _reproducing(card, settings, model_path, segment)
            found = find_cases(cases, settings)
            reporter.say(found.summary)
            claim_cases(folder, found, settings)
            if labels:
                labelling.join(found.ids, aliases=found.aliases, patients=found.patients, sites=found.sites)
            cases = extract_cases(folder, found, settings).folder
        source = read_source(cases, labelling)
        extraction = source.extraction
        results.check_features(folder, source)
        notes = _check_provenance(trained, source, model_path)
        if extraction:
            notes += [*extraction.unused, *[extraction.remeasuring] * bool(extraction.remasked)]
        join = source.join(labelling, card.classes) if labels else None
        predictions = _call_cases(trained, source, dict(join.sites) if join else source.sites)
        table, metrics = results.marked(_table(predictions, card), card.synthetic or source.synthetic), None
        if join and any(call.predicted for call in predictions):
            from radiogenomics.study.modelling.external import validate

            metrics = validate(trained, predictions, source, join, settings, model_path)
            table["label"] = table["case_id"].map(join.labels)
        sections = prediction_sections(card, predictions, notes, metrics)
        if extraction:
            _complete_pages(folder, predictions, extraction)
            if "extract" not in steps:
                sections += case_sections(extraction.folder, dict(extraction.cases["decision"]))
        if join and metrics:
            join.save(folder.staged(layout.JOIN_FILE))
            write_json(folder.staged(layout.METRICS_FILE), metrics)
        write_table(folder.staged(layout.PREDICTIONS_FILE), table)
        folder.finish(
            "predict",
            results.with_image_settings(settings, source),
            f"Calls of {card.target}",
            sections,
            synthetic_page=card.synthetic,
            **results.provenance(source, inputs),
        )

    if not any(call.predicted for call in predictions):
        causes = [f"{call.case_id}: {call.notes[0]}" for call in predictions]
        raise InputError(f"No case in {cases} could be called. {some(causes, 3)}")
    reporter.say("\n".join([*notes, *_summary(predictions, card), *(metrics["verdict"] if metrics else ())]))
    folder.show_report()
    remasked = extraction.remasked if extraction else []
    failed = [case for case in source.case_ids if case not in source.features.index or case in remasked]
    return Predictions(predictions, table, metrics, failed)


def _complete_pages(folder: ResultFolder, calls: Sequence[Prediction], extraction: Extraction) -> None:
    """Stage each case's page with its call. An extract folder elsewhere is left as it is."""
    in_place = is_same(extraction.folder, folder.path)
    shown = [call for call in calls if in_place or call.case_id not in extraction.remasked]
    pages = {layout.case_file(call.case_id, layout.REPORT_FILE): call for call in shown}
    pages = {name: call for name, call in pages.items() if (extraction.folder / name).is_file()}
    for call in pages.values() if in_place else ():
        recognise_case(folder.ledger, call.case_id)
    folder.claim(pages)
    for name, call in pages.items():
        write_text(
            folder.staged(name), with_call((extraction.folder / name).read_text(encoding="utf-8"), call)
        )
    if in_place:
        folder.commit("extract")


def _holds_images(path: Path) -> bool:
    """Whether it is MRI or a manifest, and not features."""
    if not path.is_file():
        return not is_extraction(path)
    table = read_table(path)
    column = optional_column(table, *SEQUENCES)
    return column is not None and pd.to_numeric(table[column], errors="coerce").isna().all()


def _reproducing(card: ModelCard, settings: Settings, model: Path, segment: bool | None) -> Settings:
    """The settings under which extract makes the features that the model learnt from."""
    if card.portable:
        return settings
    if card.features_fingerprint is None:
        raise InputError(
            f"{model} was trained on a table, so how its features were made from MRI is unknown. "
            "Give a table made in the same way, or train on an extract folder."
        )
    own = {name: card.settings.get(name, {}) for name in results.IMAGE_SECTIONS}
    settings = resolve_settings(Settings.model_validate(settings.model_dump(exclude=set(own))), **own)
    if segment:
        settings = resolve_settings(settings, **extraction_options(segment=segment))
    if features_fingerprint(settings) != card.features_fingerprint:
        raise InputError(
            f"{model} was made by {card.made_by} from features that this version and these options would "
            "compute differently. Use that version, or extract the training cohort again and retrain."
        )
    return settings


def _check_provenance(trained: TrainedModel, source: FeatureSource, model: Path) -> list[str]:
    """Refuse features that were made another way. Where that cannot be known, say so."""
    card = trained.card
    made_with = source.extraction.record.get("features_fingerprint") if source.extraction else None
    if made_with and card.features_fingerprint and made_with != card.features_fingerprint:
        raise InputError(
            f"{source.path} was made with other settings or another version than the features of {model}. "
            "Give predict the MRI itself, which it extracts with the model's settings, or retrain."
        )
    absent = [name for name in trained.needs if name not in source.features.columns]
    if absent and not (made_with and (card.features_fingerprint or card.portable)):
        raise InputError(f"{source.path} has no numeric column {some(absent)}, which {model} uses.")
    if trained.fitted.uses_atlas and source.extraction is None:
        raise InputError(
            f"{model} uses L1 to L4, which a table cannot give. Give the extract folder or the MRI."
        )
    if card.portable or made_with == card.features_fingerprint:
        return []
    return [
        "A table keeps no record of how it was made. These calls hold only if it was as the model's were."
    ]


def _call_cases(trained: TrainedModel, source: FeatureSource, sites: dict[str, str]) -> list[Prediction]:
    extraction, features = source.extraction, source.features
    obstacles = (
        {case: why for case, why in extraction.left_out.items() if case not in extraction.usable}
        if extraction
        else {}
    )
    rejected = set(extraction.cases.index[extraction.cases["decision"] == "reject"]) if extraction else set()
    uncalled = rejected | set(extraction.remasked if extraction else ())
    case_ids = [case for case in features.index if case not in uncalled]
    calls = {}
    if case_ids:
        cores = source.cores(case_ids) if trained.fitted.uses_atlas else None
        places = [sites.get(case, "") for case in case_ids]
        cohort = Cohort.of(list(features.columns), features.loc[case_ids].to_numpy(), None, places, cores)
        doubts = {case: f"The case {why.removesuffix('.')}." for case, why in obstacles.items()}
        if source.synthetic:
            doubts = dict.fromkeys(case_ids, "The case is synthetic.") | doubts
        calls = dict(zip(case_ids, trained.predict(cohort, case_ids, doubts), strict=True))
    return [calls.get(case) or trained.no_call(case, obstacles[case]) for case in source.case_ids]


def _table(predictions: Sequence[Prediction], card: ModelCard) -> pd.DataFrame:
    def row(call: Prediction) -> dict[str, Any]:
        return {
            "case_id": call.case_id,
            "predicted": call.predicted,
            "confident": call.confident,
            **{f"score_{name}": call.scores.get(name, np.nan) for name in card.classes},
            **{f"probability_{name}": call.probabilities.get(name, np.nan) for name in card.classes},
            "model_validated": call.validated,
            "prediction_set": "|".join(call.prediction_set),
            "unlike_training": call.unlike_training,
            "notes": " ".join(call.notes),
        }

    return pd.DataFrame(map(row, predictions))


def _summary(predictions: Sequence[Prediction], card: ModelCard) -> list[str]:
    lines = []
    for call in predictions if len(predictions) <= CALLS_SHOWN else ():
        sure = "confident" if call.confident else "not confident"
        found = (
            f"{call.predicted}, probability {call.probabilities[call.predicted]:.2f}, {sure}."
            if call.predicted
            else ""
        )
        lines.append(" ".join(filter(None, (f"{call.case_id}:", found, *call.notes))))
    called = sum(call.predicted is not None for call in predictions)
    lines.append(
        f"{called} of {len(predictions)} called, {sum(call.confident for call in predictions)} confidently; "
        f"{sum(call.unlike_training for call in predictions)} unlike the training patients."
    )
    warnings = ("" if card.validated else consequence(card.why_not_validated), card.caveat)
    return [*lines, *filter(None, warnings)]
