"""Shape in three dimensions."""

from itertools import combinations

import numpy as np

from radiogenomics.features.region import Region


def shape(region: Region) -> dict[str, float]:
    """IBSI's morphology, but for what needs the convex hull or an image."""
    area, volume = region.area_and_volume
    count = len(region.voxels)
    sphericity = np.cbrt(36 * np.pi * volume**2) / area
    x, y, z = (np.array(region.mask.shape) - 2) * region.spacing
    found = {
        "surface_area_mm2": area,
        "sphericity": sphericity,
        "mesh_volume_mm3": volume,
        "voxel_volume_mm3": count * region.spacing.prod(),
        "surface_to_volume": area / volume,
        "compactness_1": sphericity**1.5 / (6 * np.pi),
        "compactness_2": sphericity**3,
        "spherical_disproportion": 1 / sphericity,
        "asphericity": 1 / sphericity - 1,
        "box_volume_density": volume / (x * y * z),
        "box_area_density": area / (2 * (x * y + y * z + z * x)),
    }
    if count == 1:
        return found
    variances = np.linalg.eigvalsh(_covariance(region))
    least, minor, major = 4 * np.sqrt(np.where(variances > 1e-12 * variances[-1], variances, 0))
    found |= {
        "major_axis_mm": major,
        "minor_axis_mm": minor,
        "least_axis_mm": least,
        "elongation": minor / major,
        "flatness": least / major,
    }
    if least > 0:
        found["ellipsoid_volume_density"] = volume / (np.pi * major * minor * least / 6)
        found["ellipsoid_area_density"] = area / _ellipsoid_area(major / 2, minor / 2, least / 2)
    return found


def _covariance(region: Region) -> np.ndarray:
    """The sample covariance of the voxel centres, from the mask's three projections."""
    count = len(region.voxels)
    covariance = np.empty((3, 3))
    for first, second in combinations(range(3), 2):
        plane = np.einsum(region.mask.view(np.uint8), [0, 1, 2], [first, second], dtype=np.int32) / count
        rows, columns = plane.sum(axis=1), plane.sum(axis=0)
        u, v = (np.arange(len(shares)) - shares @ np.arange(len(shares)) for shares in (rows, columns))
        covariance[first, first], covariance[second, second] = rows @ u**2, columns @ v**2
        covariance[first, second] = covariance[second, first] = u @ plane @ v
    return covariance * count / (count - 1) * np.outer(region.spacing, region.spacing)


def _ellipsoid_area(a: float, b: float, c: float) -> float:
    """The sum of IBSI's Legendre series, as an integral. Unless a = b, it is below the geometric area."""
    steps = (np.arange(48) + 0.5) * np.pi / 96
    sine, turn = np.sin(steps)[:, None], np.cos(steps) ** 2
    lengths = np.sqrt(sine**2 * (turn * b**2 + (1 - turn) * c**2) / a**2 + 1 - sine**2)
    return 4 * np.pi * a * b * (lengths * sine).mean() / sine.mean()
