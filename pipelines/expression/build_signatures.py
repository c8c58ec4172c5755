"""Build the four packaged signatures.

    python -m pipelines.expression.build_signatures DATA

DATA is the folder of public data sets. No sample's values go into a signature.
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import typer

from radiogenomics import Settings
from radiogenomics.expression.classes import ClassStatistics
from radiogenomics.expression.fitting import Trainer, balanced_accuracy, with_accuracy
from radiogenomics.expression.matrix import fill_gaps
from radiogenomics.expression.rules.centroid import CentroidRule, ContrastRule
from radiogenomics.expression.signature import Level, Signature
from radiogenomics.io.expression.matrix import gene_names, read_expression
from radiogenomics.io.expression.signature import signature_path, write_signature


def glioblastoma(data: Path, name: str) -> Signature:
    path = data / "glioma/TCGA_unified_CORE_ClaNC840.txt.gz"
    cohort = read_expression(path)
    values, labels = cohort.by_symbol(), cohort.annotations["Subtype"]
    description = "Verhaak 2010's four glioblastoma subtypes, fitted on his 173 core TCGA tumours."
    if name == "gbm3":
        marked = pd.read_csv(path, sep="\t", usecols=[1]).iloc[1:, 0].to_numpy()
        values, labels = values.loc[labels != "Neural", marked != "NL"], labels[labels != "Neural"]
        description = (
            "Verhaak 2010's subtypes without Neural and its genes, which Wang 2017 put down to normal brain."
        )
    samples = pd.DataFrame({"label": labels, "patient": labels.index})
    trainer = Trainer(Settings(), select_genes=False, levelled=True)
    calls = pd.concat(trainer.cross_validate(values, samples))
    print(f"{name}: {(calls['subtype'][labels.index] == labels).sum()} of {len(labels)} in ten folds")
    return replace(
        with_accuracy(trainer.fit(values, samples, name), calls, samples),
        on_ratios=True,
        description=description,
    )


def li_og(data: Path) -> Signature:
    changes = fold_changes(data / "glioma/li2009_table2_OG.tsv", "gene", "fold_change_O_over_G")
    level = Level(list(changes.index), ContrastRule(["G", "O"], (changes > 0).to_numpy(int)))
    training = pd.DataFrame({"centre": 0.0, "spread": 1.0}, changes.index)
    description = "Li 2009's two main glioma types: O is oligodendroglioma-rich, G glioblastoma-rich."
    return Signature("li-og", level, training, description=description)


def ccrcc(data: Path) -> Signature:
    """The rule is Brannon's table alone. TCGA's arrays give only the class statistics and the reference."""
    probes = np.log2(fold_changes(data / "ccrcc/brannon_lad_120probes.tsv", "symbol", "fold_ccA_over_ccB"))
    arrays = read_expression(data / "ccrcc/tcga_kirc_agilent_17814x72.tsv.gz").by_symbol()
    probes = probes[probes.index.isin(arrays.columns)]
    # A correlation with the table as printed, in which a gene counts once for each of its probes.
    changes = (probes - probes.mean()).groupby(level=0, sort=False).sum()
    values = fill_gaps(arrays[changes.index])
    centre = values.median().to_numpy()
    centroids = centre + np.outer([0.5, -0.5], changes)
    level = Level(
        list(changes.index), CentroidRule(["ccA", "ccB"], centre, np.ones_like(centre), centroids, True)
    )
    called = level.call(values)["subtype"]
    labels = pd.read_csv(data / "ccrcc/tcga_kirc_clearcode34_labels.tsv", sep="\t", index_col=0).iloc[:, 0]
    level = replace(
        level,
        statistics=ClassStatistics.fit(values.to_numpy(), (called == "ccB").to_numpy(int)),
        accuracy=balanced_accuracy(labels[labels.index.isin(called.index)], called),
    )
    training = pd.DataFrame({"centre": centre, "spread": values.std()})
    description = "Brannon 2010's clear cell renal subtypes, from the fold changes in the paper's Table 1."
    return Signature("ccrcc", level, training, median_centred=True, on_ratios=True, description=description)


def fold_changes(path: Path, gene: str, change: str) -> pd.Series:
    table = pd.read_csv(path, sep="\t")
    return table[change].set_axis(gene_names().to_symbols(table[gene].tolist()))


def main(data: Path) -> None:
    data /= "expression"
    for signature in (glioblastoma(data, "verhaak"), glioblastoma(data, "gbm3"), li_og(data), ccrcc(data)):
        write_signature(signature_path(signature.name), signature)
        print(f"{signature.name}: {len(signature.training)} genes, accuracy {signature.top.accuracy}")


if __name__ == "__main__":
    typer.run(main)
