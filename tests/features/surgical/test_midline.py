import numpy as np
import pytest

from radiogenomics.core.image import Image, LabelMap
from radiogenomics.features.surgical.midline import find_midline
from radiogenomics.io.atlases.packaged import load_atlas
from radiogenomics.preprocess.atlas_warp import atlas_problem, register_to_atlas
from radiogenomics.preprocess.linear import motion
from radiogenomics.preprocess.resample import sample


@pytest.mark.parametrize("shift", [0, 3, -6, 10])
def test_a_planted_shift_is_found_within_a_millimetre_in_a_tilted_head(shift):
    template = load_atlas().template
    grid = template.grid
    points = grid.to_world(np.moveaxis(np.indices(grid.shape), 0, -1))
    tumour = np.linalg.norm(points - [-32 * np.sign(shift or 1), 0, 15], axis=-1) < 18
    points[..., 0] -= shift * np.exp(-0.5 * (np.linalg.norm(points - [shift, 0, 12], axis=-1) / 25) ** 2)
    scan = sample(template.data, np.moveaxis(grid.to_indices(points), -1, 0))
    scan *= np.random.default_rng(0).normal(1, 0.03, grid.shape)
    scan[tumour] = 90
    tilted = motion(np.array([20, -10, 5, 0.1, -0.12, 0.15, *[0] * 6]), np.zeros(3)) @ grid.affine
    brain = LabelMap((scan > 40).view(np.uint8), tilted)
    midline = find_midline(
        register_to_atlas(atlas_problem({"T1": Image(scan, tilted)}, brain, tumour, template))
    )
    assert midline.shift_mm == pytest.approx(shift, abs=1)
    assert np.linalg.norm(np.diff(midline.shift_line, axis=0)) == pytest.approx(abs(midline.shift_mm))
