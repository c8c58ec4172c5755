"""Diameters and the convex hull of a region's mesh."""

import numpy as np
from numba import njit
from scipy.spatial import ConvexHull

from radiogenomics.features.region import Region

PLANES = ("sagittal", "coronal", "axial")


def hull_measures(region: Region) -> dict[str, float]:
    """The largest diameter, in 3D and in each plane, and the region's volume and area over its hull's."""
    # A corner of the hull is a corner of its slice's outline in all three planes, which leaves few to try.
    # The mesh's vertices are the centres of the boundary's faces: whole numbers, in half voxels.
    parts = []
    for axis, (first, _) in enumerate(region.faces):
        rows, z = np.divmod(first.astype(np.int32), np.int32(region.mask.shape[2]))
        part = 2 * np.array([*np.divmod(rows, np.int32(region.mask.shape[1])), z])
        part[axis] += 1
        parts.append(part)
    vertices = np.hstack(parts)
    half, sizes = region.spacing / 2, 2 * np.array(region.mask.shape)

    found = {}
    votes = np.zeros(vertices.shape[1], np.uint8)
    for axis, plane in enumerate(PLANES):
        ends = np.full((sizes[axis], 2, sizes[axis - 1]), -1, np.int32)
        outline = ends.ravel()[: _outlines(vertices[axis], vertices[axis - 1], vertices[axis - 2], ends)]
        votes[outline] += 1
        points = np.multiply(vertices[:, outline].T, half, order="C")
        found[f"{plane}_diameter_mm"] = _longest(points, vertices[axis, outline])
    hull = ConvexHull(vertices[:, votes == 3].T * half)
    area, volume = region.area_and_volume
    return found | {
        "diameter_mm": _longest(hull.points[hull.vertices], np.zeros(len(hull.vertices), np.int32)),
        "hull_volume_density": volume / hull.volume,
        "hull_area_density": area / hull.area,
    }


@njit(cache=True)
def _outlines(slices: np.ndarray, rows: np.ndarray, columns: np.ndarray, ends: np.ndarray) -> int:
    """Fill the start of `ends` with the corners of each slice's convex outline, and return their number."""
    for point in range(len(slices)):
        for side in range(2):
            held = ends[slices[point], side, rows[point]]
            if held < 0 or (columns[point] < columns[held]) == side:
                ends[slices[point], side, rows[point]] = point
    # Andrew's monotone chain, along the upper ends of the rows and then the lower ones.
    chain, count = ends.reshape(-1), 0
    for index in range(len(ends)):
        for side in range(2):
            start = count
            for row in range(ends.shape[2]):
                point = ends[index, side, row]
                if point < 0:
                    continue
                while count - start > 1:
                    a, b = chain[count - 2], chain[count - 1]
                    turn = (columns[b] - columns[a]) * (row - rows[a])
                    turn -= (columns[point] - columns[a]) * (rows[b] - rows[a])
                    if turn * (1 - 2 * side) > 0:
                        break
                    count -= 1
                chain[count] = point
                count += 1
    return count


@njit(cache=True, fastmath=True)
def _longest(points: np.ndarray, groups: np.ndarray) -> float:
    """The longest distance between two points of one group. Each group's points follow one another."""
    longest, start = 0.0, 0
    for i in range(len(points)):
        if groups[i] != groups[start]:
            start = i
        for j in range(start, i):
            x, y, z = points[i, 0] - points[j, 0], points[i, 1] - points[j, 1], points[i, 2] - points[j, 2]
            longest = max(longest, x * x + y * y + z * z)
    return longest**0.5
