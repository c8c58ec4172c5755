"""A model's calls on new patients and, given their labels, its external validation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from radiogenomics.cohort.extraction import Extraction, is_extraction
from radiogenomics.cohort.source import Labelling, read_source
from radiogenomics.core.cells import possible_number
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.core.prediction import Prediction
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.core.settings import Settings
from radiogenomics.io.config import resolve_settings, settings_from
from radiogenomics.io.files import write_json, write_text
from radiogenomics.io.results import layout
from radiogenomics.io.results.corrections import is_same
from radiogenomics.io.results.first_release import recognise_case
from radiogenomics.io.tables.frames import optional_column, read_table
from radiogenomics.io.tables.ours import write_table
from radiogenomics.model.metrics import as_dict
from radiogenomics.model.trained import ModelCard
from radiogenomics.model.verdict import consequence
from radiogenomics.options import PredictOptions, command, input_files
from radiogenomics.preprocess.perfusion import PERFUSION_MAPS
from radiogenomics.report.model import prediction_sections
from radiogenomics.report.patient.call import with_call
from radiogenomics.study.cohort_page import case_sections
from radiogenomics.study.extract import extract_cases, find_and_claim
from radiogenomics.study.folder.owner import ResultFolder, open_folder
from radiogenomics.study.modelling import results
from radiogenomics.study.modelling.calls import (
    Model,
    call_cases,
    calls_table,
    check_perfusion,
    check_provenance,
    load_model,
)
from radiogenomics.study.stages.versions import features_fingerprint, without_dsc

CALLS_SHOWN = 20


@dataclass(frozen=True)
class Predictions:
    calls: list[Prediction]
    table: pd.DataFrame
    """The content of predictions.csv."""
    metrics: dict[str, Any] | None
    failed: list[str]
    """The cases whose images could not be processed."""


@command
def predict(
    model: Model | Path | str, cases: Path | str, out: Path | str, **options: Unpack[PredictOptions]
) -> Predictions:
    """A model's calls on new patients and, given their `labels`, its external validation.

    Parameters
    ----------
    model : Model or path
        A model.zip, "idh" for the packaged model, or what `train` or `load_model` gave.
    cases : path
        MRI, an extract folder, or a table of features.
    out : path
        The folder for the results.
    **options
        Those of the command.

    Returns
    -------
    Predictions
        With the `.table` of predictions.csv, the `.calls`, the `.failed` cases, and any `.metrics`.

    Examples
    --------
    >>> rg.predict("idh", "mri/P0000", "calls").table["case_id"].tolist()
    ['P0000']
    """
    model, cases = model if isinstance(model, Model) else load_model(model), Path(cases)
    settings = settings_from(options, PredictOptions)
    card, labelling = model.card, Labelling.of(options, settings)
    labelled = labelling.labels is not None
    if labelling.target and not labelled:
        raise InputError("--target names a column of --labels TABLE, which was not given.")
    labelling = replace(labelling, target=labelling.target or card.target)
    steps, inputs = ["predict", *["extract"] * _holds_images(cases)], input_files(options, model=model.path)
    if options.get("masks") and "extract" not in steps:
        raise InputError(f"--masks goes with MRI, but {cases} holds features. Run extract with it first.")
    with open_folder(out, "predict", steps, [cases, *inputs.values()], options) as folder:
        folder.claim([layout.METRICS_FILE, layout.JOIN_FILE] if labelled else [])
        if "extract" in steps:
            settings = _reproducing(model, settings, options.get("segment"))
            found = find_and_claim(folder, cases, settings, options.get("masks"))
            if any("DSC" in case.scans and set(PERFUSION_MAPS) - set(case.scans) for case in found.cases):
                check_perfusion(model, features_fingerprint(settings), cases)
            if labelled:
                labelling.join(found.ids, aliases=found.aliases, patients=found.patients, sites=found.sites)
            cases = extract_cases(folder, found, settings).folder
        source = read_source(cases, labelling)
        extraction, notes = source.extraction, check_provenance(model, source)
        results.check_features(folder, source)
        notes += [*source.notes, *results.leakage_notes(source)]
        if extraction and extraction.remasked:
            notes.append(extraction.remeasuring)
        join = source.join(labelling, card.classes) if labelled else None
        if join:
            folder.reporter.say(join.summary)
        predictions = call_cases(model.trained, source, dict(join.sites) if join else source.sites)
        table, metrics = calls_table(predictions, card, source), None
        if join and any(call.predicted for call in predictions):
            from radiogenomics.study.modelling.external import validate

            metrics = validate(model.trained, predictions, source, join, settings, model.path)
            table["label"] = table["case_id"].map(join.labels)
            join.save(folder.staged(layout.JOIN_FILE))
            write_json(folder.staged(layout.METRICS_FILE), as_dict(metrics))
        write_table(folder.staged(layout.PREDICTIONS_FILE), table)
        sections = prediction_sections(card, predictions, notes, metrics)
        if extraction:
            _complete_pages(folder, predictions, extraction)
            if "extract" not in steps:
                sections += case_sections(extraction.folder, dict(extraction.cases["decision"]))
        record = results.provenance(source, inputs)
        record["synthetic"] = card.synthetic or source.synthetic
        settings = results.with_image_settings(settings, source)
        folder.finish("predict", settings, f"Calls of {card.target}", sections, **record)

        if not any(call.predicted for call in predictions):
            causes = [f"{call.case_id}: {call.notes[0]}" for call in predictions]
            raise InputError(f"No case in {cases} could be called. {some(causes, 3)}")
        folder.reporter.say_all([*notes, *_summary(predictions, card), *(metrics.verdict if metrics else ())])
    remasked = extraction.remasked if extraction else []
    failed = [case for case in source.case_ids if case not in source.features.index or case in remasked]
    return Predictions(predictions, table, as_dict(metrics), failed)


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
        page = with_call((extraction.folder / name).read_text(encoding="utf-8"), call)
        write_text(folder.staging.path(name) if in_place else folder.staged(name), page)
    if in_place:  # where the pages remain the extraction's
        folder.move_in("extract", folder.staging, list(pages))


def _holds_images(path: Path) -> bool:
    """Whether it is MRI or a manifest, and not features."""
    if not path.is_file():
        return not is_extraction(path)
    table = read_table(path)
    column = optional_column(table, *SEQUENCES)
    return column is not None and not any(map(possible_number, table[column].dropna()))


def _reproducing(model: Model, settings: Settings, segment: bool | None) -> Settings:
    """The settings under which extract makes the features that the model learnt from."""
    if (card := model.card).portable:
        return settings
    if card.features_fingerprint is None:
        raise InputError(
            f"{model.name} was trained on a table, so how its features were made from MRI is unknown. "
            "Give a table made in the same way, or train on an extract folder."
        )
    own = {name: card.settings.get(name, {}) for name in results.IMAGE_SECTIONS}
    protocol = tuple(own["preprocess"].get("sequences") or ())
    if settings.preprocess.sequences not in (None, protocol):
        raise InputError(
            f"{model.name} was trained on {', '.join(protocol) or 'every sequence'}, and takes "
            "the same from new patients. Leave out --sequences."
        )
    settings = resolve_settings(Settings.model_validate(settings.model_dump(exclude=set(own))), **own)
    if segment:
        settings = resolve_settings(settings, segment={"ignore_supplied": True})
    if without_dsc(features_fingerprint(settings)) != without_dsc(card.features_fingerprint):
        raise InputError(
            f"{model.name} was made by {card.made_by} from features that this version and these options "
            "would compute differently. Use that version, or extract the training cohort again and retrain."
        )
    return settings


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
