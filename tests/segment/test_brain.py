import numpy as np
import pytest

from pipelines.accuracy import read, read_labels
from radiogenomics.core.image import dice
from radiogenomics.preprocess.foreground import clean
from radiogenomics.preprocess.resample import resample, resample_labels
from radiogenomics.preprocess.separable import coarsen, smooth
from radiogenomics.segment.brain import find_brain, find_brain_with_deepbet
from radiogenomics.study.engines import load_network


def head_and_brain(data, name):
    head = coarsen(clean(read(data / f"mri/raw/TCGA-FG-6692/{name}.nii.gz"), name), 2)
    grid = head.grid.with_spacing(2)
    return resample(head, grid), resample_labels(
        read_labels(data / f"mri/raw-reference/{name}_hdbet_mask.nii.gz"), grid
    ).mask()


@pytest.mark.parametrize("name", ["t1", "t1ce", "t2", "flair"])
def test_any_one_sequence_is_enough(data, name):
    head, brain = head_and_brain(data, name)
    assert dice(find_brain([head], load_network("brain")).probability.data > 0.5, brain) > 0.95


@pytest.mark.parametrize(("rim", "centre"), [(2.2, 0.55), (0.6, 0.6), (2.0, 2.0)])
def test_a_large_tumour_at_the_surface_stays_in_the_brain(data, rim, centre):
    head, brain = head_and_brain(data, "t1ce")
    voxels = np.argwhere(brain)
    place = voxels[np.argmax(voxels @ [-1, -0.3, 0.6])] + [7, 2, -4]
    distance = 2 * np.linalg.norm(np.moveaxis(np.indices(brain.shape), 0, -1) - place, axis=-1)
    tumour = (distance < 32) & (smooth(brain.astype(np.float32), 1.5) > 0.75)
    planted = np.where(tumour, np.where(distance < 24, centre, rim) * np.median(head.data[brain]), head.data)
    found = (
        find_brain([head.with_data(planted.astype(np.float32))], load_network("brain")).probability.data > 0.5
    )
    assert tumour.sum() * 0.008 > 80
    assert found[tumour].mean() > 0.95


def test_the_deepbet_engine_agrees_with_hd_bet(data):
    pytest.importorskip("deepbet")
    head = clean(read(data / "mri/raw/TCGA-FG-6692/t1ce.nii.gz"), "t1ce")
    brain = resample_labels(read_labels(data / "mri/raw-reference/t1ce_hdbet_mask.nii.gz"), head.grid)
    assert dice(find_brain_with_deepbet(head).probability.data > 0.5, brain.mask()) > 0.96
