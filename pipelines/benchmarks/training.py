"""Time and peak memory of train, and of predict on the same table, with 700 features.

python -m pipelines.benchmarks.training [--sizes 150x2 150x4 1500x2] [train's options]

A size is patients x classes. The planted signal keeps the permutation test from stopping early, so this is
the slowest case.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from pipelines.benchmarks.timing import time_command

FEATURES = 700


def write_cohort(folder: Path, patients: int, classes: int) -> None:
    labels = np.arange(patients) % classes
    values = np.random.default_rng(0).normal(size=(patients, FEATURES))
    values[:, : 3 * classes] += np.repeat(np.eye(classes), 3, axis=1)[labels]
    ids = pd.Index([f"P{number:05}" for number in range(patients)], name="case_id")
    pd.DataFrame(values, ids).add_prefix("feature_").to_csv(folder / "features.csv")
    pd.DataFrame({"label": [f"class {label}" for label in labels]}, ids).to_csv(folder / "labels.csv")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--sizes", nargs="+", default=["150x2", "150x4", "1500x2"])
    given, options = parser.parse_known_args()
    for size in given.sizes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            write_cohort(folder, *map(int, size.split("x")))
            labels = ("--labels", folder / "labels.csv", "--target", "label")
            for command, *arguments in (
                ("train", folder / "features.csv", *labels, *options),
                ("predict", folder / "train" / "model.zip", folder / "features.csv"),
            ):
                timing = time_command(
                    sys.executable, "-m", "radiogenomics", command, *arguments, "--out", folder / command
                )
                print(
                    f"{size} {command}: {timing.wall_s:.1f} s, {timing.cpu_s:.1f} CPU s, "
                    f"{timing.peak_mb:.0f} MB"
                )
            metrics = json.loads((folder / "train" / "metrics.json").read_text())
            shuffles = len(metrics["permutation_null"])
            print(
                f"  balanced accuracy {metrics['balanced_accuracy']:.2f}, "
                f"p {metrics['permutation_p']}, {shuffles} shuffles"
            )


if __name__ == "__main__":
    main()
