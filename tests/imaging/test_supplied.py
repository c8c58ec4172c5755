"""The second opinion on supplied masks, on real patients."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest

from pipelines.segmentation.evaluate_checks import prepared_with_doubts
from pipelines.segmentation.mistakes import RELABELLINGS, mirrored, relabelled
from radiogenomics.core.case import Quality, Scan
from radiogenomics.core.image import dice
from radiogenomics.core.regions import ED, ET, NET, REGIONS, defined_regions
from radiogenomics.imaging.supplied import Proposal, take_supplied
from radiogenomics.io.images.masks import to_mask
from radiogenomics.io.images.stored import Stored
from radiogenomics.preprocess.checks import check_extent
from radiogenomics.preprocess.linear import motion
from radiogenomics.preprocess.resample import resample, resample_labels

PATIENT = "CBICA_AQN"


def judge_with(scans, engines):
    prepared, doubts = prepared_with_doubts(scans, engines)
    assert doubts == []
    sketch = cache(partial(engines.sketch_tumour, prepared.images, prepared.brain))
    engines = engines._replace(sketch_tumour=lambda images, brain, closely: sketch(closely))

    def judge(labels, scheme=None, **said):
        quality, grid = Quality(), prepared.anchor_grid
        mask = to_mask(Stored(labels, grid.affine), Scan((), "seg"), scheme, quality)
        return take_supplied(mask, Proposal("seg", **said), prepared, engines, quality), quality

    return judge


@pytest.fixture(scope="module")
def judge(brats, engines):
    return judge_with(brats(PATIENT)[0], engines)


@pytest.fixture(scope="module")
def truth(brats):
    return brats(PATIENT)[1]


@pytest.mark.parametrize("name", RELABELLINGS)
def test_another_label_scheme_is_read_rightly_and_said(judge, truth, name):
    table, scheme = RELABELLINGS[name]
    mask, quality = judge(relabelled(truth.data, table))
    assert (quality.doubts, mask.known_regions) == ([], defined_regions(scheme))
    assert "which the scans show" in quality.notes[0]
    for region in {"ET", "NET", "TC"}.intersection(mask.known_regions):
        assert np.array_equal(mask.labels.mask(REGIONS[region]), truth.mask(REGIONS[region]))


@pytest.mark.parametrize("table", [{NET: 1, ED: 2, ET: 4}, {NET: 1, ED: 1, ET: 1}, {NET: 255, ET: 255}])
def test_a_true_mask_or_an_outline_of_the_core_raises_no_doubt(judge, truth, table):
    assert judge(relabelled(truth.data, table))[1].doubts == []


@pytest.mark.parametrize(
    ("table", "scheme", "doubt"),
    [
        ({NET: 2, ED: 1, ET: 3}, "brats2023", "looks like decathlon"),
        ({NET: 1, ED: 2, ET: 1}, "brats", "looks like 1=TC,2=ED"),
        ({NET: 2, ED: 2, ET: 2}, None, "of the tumour enhances"),
        ({NET: 1, ED: 2}, None, "of the tumour enhances"),
        ({NET: 1, ED: 2, ET: 3}, None, None),
    ],
)
def test_a_stated_scheme_is_never_overruled_and_no_enhancement_is_lost(judge, truth, table, scheme, doubt):
    _, quality = judge(relabelled(truth.data, table), scheme)
    assert any(doubt in text for text in quality.doubts) if doubt else quality.doubts == []
    assert quality.measures["label_scheme"] == scheme or not scheme


def test_a_resection_cavity_is_not_taken_for_necrosis(judge, truth):
    labels = relabelled(truth.data, {NET: 1, ED: 2, ET: 3})
    labels[(labels == 1) & (np.arange(labels.shape[2]) % 2 == 0)] = 4
    assert "were guessed" in judge(labels)[1].doubts[0]


@pytest.mark.parametrize("binary", [False, True])
def test_a_mirrored_or_foreign_mask_is_doubted(judge, truth, brats, binary):
    for labels, doubt in ((mirrored(truth), "mirrored"), (brats("CBICA_ASE")[1], "mask")):
        assert doubt in judge(np.minimum(labels.data, 1) if binary else labels.data)[1].doubts[0]


def test_a_tumour_that_does_not_enhance_keeps_an_et_of_zero_or_takes_the_cohorts_scheme(brats, engines):
    scans, truth = brats("TCIA13_623")
    plain = scans["T1"].data * np.median(
        scans["T1Gd"].data[truth.mask()] / scans["T1"].data[truth.mask()].clip(1)
    )
    unenhanced = scans["T1Gd"].with_data(np.where(truth.mask(), plain, scans["T1Gd"].data))
    judge = judge_with(scans | {"T1Gd": unenhanced}, engines)
    for others in (None, "hdglio"):
        mask, quality = judge(relabelled(truth.data, {NET: 1, ED: 2, ET: 1}), cohort_scheme=others)
        assert (quality.doubts, mask.known_regions, mask.labels.mask([ET]).any()) == (
            [],
            tuple(REGIONS),
            False,
        )

    as_decathlon = relabelled(truth.data, {NET: 2, ED: 1, ET: 2})
    assert judge(as_decathlon)[1].doubts
    mask, quality = judge(as_decathlon, cohort_scheme="decathlon")
    assert quality.doubts == []
    assert np.array_equal(mask.labels.mask([ED]), truth.mask([ED]))


def test_a_mask_moves_with_the_scan_that_it_was_drawn_on(brats, engines, truth):
    scans = brats(PATIENT)[0]
    shift = motion(np.array([4, -4, 2, 0, 0, np.radians(5)]), truth.grid.corners.mean(axis=0))
    moved = {"T1Gd": scans["T1Gd"], "FLAIR": resample(scans["FLAIR"], truth.grid, shift)}
    judge, drawn = judge_with(moved, engines), resample_labels(truth, truth.grid, shift)
    assert dice(drawn.mask(), truth.mask()) < 0.85
    for labels, scan, expected in ((drawn, None, "FLAIR"), (drawn, "FLAIR", "FLAIR"), (truth, None, "T1Gd")):
        mask, quality = judge(labels.data, scan=scan)
        assert (quality.doubts, quality.measures["mask_scan"]) == ([], expected)
        assert dice(mask.labels.mask(), truth.mask()) > 0.92
    assert "may be on the FLAIR" in judge(drawn.data, scan="T1Gd")[1].doubts[0]


@pytest.mark.parametrize("axis", range(3))
@pytest.mark.parametrize("padded", [False, True])
def test_a_tumour_that_the_scans_edge_cuts_is_doubted(brats, truth, axis, padded):
    brain, quality = truth.with_data(brats(PATIENT)[0]["T1Gd"].data > 0), Quality()
    check_extent(truth, brain, np.ones(3), quality)
    assert quality.doubts == []
    places, middle = np.nonzero(truth.data)[axis], np.nonzero(brain.data)[axis].mean()
    outer = np.median(places) > middle
    cut = int(np.percentile(places, 85 if outer else 15))
    box = tuple(slice(None) if n != axis else slice(cut) if outer else slice(cut, None) for n in range(3))
    labels, brain = (replace(v, data=np.pad(v.data[box], 5 * padded)) for v in (truth, brain))
    check_extent(labels, brain, np.ones(3), quality)
    assert quality.doubts == ["the tumour is cut by the edge of the scan"]
