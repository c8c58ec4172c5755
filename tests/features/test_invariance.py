"""Properties of every feature, on random regions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import distance_transform_cdt, label

from radiogenomics.core.image import Image
from radiogenomics.core.settings import FeatureSettings
from radiogenomics.features.families import measure_region

FULL = FeatureSettings(set="full", bin_count=5, local_intensity=True)
TEXTURE = ("levels", "ivh", "glcm", "glrlm", "glszm", "gldzm", "gldm", "ngtdm")
seeds = st.integers(0, 10_000)
turns = st.tuples(st.permutations(range(3)), st.sets(st.integers(0, 2)).map(tuple))
pytestmark = pytest.mark.filterwarnings("error")


def random_region(seed, share=0.7):
    random = np.random.default_rng(seed)
    image = random.gamma(3, 30, random.integers(3, 10, 3))
    mask = random.random(image.shape) < share
    mask[:2, :2, :2] = True
    return image, mask, random.uniform(0.8, 3, 3)


@given(seeds, turns)
def test_storing_the_voxels_in_another_order_changes_nothing(seed, turn):
    image, mask, spacing = random_region(seed)
    order, flips = turn
    affine = np.diag([*spacing * [-1 if axis in flips else 1 for axis in range(3)], 1])[:, [*order, 3]]
    turned = [Image(np.flip(data, flips).transpose(order), affine).canonical() for data in (image, mask)]
    settings = FULL.model_copy(update={"wavelet": "haar", "log_sigmas_mm": (2,)})
    found = measure_region(turned[0].data, turned[1].data, turned[0].grid.spacing, settings)
    assert found == pytest.approx(measure_region(image, mask, spacing, settings), nan_ok=True)


@given(seeds, turns)
def test_turning_the_tumour_itself_changes_only_what_the_mesh_or_a_plane_decides(seed, turn):
    image, mask, spacing = random_region(seed)
    order, flips = turn
    expected = measure_region(image, mask, spacing, FULL)
    found = measure_region(
        *(np.flip(data, flips).transpose(order) for data in (image, mask)), spacing[order], FULL
    )
    names = [name for name in expected if not name.startswith(("shape", "intensity_integrated"))]
    names += [f"shape_{name}" for name in ("diameter_mm", "major_axis_mm", "flatness", "voxel_volume_mm3")]
    assert [found[name] for name in names] == pytest.approx([expected[name] for name in names], nan_ok=True)


@given(seeds, st.sampled_from([1, 2, 30]), st.sampled_from([None, 25]))
def test_one_voxel_or_one_level_leaves_texture_empty(seed, voxels, width):
    image, mask, spacing = random_region(seed)
    settings = FULL.model_copy(update={"bin_width": width})
    expected = list(measure_region(image, mask, spacing, settings))
    mask.flat[np.flatnonzero(mask)[voxels:]] = False
    found = measure_region(np.where(mask, 0.1, image), mask, spacing, settings)
    assert list(found) == expected
    assert found["intensity_mean"] == pytest.approx(0.1)
    assert found["shape_voxel_volume_mm3"] == pytest.approx(mask.sum() * spacing.prod())
    assert np.isnan([value for name, value in found.items() if name.startswith(TEXTURE)]).all()
    assert np.isnan([found["intensity_skewness"], found["intensity_kurtosis"]]).all()


@given(seeds, st.integers(2, 4))
def test_scattered_voxels_give_numbers_or_empty_cells(seed, voxels):
    image, mask, spacing = random_region(seed, share=0)
    mask[:] = False
    mask.flat[np.random.default_rng(seed).choice(mask.size, voxels, replace=False)] = True
    found = measure_region(image, mask, spacing, FULL)
    assert found["gldm_percentage"] == 1
    assert not np.isinf(list(found.values())).any()


@given(seeds)
def test_zone_depths_equal_scipys(seed):
    image, mask, spacing = random_region(seed, share=0.99)
    depth = distance_transform_cdt(np.pad(mask, 1), "taxicab")[1:-1, 1:-1, 1:-1]
    depths = []
    for level in np.unique(image // 10):
        zones, count = label(mask & (image // 10 == level), np.ones((3, 3, 3)))
        depths += [depth[zones == zone].min() for zone in range(1, count + 1)]
    found = measure_region(image, mask, spacing, FeatureSettings(set="full", bin_width=10))
    assert found["gldzm_large_emphasis"] == pytest.approx(np.mean(np.square(depths)))
