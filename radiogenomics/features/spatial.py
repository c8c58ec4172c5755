"""Measures that weigh positions by intensity."""

import numpy as np

from radiogenomics.features.region import Region

PEAK_RADIUS_MM = (3000 / (4 * np.pi)) ** (1 / 3)  # a sphere of one millilitre


def mass(region: Region, values: np.ndarray) -> dict[str, float]:
    """IBSI's centre of mass shift, integrated intensity, and pyradiomics' total energy."""
    mean = values.mean()
    excess = values - mean
    # Summing each line of voxels first spares working out every voxel's indices.
    bounds = np.searchsorted(region.voxels, np.arange(0, region.mask.size + 1, region.strides[1]))
    lines = np.flatnonzero(np.diff(bounds))
    x, y = np.divmod(lines, region.mask.shape[1]) @ np.add.reduceat(excess, bounds[lines])
    shift = np.array([x, y, np.einsum("i,i", excess, region.voxels) - region.strides[:2] @ [x, y]])
    return {
        "centre_of_mass_shift_mm": float(np.linalg.norm(shift * region.spacing) / abs(mean * len(values))),
        "integrated": mean * region.area_and_volume[1],
        "total_energy": values @ values * region.spacing.prod(),
    }


def peaks(region: Region, image: np.ndarray) -> dict[str, float]:
    """The highest mean in a sphere of one millilitre: about the brightest voxel, and about any voxel."""
    reach = (PEAK_RADIUS_MM // region.spacing).astype(int)
    sphere = (_distances(reach, region.spacing) <= PEAK_RADIUS_MM).astype(float)
    crop = region.cut(image, reach).astype(float)
    known = np.isfinite(crop)
    inside = region.mask[1:-1, 1:-1, 1:-1]
    sums, counts = (_convolve(part, sphere, "valid")[inside] for part in (np.where(known, crop, 0), known))
    means, values = sums / counts, region.values(image)
    return {"local_peak": means[values == values.max()].max(), "global_peak": means.max()}


def autocorrelation(region: Region, values: np.ndarray) -> dict[str, float]:
    """Moran's I and Geary's C with inverse distance weights. The sums over all pairs are convolutions."""
    if values.min() == values.max():
        return {}
    weights = 1 / _distances(np.array(region.mask.shape) - 3, region.spacing)
    weights[np.isinf(weights)] = 0
    centred = values - values.mean(dtype=float)
    field = np.zeros(region.mask.shape)
    field[region.mask] = centred
    pull, weight = (_convolve(part, weights, "same")[region.mask] for part in (field, region.mask))
    scale = weight.sum() * (centred @ centred)
    return {
        "moran_i": len(values) * (centred @ pull) / scale,
        "geary_c": (len(values) - 1) * (centred**2 @ weight - centred @ pull) / scale,
    }


def _distances(reach: np.ndarray, spacing: np.ndarray) -> np.ndarray:
    x, y, z = np.ix_(
        *(np.arange(-steps, steps + 1) * size for steps, size in zip(reach, spacing, strict=True))
    )
    return np.sqrt(x**2 + y**2 + z**2)


def _convolve(volume: np.ndarray, kernel: np.ndarray, mode: str) -> np.ndarray:
    from scipy.signal import fftconvolve

    return fftconvolve(volume.astype(float), kernel, mode)
