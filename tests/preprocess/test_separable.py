import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from radiogenomics.core.image import Image
from radiogenomics.preprocess.separable import coarsen, smooth


@given(st.tuples(*[st.floats(0.5, 2)] * 3))
def test_smoothing_matches_scipy_away_from_the_edges(sigma):
    data = np.random.default_rng(0).random((2, 22, 23, 24))
    inner = np.s_[:, 9:-9, 9:-9, 9:-9]
    np.testing.assert_allclose(
        smooth(data, np.array(sigma))[inner], ndimage.gaussian_filter(data, (0, *sigma))[inner], atol=1e-4
    )


@given(st.tuples(*[st.floats(0.8, 6)] * 3))
def test_coarsening_leaves_things_where_they_are_in_the_world(spacing):
    image = Image(np.zeros((40, 41, 42), np.float32), np.diag([*spacing, 1]))

    def ramp(volume):
        return volume.grid.to_world(np.moveaxis(np.indices(volume.data.shape), 0, -1)).sum(axis=-1)

    coarse = coarsen(image.with_data(ramp(image)), 4)
    inner = np.s_[2:-2, 2:-2, 2:-2]
    np.testing.assert_allclose(coarse.data[inner], ramp(coarse)[inner], atol=1)
    assert abs((coarse.data - ramp(coarse))[inner].mean()) < 0.2
