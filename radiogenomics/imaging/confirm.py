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
from radiogenomics.segment.sequences import CLASSES, OTHER, enhances_more

LEAST_PROBABILITY = 0.1
CLEAR_ENHANCEMENT = 0.2
_IN_WORDS = {OTHER: "none of the four sequences", "T1": "a T1 without contrast"}
# Over the first, two scans are of one head. Between them, they are unless the mirror image fits better.
LIKENESS_LIMITS = (8.0, 3.0)
FLAIR_LIKENESS_LIMITS = (4.0, 2.4)  # it shows less of the folds


def confirm_scans(images: dict[str, Image], brain: LabelMap, engines: Engines, quality: Quality) -> None:
    """Add a doubt for each scan that the voxels do not bear out."""
    check_contrasts(images, brain, quality)
    outline = Image(brain.data.astype(np.float32), brain.affine)
    # `strip_skull` gives a scan no name.
    looks = {
        name: engines.sequence_probabilities(images[name], outline) for name in images if name in CLASSES
    }
    for name, found in looks.items():
        quality.measures[f"probability_{name}"] = round(found[name], 3)
        adds_contrast = name == "T1Gd" and float(quality.measures.get("enhancement", 0)) >= CLEAR_ENHANCEMENT
        if found[name] < LEAST_PROBABILITY and not (adds_contrast and enhances_more(found, looks["T1"])):
            seen = max(found, key=found.__getitem__)
            quality.doubts.append(f"the {name} looks like {_IN_WORDS.get(seen, f'a {seen}')}")
    _confirm_one_head(images, outline, engines, quality)


def _confirm_one_head(images: dict[str, Image], brain: Image, engines: Engines, quality: Quality) -> None:
    """Each scan must resemble the anchor, or another scan that does."""
    if len(images) < 2:
        return
    grid = brain.grid.with_spacing(VOXEL_MM)
    coarse = {
        name: Image(regrid(image.data, brain.grid, grid), grid.affine) for name, image in images.items()
    }
    outline = Image(regrid(brain.data, brain.grid, grid), grid.affine)
    details = {name: fine_structure(image, outline) for name, image in coarse.items()}
    links = {pair: likeness(*map(details.__getitem__, pair)) for pair in combinations(images, 2)}
    links |= {(second, first): score for (first, second), score in links.items()}
    linked = list(images)[:1]
    while pairs := [(a, b) for a, b in links if a in linked and b not in linked and links[a, b] >= 0]:
        partner, name = max(pairs, key=links.__getitem__)
        linked.append(name)
        quality.measures[f"likeness_{name}"] = round(score := links[partner, name], 2)
        sure, least = FLAIR_LIKENESS_LIMITS if "FLAIR" in (name, partner) else LIKENESS_LIMITS
        if score >= sure:
            continue
        flipped = coarse[name].with_data(np.ascontiguousarray(coarse[name].data[::-1]))
        mirror = resample(flipped, grid, engines.coregister(coarse[partner], flipped, True).matrix)
        if likeness(details[partner], fine_structure(mirror, outline)) > max(1.2 * score, least):
            quality.doubts.append(f"the {name} and the {partner} are mirror images of each other")
        elif score < least:
            quality.doubts.append(
                f"the {name} and the {partner} differ in their fine structure, so one may be misaligned "
                "or another patient's"
            )
