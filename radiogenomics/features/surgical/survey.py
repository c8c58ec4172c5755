"""Every surgical measure of one case, with what a page needs to draw them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from radiogenomics.core.aligned import AlignedCase
from radiogenomics.core.image import Grid, LabelMap
from radiogenomics.core.regions import REGIONS
from radiogenomics.features.distance import gap_to
from radiogenomics.features.surgical import catalogue
from radiogenomics.features.surgical.diameters import Diameters, Foci, find_foci, largest_diameters
from radiogenomics.features.surgical.midline import Midline, find_midline, sidedness
from radiogenomics.preprocess.atlas_warp import AtlasWarp
from radiogenomics.preprocess.resample import sample

# The ventricle's wall and one voxel of partial volume lie between a tumour and the fluid that it touches.
CONTACT_MM = 2
HIDDEN_SHARE = 0.1


@dataclass(frozen=True)
class Area:
    name: str
    voxels: np.ndarray  # flat indices on the working grid; none if the scan does not reach it


@dataclass(frozen=True)
class Survey:
    columns: dict[str, float]  # the same names for every case; NaN for a region that is empty or unknown
    diameters: dict[str, Diameters]  # by region, the core first; only for regions that the case has
    foci: dict[str, Foci]
    midline: Midline
    midline_hidden: bool  # by the tumour, inside which the registration sees nothing
    areas: list[Area]


def survey_case(case: AlignedCase, warp: AtlasWarp, areas: list[Area]) -> Survey:
    grid = case.labels.grid
    spacing = float(grid.spacing.mean())
    # Whatever the atlas expects beyond the brain or the scan is not there to be near.
    brain = case.brain.mask().ravel()
    areas = [Area(area.name, area.voxels[brain[area.voxels]]) for area in areas]
    landmarks = {"depth_mm": ~brain, "ventricle_mm": case.ventricles.mask().ravel()}
    tumour = np.flatnonzero(case.labels.mask())
    in_atlas = warp.to_atlas(grid.to_world(np.column_stack(np.unravel_index(tumour, grid.shape))))

    names = [name for name, _, _ in catalogue.MEASURES]
    names += [f"{area.name}_{unit}" for area in areas for unit in ("mm", "ml")]
    columns: dict[str, float] = {}
    diameters, foci = {}, {}
    for region in catalogue.REGIONS:
        mask, found = case.labels.mask(REGIONS[region]), dict.fromkeys(names, np.nan)
        if region in case.known_regions and mask.any():
            diameters[region], foci[region] = largest_diameters(mask, spacing), find_foci(mask, spacing)
            places = in_atlas[mask.ravel()[tumour]]
            found |= _size(diameters[region], foci[region]) | sidedness(places[:, 0], grid.voxel_ml)
            found |= {f"centre_{axis}_mm": places[:, index].mean() for index, axis in enumerate("xyz")}
            found |= _nearness(mask, landmarks, areas, spacing)
        columns |= {f"surgical_{region}_{name}": float(value) for name, value in found.items()}
    midline = find_midline(warp)
    hidden = sample(case.labels.mask(), grid.to_indices(midline.septum).T).mean() > HIDDEN_SHARE
    columns[catalogue.SHIFT] = abs(midline.shift_mm)
    return Survey(columns, diameters, foci, midline, bool(hidden), areas)


def _size(diameters: Diameters, foci: Foci) -> dict[str, float]:
    longest, across = diameters.lengths_mm
    return {
        "diameter_mm": longest,
        "perpendicular_mm": across,
        "diameter_product_mm2": longest * across,
        "foci": len(foci.volumes_ml),
        "largest_focus_pct": 100 * foci.volumes_ml[0] / foci.volumes_ml.sum(),
        "foci_gap_mm": foci.widest_gap_mm,
    }


def _nearness(
    mask: np.ndarray, landmarks: dict[str, np.ndarray], areas: list[Area], spacing: float
) -> dict[str, float]:
    gaps = gap_to(mask, spacing).ravel()
    found = {name: gaps.min(where=where, initial=np.inf) for name, where in landmarks.items() if where.any()}
    if "ventricle_mm" in found:
        found["ventricle_contact"] = found["ventricle_mm"] <= CONTACT_MM + 1e-3
    for area in areas:
        if len(area.voxels):
            found[f"{area.name}_mm"] = gaps[area.voxels].min()
            found[f"{area.name}_ml"] = np.count_nonzero(mask.ravel()[area.voxels]) * spacing**3 / 1000
    return found


MAPS_AT_ONCE = 8  # a tract atlas has a map for each tract, too many to hold together


def place_areas(maps: Iterable[tuple[Sequence[str], LabelMap]], warp: AtlasWarp, grid: Grid) -> list[Area]:
    """Each map comes with the names of its labels 1, 2 and so on. All share one grid."""
    areas, remaining = [], iter(maps)
    while batch := list(islice(remaining, MAPS_AT_ONCE)):
        for (names, _), pulled in zip(batch, warp.pull([labels for _, labels in batch], grid), strict=True):
            voxels = np.flatnonzero(pulled.data > 0)
            labels = pulled.data.ravel()[voxels]
            ends = np.bincount(labels, minlength=len(names) + 1).cumsum()
            parts = np.split(voxels[np.argsort(labels, kind="stable")], ends[1:-1])
            areas += [Area(name, part) for name, part in zip(names, parts, strict=True)]
    return areas
