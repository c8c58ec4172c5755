import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import distance_transform_edt

from radiogenomics.features.distance import distance_to


@given(seed=st.integers(0, 1000), share=st.sampled_from([0, 0.01, 0.5]))
def test_it_equals_scipys(seed, share):
    random = np.random.default_rng(seed)
    mask = random.random(random.integers(1, 14, 3)) < share
    mask.flat[random.integers(mask.size)] = True
    spacing = random.uniform(0.4, 5, 3)
    np.testing.assert_allclose(distance_to(mask, spacing), distance_transform_edt(~mask, spacing), rtol=1e-6)
