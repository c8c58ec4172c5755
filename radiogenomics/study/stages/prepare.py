"""The first stage: from scans to corrected images on the working grid. It never reads a tumour mask."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from radiogenomics.core.case import Case
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Grid, Image, LabelMap, bounding_box
from radiogenomics.core.quality import Quality
from radiogenomics.core.regions import ANCHOR_ORDER
from radiogenomics.core.settings.imaging import PreprocessSettings
from radiogenomics.io.images import read_image
from radiogenomics.io.networks import load_network
from radiogenomics.preprocess.checks import NO_IMAGES, check_brain, check_sequences
from radiogenomics.preprocess.coregister import LEAST_SHARPNESS, coregister, existing_alignment
from radiogenomics.preprocess.correct import correct_scan
from radiogenomics.preprocess.foreground import MARGIN_MM, clean, may_be_stripped
from radiogenomics.preprocess.resample import resample
from radiogenomics.preprocess.separable import coarsen, smooth
from radiogenomics.segment.brain import find_brain, find_brain_with_deepbet, share_beyond_brain
from radiogenomics.segment.inputs import HEAD_SPACING_MM
from radiogenomics.segment.pieces import fill_holes
from radiogenomics.study.stages.cache import Arrays

LEAST_BRAIN_AGREEMENT = 0.9
# The share of a scan that may lie beyond its brain: as others strip it, and when our stripping is doubtful.
MOST_BEYOND, MOST_LEFT_BEYOND = 0.025, 0.005


@dataclass(frozen=True)
class Prepared:
    images: dict[str, Image]  # zero where not scanned; a supplied mask may reach into their thin rim
    brain: LabelMap
    given_grids: dict[str, Grid]  # of each scan as it was given; the anchor comes first
    to_scans: dict[str, np.ndarray]  # from the anchor's world to each scan's

    @property
    def anchor_grid(self) -> Grid:
        return next(iter(self.given_grids.values()))

    def pack(self) -> Arrays:
        """Half precision and no background: a sixth of the size, and still finer than any scanner's noise."""
        kept = np.logical_or.reduce([image.data > 0 for image in self.images.values()])
        values = [image.data[kept] for image in self.images.values()]
        return {
            "sequences": np.array(list(self.images)),
            "values": np.stack([np.minimum(row / row.mean(), 6e4).astype(np.float16) for row in values]),
            "masks": np.packbits([kept, self.brain.mask()], axis=-1),
            "shapes": np.array([self.brain.data.shape, *(grid.shape for grid in self.given_grids.values())]),
            "affines": np.array([self.brain.affine, *(grid.affine for grid in self.given_grids.values())]),
            "to_scans": np.array(list(self.to_scans.values())),
        }

    @classmethod
    def unpack(cls, arrays: Arrays) -> Self:
        names = arrays["sequences"].tolist()
        grid, *given = (
            Grid(tuple(s), a) for s, a in zip(arrays["shapes"].tolist(), arrays["affines"], strict=True)
        )
        kept, brain = np.unpackbits(arrays["masks"], axis=-1, count=grid.shape[-1])
        images = {name: Image(np.zeros(grid.shape, np.float32), grid.affine) for name in names}
        for image, values in zip(images.values(), arrays["values"], strict=True):
            image.data[kept.view(bool)] = values.astype(np.float32)
        given_grids, to_scans = (dict(zip(names, each, strict=True)) for each in (given, arrays["to_scans"]))
        return cls(images, LabelMap(brain, grid.affine), given_grids, to_scans)


