"""ForwardSelector beside scikit-learn's SequentialFeatureSelector: five steps on 90 x 300, five folds.

python -m pipelines.benchmarks.selection [--seeds N]
"""

import argparse
import json
import sys
import time

import numpy as np
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.svm import SVC

from pipelines.benchmarks.timing import time_command


def select(who: str, seed: int) -> None:
    labels = np.arange(90) % 3 == 0
    values = np.random.default_rng(seed).normal(size=(90, 300))
    values[:, :5] += 0.5 * labels[:, None]
    if who == "ours":
        from radiogenomics import ForwardSelector

        selector = ForwardSelector(n_features_to_select=5, C=1.0, cv=5, scoring="roc_auc")
    else:
        svm = SVC(kernel="linear", C=1.0, class_weight="balanced")
        selector = SequentialFeatureSelector(svm, n_features_to_select=5, cv=5, scoring="roc_auc")
    # Both first load their code on a few columns; ours compiles here if it never has.
    selector.fit(values[:, :6], labels)
    start = time.process_time()
    selector.fit(values, labels)
    print(json.dumps([time.process_time() - start, selector.get_support(indices=True).tolist()]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1, help="data sets to compare on")
    parser.add_argument("--worker", nargs=2, help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.worker:
        return select(given.worker[0], int(given.worker[1]))
    for seed in range(given.seeds):
        results = []
        for who in ("ours", "scikit-learn"):
            timing = time_command(sys.executable, "-m", __spec__.name, "--worker", who, str(seed))
            seconds, columns = json.loads(timing.output)
            print(f"{who:13} {seconds:8.3f} CPU s {timing.peak_mb:6.0f} MB  columns {columns}")
            results.append((seconds, columns))
        (ours, chosen), (theirs, expected) = results
        agreement = "the same" if chosen == expected else "OTHER"
        print(f"{theirs / ours:.0f} times as fast, with {agreement} features")


if __name__ == "__main__":
    main()
