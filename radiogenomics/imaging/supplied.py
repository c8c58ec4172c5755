"""A second opinion on a supplied mask: which scan it was drawn on, its place, and its label scheme."""

from typing import NamedTuple

import numpy as np

from radiogenomics.core.aligned import SuppliedMask, TumourMask
from radiogenomics.core.case import Quality
from radiogenomics.core.image import LabelMap, bounding_box, dice
from radiogenomics.core.regions import BINARY, ET, SCHEMES, scheme_regions, scheme_with
from radiogenomics.imaging.engines import Engines
from radiogenomics.imaging.prepare import Prepared
from radiogenomics.imaging.tumour import place_mask, scans_on_grid
from radiogenomics.preprocess.resample import resample_labels
from radiogenomics.segment.opinion import CLEAR_LEAD, Labelling, Reading, Sketch, judge_labels

LEAST_AGREEMENT = 0.55
# Between two places for a mask: the lead in agreement that decides, and the Dice at which they are one.
CLEAR_GAIN, SAME_PLACE = 0.04, 0.85
MOST_VALUES_JUDGED = 5
ADVICE = "check the mask, and give --label-scheme"


class Proposal(NamedTuple):
    """What is said of a mask, outside its own file."""

    name: str
    scan: str | None = None  # the sequence that it was drawn on
    cohort_scheme: str | None = None  # what the scans of the cohort's other masks show


def take_supplied(
    mask: SuppliedMask, proposal: Proposal, prepared: Prepared, engines: Engines, quality: Quality
) -> TumourMask:
    """The mask on the anchor's grid, moved and read as the scans show that it must be."""
    if not mask.values:
        return place_mask(mask, proposal.name, prepared, quality)
    for closely in (False, True):  # a mask is doubted only after a close look
        sketch, said = engines.sketch_tumour(prepared.images, prepared.brain, closely), Quality()
        scan, codes = _find_scan(mask.codes, proposal, prepared, sketch, said)
        if is_placed := _lies_on_tumour(codes, sketch, said):
            break
    quality.update(said)
    read: TumourMask = mask
    if is_placed and mask.scheme != BINARY:
        scheme = _find_scheme(mask, codes, proposal, sketch, "T1Gd" in prepared.images, quality)
        read = mask if scheme == mask.scheme else mask.read_as(scheme)
        quality.measures["label_scheme"] = scheme
    placed = place_mask(read, proposal.name, prepared, quality, scan)
    if "ET" in placed.known_regions and "T1Gd" in prepared.images:
        drawn = np.count_nonzero(placed.labels.data == ET) * placed.labels.grid.voxel_ml
        if drawn < (seen := sketch.enhancing_ml(sketch.touched_by(codes > 0))) / 5:
            quality.doubts.append(
                f"about {seen:.0f} ml of the tumour enhances, but ET is {drawn:.1f} ml: {ADVICE}"
            )
    return placed


def _find_scan(
    codes: LabelMap, proposal: Proposal, prepared: Prepared, sketch: Sketch, quality: Quality
) -> tuple[str, np.ndarray]:
    """The scan that the mask moves with, and its codes on the sketch's grid."""
    stated = proposal.scan if proposal.scan in prepared.to_scans else None
    scans = [*filter(None, [stated]), *(scans_on_grid(codes.grid, prepared) or prepared.to_scans)]
    drawn, places = codes.crop(bounding_box(codes.data, 1)), dict[str, np.ndarray]()
    for scan in scans:
        if not any(np.array_equal(prepared.to_scans[scan], prepared.to_scans[other]) for other in places):
            places[scan] = resample_labels(drawn, sketch.grid, prepared.to_scans[scan]).data
    first, *others = places
    fits = {scan: sketch.agreement(place) for scan, place in places.items()} if others else {first: 1.0}
    best, gain = max(fits, key=fits.__getitem__), max(fits.values()) - fits[first]
    chosen = best if gain > CLEAR_GAIN and not stated else first
    rivals = [
        scan
        for scan, place in places.items()
        if dice(place > 0, places[chosen] > 0) < SAME_PLACE
        and fits[scan] - fits[chosen] > (CLEAR_GAIN if stated else -CLEAR_GAIN)
    ]
    if rivals and fits[best] >= LEAST_AGREEMENT:
        quality.doubts.append(
            f"the head moved between scans, and {proposal.name} was taken as drawn on the {chosen} but may "
            f"be on the {rivals[0]}: say which in a manifest's mask_scan"
        )
    elif chosen != first:
        quality.notes.append(f"{proposal.name} fits the {chosen}, and was moved with it")
    quality.measures["mask_scan"] = chosen
    return chosen, places[chosen]


