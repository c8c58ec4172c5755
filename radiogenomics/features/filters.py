"""Filtered versions of an image, which are measured like the image itself."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from radiogenomics.core.settings import FeatureSettings
from radiogenomics.features.spatial import PEAK_RADIUS_MM

GAUSSIAN_REACH = 4  # standard deviations
BANDS = tuple("".join(letters) for letters in product("LH", repeat=3))


def margin(settings: FeatureSettings, spacing: np.ndarray) -> np.ndarray:
    """Voxels to keep around a region, so that cropping changes none of its features."""
    voxels = np.ceil(GAUSSIAN_REACH * max(settings.log_sigmas_mm, default=0) / spacing) + 1
    if settings.wavelet:
        voxels = np.maximum(voxels, len(_wavelet_filters(settings.wavelet)["L"]))
    if settings.local_intensity:
        voxels += np.ceil(PEAK_RADIUS_MM / spacing)
    return voxels.astype(int) + 1


def versions(
    image: np.ndarray, spacing: np.ndarray, settings: FeatureSettings
) -> Iterator[tuple[str, np.ndarray]]:
    """The image, with no name, then each filtered one. Unknown voxels count as the median, and stay NaN."""
    yield "", image
    if not settings.log_sigmas_mm and not settings.wavelet:
        return
    known = np.isfinite(image)
    filled = image.astype(float)
    if not known.all():
        filled[~known] = np.median(image[known]) if known.any() else 0
    for sigma in settings.log_sigmas_mm:
        name = f"log_{sigma:g}mm".replace(".", "p")
        yield name, np.where(known, _laplacian_of_gaussian(filled, spacing, sigma), np.nan)
    if settings.wavelet:
        # Wavelets are not symmetric, so they always run as they would along DICOM's LPS axes.
        bands = _bands(filled[::-1, ::-1], _wavelet_filters(settings.wavelet), axis=0)
        for letters, band in zip(BANDS, bands, strict=True):
            yield f"wavelet_{letters}", np.where(known, band[::-1, ::-1], np.nan)


def _laplacian_of_gaussian(image: np.ndarray, spacing: np.ndarray, sigma: float) -> np.ndarray:
    from scipy.ndimage import correlate1d

    smooth, total = image, None
    for axis, size in enumerate(spacing):
        reach = int(np.ceil(GAUSSIAN_REACH * sigma / size))
        squares = (np.arange(-reach, reach + 1) * size) ** 2
        gaussian = np.exp(-squares / (2 * sigma**2))
        gaussian /= gaussian.sum()
        # Scaled to give exactly nothing on a constant and two on a parabola, however coarse the voxels.
        curvature = gaussian * (squares - gaussian @ squares)
        curvature *= 2 / (curvature @ squares)
        term = correlate1d(smooth, curvature, axis)
        total = term if total is None else term + correlate1d(total, gaussian, axis)
        if axis < 2:
            smooth = correlate1d(smooth, gaussian, axis)
    return np.asarray(total)


def _wavelet_filters(name: str) -> dict[str, np.ndarray]:
    import pywt

    wavelet = pywt.Wavelet(name)
    return {"L": np.array(wavelet.dec_lo), "H": np.array(wavelet.dec_hi)}


def _bands(image: np.ndarray, filters: dict[str, np.ndarray], axis: int) -> Iterator[np.ndarray]:
    from scipy.ndimage import convolve1d

    for taps in filters.values():
        band = convolve1d(image, taps, axis)
        yield from _bands(band, filters, axis + 1) if axis < 2 else [band]
