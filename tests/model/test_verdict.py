from radiogenomics.model.metrics import Baseline, Validation
from radiogenomics.model.verdict import verdict, why_not_validated


def metrics(p, shuffles):
    def measures(accuracy, balanced):
        return {"accuracy": accuracy, "balanced_accuracy": balanced}

    baselines = {
        "largest_class": Baseline(91, measures(0.42, 0.25), {}, 0.08, [0.02, 0.15], p <= 0.05),
        "volumes": Baseline(91, measures(0.5, 0.5), {}, -0.17, [-0.3, -0.1], False),
    }
    ours = (91, measures(0.38, 0.33), {"balanced_accuracy": [0.27, 0.4]})
    return Validation(*ours, p, None, "balanced_accuracy", [0.25] * shuffles, baselines, None)


def test_a_weak_result_is_told_with_what_counts_against_it():
    assert verdict(metrics(0.02, 99))[1:4] == [
        "Better than: always calling the largest class (0.25).",
        "Worse than: volumes alone (0.50).",
        "Its plain accuracy, 0.38, is under the largest class's 0.42.",
    ]


def test_too_few_shuffles_neither_validate_nor_condemn():
    assert verdict(metrics(0.1, 9))[0].startswith("Too few shuffles") and why_not_validated(
        metrics(0.1, 9), False
    )
