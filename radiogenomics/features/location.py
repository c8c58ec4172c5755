"""Where the tumour lies: its share of each atlas region, and its distance from the ventricles."""

import numpy as np

from radiogenomics.core.aligned import AlignedCase
from radiogenomics.core.image import bounding_box
from radiogenomics.core.regions import ATLAS_REGIONS, REGIONS
from radiogenomics.features.distance import distance_to

SHARE_REGIONS = ("TC", "WT")
DISTANCE_REGIONS = ("TC", "ED", "WT")
NEAREST_VOXELS = 100


def locations(case: AlignedCase) -> dict[str, float]:
    """The location columns; NaN for a region that is empty or unknown."""
    found = {f"location_{r}_{name}_pct": np.nan for r in SHARE_REGIONS for name in ATLAS_REGIONS}
    found |= {f"location_{region}_ventricle_mm": np.nan for region in DISTANCE_REGIONS}
    tumour = case.labels.mask()
    if not tumour.any():
        return found
    ventricles = case.ventricles.mask() & ~tumour
    box = bounding_box(tumour | ventricles, margin=3)
    labels, spacing = case.labels.crop(box), case.labels.grid.spacing
    masks = {
        region: labels.mask(REGIONS[region]) for region in DISTANCE_REGIONS if region in case.known_regions
    }
    masks = {region: mask for region, mask in masks.items() if mask.any()}

    for region in masks.keys() & SHARE_REGIONS:
        places = case.atlas_regions.data[box][masks[region]]
        counts = np.bincount(places, minlength=len(ATLAS_REGIONS) + 1)[1:]
        for name, count in zip(ATLAS_REGIONS, counts, strict=True):
            found[f"location_{region}_{name}_pct"] = 100 * count / counts.sum()
    if ventricles.any():
        to_ventricles = distance_to(ventricles[box], spacing)
        for region, mask in masks.items():
            found[f"location_{region}_ventricle_mm"] = _gap(mask, to_ventricles, spacing)
    return found


def _gap(mask: np.ndarray, to_ventricles: np.ndarray, spacing: np.ndarray) -> float:
    """The mean of the 100 shortest paths from the region through a voxel to the ventricles.

    This is how the published distances are defined. One stray voxel cannot decide it, as it would a minimum.
    """
    # The region's own voxels bound those paths' length, and so the box that holds them.
    longest = _smallest(to_ventricles[mask]).max()
    box = bounding_box(mask & (to_ventricles <= longest), margin=np.ceil(longest / spacing).astype(int) + 2)
    paths = to_ventricles[box] + distance_to(mask[box], spacing)
    return float(_smallest(paths.ravel()).mean(dtype=float))


def _smallest(lengths: np.ndarray) -> np.ndarray:
    count = min(NEAREST_VOXELS, len(lengths))
    return np.sort(np.partition(lengths, count - 1)[:count])
