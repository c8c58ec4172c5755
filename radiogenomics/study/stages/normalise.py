"""The third stage: with the tumour known, match intensities and register to the atlas."""

import numpy as np

from radiogenomics.core.aligned import AlignedCase
from radiogenomics.core.image import Grid, Image, LabelMap
from radiogenomics.core.quality import Quality
from radiogenomics.core.settings.imaging import PreprocessSettings
from radiogenomics.io.atlas import load_atlas, load_intensity_reference
from radiogenomics.preprocess.atlas_warp import LEAST_CORRELATION, AtlasWarp, register_to_atlas
from radiogenomics.preprocess.bias import refine_bias
from radiogenomics.preprocess.matching import match_histogram
from radiogenomics.preprocess.ventricles import find_ventricles
from radiogenomics.study.stages.cache import Arrays
from radiogenomics.study.stages.labels import Tumour
from radiogenomics.study.stages.prepare import Prepared

FARTHEST_HISTOGRAM = 0.4
LEAST_TUMOUR_COVERAGE = 0.95
LEAST_BRAIN_SCANNED = 0.85


def match_intensities(
    prepared: Prepared, labels: LabelMap, settings: PreprocessSettings, quality: Quality
) -> dict[str, Image]:
    """The sequences on the reference scale: zero outside the brain, NaN where they were not scanned."""
    tumour = labels.mask()
    normal, inside = prepared.brain.mask() & ~tumour, prepared.brain.mask() | tumour
    matched = {}
    for name, reference in load_intensity_reference(settings.intensity_reference).items():
        if name not in prepared.images:
            continue
        image = prepared.images[name].with_data(prepared.images[name].data * inside)
        match = match_histogram(
            refine_bias(image, normal) if settings.correct_bias else image, normal, reference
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


def pack_warp(prepared: Prepared, labels: LabelMap, quality: Quality) -> Arrays:
    """Register to the atlas, and give the result as arrays for the cache."""
    brain = prepared.brain
    images = {name: image.with_data(image.data * brain.data) for name, image in prepared.images.items()}
    template = load_atlas().template
    warp = register_to_atlas(images, brain, labels.mask(), template)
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
    return {
        "matrix": warp.matrix,
        "displacement": warp.displacement,
        "affine": warp.grid.affine,
        "correlation": np.array(warp.correlation),
    }


def unpack_warp(arrays: Arrays) -> AtlasWarp:
    grid = Grid(arrays["displacement"].shape[1:], arrays["affine"])
    return AtlasWarp(arrays["matrix"], arrays["displacement"], grid, float(arrays["correlation"]))


def assemble(
    images: dict[str, Image], brain: LabelMap, labels: LabelMap, tumour: Tumour, warp: AtlasWarp
) -> AlignedCase:
    atlas = load_atlas()
    regions, expected = warp.pull([atlas.regions, atlas.ventricles], brain.grid)
    ventricles = find_ventricles(images, brain, labels.mask(), expected)
    return AlignedCase(images, brain, labels, tumour.labels, tumour.known_regions, regions, ventricles)
