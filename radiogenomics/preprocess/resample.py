"""Moving images and labels between grids, through world coordinates."""

import numpy as np
from numba import njit

from radiogenomics.core.image import SAME_GRID_MM, Grid, Image, LabelMap, Volume


def resample(image: Image, grid: Grid, matrix: np.ndarray | None = None, fill: float = 0.0) -> Image:
    """Interpolate linearly onto a grid. `matrix` takes the grid's world to the image's."""
    to_source = _voxel_matrix(image, grid, matrix)
    if (copied := _copy_if_aligned(image.data, to_source, grid.shape, fill)) is not None:
        return Image(copied.astype(np.float32, copy=False), grid.affine)
    values = np.empty(grid.shape, np.float32)
    _resample(np.ascontiguousarray(image.data, np.float32), to_source, float(fill), values)
    return Image(values, grid.affine)


def resample_labels(labels: LabelMap, grid: Grid, matrix: np.ndarray | None = None) -> LabelMap:
    """Give each voxel the label with the largest linear weight, which leaves no staircase on thick slices."""
    to_source = _voxel_matrix(labels, grid, matrix)
    if (copied := _copy_if_aligned(labels.data, to_source, grid.shape, 0)) is not None:
        return LabelMap(copied.astype(np.uint8, copy=False), grid.affine)
    values = np.empty(grid.shape, np.uint8)
    _resample_labels(np.ascontiguousarray(labels.data, np.uint8), to_source, values)
    return LabelMap(values, grid.affine)


def sample(data: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Interpolate linearly at fractional indices of shape (3, ...). Beyond an edge, the edge continues."""
    flat = np.ascontiguousarray(indices, np.float32).reshape(3, -1)
    values = np.empty(flat.shape[1], np.float32)
    _sample(np.ascontiguousarray(data, np.float32), flat, values)
    return values.reshape(indices.shape[1:])


def _voxel_matrix(source: Volume, grid: Grid, matrix: np.ndarray | None) -> np.ndarray:
    """From the grid's indices to the source's; whole numbers if the two differ only by header rounding."""
    exact = np.linalg.inv(source.affine) @ (grid.affine if matrix is None else matrix @ grid.affine)
    whole = np.round(exact)
    drift = np.abs(exact - whole)[:3] @ [*grid.shape, 1] * source.grid.spacing
    return whole if drift.max() < SAME_GRID_MM else exact


def _copy_if_aligned(
    data: np.ndarray, to_source: np.ndarray, shape: tuple[int, ...], fill: float
) -> np.ndarray | None:
    """Where two grids differ only by axis order, direction and extent, voxels are copied untouched."""
    turn = to_source[:3, :3]
    if not np.array_equal(to_source, np.round(to_source)) or not np.array_equal(turn @ turn.T, np.eye(3)):
        return None
    axes = np.abs(turn).argmax(axis=0)
    view, targets, sources = data.transpose(axes), [], []
    for axis, source_axis in enumerate(axes):
        start, size = int(to_source[source_axis, 3]), view.shape[axis]
        if turn[source_axis, axis] < 0:
            view, start = np.flip(view, axis), size - 1 - start
        low = max(-start, 0)
        high = max(min(shape[axis], size - start), low)
        targets.append(slice(low, high))
        sources.append(slice(low + start, high + start))
    copied = np.full(shape, fill, data.dtype)
    copied[tuple(targets)] = view[tuple(sources)]
    return copied


@njit(cache=True)
def neighbours(position: float, size: int) -> tuple[int, int, float]:
    """The indices on either side of a position, and the weight of the upper one."""
    position = min(max(position, 0.0), size - 1.0)
    low = int(position)
    return low, min(low + 1, size - 1), position - low


@njit(cache=True)
def is_inside(shape: tuple[int, ...], x: float, y: float, z: float) -> bool:
    return -0.5 <= x <= shape[0] - 0.5 and -0.5 <= y <= shape[1] - 0.5 and -0.5 <= z <= shape[2] - 0.5


@njit(cache=True)
def apply(matrix: np.ndarray, i: float, j: float, k: float) -> tuple[float, float, float]:
    return (
        matrix[0, 0] * i + matrix[0, 1] * j + matrix[0, 2] * k + matrix[0, 3],
        matrix[1, 0] * i + matrix[1, 1] * j + matrix[1, 2] * k + matrix[1, 3],
        matrix[2, 0] * i + matrix[2, 1] * j + matrix[2, 2] * k + matrix[2, 3],
    )


@njit(cache=True, fastmath={"contract"}, inline="always")
def interpolate(data: np.ndarray, x: float, y: float, z: float) -> float:
    x0, x1, u = neighbours(x, data.shape[0])
    y0, y1, v = neighbours(y, data.shape[1])
    z0, z1, w = neighbours(z, data.shape[2])
    near = (data[x0, y0, z0] * (1 - w) + data[x0, y0, z1] * w) * (1 - v)
    near += (data[x0, y1, z0] * (1 - w) + data[x0, y1, z1] * w) * v
    far = (data[x1, y0, z0] * (1 - w) + data[x1, y0, z1] * w) * (1 - v)
    far += (data[x1, y1, z0] * (1 - w) + data[x1, y1, z1] * w) * v
    return near * (1 - u) + far * u


@njit(cache=True, fastmath={"contract"})
def _resample(data: np.ndarray, to_source: np.ndarray, fill: float, values: np.ndarray) -> None:
    for i in range(values.shape[0]):
        for j in range(values.shape[1]):
            for k in range(values.shape[2]):
                x, y, z = apply(to_source, float(i), float(j), float(k))
                values[i, j, k] = interpolate(data, x, y, z) if is_inside(data.shape, x, y, z) else fill


@njit(cache=True, fastmath={"contract"})
def _sample(data: np.ndarray, indices: np.ndarray, values: np.ndarray) -> None:
    for n in range(len(values)):
        values[n] = interpolate(
            data, np.float64(indices[0, n]), np.float64(indices[1, n]), np.float64(indices[2, n])
        )


@njit(cache=True)
def _resample_labels(data: np.ndarray, to_source: np.ndarray, values: np.ndarray) -> None:
    votes = np.zeros(256)
    for i in range(values.shape[0]):
        for j in range(values.shape[1]):
            for k in range(values.shape[2]):
                x, y, z = apply(to_source, float(i), float(j), float(k))
                if not is_inside(data.shape, x, y, z):
                    values[i, j, k] = 0
                    continue
                x0, x1, u = neighbours(x, data.shape[0])
                y0, y1, v = neighbours(y, data.shape[1])
                z0, z1, w = neighbours(z, data.shape[2])
                best = data[x0, y0, z0]
                corners = (
                    best, data[x0, y0, z1], data[x0, y1, z0], data[x0, y1, z1],
                    data[x1, y0, z0], data[x1, y0, z1], data[x1, y1, z0], data[x1, y1, z1],
                )  # fmt: skip
                if min(corners) != max(corners):
                    for n in range(8):
                        votes[corners[n]] += (
                            (u if n & 4 else 1 - u) * (v if n & 2 else 1 - v) * (w if n & 1 else 1 - w)
                        )
                    for label in corners:
                        if votes[label] > votes[best]:
                            best = label
                    for label in corners:
                        votes[label] = 0
                values[i, j, k] = best
