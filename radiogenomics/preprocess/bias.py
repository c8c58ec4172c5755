"""N4 bias field correction (Tustison et al., IEEE TMI 2010).

The field is fitted on a coarse grid, where the B-spline fit separates into three small matrix products.
"""

from dataclasses import dataclass

import numpy as np

from radiogenomics.core.image import Image
from radiogenomics.preprocess.foreground import tissue_threshold
from radiogenomics.preprocess.separable import along_axes

FIT_SPACING_MM = 5.0
# The sharpening settings are N4's published defaults.
BINS, PADDED_BINS, FIELD_FWHM, WIENER_NOISE = 200, 512, 0.15, 0.01


@dataclass(frozen=True)
class BiasCorrection:
    image: Image
    spread: float  # the field's 95th percentile over its 5th, in the fitted tissue


def correct_bias(
    image: Image, mask: np.ndarray | None = None, *, spans: tuple[int, ...] = (1, 2), iterations: int = 30
) -> BiasCorrection:
    """Divide out a smooth field fitted on the tissue within `mask`.

    `spans` is each level's number of spline spans. The default is too stiff to follow a tumour.
    """
    steps = np.maximum(np.round(FIT_SPACING_MM / image.grid.spacing), 1).astype(int)
    lattice = tuple(
        slice((size - 1) % step // 2, None, step) for size, step in zip(image.data.shape, steps, strict=True)
    )
    coarse = image.data[lattice]
    fitted = coarse > 0 if mask is None else mask[lattice] & (coarse > 0)
    if np.count_nonzero(fitted) < 100:
        return BiasCorrection(image, 1.0)
    fitted &= coarse > tissue_threshold(coarse[fitted])
    logs = np.log(coarse[fitted], dtype=float)
    field, residuals = np.zeros_like(logs), np.zeros(coarse.shape)
    all_bases, all_controls = [], []
    for count in spans:
        bases = [_spline_basis(size, count) for size in image.data.shape]
        sampled = [basis[side] for basis, side in zip(bases, lattice, strict=True)]
        # Lee, Wolberg and Shin's scattered data approximation, as in ITK.
        spreading = [(basis**3 / (basis**2).sum(axis=1, keepdims=True)).T for basis in sampled]
        support = np.maximum(along_axes(fitted.astype(float), [(basis**2).T for basis in sampled]), 1e-30)
        controls = np.zeros(support.shape)
        for _ in range(iterations):
            corrected = logs - field
            residuals[fitted] = corrected - _sharpen(corrected)
            update = along_axes(residuals, spreading) / support
            controls += update
            field += along_axes(update, sampled)[fitted]
        all_bases.append(bases)
        all_controls.append(controls)
    full = _sum_of_levels(all_controls, all_bases)
    gain = np.exp(np.subtract(np.float32(field.mean()), full, out=full), out=full)
    low, high = np.percentile(field, [5, 95])
    return BiasCorrection(image.with_data(np.multiply(image.data, gain, out=gain)), float(np.exp(high - low)))


def n4(image: Image, normal: np.ndarray | None = None) -> BiasCorrection:
    """A stiff fit on all tissue; or a finer one on `normal` brain, which is safe once the tumour is known."""
    return (
        correct_bias(image) if normal is None else correct_bias(image, normal, spans=(1, 2, 4), iterations=20)
    )


def _sum_of_levels(controls: list[np.ndarray], bases: list[list[np.ndarray]]) -> np.ndarray:
    """Evaluate all levels at every voxel in one pass, as blocks on the diagonal of one control lattice."""
    ends = np.cumsum([len(level) for level in controls])
    lattice = np.zeros((ends[-1],) * 3, np.float32)
    for level, end in zip(controls, ends, strict=True):
        lattice[(slice(end - len(level), end),) * 3] = level
    return along_axes(lattice, [np.hstack(axis) for axis in zip(*bases, strict=True)])


def _spline_basis(size: int, spans: int) -> np.ndarray:
    """Cubic B-spline weights, voxels by control points."""
    distance = np.abs(np.linspace(0, spans, size)[:, None] - np.arange(-1, spans + 2))
    return (np.maximum(2 - distance, 0) ** 3 - 4 * np.maximum(1 - distance, 0) ** 3) / 6


def _sharpen(logs: np.ndarray) -> np.ndarray:
    """Each voxel's expected true log intensity, once the field's blur is deconvolved from the histogram."""
    low, width = logs.min(), max(np.ptp(logs) / (BINS - 1), 1e-9)
    padding = (PADDED_BINS - BINS) // 2
    position = (logs - low) / width + padding
    lower = position.astype(int)
    share = position - lower
    histogram = np.bincount(lower, 1 - share, PADDED_BINS) + np.bincount(lower + 1, share, PADDED_BINS)
    bins = np.arange(PADDED_BINS)
    blur = np.exp(-4 * np.log(2) * (np.minimum(bins, PADDED_BINS - bins) * width / FIELD_FWHM) ** 2)
    blur = np.fft.rfft(blur / blur.sum()).real
    sharp = np.maximum(np.fft.irfft(np.fft.rfft(histogram) * blur / (blur**2 + WIENER_NOISE)), 0)
    centres = low + (bins - padding) * width
    weighted, total = np.fft.irfft(np.fft.rfft([sharp * centres, sharp]) * blur)
    expected = np.divide(weighted, total, out=centres.copy(), where=total > 1e-9)
    return expected[lower] * (1 - share) + expected[lower + 1] * share
