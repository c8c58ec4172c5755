"""From a diffusion-weighted series to the tensor's maps."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from radiogenomics.core.errors import InputError, import_extra

TENSOR_MAPS = ("FA", "TR", "AD", "RD")
UNWEIGHTED_B = 50  # s/mm²
VOXELS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Gradients:
    """The usable volumes of a series, with their b-values and unit directions."""

    volumes: np.ndarray
    b: np.ndarray
    directions: np.ndarray

    @property
    def unweighted(self) -> np.ndarray:
        return self.volumes[self.b <= UNWEIGHTED_B]


def parse_gradients(bval: str, bvec: str, volumes: int) -> Gradients:
    """Check FSL's two texts against a series of this many volumes. Directions may be rows or columns."""
    b, directions = _numbers(bval, "bval").ravel(), _numbers(bvec, "bvec")
    if directions.shape == (3, volumes):
        directions = directions.T
    if len(b) != volumes:
        raise InputError(f"its bval holds {len(b)} values, but the scan has {volumes} volumes")
    if directions.shape != (volumes, 3):
        rows, columns = directions.shape
        raise InputError(f"its bvec is {rows} by {columns}, but the scan has {volumes} volumes")
    if not (np.isfinite(b) & (b >= 0)).all():
        raise InputError("its bval holds a value that is negative or not a number")
    weighted = b > UNWEIGHTED_B
    if weighted.all():
        raise InputError(f"its bval lists no unweighted volume (b up to {UNWEIGHTED_B})")
    directions = np.where(np.isfinite(directions) | weighted[:, None], directions, 0)
    lengths = np.linalg.norm(directions, axis=1)
    # Scanners append a trace image: weighted, but of no direction.
    volumes_kept = np.flatnonzero(~weighted | (lengths != 0))
    if not (np.abs(lengths[weighted & (lengths != 0)] - 1) <= 0.01).all():
        raise InputError("its bvec holds directions that are not of unit length")
    x, y, z = directions[weighted].T
    if not weighted.any() or np.linalg.matrix_rank(np.c_[x * x, y * y, z * z, x * y, x * z, y * z], 1e-3) < 6:
        raise InputError("its bvec holds fewer than the six independent directions that a tensor needs")
    return Gradients(volumes_kept, b[volumes_kept], directions[volumes_kept])


def tensor_maps(signals: np.ndarray, gradients: Gradients) -> dict[str, np.ndarray]:
    """FA, and the trace, axial and radial diffusivity in mm²/s, of signals of shape (voxels, volumes)."""
    dti = import_extra("dipy.reconst.dti", "diffusion")
    from dipy.core.gradients import gradient_table

    signals = signals[:, gradients.volumes]
    means, weighted = signals.mean(axis=0), gradients.b > UNWEIGHTED_B
    if means[~weighted].min() <= np.median(means[weighted]):
        raise InputError(
            "its bval does not fit it: a volume listed as unweighted is no brighter than the rest"
        )
    table = gradient_table(gradients.b, bvecs=gradients.directions, b0_threshold=UNWEIGHTED_B)
    design = dti.design_matrix(table)
    parts = np.array_split(signals, -(-len(signals) // VOXELS_AT_ONCE))
    eigenvalues = np.vstack([_fit(dti, design, part) for part in parts])
    measures = (dti.fractional_anisotropy, dti.trace, dti.axial_diffusivity, dti.radial_diffusivity)
    return {name: measure(eigenvalues) for name, measure in zip(TENSOR_MAPS, measures, strict=True)}


def _fit(dti: Any, design: np.ndarray, signals: np.ndarray) -> np.ndarray:
    """dipy's weighted least squares, by the normal equations in place of a pseudo-inverse per voxel."""
    logs = np.log(np.maximum(signals, dti.MIN_POSITIVE_SIGNAL, dtype=float))
    scale = np.abs(design).max(axis=0)
    scaled = design / scale
    predicted = logs @ (scaled @ np.linalg.pinv(scaled))
    weights = np.exp(2 * (predicted - predicted.max(axis=1, keepdims=True)))
    normal = (weights @ (scaled[:, :, None] * scaled[:, None, :]).reshape(-1, 49)).reshape(-1, 7, 7)
    # Where signals are zero the weights vanish; the ridge keeps those voxels solvable.
    solution = np.linalg.solve(normal + 1e-15 * np.eye(7), ((weights * logs) @ scaled)[..., None])
    eigenvalues = np.linalg.eigvalsh(dti.from_lower_triangular(solution[..., 0] / scale))
    return np.maximum(eigenvalues[:, ::-1], 1e-6 / -design.min())


def _numbers(text: str, kind: str) -> np.ndarray:
    try:
        return np.array([line.split() for line in text.splitlines() if line.strip()], float, ndmin=2)
    except ValueError as error:
        raise InputError(f"its {kind} is not a table of numbers separated by spaces") from error