def prepare(case: Case, settings: PreprocessSettings, quality: Quality) -> Prepared:
    scans, given_grids = {}, {}
    for sequence in (name for name in ANCHOR_ORDER if name in case.scans):
        scan = read_image(case.scans[sequence], quality)
        given_grids[sequence] = scan.grid
        scans[sequence] = correct_scan(clean(scan, case.scans[sequence].name), sequence, settings, quality)
    if not scans:
        raise InputError("The case has no T1, T1Gd, T2 or FLAIR scan.")
    anchor = next(iter(scans.values()))
    coarse = {name: coarsen(scan, HEAD_SPACING_MM) for name, scan in scans.items()}
    stripped = _stripped(scans, coarse)
    to_scans = _align(coarse, stripped, settings, quality)

    grid = anchor.grid.with_spacing(settings.spacing_mm)
    if next(iter(scans)) in stripped:
        quality.measures["brain_extraction"] = "given"
        chance = anchor.with_data(fill_holes(anchor.data > 0))
        reach = None
    else:
        quality.measures["brain_extraction"] = settings.brain_extraction
        heads = {name: head for name, head in coarse.items() if name not in stripped}
        chance = _find_brain(anchor, heads, to_scans, settings, quality)
        reach = chance.with_data(smooth((chance.data > 0.5).astype(np.float32), 3 / chance.grid.spacing))
    brain = LabelMap((resample(chance, grid).data > 0.5).view(np.uint8), grid.affine)
    check_brain(brain, quality)
    if float(quality.measures.get("brain_agreement", 1)) < LEAST_BRAIN_AGREEMENT:
        _refuse_face(resample(anchor, grid), brain)
    brain = brain.crop(bounding_box(brain.data, round(MARGIN_MM / settings.spacing_mm)))

    kept = brain.mask() if reach is None else brain.mask() | (resample(reach, brain.grid).data > 0.08)
    images = {}
    for name, scan in scans.items():
        image = resample(scan, brain.grid, to_scans[name])
        coverage = np.count_nonzero(image.data[brain.mask()]) / np.count_nonzero(brain.data)
        quality.measures[f"coverage_{name}"] = round(coverage, 3)
        if coverage < 0.1:
            raise InputError(
                f"{case.scans[name].name} covers only {coverage:.0%} of the brain, or is not of this head."
            )
        images[name] = image.with_data(image.data * kept)
    check_sequences(images, brain, quality)
    return Prepared(images, brain, given_grids, to_scans)


def _stripped(scans: dict[str, Image], coarse: dict[str, Image]) -> list[str]:
    """The scans that hold a brain alone. If the first does, its outline is taken for all the others."""
    network, stripped = load_network("brain"), list[str]()
    for name, scan in scans.items():
        covered = next(iter(scans)) in stripped
        if may_be_stripped(scan) and (covered or share_beyond_brain(coarse[name], network) < MOST_BEYOND):
            stripped.append(name)
    return stripped


def _refuse_face(anchor: Image, brain: LabelMap) -> None:
    if (
        share_beyond_brain(anchor.with_data(anchor.data * brain.data), load_network("brain"))
        > MOST_LEFT_BEYOND
    ):
        raise InputError(f"The skull could not be removed. {NO_IMAGES}")


def _align(
    scans: dict[str, Image], stripped: list[str], settings: PreprocessSettings, quality: Quality
) -> dict[str, np.ndarray]:
    (anchor_name, anchor), *others = scans.items()
    matrices = {anchor_name: np.eye(4)}
    for name, scan in others:
        alignment = existing_alignment(anchor, scan) if {anchor_name, name} <= set(stripped) else None
        if alignment is None or not alignment.trusted:
            alignment = coregister(anchor, scan, rigid=settings.coregistration == "rigid")
        quality.measures[f"alignment_{name}"] = round(alignment.score, 3)
        if not alignment.trusted:
            quality.doubts.append(
                f"{name} may be misaligned with {anchor_name} "
                f"(score {alignment.score:.2f}, below {LEAST_SHARPNESS})"
            )
        matrices[name] = alignment.matrix
    return matrices


def _find_brain(
    anchor: Image,
    heads: dict[str, Image],
    to_scans: dict[str, np.ndarray],
    settings: PreprocessSettings,
    quality: Quality,
) -> Image:
    if settings.brain_extraction == "deepbet":
        return find_brain_with_deepbet(anchor)
    grid = anchor.grid.with_spacing(HEAD_SPACING_MM)
    brain = find_brain(
        [resample(head, grid, to_scans[name]) for name, head in heads.items()], load_network("brain")
    )
    quality.measures["brain_agreement"] = round(brain.agreement, 3)
    if brain.agreement < LEAST_BRAIN_AGREEMENT:
        quality.doubts.append(f"the sequences disagree on the brain's outline (Dice {brain.agreement:.2f})")
    return brain.chance
