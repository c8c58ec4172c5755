"""Heads and brains, whole and in slabs. The network has seen no real head but the template's."""

import numpy as np
import pytest

from pipelines.accuracy import read
from radiogenomics import Settings
from radiogenomics.imaging.prepare import is_stripped
from radiogenomics.preprocess.foreground import clean
from radiogenomics.study.engines import choose_engines
from tests.study.test_privacy import with_an_offset, without_air

SLABS = [(0, 26), (0, 9), (2, 12), (6, 16), (12, 26)]


def as_noise(head, brain):
    return (with_an_offset(head, brain) > 0) * np.random.default_rng(0).normal(100, 5, head.shape)


def only_the_brain(head, brain):
    return head * brain


@pytest.mark.parametrize("name", ["t1ce", "t2"])
@pytest.mark.parametrize("change", [with_an_offset, without_air, as_noise, only_the_brain])
def test_only_a_brain_is_taken_as_stripped_however_little_of_it_was_scanned(data, name, change):
    head = read(data / f"mri/raw/TCGA-FG-6692/{name}.nii.gz")
    brain = read(data / f"mri/raw-reference/{name}_hdbet_mask.nii.gz").data > 0
    scan, engines = head.with_data(change(head.data, brain).astype(np.float32)), choose_engines(Settings())
    verdicts = [is_stripped(clean(scan.crop(np.s_[:, :, a:b]), name), engines) for a, b in SLABS]
    assert verdicts == [change is only_the_brain] * len(SLABS)
