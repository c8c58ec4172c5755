"""Histogram matching to frozen quantiles (Nyul and Udupa, Magn Reson Med 1999)."""

from dataclasses import dataclass

import numpy as np

from radiogenomics.core.image import Image
from radiogenomics.core.regions import REFERENCE_MEDIAN

# The outer landmarks stop short of the tails, which hold vessels, ventricles and the edge of the stripping.
PERCENTILES = (5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95)


@dataclass(frozen=True)
class Match:
    image: Image
    distance: float  # mean gap between the scan's landmarks and the reference's, at equal medians, in medians


def landmarks(image: Image, normal: np.ndarray) -> np.ndarray:
    """Percentiles of the normal brain that a scan covers."""
    values = np.sort(image.data[normal & (image.data > 0)][::3])  # quicker than partitioning at each
    return np.percentile(values, PERCENTILES, overwrite_input=True)


def match_histogram(image: Image, normal: np.ndarray, reference: np.ndarray) -> Match:
    """Map intensities piecewise linearly, so that normal brain's landmarks land on the reference's.

    Above the last landmark the map goes on at its slope between the 10th and 90th percentiles,
    so a bright tumour is neither clipped nor stretched by the shape of one tail.
    """
    own = landmarks(image, normal)
    distance = float(np.abs(own / np.median(own) - reference / REFERENCE_MEDIAN).mean())
    # Coarsely rounded scans repeat a landmark.
    knots, groups = np.unique(own, return_inverse=True)
    targets = np.bincount(groups, reference) / np.bincount(groups)
    slope = (reference[-2] - reference[1]) / max(own[-2] - own[1], own[-1] / 100)
    covered = image.data > 0
    values = image.data[covered]
    top = 2 * float(values.max())
    matched = np.zeros_like(image.data)
    matched[covered] = np.interp(
        values, [0, *knots, top], [0, *targets, targets[-1] + slope * (top - knots[-1])]
    )
    return Match(image.with_data(matched), distance)
