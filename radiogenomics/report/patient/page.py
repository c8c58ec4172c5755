"""One patient's page: a single file that needs no network."""

import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from markupsafe import Markup

from radiogenomics.core.aligned import AlignedCase
from radiogenomics.core.case import CaseResult
from radiogenomics.core.image import Image, LabelMap
from radiogenomics.features.surgical.catalogue import AREAS
from radiogenomics.features.surgical.survey import Survey
from radiogenomics.report.page import render
from radiogenomics.report.patient import layers, stills
from radiogenomics.report.patient.tables import Tables
from radiogenomics.report.patient.viewer import viewer_data, viewer_notice


@dataclass(frozen=True)
class _View:
    greys: dict[str, np.ndarray]
    brain: LabelMap
    overlays: list[layers.Overlay]
    outlined: list[layers.Overlay]  # in the stills
    centre: tuple[int, ...]


def patient_page(result: CaseResult, case: AlignedCase, survey: Survey) -> str:
    first_region = next(iter(survey.foci))
    packaged = [area for area in survey.areas if area.name in AREAS]
    own = [area for area in survey.areas if area.name not in AREAS]

    def nearest_first(name: str) -> tuple[float, float]:
        gap, overlap = (survey.columns[f"surgical_{first_region}_{name}_{unit}"] for unit in ("mm", "ml"))
        return (np.inf, 0) if np.isnan(gap) else (gap, -overlap)

    nearest = sorted(own, key=lambda area: nearest_first(area.name))[: len(layers.AREA_COLOURS)]
    shape = case.brain.data.shape
    tumour = layers.tumour_overlay(case.labels, case.known_regions)
    functional = layers.area_overlay("Functional areas (atlas)", packaged, shape)
    overlays = [tumour, functional, layers.lobe_overlay(case)]
    if own:
        overlays.append(layers.area_overlay("Your atlas", nearest, shape))
    greys = layers.grey_volumes(case.images, case.brain)
    view = _View(greys, case.brain, overlays, [functional, tumour], survey.foci[first_region].centre)
    measures = {
        "tables": Tables(result.features, survey),
        "drawn": stills.measured(greys, case.labels, survey),
        "areas": packaged,
        "nearest": nearest,
        "own_count": len(own),
    }
    return _render(result, view, measures)


def failed_page(result: CaseResult, images: dict[str, Image], brain: LabelMap) -> str:
    """The scans alone, for seeing what went wrong."""
    centre = tuple(size // 2 for size in brain.data.shape)
    return _render(result, _View(layers.grey_volumes(images, brain), brain, [], [], centre), None)


def _render(result: CaseResult, view: _View, measures: dict[str, Any] | None) -> str:
    data = json.dumps(viewer_data(view.greys, view.brain, view.overlays, view.centre))
    return str(
        render(
            "patient/page.html",
            title=result.case_id,
            result=result,
            view=view,
            overview=stills.overview(view.greys, view.outlined, view.centre),
            measures=measures,
            data=Markup(data.replace("<", "\\u003c")),
            notice=Markup(viewer_notice()),
        )
    )
