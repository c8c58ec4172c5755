"""Diameters and the convex hull of a region's mesh."""

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist

from radiogenomics.features.region import Region

PLANES = ("sagittal", "coronal", "axial")


def hull_measures(region: Region) -> dict[str, float]:
    """Only vertices at the end of their line along an axis can be on the hull, which leaves few."""
    # The mesh's vertices are the centres of the boundary's faces: whole numbers, in half voxels.
    parts = []
    for axis, (first, _) in enumerate(region.faces):
        part = 2 * np.array(np.unravel_index(first, region.mask.shape))
        part[axis] += 1
        parts.append(part)
    vertices = np.hstack(parts)
    ends = [_ends_of_lines(vertices, axis) for axis in range(3)]
    points = vertices.T * (region.spacing / 2)

    hull = ConvexHull(points[ends[0] & ends[1] & ends[2]])
    area, volume = region.area_and_volume
    found = {
        "diameter_mm": pdist(hull.points[hull.vertices]).max(),
        "hull_volume_density": volume / hull.volume,
        "hull_area_density": area / hull.area,
    }
    for axis, plane in enumerate(PLANES):
        outline = np.flatnonzero(ends[axis - 1] & ends[axis - 2])
        found[f"{plane}_diameter_mm"] = _widest_slice(points[outline], vertices[axis, outline])
    return found


def _ends_of_lines(vertices: np.ndarray, axis: int) -> np.ndarray:
    along = vertices[axis]
    line = vertices[axis - 1] * (vertices[axis - 2].max() + 1) + vertices[axis - 2]
    first, last = np.full(line.max() + 1, along.max()), np.zeros(line.max() + 1, along.dtype)
    np.minimum.at(first, line, along)
    np.maximum.at(last, line, along)
    return (along == first[line]) | (along == last[line])


def _widest_slice(points: np.ndarray, slices: np.ndarray) -> float:
    """The longest distance within a slice. A slice's box bounds it, so most slices need no search."""
    order = np.argsort(slices, kind="stable")
    points = points[order]
    bounds = np.append(np.flatnonzero(np.diff(slices[order], prepend=-1)), len(points))
    sides = np.maximum.reduceat(points, bounds[:-1]) - np.minimum.reduceat(points, bounds[:-1])
    diagonals = np.linalg.norm(sides, axis=1)
    widest = 0.0
    for index in np.argsort(-diagonals):
        if diagonals[index] <= widest:
            break
        widest = max(widest, pdist(points[bounds[index] : bounds[index + 1]]).max())
    return widest
