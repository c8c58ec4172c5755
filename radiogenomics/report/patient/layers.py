"""What the viewer and the still pictures both show: brain-masked grey volumes, and coloured overlays."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from radiogenomics.core.aligned import AlignedCase
from radiogenomics.core.image import Image, LabelMap
from radiogenomics.core.regions import ATLAS_REGIONS, ED, ET, NET
from radiogenomics.core.sequences import MAPS, SEQUENCES
from radiogenomics.features.surgical.survey import Area
from radiogenomics.report.patient.names import area_title, lobe_title
from radiogenomics.report.qc_picture import LABEL_COLOURS, REGION_COLOURS, VENTRICLE_COLOUR

Colour = tuple[int, ...]

TUMOUR_NAMES = {ET: "Enhancing", NET: "Non-enhancing or necrotic", ED: "Oedema"}
# None is a tumour label's colour.
AREA_COLOURS = (
    *((255, 215, 0), (235, 0, 235), (140, 100, 255), (0, 220, 220)),
    *((255, 160, 60), (200, 255, 140), (255, 190, 190), (190, 200, 255)),
)
WHITE_PERCENTILE = 99.8


@dataclass(frozen=True)
class Overlay:
    title: str
    labels: np.ndarray
    legend: Mapping[int, tuple[str, Colour]]
    opacity: float


def grey_volumes(images: dict[str, Image], brain: LabelMap) -> dict[str, np.ndarray]:
    """One byte a voxel, black outside the brain and where nothing is known."""
    volumes = {}
    for name in (name for name in ("T1Gd", *SEQUENCES, *MAPS) if name in images and name not in volumes):
        some = images[name].data[::3, ::3, ::3][brain.data[::3, ::3, ::3] > 0]
        if (known := some[some > 0]).size:
            # Without enhancement the brightest voxels are normal tissue, which should not glare.
            white = max(np.percentile(known, WHITE_PERCENTILE), 1.7 * np.median(known))
            scaled = images[name].data * np.float32(255 / white)
            np.minimum(np.fmax(scaled, 0, out=scaled), 255, out=scaled)
            volumes[name] = scaled.astype(np.uint8) * brain.mask()
    return volumes


def tumour_overlay(labels: LabelMap, known_regions: tuple[str, ...]) -> Overlay:
    names = {label: name for label, name in TUMOUR_NAMES.items() if label != ET or "ET" in known_regions}
    if "NET" not in known_regions:
        names |= {NET: "Core"}
    if "TC" not in known_regions:
        del names[NET]
    if "ED" not in known_regions:
        names = {ED: "Whole tumour"}
    return Overlay("Tumour", labels.data, {n: (name, LABEL_COLOURS[n]) for n, name in names.items()}, 0.45)


def lobe_overlay(case: AlignedCase) -> Overlay:
    legend = {
        n: (lobe_title(name), tuple(REGION_COLOURS[n].tolist())) for n, name in enumerate(ATLAS_REGIONS, 1)
    }
    labels = case.atlas_regions.data * case.brain.mask()
    labels[case.ventricles.mask()] = len(legend) + 1
    return Overlay("Lobes (atlas)", labels, legend | {len(legend) + 1: ("Ventricles", VENTRICLE_COLOUR)}, 0.3)


def area_overlay(title: str, areas: list[Area], shape: tuple[int, ...]) -> Overlay:
    """Where areas overlap, the earlier one is seen."""
    labels, legend = np.zeros(shape, np.uint8), {}
    for number, (area, colour) in enumerate(zip(areas, AREA_COLOURS, strict=False), 1):
        free = area.voxels[labels.ravel()[area.voxels] == 0]
        labels.ravel()[free] = number
        legend[number] = (area_title(area.name), colour)
    return Overlay(title, labels, legend, 0.45)
