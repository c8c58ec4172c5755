"""CPU time and peak memory of the public estimators' `fit`, on generated tables of two sizes.

python -m pipelines.benchmarks.estimators
"""

import sys
import time

import numpy as np

import radiogenomics
from pipelines.benchmarks.timing import time_command

# Patients and features.
SIZES = ((100, 300), (1000, 3000))
FITS = {
    "`ForwardSelector`, five features": lambda X, y: radiogenomics.ForwardSelector(5).fit(X, y == 0),
    "`SubtypeClassifier`, SVM": lambda X, y: radiogenomics.SubtypeClassifier(random_state=0).fit(X, y),
    "`SubtypeClassifier`, logistic": lambda X, y: radiogenomics.SubtypeClassifier("logistic").fit(X, y),
    "`SubtypeClassifier`, forest": lambda X, y: radiogenomics.SubtypeClassifier("forest").fit(X, y),
    "`ComBat`, five sites": lambda X, y: radiogenomics.ComBat().fit_transform(X, sites=np.arange(len(X)) % 5),
}


def time_fit(name: str, patients: int, features: int) -> float:
    labels = np.arange(patients) % 4
    values = np.random.default_rng(0).normal(size=(patients, features)) + np.eye(4, features)[labels]
    FITS[name](values[:40, :8], labels[:40])  # loads the code
    start = time.process_time()
    FITS[name](values, labels)
    return time.process_time() - start


def main() -> None:
    print(f"| Estimator | {' | '.join(f'{n:,} x {p:,}' for n, p in SIZES)} |", "|---|---|---|", sep="\n")
    for name in FITS:
        runs = (time_command(sys.executable, "-m", __spec__.name, name, *map(str, size)) for size in SIZES)
        print(f"| {name} |", *(f"{float(run.output):.2g} s, {run.peak_mb:.0f} MB |" for run in runs))


if __name__ == "__main__":
    print(time_fit(sys.argv[1], *map(int, sys.argv[2:]))) if sys.argv[1:] else main()
