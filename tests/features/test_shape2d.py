import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.measure import find_contours, regionprops

from radiogenomics.features.shape import largest_slice, shape2d


@given(seed=st.integers(0, 1000), share=st.sampled_from([0.03, 0.3, 0.9]))
def test_it_equals_scikit_images(seed, share):
    mask = np.random.default_rng(seed).random((17, 12)) < share
    mask[4, 4:6] = True
    (region,) = regionprops(mask.astype(int))
    contours = find_contours(np.pad(mask, 1).astype(float), 0.5)
    assert shape2d(mask, 2.0) == pytest.approx(
        {
            "area_mm2": 4 * region.area,
            "perimeter_mm": 2 * sum(np.linalg.norm(np.diff(line, axis=0), axis=1).sum() for line in contours),
            "extent": region.extent,
            "solidity": region.solidity,
            "major_axis_mm": 2 * region.axis_major_length,
            "minor_axis_mm": 2 * region.axis_minor_length,
            "eccentricity": region.eccentricity,
        }
    )


def test_the_core_chooses_the_slice_and_the_whole_tumour_stands_in_for_it():
    core, whole = np.zeros((2, 4, 4, 5), bool)
    core[0, :2, 1] = core[0, 0, 3] = whole[:, :, 3] = True
    assert largest_slice(core, whole) == 1
    assert largest_slice(np.zeros_like(core), whole) == 3
