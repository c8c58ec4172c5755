"""Training stacks for the sequence classifier.

BraTS has the four sequences and nothing else, so other kinds of image are painted from each patient's
tissues. Some of the four are painted too, or being painted would be what tells them apart.
"""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from pipelines.segmentation.effects import grid_around, random_field, random_turn, thick_slices
from radiogenomics.core.image import Image, LabelMap, bounding_box
from radiogenomics.core.regions import ED, ET, NET
from radiogenomics.preprocess.resample import resample
from radiogenomics.preprocess.separable import smooth
from radiogenomics.segment.sequences import (
    CLASSES,
    HEIGHT_SHARE,
    OTHER,
    PIXEL_MM,
    SLICE_SHAPE,
    SLICES,
    sequence_input,
)

SHAPE = (*SLICE_SHAPE, SLICES)
STACKS_PER_STEP = 10
# Against grey matter, the range of: fluid, white matter, tumour and oedema, what enhances, the pixel in mm.
LOOKS = {
    "T1": ((0.1, 0.6), (1.1, 1.7), (0.6, 1), (0, 0), (1, 2.5)),
    "T1Gd": ((0.1, 0.6), (1.05, 1.5), (0.6, 1), (0.6, 1.6), (1, 2.5)),
    "T2": ((1.8, 3.8), (0.55, 0.8), (1.3, 2.2), (0, 0), (1, 2)),
    "FLAIR": ((0.1, 0.5), (0.68, 0.9), (1.3, 1.9), (0, 0), (1, 2)),
    "proton density": ((0.85, 1.3), (0.72, 0.9), (1.05, 1.3), (0, 0), (1, 2)),
    "ADC": ((2.6, 4), (0.88, 1.02), (1.3, 2), (0, 0), (2, 4)),
    "diffusion trace": ((0.15, 0.5), (0.8, 1), (0.8, 1.2), (0, 0), (2.5, 4)),
    "FA": ((0.3, 0.8), (2.5, 5), (0.7, 1.3), (0, 0), (2, 3.5)),
    "blood volume": ((0.1, 1), (0.25, 0.5), (0.2, 0.6), (1, 4), (2, 4)),
    "susceptibility": ((0.8, 1.25), (0.88, 1.05), (0.95, 1.2), (-0.9, -0.3), (1, 1.5)),
    "CT": ((0.1, 0.4), (0.72, 0.88), (0.5, 0.8), (0, 0), (1, 1.5)),
}


class Source:
    """A patient's scans over their medians, and rough maps of their tissues."""

    def __init__(self, scans: dict[str, Image], labels: LabelMap) -> None:
        brain = scans["T1Gd"].data > 0
        box = bounding_box(brain, 4)
        self.affine, brain, tumour = labels.grid.crop(box).affine, brain[box], labels.crop(box)
        self.has_vessels = labels.grid.spacing.max() < 1.5
        self.height = brain.shape[2] * labels.grid.spacing[2]
        self.centre = tumour.grid.corners.mean(axis=0)

        def soft(mask: np.ndarray, mm: float) -> np.ndarray:
            return smooth(mask.astype(np.float32), mm / labels.grid.spacing)

        self.volumes = {
            name: scan.data[box] / np.median(scan.data[box][brain]) for name, scan in scans.items()
        }
        normal = brain & ~tumour.mask()
        flat = {
            name: volume * soft(normal, 20) / np.maximum(soft(volume * normal, 20), 1e-3)
            for name, volume in self.volumes.items()
        }

        def ramp(values: np.ndarray, *percentiles: float) -> np.ndarray:
            low, high = np.percentile(values[normal], percentiles).tolist()
            return np.clip((values - low) / (high - low), 0, 1)

        lesion = soft(tumour.mask([NET, ED, ET]), 1.5) * ramp(flat["FLAIR"] + flat["T2"], 30, 97)
        self.volumes |= {
            "depth": soft(brain, 2),
            "core": np.minimum(3 * soft(tumour.mask([NET, ET]), 1.5), 1),
            "lesion": lesion,
            "fluid": ramp(flat["T2"] - flat["FLAIR"], 65, 98.5) * (1 - lesion),
            "white": ramp(2 * flat["T1"] - flat["T2"] - flat["FLAIR"], 35, 85),
            "enhancing": np.clip(flat["T1Gd"] - np.maximum(flat["T1"], 0.8) - 0.12, 0, 1.5),
        }


def draw_stacks(sources: list[Source], rng: np.random.Generator, last: bool) -> tuple[np.ndarray, ...]:
    """The network's inputs, and each one's place in CLASSES."""
    classes = rng.choice(len(CLASSES), STACKS_PER_STEP, p=[0.25, 0.25, 0.14, 0.13, 0.23])
    return np.stack([_draw(sources[rng.integers(len(sources))], CLASSES[n], rng) for n in classes]), classes


