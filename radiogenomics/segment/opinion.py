"""The tumour network's opinion of a mask that someone else drew: its place, and what its labels mean."""

from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from radiogenomics.core.image import Grid, Image, LabelMap, dice
from radiogenomics.preprocess.resample import resample, resample_labels
from radiogenomics.segment.network import Network, tumour_input

SKETCH_MM = 2.0
# Between two readings of a mask's labels, the lead in `Labelling.score` that decides.
CLEAR_LEAD = 0.25
# Enhancement or necrosis counts from this volume, and enhancement from this share of the core.
EVIDENT_ML, EVIDENT_SHARE = 1.0, 0.08

Reading = dict[int, str]  # a region for each of a mask's values


@dataclass(frozen=True)
class Sketch:
    """The network's probabilities after one coarse pass."""

    grid: Grid
    whole: np.ndarray
    core: np.ndarray
    enhancing: np.ndarray

    def touched_by(self, mask: np.ndarray) -> np.ndarray:
        """The pieces of the tumour that a mask reaches; it need not outline every focus."""
        pieces, _ = ndimage.label(self.whole > 0.5)
        return np.isin(pieces, np.unique(pieces[mask & (pieces > 0)]))

    def agreement(self, mask: np.ndarray) -> float:
        """A mask's Dice with the tumour or, since some outline no more, with its core."""
        tumour = self.touched_by(mask)
        return max(dice(mask, tumour), dice(mask, tumour & (self.core > 0.5))) if tumour.any() else 0.0

    def enhancing_ml(self, within: np.ndarray) -> float:
        """The volume that enhances, or zero if it is too little to be sure of."""
        found, core = (np.count_nonzero(part[within] > 0.5) for part in (self.enhancing, self.core))
        volume = found * self.grid.voxel_ml
        return volume if volume >= EVIDENT_ML and found >= EVIDENT_SHARE * core else 0.0


def sketch_tumour(images: dict[str, Image], brain: LabelMap, network: Network) -> Sketch:
    grid = brain.grid.with_spacing(SKETCH_MM)
    inside = resample_labels(brain, grid).mask()
    channels = tumour_input({name: resample(image, grid) for name, image in images.items()}, inside)
    return Sketch(grid, *network(channels) * inside)


class Labelling(NamedTuple):
    """What each value of a mask looks like."""

    likeness: dict[int, dict[str, float]]  # each region's mean probability, scaled down for a small label
    core_kinds: dict[int, str]  # were this value the only one for the core: NET, ET or all of it, TC

    def score(self, reading: Reading) -> float:
        return sum(self.likeness[value].get(region, 0) for value, region in reading.items())

    def best(self) -> tuple[Reading, bool]:
        """The likeliest reading, and whether it clearly leads every other."""
        values = list(self.likeness)
        regions = ["ED", "TC"] if len(values) == 2 else ["NET", "ED", "ET", *["NET"] * (len(values) - 3)]
        orders = sorted(set(permutations(regions, len(values))))
        readings = [dict(zip(values, order, strict=True)) for order in orders]
        if len(values) == 2:  # or both are core
            readings += [dict(zip(values, order, strict=True)) for order in permutations(["NET", "ET"])]
        first, second, *_ = sorted(readings, key=self.score, reverse=True)
        clear = self.score(first) - self.score(second) >= CLEAR_LEAD
        return {value: self.core_kinds[value] if r == "TC" else r for value, r in first.items()}, clear


def judge_labels(sketch: Sketch, masks: dict[int, np.ndarray]) -> Labelling:
    """The look of each value, given its voxels on the sketch's grid."""
    tumour = sketch.touched_by(np.logical_or.reduce(list(masks.values())))
    necrosis = tumour & (sketch.core > 0.5) & (sketch.enhancing <= 0.5)
    likeness, core_kinds = {}, {}
    for value, mask in masks.items():
        count = int(np.count_nonzero(mask))
        # As if one more millilitre, which looks like nothing, were in it.
        core, enhancing = (
            float(part[mask].sum()) / (count + 1 / sketch.grid.voxel_ml)
            for part in (sketch.core, sketch.enhancing)
        )
        weight = count / (count + 1 / sketch.grid.voxel_ml)
        likeness[value] = {"ED": weight - core, "TC": core, "NET": core - enhancing, "ET": enhancing}
        if not sketch.enhancing_ml(mask):
            core_kinds[value] = "NET" if enhancing < core / 2 else "ET"
        elif np.count_nonzero(necrosis) * sketch.grid.voxel_ml >= EVIDENT_ML:
            core_kinds[value] = "TC" if mask[necrosis].mean() > 0.5 else "ET"
        else:  # the two are nearly the same, so the commoner schemes decide
            core_kinds[value] = "TC" if value == 1 else "ET"
    return Labelling(likeness, core_kinds)
