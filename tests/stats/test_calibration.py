import numpy as np
import pytest

from radiogenomics.stats.calibration import Calibration, calibration_metrics, sole_prediction

SHARES = np.array([0.6, 0.3, 0.1])


def draw(rng, rows):
    """Scores whose true log odds are 1.5 * score + log(share)."""
    labels = rng.choice(3, rows, p=SHARES)
    return labels, (rng.normal(size=(rows, 3)) + 1.5 * np.eye(3)[labels])[None], np.ones((1, rows))


def test_the_true_posterior_is_recovered():
    rng = np.random.default_rng(0)
    calibration = Calibration.fit(*draw(rng, 5_000), 0.9)
    assert calibration.slope == pytest.approx(1.5, abs=0.08)
    np.testing.assert_allclose(calibration.probabilities(np.zeros(3)), SHARES, atol=0.03)
    labels, scores, weights = draw(rng, 5_000)
    figures = calibration_metrics(
        labels, calibration.probabilities(scores), calibration.sets(scores), weights
    )
    assert figures.coverage == pytest.approx(0.9, abs=0.02)
    assert figures.brier < figures.brier_of_class_shares
    promised, observed, _ = np.array(figures.reliability[0]).T
    np.testing.assert_allclose(observed, promised, atol=0.06)


def test_scores_that_point_the_wrong_way_give_the_class_shares():
    labels, scores, weights = draw(np.random.default_rng(1), 300)
    calibration = Calibration.fit(labels, -scores, weights, 0.9)
    np.testing.assert_allclose(calibration.probabilities(scores[0, 0]), np.bincount(labels) / 300, atol=1e-3)


def test_too_few_patients_rule_nothing_out():
    scores = np.eye(2)[np.arange(8) % 2][None]
    assert Calibration.fit(np.arange(8) % 2, scores, np.ones((1, 8)), 0.9).sets(scores).all()


def test_only_a_set_of_the_predicted_class_alone_is_confident():
    sets = np.array([[True, False], [True, True], [False, True], [False, False]])
    assert sole_prediction(np.tile([1.0, -1.0], (4, 1)), sets).tolist() == [True, False, False, False]
