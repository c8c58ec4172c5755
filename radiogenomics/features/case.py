"""Every feature of one aligned case."""

from collections.abc import Iterator

import numpy as np

from radiogenomics.core.aligned import AlignedCase
from radiogenomics.core.image import Box, bounding_box
from radiogenomics.core.regions import MAPS, REFERENCE_MEDIAN, REGIONS, SEQUENCES
from radiogenomics.core.settings.features import FeatureSettings
from radiogenomics.features import filters
from radiogenomics.features.edge import edge_sharpness
from radiogenomics.features.intensity import HISTOGRAM_EDGES, five_bins
from radiogenomics.features.location import locations
from radiogenomics.features.radiomics import Families, columns, image_columns, image_features, shape_features
from radiogenomics.features.region import Region
from radiogenomics.features.shape2d import largest_slice, shape2d
from radiogenomics.features.volume import volumes

VERSION = 1

# A map that covers less of a region than this would describe a different region.
LEAST_COVERAGE = 0.5


@np.errstate(divide="ignore", invalid="ignore")
def measure_case(case: AlignedCase, settings: FeatureSettings) -> dict[str, float]:
    """Features by column name, NaN where undefined. Only the maps' columns vary from case to case."""
    spacing = case.labels.grid.spacing
    tumour = case.labels.mask()
    box = bounding_box(tumour, filters.margin(settings, spacing)) if tumour.any() else (slice(0, 1),) * 3
    labels = case.labels.crop(box)
    masks = {name: labels.mask(REGIONS[name]) for name in REGIONS if name in case.known_regions}
    regions = {name: Region(mask, spacing) for name, mask in masks.items() if mask.any()}

    found = volumes(case) | locations(case)
    axial = largest_slice(masks.get("TC", tumour[box]), tumour[box])
    for name in REGIONS:
        solid = shape_features(regions[name], settings) if name in regions else {}
        flat = shape2d(masks[name][:, :, axial], spacing[0]) if name in masks else {}
        found |= columns("shape", name, solid, settings) | columns("shape2d", name, flat, settings)
    for sequence in (*SEQUENCES, *(name for name in MAPS if name in case.images)):
        found |= _measure_image(case, sequence, box, masks, regions, settings)
    return {name: float(value) for name, value in found.items()}


def _measure_image(
    case: AlignedCase,
    sequence: str,
    box: Box,
    masks: dict[str, np.ndarray],
    regions: dict[str, Region],
    settings: FeatureSettings,
) -> dict[str, float]:
    image = case.images[sequence].data[box] if sequence in case.images else np.nan
    image = np.where(case.brain.data[box] | case.labels.data[box], image, np.nan)
    covered = dict(_covered(regions, masks, np.isfinite(image)))
    if sequence in MAPS:
        settings = settings.model_copy(update={"bin_width": None})
    edges = np.array(HISTOGRAM_EDGES[sequence]) * (_normal_level(case, sequence) / 100)

    found: dict[str, float] = {}
    versions = zip(
        filters.filter_names(settings),
        filters.filtered(image, case.labels.grid.spacing, settings),
        strict=True,
    )
    for name in REGIONS:
        families: Families = {}
        if region := covered.get(name):
            crop = region.cut(image)
            values = crop.ravel()[region.voxels]
            families = image_features(region, image, values, settings)
            families["histogram"] = five_bins(values, edges) if edges[0] > 0 else {}
            # The boundary is the region's own, not that of the part which a map covers.
            whole = regions[name]
            families["edge"] = edge_sharpness(whole, crop if whole is region else whole.cut(image))
        found |= image_columns(f"{name}_{sequence}", families, settings)
        for family in ("histogram", "edge"):
            found |= columns(family, f"{name}_{sequence}", families.get(family, {}), settings)
    for label, version in versions:
        for name in REGIONS:
            families = {}
            if region := covered.get(name):
                families = image_features(region, version, region.cut(version)[region.mask], settings)
            found |= image_columns(f"{name}_{sequence}_{label}", families, settings)
    return found


def _covered(
    regions: dict[str, Region], masks: dict[str, np.ndarray], known: np.ndarray
) -> Iterator[tuple[str, Region]]:
    """The part of each region in which an image is known."""
    for name, region in regions.items():
        part = masks[name] & known
        coverage = np.count_nonzero(part) / len(region.voxels)
        if coverage >= LEAST_COVERAGE:
            yield name, region if coverage == 1 else Region(part, region.spacing)


def _normal_level(case: AlignedCase, sequence: str) -> float:
    """The median of brain outside the tumour. Maps come in many units, so their bins are tied to this."""
    if sequence in SEQUENCES:
        return REFERENCE_MEDIAN
    normal = case.images[sequence].data[case.brain.mask() & ~case.labels.mask()]
    normal = normal[np.isfinite(normal)]
    return float(np.median(normal)) if normal.size else np.nan
