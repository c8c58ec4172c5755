import numpy as np
import pytest

from radiogenomics.core.settings import ModelSettings
from radiogenomics.model.cohort import Cohort
from radiogenomics.model.location import RATIO_GUARD, Cores, build_atlas, fold_features
from radiogenomics.model.targets import Classes
from radiogenomics.model.validation import Experiment, Scored


def balls(centres, radius=6):
    grid = np.indices((40, 41, 24)).transpose(1, 2, 3, 0)
    return Cores.of(np.linalg.norm(grid - centre, axis=3) <= radius for centre in centres)


def scattered(rng, count):
    return rng.uniform(8, (32, 32, 16), (count, 3))


def test_features_follow_the_papers_formulas():
    labels = np.repeat([0, 1], [4, 6])
    atlas = build_atlas(balls([(12, 20, 12)] * 4 + [(20, 20, 12)] * 6), labels)
    new = np.zeros((40, 41, 24), dtype=bool)
    new[12:18, 18:22, 10:14] = True
    ours, others = atlas.frequency[6:9, 9:11, 5:7, 0], atlas.frequency[6:9, 9:11, 5:7, 1]
    ratios = [(f(ours) + RATIO_GUARD) / (f(others) + RATIO_GUARD) for f in (np.mean, np.max)]
    expected = [ours.mean() - others.mean(), ours.max() - others.max(), *ratios]
    assert atlas.features(Cores.of([new]))[0, :4] == pytest.approx(expected, rel=1e-5)
    assert atlas.frequency.max() == pytest.approx(1, abs=0.05)


def test_a_training_patient_is_left_out_of_their_own_atlas():
    cores, labels = balls(scattered(np.random.default_rng(0), 45), radius=9), np.arange(45) % 3
    together = fold_features(cores, labels, np.arange(45))
    for row in range(6):
        others = np.delete(np.arange(45), row)
        apart = build_atlas(cores.take(others), labels[others]).features(cores.take(np.array([row])))
        np.testing.assert_allclose(together[row], apart[0], atol=1e-4)
        np.testing.assert_allclose(fold_features(cores, labels, others)[row], apart[0], atol=1e-4)


def test_a_place_that_two_patients_cover_is_blank():
    atlas = build_atlas(balls([(8, 8, 12)] * 2 + [(30, 30, 12)] * 6), np.repeat([0, 1], [5, 3]))
    assert not atlas.frequency[:10, :10].any() and atlas.frequency[15, 15, 6].all()


def test_a_core_outside_the_atlas_gives_neutral_features():
    atlas = build_atlas(balls([(20, 20, 12)] * 6), np.arange(6) % 2)
    assert atlas.features(balls([(99, 99, 99)])).tolist() == [[0, 0, 1, 1] * 2]


@pytest.mark.parametrize("kind", ["svm", "forest"])
def test_location_alone_is_learnt_and_shuffled_labels_are_not(kind):
    rng = np.random.default_rng(0)
    labels = np.arange(80) % 4
    corners = np.array([(13, 13, 12), (13, 27, 12), (27, 13, 12), (27, 27, 12)])
    cohort = Cohort.of(["a", "b"], rng.normal(size=(80, 2)), cores=balls(rng.normal(corners[labels], 3)))
    experiment = Experiment(
        cohort, Classes.of(labels), Classes.learner(kind), ModelSettings(kind=kind, repeats=1, trees=20), (0,)
    )
    assert Scored(experiment.target, cohort.patients, experiment.cross_validate(), 0).statistic > 0.85
    assert np.mean([experiment.null_statistic(draw) for draw in range(6)]) < 0.32
