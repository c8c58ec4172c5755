"""Single slices with outlines and measuring lines, as radiologists look: the patient's right on the left."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from radiogenomics.core.image import LabelMap
from radiogenomics.core.regions import ED, ET, REGIONS
from radiogenomics.features.surgical.survey import Survey
from radiogenomics.report.page import data_uri
from radiogenomics.report.patient.layers import Colour, Overlay
from radiogenomics.report.patient.names import REGION_TITLES
from radiogenomics.report.patient.viewer import jpeg
from radiogenomics.report.qc_picture import LABEL_COLOURS

SAGITTAL, CORONAL, AXIAL = range(3)
PLANE_NAMES = ("Sagittal", "Coronal", "Axial")
# The sequences that show a region best.
DRAWN_ON = {"TC": ("T1Gd", "T2"), "WT": ("FLAIR", "T2")}
OUTLINE_COLOURS = {"TC": LABEL_COLOURS[ET], "WT": LABEL_COLOURS[ED]}


@dataclass(frozen=True)
class Still:
    caption: str
    uri: str
    size: tuple[int, ...]
    sides: str  # the letters at the left and the right edge
    outlines: list[tuple[Colour, str]]  # SVG paths
    lines: list[tuple[str, str]] = field(default_factory=list)  # a style's name, and SVG points


def overview(
    greys: dict[str, np.ndarray], overlays: Sequence[Overlay], centre: tuple[int, ...]
) -> list[Still]:
    """Three planes through the centre: what stands in for the viewer."""
    name = next(iter(greys))
    return [
        _still(f"{PLANE_NAMES[axis]}, {name}", greys[name], axis, centre[axis], overlays)
        for axis in (AXIAL, CORONAL, SAGITTAL)
    ]


def measured(greys: dict[str, np.ndarray], labels: LabelMap, survey: Survey) -> list[Still]:
    """Each region's diameters, and the midline shift, on their slices."""

    def best(*names: str) -> str:
        return next(name for name in (*names, *greys) if name in greys)

    stills, grid = [], labels.grid
    for region, found in survey.diameters.items():
        name, (longest, across) = best(*DRAWN_ON[region]), found.lengths_mm
        caption = f"{REGION_TITLES[region]}: {longest:.0f} \N{MULTIPLICATION SIGN} {across:.0f} mm, on {name}"
        lines = [("measure", line) for line in found.lines]
        outline = Overlay(region, labels.mask(REGIONS[region]), {1: (region, OUTLINE_COLOURS[region])}, 1)
        stills.append(_still(caption, greys[name], AXIAL, found.axial_slice, [outline], lines))

    midline, name = survey.midline, best("T1", "T1Gd")
    shift = grid.to_indices(midline.shift_line)
    level = int(np.clip(round(shift[1, 2]), 0, grid.shape[2] - 1))
    lines = [
        ("ideal", grid.to_indices(midline.ideal)),
        ("course", grid.to_indices(midline.course)),
        ("measure", shift),
    ]
    caption = f"Midline shift: {abs(midline.shift_mm):.0f} mm, on {name}. "
    caption += "Blue should follow the midline; dashed is its ideal place"
    return [*stills, _still(caption, greys[name], AXIAL, level, [], lines)]


def _still(
    caption: str,
    grey: np.ndarray,
    axis: int,
    index: int,
    overlays: Sequence[Overlay],
    lines: Sequence[tuple[str, np.ndarray]] = (),
) -> Still:
    def upright(volume: np.ndarray) -> np.ndarray:
        return np.moveaxis(volume, axis, 0)[index].T[::-1, ::-1]

    pixels = upright(grey)
    size = pixels.shape[::-1]
    outlines = [
        (colour, path)
        for overlay in overlays
        for label, (_, colour) in list(overlay.legend.items())[::-1]
        if (path := _outline(upright(overlay.labels) == label))
    ]
    drawn = [
        (style, " ".join(f"{x:.1f},{y:.1f}" for x, y in np.subtract(size, 0.5) - points[:, :2]))
        for style, points in lines
    ]
    uri = data_uri(jpeg(pixels, 92), "image/jpeg")
    return Still(caption, uri, size, "AP" if axis == SAGITTAL else "RL", outlines, drawn)


def _outline(mask: np.ndarray) -> str:
    upright = np.argwhere(np.diff(mask, axis=1, prepend=False, append=False)).tolist()
    level = np.argwhere(np.diff(mask, axis=0, prepend=False, append=False)).tolist()
    return "".join([*(f"M{x} {y}v1" for y, x in upright), *(f"M{x} {y}h1" for y, x in level)])
