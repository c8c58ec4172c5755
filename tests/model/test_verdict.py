from radiogenomics.model.verdict import verdict, why_not_validated


def metrics(p, shuffles):
    largest = {
        "accuracy": 0.42,
        "balanced_accuracy": 0.25,
        "beaten": p <= 0.05,
        "lead_interval": [0.02, 0.15],
    }
    volumes = {"balanced_accuracy": 0.5, "beaten": False, "lead_interval": [-0.3, -0.1]}
    return {
        "n": 91,
        "accuracy": 0.38,
        "balanced_accuracy": 0.33,
        "intervals": {"balanced_accuracy": [0.27, 0.4]},
        "permutation_p": p,
        "permutation_p_within_site": None,
        "permutation_null": [0.25] * shuffles,
        "baselines": {"largest_class": largest, "volumes": volumes},
        "site": None,
        "synthetic": False,
    }


def test_a_weak_result_is_told_with_what_counts_against_it():
    assert verdict(metrics(0.02, 99))[1:4] == [
        "Better than: always calling the largest class (0.25).",
        "Worse than: volumes alone (0.50).",
        "Its plain accuracy, 0.38, is under the largest class's 0.42.",
    ]


def test_too_few_shuffles_neither_validate_nor_condemn():
    assert verdict(metrics(0.1, 9))[0].startswith("Too few shuffles") and why_not_validated(metrics(0.1, 9))
