"""Checks that aligned scans and their mask are what they are said to be."""

import numpy as np

from radiogenomics.core.case import Quality
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Grid, Image, LabelMap, bounding_box
from radiogenomics.core.regions import ED, ET, NET, REFERENCE_MEDIAN
from radiogenomics.preprocess.foreground import LARGEST_BRAIN_ML
from radiogenomics.preprocess.separable import smooth

USUAL_BRAIN_ML = (800, 2200)
SMALLEST_BRAIN_ML = 100
LEAST_ENHANCEMENT = -0.15
LEAST_FLUID_RATIO = 1.05
LEAST_T2_CONTRAST = 1.45
ENHANCING = 1.1
LEAST_CUT_MM2 = 50
NO_IMAGES = (
    "No images were written, as they might show the face. Check the voxel sizes, or strip the scans with "
    "another program."
)


def check_brain(brain: LabelMap, quality: Quality) -> None:
    volume = np.count_nonzero(brain.data) * brain.grid.voxel_ml
    quality.measures["brain_ml"] = round(volume, 1)
    if volume < SMALLEST_BRAIN_ML:
        raise InputError(f"Only {volume:.0f} ml of brain was found. Check the scans and their voxel sizes.")
    if volume > LARGEST_BRAIN_ML:
        raise InputError(f"The brain was outlined as {volume:.0f} ml, more than any brain. {NO_IMAGES}")
    low, high = USUAL_BRAIN_ML
    if not low <= volume <= high:
        quality.doubts.append(f"the brain measures {volume:.0f} ml, outside the usual {low} to {high}")


def check_pixels(grids: dict[str, Grid], quality: Quality) -> None:
    """Notice a diffusion series' unweighted volume, which has the contrast of a T2."""
    pixels = {name: float(grid.spacing.min()) for name, grid in grids.items()}
    if pixels.get("T2", 0) > 1.6 * max(min(pixels.values()), 1):
        quality.doubts.append(f"the T2 has pixels of {pixels['T2']:.1f} mm, and may be a diffusion scan's b0")


def check_contrasts(images: dict[str, Image], brain: LabelMap, quality: Quality) -> None:
    """Notice a T1 and T1-Gd, or a T2 and FLAIR, that have each other's names; and a T2 of a short echo."""
    thinned = (slice(None, None, 2),) * 3
    deep = smooth(brain.data[thinned].astype(np.float32), 2 / brain.grid.spacing) > 0.95
    samples = np.array([image.data[thinned][deep] for image in images.values()])
    samples = samples[:, (samples > 0).all(axis=0)]
    if samples.shape[1] < 1000:
        return
    values = dict(zip(images, samples / np.median(samples, axis=1, keepdims=True), strict=True))
    if {"T1", "T1Gd"} <= values.keys():
        _check_enhancement(values["T1"], values["T1Gd"], quality)
    if "T2" in values:
        quality.measures["contrast_T2"] = round(contrast := float(np.percentile(values["T2"], 98)), 2)
        if contrast < LEAST_T2_CONTRAST:
            quality.doubts.append("fluid is barely bright on the T2, which may be a proton density scan")
    if {"T2", "FLAIR"} < values.keys():
        plain = values["T1" if "T1" in values else "T1Gd"]
        fluid = plain <= np.percentile(plain, 3)
        ratio = float(np.median(values["T2"][fluid] / values["FLAIR"][fluid]))
        quality.measures["fluid_T2_over_FLAIR"] = round(ratio, 2)
        if ratio < LEAST_FLUID_RATIO:
            quality.doubts.append("fluid is no brighter on T2 than on FLAIR, so the two may be mixed up")


def _check_enhancement(plain: np.ndarray, enhanced: np.ndarray, quality: Quality) -> None:
    """Vessels and tumour give the T1-Gd a tail of bright voxels that the T1 lacks.

    The score is the difference of the two tails over their sum: from 1 down to -1 for swapped scans.
    """
    if np.abs(enhanced - plain).mean() < 1e-4:
        quality.doubts.append("T1 and T1Gd are the same scan")
        return
    gained, lost = (
        np.percentile(a - np.maximum(b, 1), 99.9) for a, b in ((enhanced, plain), (plain, enhanced))
    )
    score = float((gained - lost) / max(abs(gained) + abs(lost), 0.1))
    quality.measures["enhancement"] = round(score, 3)
    if score < LEAST_ENHANCEMENT:
        quality.doubts.append("T1 enhances more than T1Gd, so the two may be swapped")


def check_extent(labels: LabelMap, brain: LabelMap, slice_mm: np.ndarray, quality: Quality) -> None:
    """Notice a tumour that reaches a flat end of the brain, which is where a scan stops."""
    spacing, inside = float(brain.grid.spacing[0]), brain.mask()
    for axis, side in enumerate(bounding_box(inside)):
        layers, tumour = (np.moveaxis(volume, axis, 0)[side] for volume in (inside, labels.data))
        step = min(round(max(6, slice_mm[axis]) / spacing), len(layers) - 2)
        # A dome's area grows with its depth, and its last layer may lie a whole slice deep.
        depth = 1.5 * spacing + slice_mm[axis]
        dome = depth / (depth + step * spacing)
        for end, inner in ((1, 1 + step), (-2, -2 - step)):
            flatness = layers[end].sum() / (layers[inner].sum() + 1)
            area = np.count_nonzero(tumour[end]) * spacing**2
            if area >= LEAST_CUT_MM2 and flatness > dome + 0.4 * (1 - dome):
                quality.doubts.append("the tumour is cut by the edge of the scan")
                return


def check_labels(images: dict[str, Image], labels: LabelMap, quality: Quality) -> None:
    """A mask read with the wrong label scheme enhances outside its ET, or has its oedema on the inside."""
    box = bounding_box(labels.data, 2)
    tumour = labels.data[box]
    sizable = [
        label for label in (NET, ED, ET) if np.count_nonzero(tumour == label) * labels.grid.voxel_ml > 0.5
    ]
    if ET not in sizable:
        return
    advice = "check the mask and --label-scheme"
    if "T1Gd" in images:
        brightness = {label: np.nanmedian(images["T1Gd"].data[box][tumour == label]) for label in sizable}
        if max(brightness.values()) > max(brightness[ET], ENHANCING * REFERENCE_MEDIAN):
            quality.doubts.append(f"another label of the mask enhances more than its ET: {advice}")
    surface = tumour[(tumour > 0) & (smooth((tumour > 0).astype(np.float32), 1.0) < 0.85)]
    if ED in sizable and np.mean(surface == ED) < 0.05 and np.mean(surface == NET) > 0.5:
        quality.doubts.append(f"the mask's oedema lies inside its core: {advice}")
