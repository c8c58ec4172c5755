"""How often the verdict and the prediction sets are wrong, on simulated cohorts whose truth is known.

python -m pipelines.benchmarks.trust [--null-cohorts 200] [--signal-cohorts 15]
"""

import argparse

import numpy as np
import pandas as pd

import radiogenomics as rg

# Patients, features, class shares, and the shift of each class's two features.
NULL = (30, 12, (0.6, 0.4), 0.0)
SIGNALS = [(60, 50, (0.5, 0.5), 1.0), (150, 50, (0.7, 0.3), 0.7), (120, 50, (0.4, 0.25, 0.2, 0.15), 1.2)]
NEW_PATIENTS = 1_000


def simulate(
    rng: np.random.Generator, patients: int, features: int, shares: tuple[float, ...], shift: float
) -> tuple[pd.DataFrame, pd.Series]:
    """Skewed features that share a common factor, as radiomic ones do."""
    labels = np.searchsorted(np.cumsum(shares), (np.arange(patients) + 0.5) / patients)
    values = rng.normal(size=(patients, features)) + 0.5 * rng.normal(size=(patients, 1))
    values[:, : 2 * len(shares)] += shift * np.repeat(np.eye(len(shares)), 2, axis=1)[labels]
    ids = [f"P{number:04}" for number in range(patients)]
    return pd.DataFrame(np.exp(values / 3), ids).add_prefix("feature_"), pd.Series(labels, ids).astype(str)


def is_called_significant(seed: int) -> bool:
    features, labels = simulate(np.random.default_rng(seed), *NULL)
    return rg.train(features, labels=labels, repeats=1, seed=seed, jobs=1).validated


def coverage(seed: int, design: tuple) -> float:
    features, labels = simulate(rng := np.random.default_rng(seed), *design)
    model = rg.train(features, labels=labels, permutations=0, seed=seed, jobs=1).model
    new, truth = simulate(rng, NEW_PATIENTS, *design[1:])
    sets = model.predict(new)["prediction_set"].str.split("|")
    return float(np.mean([label in members for label, members in zip(truth, sets, strict=True)]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--null-cohorts", type=int, default=200)
    parser.add_argument("--signal-cohorts", type=int, default=15)
    given = parser.parse_args()
    for design in SIGNALS:
        covered = [coverage(seed, design) for seed in range(given.signal_cohorts)]
        print(
            f"{design[0]} patients, {len(design[2])} classes: "
            f"90% sets cover {np.mean(covered):.1%} of new patients "
            f"(cohorts range from {min(covered):.1%} to {max(covered):.1%})",
            flush=True,
        )
    significant = sum(map(is_called_significant, range(given.null_cohorts)))
    print(f"{significant} of {given.null_cohorts} null cohorts are called significant")


if __name__ == "__main__":
    main()
