"""The corrections that each scan gets by itself, on its own grid, with no tumour mask."""

import numpy as np

from radiogenomics.core.image import Image
from radiogenomics.core.quality import Quality
from radiogenomics.core.settings.imaging import PreprocessSettings
from radiogenomics.preprocess.bias import correct_bias
from radiogenomics.preprocess.denoise import THRESHOLD_IN_NOISE_SDS, estimate_noise, susan
from radiogenomics.preprocess.foreground import tissue_threshold

MOST_NOISE = 0.2
MOST_BIAS = 2.5
THICKEST_SLICE_MM = 8.0


def correct_scan(image: Image, sequence: str, settings: PreprocessSettings, quality: Quality) -> Image:
    """Denoise a cleaned scan, remove its bias field, and record how much there was of each."""
    thickness = float(image.grid.spacing.max())
    quality.measures[f"slice_mm_{sequence}"] = round(thickness, 2)
    if thickness > THICKEST_SLICE_MM:
        quality.doubts.append(f"{sequence} has slices of {thickness:.1f} mm")

    noise = estimate_noise(image)
    thinned = image.data[::3, ::3, ::3]
    relative_noise = noise / float(np.median(thinned[thinned > tissue_threshold(thinned)]))
    quality.measures[f"noise_{sequence}"] = round(relative_noise, 4)
    if relative_noise > MOST_NOISE:
        quality.doubts.append(f"{sequence} is very noisy ({relative_noise:.0%} of the signal)")
    if settings.denoise:
        image = susan(image, THRESHOLD_IN_NOISE_SDS * noise)

    if settings.correct_bias:
        correction = correct_bias(image)
        image = correction.image
        quality.measures[f"bias_{sequence}"] = round(correction.spread, 3)
        if correction.spread > MOST_BIAS:
            quality.doubts.append(
                f"{sequence}'s brightness varies {correction.spread:.1f}-fold across the head"
            )
    return image
