"""A DSC series for a phantom."""

import numpy as np


def leaky_series(phantom):
    """On the T2's grid. The tumour has three times the brain's blood volume, and leaks."""
    normal = np.interp(np.arange(24), [5, 8, 12], [0, 0.16, 0.016])
    curves = np.where(phantom.labels.data[..., None] > 0, 3 * normal - 0.1 * np.cumsum(normal), normal)
    t2 = phantom.images["T2"]
    return t2.with_data((t2.data[..., None] * np.exp(-curves)).astype(np.float32))
