"""Headers whose axes are not at right angles, and slices that are not evenly spaced."""

from itertools import product

import numpy as np

from radiogenomics.core.case import Quality
from radiogenomics.core.image import Grid, Volume, transform_points
from radiogenomics.io.images.stored import check_size

# Cosines of the angle between two axes. float32 alone gives 1e-7; a gantry tilt of one degree, 0.017.
EXACT_COSINE, ROUNDED_COSINE = 1e-5, 0.01
_UNIT_CORNERS = np.array(list(product((0, 1), repeat=3)))


def is_invertible(affine: np.ndarray) -> bool:
    if not np.isfinite(affine).all():
        return False
    axes = affine[:3, :3]
    return bool(abs(np.linalg.det(axes)) > 0.05 * np.sqrt((axes**2).sum(axis=0).prod()))


def largest_gap_mm(first: np.ndarray, second: np.ndarray, shape: tuple[int, ...]) -> float:
    """How far apart two affines put any voxel."""
    gaps = transform_points(first - second, _UNIT_CORNERS * (np.array(shape) - 1))
    return float(np.sqrt((gaps**2).sum(axis=1).max()))


def skew(affine: np.ndarray) -> float:
    """The largest cosine between two axes."""
    directions = affine[:3, :3] / np.linalg.norm(affine[:3, :3], axis=0)
    return float(np.abs(directions.T @ directions - np.eye(3)).max())


def nearest_orthogonal(affine: np.ndarray) -> np.ndarray:
    """The same origin and voxel size, with the nearest axes that are at right angles."""
    spacing = np.linalg.norm(affine[:3, :3], axis=0)
    left, _, right = np.linalg.svd(affine[:3, :3] / spacing)
    repaired = affine.copy()
    repaired[:3, :3] = left @ right * spacing
    return repaired


def orthogonalise(volume: Volume, name: str, quality: Quality, *, labels: bool) -> Volume:
    """Repair axes that rounding left slightly askew; resample a truly sheared volume."""
    cosine = skew(volume.affine)
    if cosine < EXACT_COSINE:
        return volume
    degrees = np.degrees(np.arcsin(cosine))
    if cosine > ROUNDED_COSINE:
        quality.notes.append(f"{name} is sheared by {degrees:.1f} degrees and was resampled")
        return _unshear(volume, name, labels=labels)
    quality.notes.append(f"the axes of {name} were {degrees:.2g} degrees off orthogonal and were repaired")
    affine, centre = nearest_orthogonal(volume.affine), (np.array(volume.grid.shape) - 1) / 2
    affine[:3, 3] += transform_points(volume.affine - affine, centre)
    return Volume(volume.data, affine)


def fill_gaps(data: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """Slices at these rising positions, interpolated to their usual spacing."""
    extent = positions[-1] - positions[0]
    steps = round(extent / np.percentile(np.diff(positions), 50, method="lower"))
    check_size("the series with its gaps filled", (*data.shape[:2], steps + 1), 4)
    places = np.interp(np.linspace(positions[0], positions[-1], steps + 1), positions, range(len(positions)))
    below = np.minimum(places.astype(int), len(positions) - 2)
    weight = (places - below).astype(np.float32).reshape(-1, *[1] * (data.ndim - 3))
    return data[:, :, below] * (1 - weight) + data[:, :, below + 1] * weight


def _unshear(volume: Volume, name: str, *, labels: bool) -> Volume:
    """Gram-Schmidt keeps the first axis, the slices' planes and the voxel's volume."""
    from scipy.ndimage import affine_transform

    directions, triangle = np.linalg.qr(volume.affine[:3, :3])
    affine = volume.affine.copy()
    affine[:3, :3] = directions * np.diag(triangle)
    corners = Grid(volume.grid.shape, affine).to_indices(volume.grid.corners)
    low, high = np.floor(corners.min(axis=0) + 1e-3), np.ceil(corners.max(axis=0) - 1e-3)
    affine[:3, 3] = transform_points(affine, low)
    shape = tuple((high - low + 1).astype(int).tolist())
    check_size(name, shape + volume.data.shape[3:], 4)
    to_source = np.linalg.inv(volume.affine) @ affine
    frames = np.moveaxis(volume.data.reshape(*volume.grid.shape, -1), 3, 0).astype(np.float32)
    if labels:
        to_source[:3, 3] += 1e-4  # so that a point midway between two voxels always goes the same way
    else:
        frames = np.nan_to_num(frames, posinf=0, neginf=0)  # interpolation would spread them
    order = 0 if labels else 1
    resampled = [affine_transform(f, to_source, 0, shape, order=order, mode="grid-constant") for f in frames]
    return Volume(np.stack(resampled, axis=3).reshape(shape + volume.data.shape[3:]), affine)
