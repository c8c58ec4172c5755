"""Preprocessing and segmentation settings."""

from typing import Literal

from pydantic import Field

from radiogenomics.core.settings.section import Section


class PreprocessSettings(Section):
    """From scans to aligned, stripped and matched images."""

    denoise: bool = True
    """Smooth noise with SUSAN."""
    correct_bias: bool = True
    """Remove the bias field with N4."""
    coregistration: Literal["affine", "rigid"] = "affine"
    """How the other sequences are aligned to the T1-Gd: 12 or 6 degrees of freedom."""
    brain_extraction: Literal["builtin", "deepbet"] = "builtin"
    """What strips the skull. `deepbet` needs the extra of that name."""
    spacing_mm: float = Field(default=1.0, ge=0.7, le=3)
    """Voxel size of the grid on which features are measured."""
    intensity_reference: Literal["cohort", "patient"] = "cohort"
    """Frozen quantiles that histograms are matched to: a mean over BraTS patients, or one patient's."""


class SegmentSettings(Section):
    """Where the tumour mask comes from."""

    ignore_supplied: bool = False
    """Segment every case, even one that comes with a mask (`--segment`)."""
