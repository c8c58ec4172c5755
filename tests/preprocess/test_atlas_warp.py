import numpy as np
import pytest

from radiogenomics.core.image import Image, LabelMap, dice
from radiogenomics.io.atlases.packaged import load_atlas
from radiogenomics.preprocess.atlas_warp import atlas_problem, register_to_atlas
from radiogenomics.preprocess.linear import motion
from radiogenomics.preprocess.resample import sample

POSE = motion(np.array([30, -20, 40, 0.3, -0.1, 0.2, 0.08]), np.zeros(3))


def true_place(points):
    """A known map from the patient to the atlas: a pose, and waves of 4 mm that no affine can follow."""
    posed = points @ POSE[:3, :3].T + POSE[:3, 3]
    return posed + 4 * np.sin(np.roll(posed, 1, axis=-1) / 18)


@pytest.fixture(scope="module")
def patient():
    template = load_atlas().template
    affine = np.linalg.inv(POSE) @ template.affine
    points = Image(template.data, affine).grid.to_world(np.moveaxis(np.indices(template.data.shape), 0, -1))
    image = Image(
        sample(template.data, np.moveaxis(template.grid.to_indices(true_place(points)), -1, 0)), affine
    )
    brain = LabelMap((image.data > 40).view(np.uint8), affine)
    tumour = np.linalg.norm(true_place(points) - [-30, 25, 20], axis=-1) < 16
    image = image.with_data(np.where(tumour, 60, image.data) * brain.data)
    return points, brain, tumour, register_to_atlas(atlas_problem({"T1": image}, brain, tumour, template))


def test_a_planted_deformation_is_recovered(patient):
    points, brain, _, warp = patient
    inside = points[brain.mask()][::50]
    assert np.linalg.norm(warp.to_atlas(inside) - true_place(inside), axis=1).mean() < 2
    assert np.linalg.norm(warp.to_patient(warp.to_atlas(inside)) - inside, axis=1).mean() < 0.05


def test_labels_travel_both_ways(patient):
    _, brain, tumour, warp = patient
    atlas = load_atlas()
    (regions,) = warp.pull([atlas.regions], brain.grid)
    assert np.mean(regions.data[tumour] == 1) > 0.9
    grid = atlas.template.grid
    ball = (
        np.linalg.norm(grid.to_world(np.moveaxis(np.indices(grid.shape), 0, -1)) - [-30, 25, 20], axis=-1)
        < 16
    )
    assert dice(warp.push(brain.with_data(tumour), grid).mask(), ball) > 0.85
