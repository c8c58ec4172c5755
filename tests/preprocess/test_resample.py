from itertools import permutations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from radiogenomics.core.image import Grid, Image, LabelMap
from radiogenomics.preprocess.linear import motion
from radiogenomics.preprocess.resample import resample, resample_labels, sample

seeds = st.integers(0, 2**32 - 1)


def random_image(rng):
    affine = motion(rng.normal(0, [20] * 3 + [0.3] * 3), np.zeros(3)) @ np.diag([*rng.uniform(0.5, 4, 3), 1])
    return Image(rng.random(rng.integers(5, 12, 3), np.float32), affine)


@given(seeds)
def test_interpolation_matches_scipy(seed):
    rng = np.random.default_rng(seed)
    image = random_image(rng)
    grid = image.grid.with_spacing(1.3)
    matrix = motion(rng.normal(0, [1] * 3 + [0.1] * 9), grid.corners.mean(axis=0))
    to_source = np.linalg.inv(image.affine) @ matrix @ grid.affine
    expected = ndimage.affine_transform(image.data, to_source, output_shape=grid.shape, order=1, cval=np.nan)
    inside = np.isfinite(expected)
    assert inside.any()
    np.testing.assert_allclose(resample(image, grid, matrix).data[inside], expected[inside], atol=1e-5)


@given(seeds)
def test_sampling_matches_scipy_and_continues_the_edge(seed):
    rng = np.random.default_rng(seed)
    data, indices = random_image(rng).data, rng.uniform(-3, 14, (3, 50))
    np.testing.assert_allclose(
        sample(data, indices), ndimage.map_coordinates(data, indices, order=1, mode="nearest"), atol=1e-5
    )


@given(seeds, st.sampled_from(list(permutations(range(3)))), st.tuples(*[st.sampled_from([1, -1])] * 3))
def test_another_axis_order_and_a_rounded_origin_give_the_same_voxels(seed, order, directions):
    image = random_image(np.random.default_rng(seed))
    stored = Image(image.data.transpose(order), image.affine[:, [*order, 3]]).crop(
        tuple(slice(None, None, d) for d in directions)
    )
    stored.affine[:3, 3] += 0.002
    np.testing.assert_array_equal(resample(stored, image.grid).data, image.data)
    np.testing.assert_array_equal(stored.canonical().data, image.canonical().data)


def test_what_lies_outside_is_filled():
    image = Image(np.ones((4, 4, 4), np.float32), np.eye(4))
    for shift, covered in ((2, 32), (2.25, 32), (-3, 16), (9, 0)):
        moved = resample(image, image.grid, motion(np.array([shift, 0, 0]), np.zeros(3)), fill=np.nan)
        assert np.isfinite(moved.data).sum() == covered


def test_a_ball_in_thick_slices_keeps_its_volume_and_gains_no_new_label():
    thick = Grid((60, 60, 13), np.diag([1, 1, 5, 1.0]))
    radius = np.linalg.norm(thick.to_world(np.moveaxis(np.indices(thick.shape), 0, -1)) - 30, axis=-1)
    labels = LabelMap(np.select([radius < 14, radius < 24], [4, 1]).astype(np.uint8), thick.affine)
    fine = resample_labels(labels, thick.with_spacing(1))
    assert set(np.unique(fine.data)) == {0, 1, 4}
    assert abs(fine.mask().sum() / (4 / 3 * np.pi * 24**3) - 1) < 0.03