def _lies_on_tumour(mask: np.ndarray, sketch: Sketch, quality: Quality) -> bool:
    agreement, mirrored = sketch.agreement(mask), sketch.agreement(mask[::-1])
    quality.measures["mask_agreement"] = round(agreement, 3)
    if is_mirrored := mirrored > max(agreement + CLEAR_GAIN, LEAST_AGREEMENT):
        quality.doubts.append("the mask fits the tumour better when it is mirrored left to right")
    elif agreement < LEAST_AGREEMENT:
        quality.doubts.append(
            f"the mask does not fit the tumour that the scans show (Dice {agreement:.2f}, below "
            f"{LEAST_AGREEMENT}), and may be another patient's"
        )
    return agreement >= LEAST_AGREEMENT and not is_mirrored


def _find_scheme(
    mask: SuppliedMask,
    codes: np.ndarray,
    proposal: Proposal,
    sketch: Sketch,
    has_contrast: bool,
    quality: Quality,
) -> str:
    """The proposed scheme, unless the scans clearly show another. They never overrule a stated one."""
    values = [int(value) for value in mask.values]

    def reading(scheme: str) -> Reading:
        return {value: region for value, region in scheme_regions(scheme).items() if value in values}

    if not (is_stated := mask.basis == "stated"):
        quality.measures["label_values"] = " ".join(map(str, values))
    judged = [value for value, region in reading(mask.scheme).items() if region != "none"]
    if not 0 < len(judged) <= MOST_VALUES_JUDGED:
        return mask.scheme
    looks = judge_labels(sketch, {value: codes == values.index(value) + 1 for value in sorted(judged)})
    best, clear = looks.best()
    seen = scheme_with(best)
    # An ET of zero is too weighty to infer, and beside a 3 a 4 may be a resection cavity.
    clear &= has_contrast and not is_stated and bool({"ET", "TC"} & set(best.values())) and len(best) > 1
    clear &= seen in SCHEMES or not {3, 4} <= best.keys()
    if clear:
        quality.measures["label_scheme_seen"] = seen

    def fits(scheme: str) -> bool:
        proposed = {value: region for value, region in reading(scheme).items() if value in best}
        return proposed.keys() == best.keys() and _fits(proposed, best, looks, has_contrast)

    if (shared := proposal.cohort_scheme) and not is_stated and fits(shared):
        quality.notes.append(f"{proposal.name} was read as {_shown(shared)}, like the cohort's others")
        return shared
    if mask.basis != "guess" and fits(mask.scheme):
        return mask.scheme
    if clear:
        quality.notes.append(f"{proposal.name} was read as {_shown(seen)}, which the scans show")
        return seen
    if mask.basis == "guess":
        quality.doubts.append(f"the labels of {proposal.name} were guessed to be {_shown(seen)}: {ADVICE}")
        return seen
    quality.doubts.append(
        f"{proposal.name} was read as {_shown(mask.scheme)}, but looks like {_shown(seen)}: {ADVICE}"
    )
    return mask.scheme


def _fits(proposed: Reading, best: Reading, looks: Labelling, has_contrast: bool) -> bool:
    """Whether the scans say nothing against a reading."""
    if len(best) == 2 and "ED" in best.values() and _cores(best) == _cores(proposed):
        # Which part of the core a label holds is less sure than that it is core.
        return not has_contrast or "NET" not in proposed.values() or "NET" in best.values()
    if not has_contrast:
        best, proposed = _cores(best), _cores(proposed)
    return looks.score(best) - looks.score(proposed) < CLEAR_LEAD / 2


def _cores(reading: Reading) -> Reading:
    return {value: "ED" if region == "ED" else "TC" for value, region in reading.items()}


def _shown(scheme: str) -> str:
    return f"{scheme} ({SCHEMES[scheme]})" if scheme in SCHEMES else scheme