def _draw(source: Source, kind: str, rng: np.random.Generator) -> np.ndarray:
    turn = random_turn(rng, 18, 0.1) * [rng.choice([-1, 1]), 1, 1]
    step = HEIGHT_SHARE * source.height / SLICES * rng.uniform(0.75, 1.1)
    centre = source.centre + rng.normal(0, 4, 3) + [0, 0, step * rng.random()]
    thickness = rng.choice([0, rng.uniform(2, 7)])
    shifts = [-thickness / 3, 0, thickness / 3] if thickness else [0]
    grids = [grid_around(centre + turn[:, 2] * mm, turn * [PIXEL_MM, PIXEL_MM, step], SHAPE) for mm in shifts]

    def cut(name: str) -> np.ndarray:
        return np.mean([resample(Image(source.volumes[name], source.affine), grid).data for grid in grids], 0)

    depth = cut("depth")
    if kind == OTHER or rng.random() < 0.12:
        values = _painted(kind, cut, rng) * np.minimum(2 * depth, 1)
    else:
        values = cut(kind)
        if kind == "T1Gd" and source.has_vessels and rng.random() < 0.4:  # the tumour is not what tells
            values += cut("core") * (np.minimum(cut("T1"), 1) - values)
        values = values ** np.float32(np.exp(rng.uniform(-0.3, 0.35)))
    return _as_scanned(values, depth, thick=bool(thickness), rng=rng)


def _painted(kind: str, cut: Callable[[str], np.ndarray], rng: np.random.Generator) -> np.ndarray:
    if kind == OTHER:
        choice = rng.random()
        if choice < 0.06:
            return np.abs(cut("T1Gd") - cut("T1") + rng.uniform(0, 0.3))
        if choice < 0.14:  # phase, fat or a label map: no tissue contrast
            noise = np.abs(rng.uniform(0, 4) + random_field(rng, SHAPE, np.exp(rng.uniform(0, 3.5))))
            return np.ceil(noise) if rng.random() < 0.3 else noise
        if choice < 0.3:  # a short echo
            return (cut("T2") * cut("FLAIR") ** rng.uniform(0, 0.7)) ** np.float32(rng.uniform(0.12, 0.33))
        kind = rng.choice(list(LOOKS)[4:], p=[0.28, 0.2, 0.12, 0.1, 0.1, 0.12, 0.08])
    fluid, white, lesion, enhancing, pixel_mm = (rng.uniform(*limits) for limits in LOOKS[kind])
    values = 1 + (white - 1) * cut("white") * (
        np.clip(1 + random_field(rng, SHAPE, 5), 0, 2) if kind == "FA" else 1
    )
    values += cut("lesion") * (lesion - values)
    values += cut("fluid") * (fluid - values)
    values = np.maximum(values + enhancing * cut("enhancing"), 0.02) if enhancing else values
    values += rng.uniform(0.02, 0.1 if kind == "CT" else 0.06) * rng.standard_normal(SHAPE, np.float32)
    return np.abs(_blurred(values, pixel_mm))


def _blurred(values: np.ndarray, pixel_mm: float) -> np.ndarray:
    return ndimage.gaussian_filter(values, 0.45 * pixel_mm / PIXEL_MM, axes=(0, 1))


def _as_scanned(values: np.ndarray, depth: np.ndarray, thick: bool, rng: np.random.Generator) -> np.ndarray:
    level = rng.uniform(0.42, 0.85) + 0.08 * random_field(rng, SHAPE, 20)
    inside = (depth > np.clip(level, 0.4, 0.95)) & (values > 0)
    if rng.random() < 0.3:  # stripping leaves patches of dura, marrow and fat
        rim = (depth > np.clip(0.45 + 0.2 * random_field(rng, SHAPE, 15), 0.08, 1)) & (depth < 0.5)
        values = np.where(rim, np.abs(rng.uniform(0.2, 1.3) + 0.5 * random_field(rng, SHAPE, 4)), values)
        inside |= rim
    if not thick and rng.random() < 0.3:  # sagittal or coronal slices
        values = thick_slices(values, rng.integers(2), rng.uniform(2, 6) / PIXEL_MM, rng.random())
    values = values + rng.choice([0, 0.03, 0.08]) * rng.random() * rng.standard_normal(SHAPE, np.float32)
    if rng.random() < 0.25:
        values = _blurred(values, rng.uniform(1, 2.5))
    values = np.abs(values) * np.exp(rng.uniform(0, 0.12) * random_field(rng, SHAPE, 60))
    if rng.random() < 0.2:  # standardised, or with its extremes clipped
        low, high = np.percentile(values[inside], [0.1, rng.uniform(99, 100)])
        values = np.clip(values - low * rng.random(), 1e-3, high)
    return sequence_input(values.astype(np.float32), inside)
