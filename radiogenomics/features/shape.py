"""A region's shape: in three dimensions, and in its largest slices as the paper measures it."""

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


def largest_slice(core: np.ndarray, whole: np.ndarray) -> int:
    """The axial slice with the most core. The whole tumour breaks ties, and decides if there is no core."""
    return int(np.lexsort((whole.sum(axis=(0, 1)), core.sum(axis=(0, 1))))[-1])


def shape2d(mask: np.ndarray, spacing: float) -> dict[str, float]:
    """The paper's morphology of a slice of square pixels."""
    pixels = np.argwhere(mask)
    found = {"area_mm2": len(pixels) * spacing**2}
    if len(pixels) < 2:
        return found
    pixels -= pixels.min(axis=0)
    minor, major = 4 * np.sqrt(np.maximum(np.linalg.eigvalsh(np.cov(pixels.T, bias=True)), 0))
    return found | {
        "perimeter_mm": _perimeter(mask) * spacing,
        "extent": len(pixels) / (pixels.max(axis=0) + 1).prod(),
        "solidity": len(pixels) / _pixels_in_hull(pixels),
        "major_axis_mm": major * spacing,
        "minor_axis_mm": minor * spacing,
        "eccentricity": np.sqrt(1 - (minor / major) ** 2),
    }


def _perimeter(mask: np.ndarray) -> float:
    """Length of the marching-squares contour, holes included."""
    padded = np.pad(mask, 1).view(np.uint8)
    a, b, c, d = padded[:-1, :-1], padded[:-1, 1:], padded[1:, :-1], padded[1:, 1:]
    inside = a + b + c + d
    corners = np.count_nonzero(inside % 2) + 2 * np.count_nonzero((inside == 2) & (a == d))
    return np.count_nonzero((inside == 2) & (a != d)) + corners * 0.5**0.5


def _pixels_in_hull(pixels: np.ndarray) -> int:
    """Pixel centres within the convex hull of the midpoints of the pixels' sides."""
    sides = (2 * pixels[:, None] + [(1, 0), (-1, 0), (0, 1), (0, -1)]).reshape(-1, 2) + 1
    rows = np.arange(1, sides[:, 0].max(), 2)
    upper = _envelope(sides, rows)
    lower = -_envelope(sides * [1, -1], rows)
    return int((np.floor((upper - 1) / 2 + 1e-9) - np.ceil((lower - 1) / 2 - 1e-9) + 1).sum())


def _envelope(points: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The height of the points' upper convex hull in each of these rows."""
    heights = np.full(points[:, 0].max() + 1, -np.inf)
    np.maximum.at(heights, points[:, 0], points[:, 1].astype(float))
    chain: list[tuple[int, float]] = []
    for x, y in enumerate(heights.tolist()):
        if y > -np.inf:
            while len(chain) > 1:
                (x0, y0), (x1, y1) = chain[-2:]
                if (y1 - y0) * (x - x0) > (y - y0) * (x1 - x0):
                    break
                chain.pop()
            chain.append((x, y))
    return np.interp(rows, *np.transpose(chain))
