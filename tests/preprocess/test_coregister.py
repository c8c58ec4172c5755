import numpy as np
import pytest

from pipelines.accuracy import read, read_labels
from radiogenomics.core.image import Image, dice, transform_points
from radiogenomics.preprocess.coregister import coregister
from radiogenomics.preprocess.foreground import clean
from radiogenomics.preprocess.linear import motion
from radiogenomics.preprocess.resample import resample_labels
from radiogenomics.study.phantoms import make_phantom


def far_away(seed):
    """50 mm and 30 degrees, in random directions."""
    shift, turn = (
        vector / np.linalg.norm(vector) for vector in np.random.default_rng(seed).normal(size=(2, 3))
    )
    return motion(np.r_[50 * shift, 0.54 * turn], np.zeros(3))


@pytest.mark.parametrize("seed", range(4))
def test_a_planted_motion_is_recovered_across_contrasts_and_thick_slices(seed):
    images = make_phantom(seed, spacing=2.5, skull=seed % 2 == 1).images
    fixed, thick = clean(images["T1Gd"], ""), clean(images["T2"].crop(np.s_[:, :, ::2]), "")
    truth = far_away(seed) @ np.diag([1.02, 0.99, 1, 1])
    alignment = coregister(fixed, Image(thick.data, truth @ thick.affine), rigid=False)
    points = np.random.default_rng(0).uniform(-45, 45, (100, 3))
    assert (
        np.linalg.norm(
            transform_points(alignment.matrix, points) - transform_points(truth, points), axis=1
        ).mean()
        < 0.6
    )
    assert alignment.trusted


def test_real_scans_match_their_brain_masks_and_another_head_is_not_trusted(data):
    raw, references = data / "mri/raw/TCGA-FG-6692", data / "mri/raw-reference"
    fixed, brain = clean(read(raw / "t1ce.nii.gz"), ""), read_labels(references / "t1ce_hdbet_mask.nii.gz")
    for seed, name in enumerate(("t1", "t2", "flair")):
        scan, moved = clean(read(raw / f"{name}.nii.gz"), ""), far_away(seed)
        alignment = coregister(fixed, Image(scan.data, moved @ scan.affine), rigid=False)
        own = resample_labels(
            read_labels(references / f"{name}_hdbet_mask.nii.gz"),
            brain.grid,
            np.linalg.inv(moved) @ alignment.matrix,
        )
        assert dice(own.mask(), brain.mask()) > 0.975
        assert alignment.trusted
    stranger = clean(read(data / "mri/brats/Brats18_TCIA02_135_1/Brats18_TCIA02_135_1_t2.nii.gz"), "")
    assert not coregister(fixed, stranger, rigid=False).trusted
