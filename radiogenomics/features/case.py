"""Every feature of one aligned case."""

from collections.abc import Iterator

import numpy as np

from radiogenomics.core.aligned import AlignedCase
from radiogenomics.core.image import Box, bounding_box
from radiogenomics.core.regions import ED, ET, NET, REFERENCE_MEDIAN, REGIONS
from radiogenomics.core.sequences import KINDS, MAPS, SEQUENCES
from radiogenomics.core.settings import FeatureSettings
from radiogenomics.features import filters
from radiogenomics.features.families import Sample, columns, image_columns, shape_features
from radiogenomics.features.intensity import edge_sharpness, five_bins
from radiogenomics.features.location import locations
from radiogenomics.features.pyradiomics import Pyradiomics
from radiogenomics.features.region import Region
from radiogenomics.features.shape import largest_slice, shape2d

# An image that covers less of a region than this would describe a different region.
LEAST_COVERAGE = 0.5


@np.errstate(divide="ignore", invalid="ignore")
def case_features(case: AlignedCase, settings: FeatureSettings) -> dict[str, float]:
    """Features by column name, NaN where undefined. Only the maps' columns vary from case to case."""
    found = volumes(case) | locations(case)
    found |= (
        _measure_with_pyradiomics(case, settings.pyradiomics)
        if settings.pyradiomics
        else _radiomics(case, settings)
    )
    return {name: float(value) for name, value in found.items()}


def _radiomics(case: AlignedCase, settings: FeatureSettings) -> dict[str, float]:
    spacing = case.labels.grid.spacing
    tumour = case.labels.mask()
    box = bounding_box(tumour, filters.margin(settings, spacing)) if tumour.any() else (slice(0, 1),) * 3
    labels = case.labels.crop(box)
    masks = {name: labels.mask(REGIONS[name]) for name in REGIONS if name in case.known_regions}
    regions = {name: Region(mask, spacing) for name, mask in masks.items() if mask.any()}

    found: dict[str, float] = {}
    axial = largest_slice(masks.get("TC", tumour[box]), tumour[box])
    for name in REGIONS:
        solid = shape_features(regions[name], settings) if name in regions else {}
        flat = shape2d(masks[name][:, :, axial], spacing[0]) if name in masks else {}
        found |= columns("shape", name, solid, settings) | columns("shape2d", name, flat, settings)
    for sequence in _sequences(case):
        found |= _measure_image(case, sequence, box, masks, regions, settings)
    return found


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
    edges = np.array(KINDS[sequence].histogram_edges) * (_normal_level(case, sequence) / 100)

    found: dict[str, float] = {}
    for label, version in filters.versions(image, case.labels.grid.spacing, settings):
        for name in REGIONS:
            sample = Sample(covered[name], version, settings) if name in covered else None
            found |= image_columns("_".join(filter(None, (name, sequence, label))), sample, settings)
    for name in REGIONS:
        bins = five_bins(covered[name].values(image), edges) if name in covered and edges[0] > 0 else {}
        edge = edge_sharpness(regions[name], image) if name in covered else {}
        found |= columns("histogram", f"{name}_{sequence}", bins, settings)
        found |= columns("edge", f"{name}_{sequence}", edge, settings)
    return found


def _measure_with_pyradiomics(case: AlignedCase, parameters: str) -> dict[str, float]:
    """It sees each whole image, on DICOM's LPS axes, with zero for unknown voxels."""
    engine, spacing = Pyradiomics(parameters), case.labels.grid.spacing
    found: dict[str, dict[str, float]] = {}
    for sequence in _sequences(case):
        for name, labels in REGIONS.items():
            found[f"{name}_{sequence}"] = {}
            if sequence in case.images and name in case.known_regions:
                image, whole = case.images[sequence].data[::-1, ::-1], case.labels.mask(labels)[::-1, ::-1]
                part = whole & np.isfinite(image)
                if part.any() and part.sum() >= LEAST_COVERAGE * whole.sum():
                    found[f"{name}_{sequence}"] = engine.measure(np.nan_to_num(image), part, spacing)
    names = dict.fromkeys(name for values in found.values() for name in values)
    return {
        f"pyradiomics_{where}_{name}": values.get(name, np.nan)
        for where, values in found.items()
        for name in names
    }


def _sequences(case: AlignedCase) -> list[str]:
    return [*SEQUENCES, *(name for name in MAPS if name in case.images)]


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


PARTS = (*REGIONS, "brain")
RATIOS = tuple((part, whole) for index, part in enumerate(PARTS) for whole in PARTS[index + 1 :])


def volumes(case: AlignedCase) -> dict[str, float]:
    """Voxel counts of the segmentation as stored, times its voxel volume. A ratio over zero is NaN."""
    stored = case.stored_labels
    counts = {label: np.count_nonzero(stored.data == label) for label in (NET, ED, ET)}
    ml = {
        region: sum(counts[label] for label in labels) * stored.grid.voxel_ml
        if region in case.known_regions
        else np.nan
        for region, labels in REGIONS.items()
    }
    ml["brain"] = np.count_nonzero(case.brain.data) * case.brain.grid.voxel_ml
    found = {f"volume_{part}_ml": ml[part] for part in PARTS}
    return found | {f"volume_{a}_over_{b}": ml[a] / ml[b] if ml[b] > 0 else np.nan for a, b in RATIOS}
