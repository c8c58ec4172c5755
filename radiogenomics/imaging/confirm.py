"""Whether prepared scans are the sequences that they are named as, and of one head."""

from itertools import combinations

import numpy as np

from radiogenomics.core.case import Quality
from radiogenomics.core.image import Image, LabelMap
from radiogenomics.imaging.engines import Engines
from radiogenomics.preprocess.checks import check_contrasts
from radiogenomics.preprocess.resample import resample
from radiogenomics.preprocess.same_head import VOXEL_MM, fine_structure, likeness
from radiogenomics.preprocess.separable import regrid
from radiogenomics.segment.sequences import OTHER

LEAST_PROBABILITY = 0.1
# Over the first, two scans are of one head. Between them, they are unless the mirror image fits better.
SURE_LIKENESS, LEAST_LIKENESS = 3.5, 2.4


def confirm_scans(images: dict[str, Image], brain: LabelMap, engines: Engines, quality: Quality) -> None:
    """Add a doubt for each scan that the voxels do not bear out."""
    check_contrasts(images, brain, quality)
    outline = Image(brain.data.astype(np.float32), brain.affine)
    for name, image in images.items():
        if name in (found := engines.sequence_probabilities(image, outline)):
            _confirm_name(name, found, quality)
    _confirm_one_head(images, outline, engines, quality)


def _confirm_name(name: str, found: dict[str, float], quality: Quality) -> None:
    quality.measures[f"probability_{name}"] = round(found[name], 3)
    if found[name] < LEAST_PROBABILITY:
        seen = max(found, key=found.__getitem__)
        look = {OTHER: "like none of the four sequences", "T1": "like a T1 without contrast"}
        quality.doubts.append(f"the {name} looks {look.get(seen, f'like a {seen}')}")


def _confirm_one_head(images: dict[str, Image], brain: Image, engines: Engines, quality: Quality) -> None:
    """Each scan must be linked to the anchor, if only through another: a T2 resembles a T1 more than a T1-Gd."""
    grid = brain.grid.with_spacing(VOXEL_MM)
    coarse = {name: Image(regrid(image.data, brain.grid, grid), grid.affine) for name, image in images.items()}
    outline = Image(regrid(brain.data, brain.grid, grid), grid.affine)
    details = {name: fine_structure(image, outline) for name, image in coarse.items()}
    links = {pair: likeness(*map(details.__getitem__, pair)) for pair in combinations(images, 2)}
    links |= {(second, first): score for (first, second), score in links.items()}
    linked = list(images)[:1]
    while pairs := [(a, b) for a, b in links if a in linked and b not in linked and links[a, b] >= 0]:
        partner, name = max(pairs, key=links.__getitem__)
        linked.append(name)
        quality.measures[f"likeness_{name}"] = round(score := links[partner, name], 2)
        if score >= SURE_LIKENESS:
            continue
        flipped = coarse[name].with_data(np.ascontiguousarray(coarse[name].data[::-1]))
        mirror = resample(flipped, grid, engines.coregister(coarse[partner], flipped, True).matrix)
        if likeness(details[partner], fine_structure(mirror, outline)) > max(1.2 * score, LEAST_LIKENESS):
            quality.doubts.append(f"the {name} and the {partner} are mirror images of each other")
        elif score < LEAST_LIKENESS:
            quality.doubts.append(
                f"the {name} and the {partner} differ in their fine structure, so one may be misaligned "
                "or another patient's"
            )
