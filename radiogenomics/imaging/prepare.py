"""From scans to corrected, aligned and stripped images on the working grid. No tumour mask is read."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from radiogenomics.core.case import Quality
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Grid, Image, LabelMap, bounding_box
from radiogenomics.core.settings import PreprocessSettings
from radiogenomics.imaging.confirm import confirm_scans
from radiogenomics.imaging.engines import Engines, Source
from radiogenomics.preprocess.checks import NO_IMAGES, check_brain, check_pixels
from radiogenomics.preprocess.coregister import LEAST_SHARPNESS, Alignment, existing_alignment
from radiogenomics.preprocess.denoise import THRESHOLD_IN_NOISE_SDS, estimate_noise, susan
from radiogenomics.preprocess.foreground import MARGIN_MM, clean, may_be_stripped, tissue_threshold
from radiogenomics.preprocess.resample import resample
from radiogenomics.preprocess.separable import coarsen, smooth
from radiogenomics.segment.network import HEAD_SPACING_MM

LEAST_BRAIN_AGREEMENT = 0.9
# The share of a scan that may lie beyond its brain: as others strip it, and when our stripping is doubtful.
MOST_BEYOND, MOST_LEFT_BEYOND = 0.025, 0.005


@dataclass(frozen=True)
class Prepared:
    images: dict[str, Image]  # zero where not scanned; a supplied mask may reach into their thin rim
    brain: LabelMap
    given_grids: dict[str, Grid]  # of each scan as it was given; the anchor comes first
    to_scans: dict[str, np.ndarray]  # from the anchor's world to each scan's
    came_stripped: bool

    @property
    def anchor_grid(self) -> Grid:
        return next(iter(self.given_grids.values()))


def prepare(
    sources: Mapping[str, Source], settings: PreprocessSettings, engines: Engines, quality: Quality
) -> Prepared:
    """The scans, by sequence, aligned to the first of them: the anchor."""
    scans, given_grids = {}, {}
    for sequence, source in sources.items():
        scan = source.read()
        given_grids[sequence] = scan.grid
        scans[sequence] = correct_scan(clean(scan, source.name), sequence, settings, engines, quality)
    anchor_name, anchor = next(iter(scans.items()))
    coarse, stripped = {name: coarsen(scan, HEAD_SPACING_MM) for name, scan in scans.items()}, list[str]()
    for name, scan in scans.items():
        # A stripped anchor's outline is taken for all.
        if may_be_stripped(scan) if anchor_name in stripped else is_stripped(scan, engines):
            stripped.append(name)
    check_pixels(given_grids, quality)
    to_scans = _align(coarse, stripped, settings, engines, quality)

    grid, reach, doubtful = anchor.grid.with_spacing(settings.spacing_mm), None, False
    quality.measures["brain_extraction"] = "given" if anchor_name in stripped else settings.brain_extraction
    if anchor_name in stripped:
        probability = anchor.with_data(ndimage.binary_fill_holes(anchor.data > 0))
    else:
        head_grid = anchor.grid.with_spacing(HEAD_SPACING_MM)
        heads = [resample(coarse[name], head_grid, to_scans[name]) for name in scans if name not in stripped]
        probability, agreement = engines.find_brain(anchor, heads)
        reach = smooth((probability.data > 0.5).astype(np.float32), 3 / probability.grid.spacing)
        if agreement is not None:
            quality.measures["brain_agreement"] = round(agreement, 3)
            if doubtful := agreement < LEAST_BRAIN_AGREEMENT:
                quality.doubts.append(f"the sequences disagree on the brain's outline (Dice {agreement:.2f})")
    brain = LabelMap((resample(probability, grid).data > 0.5).view(np.uint8), grid.affine)
    check_brain(brain, quality)
    if reach is not None:
        left = heads[0].with_data(heads[0].data * (resample(probability, head_grid).data > 0.5))
        if engines.share_beyond_brain(left) > (MOST_LEFT_BEYOND if doubtful else MOST_BEYOND):
            raise InputError(f"The skull could not be removed. {NO_IMAGES}")
    brain = brain.crop(bounding_box(brain.data, round(MARGIN_MM / settings.spacing_mm)))

    kept = brain.mask()
    if reach is not None:
        kept |= resample(probability.with_data(reach), brain.grid).data > 0.08
    images = {}
    for name, scan in scans.items():
        image = resample(scan, brain.grid, to_scans[name])
        coverage = np.count_nonzero(image.data[brain.mask()]) / np.count_nonzero(brain.data)
        quality.measures[f"coverage_{name}"] = round(coverage, 3)
        if coverage < 0.1:
            raise InputError(
                f"{sources[name].name} covers only {coverage:.0%} of the brain, or is not of this head."
            )
        images[name] = image.with_data(image.data * kept)
    confirm_scans(images, brain, engines, quality)
    _remove_units(images)
    return Prepared(images, brain, given_grids, to_scans, anchor_name in stripped)


def is_stripped(scan: Image, engines: Engines) -> bool:
    return may_be_stripped(scan) and engines.share_beyond_brain(scan) < MOST_BEYOND


def alignment_doubts(alignment: Alignment, moving: str, fixed: str) -> list[str]:
    doubt = f"{moving} may be misaligned with {fixed} (score {alignment.score:.2f}, below {LEAST_SHARPNESS})"
    return [] if alignment.trusted else [doubt]


def _align(
    scans: dict[str, Image],
    stripped: list[str],
    settings: PreprocessSettings,
    engines: Engines,
    quality: Quality,
) -> dict[str, np.ndarray]:
    (anchor_name, anchor), *others = scans.items()
    matrices = {anchor_name: np.eye(4)}
    for name, scan in others:
        alignment = existing_alignment(anchor, scan) if {anchor_name, name} <= set(stripped) else None
        if alignment is None or not alignment.trusted:
            alignment = engines.coregister(anchor, scan, settings.coregistration == "rigid")
        quality.measures[f"alignment_{name}"] = round(alignment.score, 3)
        quality.doubts += alignment_doubts(alignment, name, anchor_name)
        matrices[name] = alignment.matrix
    return matrices


def _remove_units(images: dict[str, Image]) -> None:
    """Scale each image in place to a mean of one, with 11 significant bits: finer than any scanner's noise.

    Every feature is defined on these values, so changing this means raising the stage's version.
    """
    scanned = np.logical_or.reduce([image.data > 0 for image in images.values()])
    for image in images.values():
        values = image.data[scanned]
        image.data[scanned] = np.minimum(values / values.mean(), 6e4).astype(np.float16)


MOST_NOISE = 0.2
MOST_BIAS = 2.5
THICKEST_SLICE_MM = 8.0


def correct_scan(
    image: Image, sequence: str, settings: PreprocessSettings, engines: Engines, quality: Quality
) -> Image:
    """Denoise a cleaned scan, remove its bias field, and record how much there was of each."""
    thickness = float(image.grid.spacing.max())
    quality.measures[f"slice_mm_{sequence}"] = round(thickness, 2)
    if thickness > THICKEST_SLICE_MM:
        quality.doubts.append(f"{sequence} has slices of {thickness:.1f} mm")

    noise = estimate_noise(image)
    thinned = image.data[::3, ::3, ::3]
    relative_noise = noise / float(np.median(thinned[thinned > tissue_threshold(thinned)]))
    quality.measures[f"noise_{sequence}"] = round(relative_noise, 4)
    if relative_noise > MOST_NOISE:
        quality.doubts.append(f"{sequence} is very noisy ({relative_noise:.0%} of the signal)")
    if settings.denoise:
        image = susan(image, THRESHOLD_IN_NOISE_SDS * noise)

    if settings.correct_bias:
        correction = engines.correct_bias(image, None)
        image = correction.image
        quality.measures[f"bias_{sequence}"] = round(correction.spread, 3)
        if correction.spread > MOST_BIAS:
            quality.doubts.append(
                f"{sequence}'s brightness varies {correction.spread:.1f}-fold across the head"
            )
    return image
