"""Connected pieces of a mask."""

import numpy as np
from scipy import ndimage


def largest_piece(mask: np.ndarray) -> np.ndarray:
    pieces, count = ndimage.label(mask)
    return pieces == np.bincount(pieces[mask]).argmax() if count > 1 else mask


def fill_holes(mask: np.ndarray) -> np.ndarray:
    """As scipy's binary_fill_holes, in one pass."""
    outside, _ = ndimage.label(np.pad(~mask, 1, constant_values=True))
    return outside[1:-1, 1:-1, 1:-1] != outside[0, 0, 0]
