"""Write a generated study to try any command on: scans, expression, labels, survival and gene sets.

python -m pipelines.example_study FOLDER CASES SAMPLES GENES
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from radiogenomics.study.demo import simulate_expression
from radiogenomics.study.phantoms import LOOKS, make_phantom


def write_study(folder: Path, cases: int, samples: int, genes: int) -> None:
    """The patients with scans are of two subtypes, so that ten of them are enough to train on."""
    rng = np.random.default_rng(0)
    classes = list(LOOKS)
    subtypes = {f"P{n:04}": classes[n % (2 if n < cases else 4)] for n in range(samples)}
    for number, name in enumerate(list(subtypes)[:cases]):
        make_phantom(number, subtypes[name], spacing=3).write(folder / "mri" / name)

    for seed, (file, ending) in enumerate({"other_cohort.tsv": "b", "matrix.tsv": ""}.items()):
        signature = simulate_expression(subtypes, seed).set_index("gene")
        names = [f"GENE{n}" for n in range(genes - len(signature))]
        others = pd.DataFrame(
            rng.normal(signature.mean(axis=None), 0.5, (len(names), samples)), names, signature.columns
        )
        matrix = pd.concat([signature, others]).add_suffix(ending).round(3)
        matrix.to_csv(folder / file, sep="\t", index_label="gene")
    sets = (
        "\t".join([f"SET{n}", "generated", *rng.choice(matrix.index, 40, replace=False)]) for n in range(50)
    )
    (folder / "sets.gmt").write_text("\n".join(sets))

    columns = {
        "subtype": subtypes.values(),
        "hospital": ["north" if n // 2 % 2 else "south" for n in range(samples)],
        "days": rng.exponential(400, samples).round() + 1,
        "status": rng.choice(["dead", "alive"], samples, p=[0.7, 0.3]),
        "age": rng.integers(30, 80, samples),
        "grade": rng.choice(["III", "IV"], samples),
        "idh": rng.choice(["mutant", "wild type"], samples),
    }
    pd.DataFrame(columns, pd.Index(subtypes, name="patient")).to_csv(folder / "labels.csv")


if __name__ == "__main__":
    write_study(Path(sys.argv[1]), *map(int, sys.argv[2:]))
