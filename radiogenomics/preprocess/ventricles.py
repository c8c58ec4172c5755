"""The patient's own ventricles: the fluid that the atlas's ventricles lead to."""

import numpy as np
from scipy import ndimage

from radiogenomics.core.image import Image, LabelMap, bounding_box
from radiogenomics.preprocess.separable import smooth

# On the reference scale: the level at which a voxel is half fluid, and the step from there to pure fluid.
FLUID_LEVELS = {"T1": (68, -25), "T1Gd": (72, -25), "T2": (160, 55), "FLAIR": (72, -30)}
REACH_MM = 10
SURFACE_MM = 5


def find_ventricles(
    images: dict[str, Image], brain: LabelMap, tumour: np.ndarray, expected: LabelMap
) -> LabelMap:
    """Keep the fluid inside the warped atlas's ventricles, and follow it a short way beyond them.

    A tumour presses a ventricle shut or aside, and age widens it; the warp follows neither in full.
    """
    if not expected.data.any():
        return expected
    spacing = float(brain.grid.spacing.mean())
    steps = round(REACH_MM / spacing)
    box = bounding_box(expected.data, steps)
    votes = sum(
        np.clip((images[name].data[box] - level) / step, -1, 1) * (images[name].data[box] > 0)
        for name, (level, step) in FLUID_LEVELS.items()
        if name in images
    )
    deep = smooth(brain.data[box].astype(np.float32), SURFACE_MM / spacing) > 0.95
    fluid = (votes > 0) & deep & ~tumour[box]
    # Sulci and the thin links to the cisterns are narrower than a ventricle.
    wide = smooth(fluid.astype(np.float32), 1.2 / spacing) > 0.6
    inside = fluid & expected.mask()[box]
    found = inside | ndimage.binary_dilation(inside & wide, iterations=steps, mask=wide & fluid)
    ventricles = np.zeros_like(expected.data)
    ventricles[box] = found
    return expected.with_data(ventricles) if found.any() else expected
