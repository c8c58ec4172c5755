import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from radiogenomics.segment.pieces import fill_holes


@given(st.integers(0, 1000))
def test_holes_are_filled_as_scipy_fills_them(seed):
    mask = np.random.default_rng(seed).random((7, 8, 9)) < 0.75
    np.testing.assert_array_equal(fill_holes(mask), ndimage.binary_fill_holes(mask))
