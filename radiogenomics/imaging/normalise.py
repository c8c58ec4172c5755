"""With the tumour known, match intensities and register to the atlas."""

from dataclasses import dataclass

import numpy as np

from radiogenomics.core.case import Quality
from radiogenomics.core.image import Image, LabelMap
from radiogenomics.core.regions import REFERENCE_MEDIAN
from radiogenomics.imaging.engines import Engines
from radiogenomics.imaging.prepare import Prepared
from radiogenomics.preprocess.atlas_warp import LEAST_CORRELATION, AtlasWarp, atlas_problem

# The outer landmarks stop short of the tails, which hold vessels, ventricles and the edge of the stripping.
PERCENTILES = (5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95)


@dataclass(frozen=True)
class Match:
    image: Image
    distance: float  # mean gap between the scan's landmarks and the reference's, at equal medians, in medians


def landmarks(image: Image, normal: np.ndarray) -> np.ndarray:
    """Percentiles of the normal brain that a scan covers."""
    values = np.sort(image.data[normal & (image.data > 0)][::3])  # quicker than partitioning at each
    return np.percentile(values, PERCENTILES, overwrite_input=True)


def match_histogram(image: Image, normal: np.ndarray, reference: np.ndarray) -> Match:
    """Map intensities piecewise linearly, so that normal brain's landmarks land on the reference's.

    Above the last landmark the map goes on at its slope between the 10th and 90th percentiles,
    so a bright tumour is neither clipped nor stretched by the shape of one tail.
    """
    own = landmarks(image, normal)
    distance = float(np.abs(own / np.median(own) - reference / REFERENCE_MEDIAN).mean())
    # Coarsely rounded scans repeat a landmark.
    knots, groups = np.unique(own, return_inverse=True)
    targets = np.bincount(groups, reference) / np.bincount(groups)
    slope = (reference[-2] - reference[1]) / max(own[-2] - own[1], own[-1] / 100)
    covered = image.data > 0
    values = image.data[covered]
    top = 2 * float(values.max())
    matched = np.zeros_like(image.data)
    matched[covered] = np.interp(
        values, [0, *knots, top], [0, *targets, targets[-1] + slope * (top - knots[-1])]
    )
    return Match(image.with_data(matched), distance)


FARTHEST_HISTOGRAM = 0.4
LEAST_TUMOUR_COVERAGE = 0.95
LEAST_BRAIN_SCANNED = 0.85


def match_intensities(
    prepared: Prepared,
    labels: LabelMap,
    references: dict[str, np.ndarray],
    engines: Engines | None,
    quality: Quality,
) -> dict[str, Image]:
    """The sequences on the reference scale: zero outside the brain, NaN where they were not scanned.

    With `engines`, the bias field is first fitted again on the normal brain.
    """
    tumour = labels.mask()
    normal, inside = prepared.brain.mask() & ~tumour, prepared.brain.mask() | tumour
    matched = {}
    for name, reference in references.items():
        if name not in prepared.images:
            continue
        image = prepared.images[name].with_data(prepared.images[name].data * inside)
        match = match_histogram(
            engines.correct_bias(image, normal).image if engines else image, normal, reference
        )
        quality.measures[f"histogram_distance_{name}"] = round(match.distance, 3)
        if match.distance > FARTHEST_HISTOGRAM:
            quality.doubts.append(f"{name}'s histogram is unlike that of a {name} scan")
        unscanned = inside & (image.data == 0)
        if tumour.any() and (missed := unscanned[tumour].mean()) > 1 - LEAST_TUMOUR_COVERAGE:
            quality.doubts.append(f"{name} does not cover {missed:.0%} of the tumour")
        match.image.data[unscanned] = np.nan
        matched[name] = match.image
    return matched


def fit_atlas(
    prepared: Prepared, labels: LabelMap, template: Image, engines: Engines, quality: Quality
) -> AtlasWarp:
    """The warp from the patient to the template."""
    brain = prepared.brain
    images = {name: image.with_data(image.data * brain.data) for name, image in prepared.images.items()}
    warp = engines.register_to_atlas(atlas_problem(images, brain, labels.mask(), template))
    quality.measures["atlas_correlation"] = round(warp.correlation, 3)
    if not warp.correlation >= LEAST_CORRELATION:
        quality.doubts.append(
            f"the atlas fits poorly (correlation {warp.correlation:.2f}, below {LEAST_CORRELATION})"
        )

    places = warp.to_patient(
        template.grid.to_world(np.argwhere(template.data > template.data.max() / 3)[::97])
    )
    indices = prepared.anchor_grid.to_indices(places)
    scanned = np.all((indices > -1) & (indices < prepared.anchor_grid.shape), axis=1).mean()
    quality.measures["brain_scanned"] = round(float(scanned), 3)
    if scanned < LEAST_BRAIN_SCANNED:
        quality.doubts.append(f"the field of view holds only {scanned:.0%} of the brain")
    return warp
