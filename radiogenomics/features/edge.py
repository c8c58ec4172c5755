"""How sharply a region stands out from its surroundings."""

import numpy as np

from radiogenomics.features.region import Region


def edge_sharpness(region: Region, image: np.ndarray) -> dict[str, float]:
    """Mean absolute gradient across the faces of the boundary, by area, where both sides are known."""
    flat = region.cut(image).ravel()
    total = area = 0.0
    for (first, second), spacing in zip(region.faces, region.spacing, strict=True):
        steps = np.abs(flat[first] - flat[second])
        steps = steps[np.isfinite(steps)]
        total += steps.sum(dtype=float) / spacing**2
        area += len(steps) / spacing
    return {"sharpness": total / area} if area else {}
