import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from radiogenomics.stats import performance


@given(seed=st.integers(0, 10**6), classes=st.integers(2, 4))
def test_weighted_measures_are_scikit_learns_averaged_over_repeats(seed, classes):
    rng = np.random.default_rng(seed)
    labels, weights = np.arange(30) % classes, rng.random((1, 30)) + 0.1
    scores = rng.normal(size=(2, 30, classes)).round(1)

    def mean_of(measure, truth, values):
        return np.mean([measure(truth, repeat, sample_weight=weights[0]) for repeat in values], axis=0)

    calls = scores.argmax(axis=2)
    expected = {
        "accuracy": mean_of(metrics.accuracy_score, labels, calls),
        "balanced_accuracy": mean_of(metrics.balanced_accuracy_score, labels, calls),
        "auc": mean_of(metrics.roc_auc_score, np.eye(classes)[labels], scores),
    }
    for name, measure in performance.MEASURES.items():
        assert measure(labels, scores, weights)[0] == pytest.approx(expected[name])
    confusion = performance.confusion(labels, scores, weights)
    np.testing.assert_allclose(confusion, mean_of(metrics.confusion_matrix, labels, calls))


def test_the_roc_curve_encloses_the_auc():
    positive = np.arange(400) < 150
    scores, weights = np.random.default_rng(0).normal(size=(2, 400)) + positive, np.ones((1, 400))
    area = np.trapezoid(performance.roc_curve(positive, scores, weights), dx=0.01)
    assert area == pytest.approx(performance.auc(positive, scores, weights)[0], abs=0.005)


def test_copying_a_patients_rows_does_not_narrow_the_interval():
    labels = np.arange(100) % 2
    scores = np.eye(2)[np.where(np.arange(100) < 80, labels, 1 - labels)][None]
    once, thrice = np.arange(100), np.repeat(np.arange(100), 3)
    single, copied = (
        performance.interval(
            performance.accuracy(
                labels[rows], scores[:, rows], performance.resampled_weights(rows, labels[rows], 0)
            )
        )
        for rows in (once, thrice)
    )
    assert copied == pytest.approx(single)
    binomial = 1.96 * (0.8 * 0.2 / 100) ** 0.5
    assert single == pytest.approx([0.8 - binomial, 0.8 + binomial], abs=0.015)
