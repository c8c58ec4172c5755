"""The report's sections on a model and its calls."""

from collections.abc import Sequence

from radiogenomics.core.image import Image
from radiogenomics.core.prediction import Prediction
from radiogenomics.core.settings import Settings
from radiogenomics.model.learners import Learner
from radiogenomics.model.metrics import ExternalMetrics, Metrics, TrainingMetrics
from radiogenomics.model.trained import ModelCard
from radiogenomics.model.training import Trained
from radiogenomics.model.verdict import BASELINE_NAMES
from radiogenomics.report import model_figures as figures
from radiogenomics.report.page import Section, render

FALSE_DISCOVERY_RATE = 0.05
COMPARISONS_SHOWN = 8


def training_sections(
    trained: Trained, learner: Learner, settings: Settings, anatomy: Image | None
) -> list[Section]:
    model, metrics, _, comparisons = trained
    sections = _validation_sections("Verdict", metrics, model.card, metrics.model_validated)
    groups = [
        (
            name,
            int((rows["q"] <= FALSE_DISCOVERY_RATE).sum()),
            rows.head(COMPARISONS_SHOWN).to_dict("records"),
        )
        for name, rows in comparisons.groupby("class")
    ]
    stability = (
        figures.stability_figure(metrics.features) if any(metrics.features.frequency.values()) else None
    )
    body = render("model_features.html", m=metrics, learner=learner, stability=stability, groups=groups)
    sections.append(Section("Features", body))
    if model.fitted.atlas and anatomy:
        maps = figures.location_figure(model.fitted.atlas, model.card.classes, anatomy)
        sections.append(Section("Where each class lies", render("model_location.html", maps=maps)))
    methods = render("model_methods.html", m=metrics, s=settings, learner=learner, card=model.card)
    return [*sections, Section("Methods", methods)]


def prediction_sections(
    card: ModelCard, predictions: Sequence[Prediction], notes: Sequence[str], metrics: ExternalMetrics | None
) -> list[Section]:
    sections = [Section("Calls", render("model_calls.html", card=card, predictions=predictions, notes=notes))]
    if metrics:
        sections += _validation_sections("External validation", metrics, card, metrics.replicated)
    return [*sections, Section("The model", render("model_card.html", card=card))]


def _validation_sections(title: str, metrics: Metrics, card: ModelCard, good: bool) -> list[Section]:
    validation, detail = metrics.validation, metrics.detail
    values = {
        "m": metrics,
        "v": validation,
        "d": detail,
        "confusion": figures.confusion_figure(detail),
        "roc": figures.roc_figure(detail),
        "reliability": figures.reliability_figure(detail),
        "permutation": figures.permutation_figure(validation) if validation.permutation_null else None,
    }
    sections = [
        Section(title, render("model_verdict.html", good=good, **values)),
        Section("Performance", render("model_performance.html", card=card, names=BASELINE_NAMES, **values)),
    ]
    if validation.site and isinstance(metrics, TrainingMetrics):
        sections.append(Section("Sites", render("model_sites.html", **values)))
    return sections
