"""The tumour network's opinion of a mask that someone else drew: its place, and what its labels mean."""

from dataclasses import dataclass
from itertools import permutations
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from radiogenomics.core.image import Grid, Image, LabelMap, bounding_box, dice
from radiogenomics.preprocess.resample import resample, resample_labels
from radiogenomics.preprocess.separable import regrid
from radiogenomics.segment.network import Network, tumour_input

SKETCH_MM = 2.0
# Between two readings of a mask's labels, the lead in `Labelling.score` that decides.
CLEAR_LEAD = 0.25
CLOSE_MATCH = 0.75
HOLLOW = 0.12  # of its own volume, which a label for the whole core does not surround
# Enhancement counts from this volume, and it and necrosis from this share of the core.
EVIDENT_ML, EVIDENT_SHARE = 1.0, 0.08

Reading = dict[int, str]  # a region for each of a mask's values


@dataclass(frozen=True)
class Sketch:
    """The network's probabilities after one pass, in voxels of SKETCH_MM."""

    grid: Grid
    whole: np.ndarray
    core: np.ndarray
    enhancing: np.ndarray

    def touched_by(self, mask: np.ndarray) -> np.ndarray:
        """The pieces of the tumour that a mask reaches; it need not outline every focus."""
        pieces, _ = ndimage.label(self.whole > 0.5)
        return np.isin(pieces, np.unique(pieces[mask & (pieces > 0)]))

    def agreement(self, labels: np.ndarray) -> float:
        """A mask's Dice with the tumour or, since some outline no more, with its core.

        Faint oedema escapes the network, so a close match of the core with the other labels counts too.
        """
        mask = labels > 0
        if not (tumour := self.touched_by(mask)).any():
            return 0.0
        core = tumour & (self.core > 0.5)
        inner = (
            [dice(mask & (labels != value), core) for value in np.unique(labels[mask])] if core.any() else []
        )
        return max(dice(mask, tumour), dice(mask, core), *(match for match in inner if match >= CLOSE_MATCH))

    def enhancing_ml(self, within: np.ndarray) -> float:
        """The volume that enhances, or zero if it is too little to be sure of."""
        found, core = (np.count_nonzero(part[within] > 0.5) for part in (self.enhancing, self.core))
        volume = found * self.grid.voxel_ml
        return volume if volume >= EVIDENT_ML and found >= EVIDENT_SHARE * core else 0.0


def sketch_tumour(images: dict[str, Image], brain: LabelMap, closely: bool, network: Network) -> Sketch:
    """`closely` makes the pass at 1 mm, which shows faint and small tumours but takes eight times as long."""
    grid = brain.grid.with_spacing(SKETCH_MM)
    seen = brain.grid.with_spacing(1) if closely else grid
    inside = resample_labels(brain, seen).mask()
    channels = tumour_input({name: resample(image, seen) for name, image in images.items()}, inside)
    found = network(channels) * inside
    return Sketch(grid, *(regrid(found, seen, grid) if closely else found))


class Labelling(NamedTuple):
    """What each value of a mask looks like."""

    likeness: dict[int, dict[str, float]]  # each region's mean probability, scaled down for a small label
    core_kinds: dict[int, str]  # were this value the only one for the core: NET, ET or all of it, TC

    def score(self, reading: Reading) -> float:
        return sum(self.likeness[value][region] for value, region in reading.items())

    def best(self) -> tuple[Reading, bool]:
        """The likeliest reading, and whether it clearly leads every other."""
        values = list(self.likeness)
        regions = ["ED", "TC"] if len(values) == 2 else ["NET", "ED", "ET", *["NET"] * (len(values) - 3)]
        orders = sorted(set(permutations(regions, len(values))))
        readings = [dict(zip(values, order, strict=True)) for order in orders]
        if len(values) == 2:  # or, as is rare, both are core
            readings += [dict(zip(values, order, strict=True)) for order in permutations(["NET", "ET"])]

        def merit(reading: Reading) -> float:
            return self.score(reading) - CLEAR_LEAD * (len(values) == 2 and "ED" not in reading.values())

        first, second, *_ = sorted(readings, key=merit, reverse=True)
        clear = merit(first) - merit(second) >= CLEAR_LEAD
        return {value: self.core_kinds[value] if r == "TC" else r for value, r in first.items()}, clear


def judge_labels(sketch: Sketch, masks: dict[int, np.ndarray]) -> Labelling:
    """The look of each value, given its voxels on the sketch's grid."""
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
        if not sketch.enhancing_ml(mask) or _core_inside_ring(mask, sketch) > HOLLOW * count:
            core_kinds[value] = "NET" if enhancing < core / 2 else "ET"
        else:  # without necrosis the two are the same, and the commoner schemes decide
            core_kinds[value] = "TC" if value == 1 or core - enhancing > EVIDENT_SHARE else "ET"
    return Labelling(likeness, core_kinds)


def _core_inside_ring(mask: np.ndarray, sketch: Sketch) -> int:
    """The voxels of core that a label surrounds but leaves out, as an enhancing rim does its necrosis."""
    box = bounding_box(mask, 4)
    solid = ndimage.binary_fill_holes(ndimage.binary_closing(mask[box], iterations=3))
    return int(np.count_nonzero(solid & ~mask[box] & (sketch.core[box] > 0.5)))
