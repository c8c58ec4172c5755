"""Heads and brains, whole and in slabs. The network has seen no real head but the template's."""

import numpy as np
import pytest

from pipelines.accuracy import read
from radiogenomics import Settings
from radiogenomics.core.image import Image
from radiogenomics.imaging.prepare import is_stripped
from radiogenomics.preprocess.foreground import clean
from radiogenomics.study.engines import choose_engines
from tests.study.test_privacy import with_an_offset, without_air

SLABS = [(0, 26), (0, 9), (2, 12), (6, 16), (12, 26)]


def head_and_brain(data, name):
    brain = read(data / f"mri/raw-reference/{name}_hdbet_mask.nii.gz").data > 0
    return read(data / f"mri/raw/TCGA-FG-6692/{name}.nii.gz"), brain


def only_the_brain(head, brain):
    return head * brain


@pytest.mark.parametrize("name", ["t1ce", "t2"])
@pytest.mark.parametrize("change", [with_an_offset, without_air, only_the_brain])
def test_only_a_brain_is_taken_as_stripped_however_little_of_it_was_scanned(data, name, change):
    head, brain = head_and_brain(data, name)
    scan, engines = head.with_data(change(head.data, brain).astype(np.float32)), choose_engines(Settings())
    verdicts = [is_stripped(clean(scan.crop(np.s_[:, :, a:b]), name), engines) for a, b in SLABS]
    assert verdicts == [change is only_the_brain] * len(SLABS)


def test_a_heads_shape_alone_tells(data):
    head, brain = head_and_brain(data, "t1ce")
    noise = (with_an_offset(head.data, brain) > 0) * np.random.default_rng(0).normal(100, 5, brain.shape)
    small = Image(noise.astype(np.float32), np.diag([0.75, 0.75, 0.75, 1]) @ head.affine)
    assert not is_stripped(clean(small, "noise"), choose_engines(Settings()))
