"""Volumes of the regions, and their ratios."""

import numpy as np

from radiogenomics.core.aligned import AlignedCase
from radiogenomics.core.regions import ED, ET, NET, REGIONS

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
