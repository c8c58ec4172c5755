"""The report's sections on a model and its calls."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from radiogenomics.core.image import Image
from radiogenomics.core.prediction import Prediction
from radiogenomics.core.settings import Settings
from radiogenomics.model.trained import ModelCard, TrainedModel
from radiogenomics.model.verdict import BASELINE_NAMES
from radiogenomics.report import model_figures as figures
from radiogenomics.report.page import Section, render

FALSE_DISCOVERY_RATE = 0.05
COMPARISONS_SHOWN = 8


def training_sections(
    metrics: dict[str, Any],
    model: TrainedModel,
    comparisons: pd.DataFrame,
    settings: Settings,
    anatomy: Image | None,
) -> list[Section]:
    sections = _validation_sections("Verdict", metrics, model.card, metrics["model_validated"])
    groups = [
        (
            name,
            int((rows["q"] <= FALSE_DISCOVERY_RATE).sum()),
            rows.head(COMPARISONS_SHOWN).to_dict("records"),
        )
        for name, rows in comparisons.groupby("class")
    ]
    body = render(
        "model_features.html", m=metrics, stability=figures.stability_figure(metrics), groups=groups
    )
    sections.append(Section("Features", body))
    if model.fitted.atlas and anatomy:
        maps = figures.location_figure(model.fitted.atlas, model.card.classes, anatomy)
        sections.append(Section("Where each class lies", render("model_location.html", maps=maps)))
    from_images = model.card.features_fingerprint is not None
    return [
        *sections,
        Section("Methods", render("model_methods.html", m=metrics, s=settings, from_images=from_images)),
    ]


def prediction_sections(
    card: ModelCard, predictions: Sequence[Prediction], notes: Sequence[str], metrics: dict[str, Any] | None
) -> list[Section]:
    sections = [Section("Calls", render("model_calls.html", card=card, predictions=predictions, notes=notes))]
    if metrics:
        sections += _validation_sections("External validation", metrics, card, metrics["replicated"])
    return [*sections, Section("The model", render("model_card.html", card=card))]


def _validation_sections(title: str, metrics: dict[str, Any], card: ModelCard, good: bool) -> list[Section]:
    pictures = {
        "confusion": figures.confusion_figure(metrics),
        "roc": figures.roc_figure(metrics),
        "reliability": figures.reliability_figure(metrics),
        "permutation": figures.permutation_figure(metrics) if metrics["permutation_null"] else None,
    }
    performance = render("model_performance.html", m=metrics, card=card, names=BASELINE_NAMES, **pictures)
    sections = [
        Section(title, render("model_verdict.html", m=metrics, good=good)),
        Section("Performance", performance),
    ]
    if metrics["site"] and "leave_one_site_out" in metrics["site"]:
        sections.append(Section("Sites", render("model_sites.html", m=metrics)))
    return sections
