"""BDC (Sha et al. 2015) on GSE4732's 303 lymphomas.

python -m pipelines.expression.sha2015 DATA OUT
"""

from pathlib import Path

import numpy as np
import pandas as pd

import radiogenomics as rg
from pipelines.expression.figures import Figures, read_column, run_from_command_line, subtypes


def replicate(data: Path, out: Path) -> Figures:
    data /= "bdc"
    svm = {"method": "svm", "labels": data / "gse4732_p1_labels.tsv", "target": "class"}
    figures = {}
    for size in (21, 28, 60, 172):
        genes = f"{data / 'gene_lists.gmt'}:BDC_{size}"
        fitted = rg.fit_signature(data / "gse4732_p1_2745x303.tsv.gz", out / str(size), genes=genes, **svm)
        figures[f"errors of 303, {size} genes"] = fitted.metrics["errors"]

    # With no second platform at hand, half the samples get a random shift and stretch of each gene.
    values, rng = (
        pd.read_csv(data / "gse4732_p1_28genes.tsv", sep="\t", index_col=0),
        np.random.default_rng(0),
    )
    values.iloc[:, ::2].to_csv(out / "first.csv")
    (values.iloc[:, 1::2] * rng.uniform(0.6, 1.4, (28, 1)) + rng.normal(0, 1, (28, 1))).to_csv(
        out / "second.csv"
    )
    signature = rg.fit_signature(out / "first.csv", out / "half", **svm).path
    calls = pd.DataFrame(
        {
            method: subtypes(
                rg.classify_expression(
                    out / "second.csv", out / method, signature=signature, harmonize=method
                ).calls
            )
            for method in ("zscore", "rank", "xpn", "dwd")
        }
    )
    labels = read_column(svm["labels"], "class")[calls.index]
    figures |= {f"errors of 151 after {method}": (calls[method] != labels).sum() for method in calls}
    return figures | {"same call under all four": (calls.nunique(axis=1) == 1).mean()}


if __name__ == "__main__":
    run_from_command_line(replicate)
