"""MM2S (Gendoo et al. 2016) on the samples of its vignette. Its training data are GPL, and are not packaged.

python -m pipelines.expression.gendoo2016 DATA OUT
"""

from pathlib import Path

import pandas as pd

import radiogenomics as rg
from pipelines.expression.figures import Figures, run_from_command_line, subtypes

COHORTS = {
    "gse37418": ("gse37418_10samples.tsv.gz", "human"),
    "gtml": ("gse36594_gtml_20samples.tsv.gz", "mouse"),
}


def replicate(data: Path, out: Path) -> Figures:
    data /= "mm2s"
    fitted = rg.fit_signature(
        data / "training_ranks_674x347.tsv",
        out / "signature",
        method="rank-knn",
        labels=data / "training_labels.tsv",
        target="subtype",
        gene_sets=data / "go_bp_human_entrez.gmt",
        set_pvalues=data / "training_geneset_pvalues.tsv",
    )
    figures, called = {"cross-validated accuracy": fitted.metrics["accuracy"]}, {}
    for name, (matrix, species) in COHORTS.items():
        sets = data / f"go_bp_{species}_entrez.gmt"
        calls = rg.classify_expression(data / matrix, out / name, signature=fitted.path, gene_sets=sets).calls
        printed = pd.read_csv(data / f"published_vignette_{name}.tsv", sep="\t", index_col=0)
        ours = calls.set_index("sample_id").filter(regex="^subtype|^neighbour").loc[printed.index]
        same = ours.to_numpy() == printed.filter(regex=r"^prediction|^n\d").to_numpy()
        figures[f"{name}: printed call and five neighbours"] = same.all(axis=1).sum()
        called[name] = subtypes(calls)
    known = pd.read_csv(data / "gse37418_labels.tsv", sep="\t", index_col="sample")["subtype"]
    figures["gse37418: known subtype, of 10"] = (called["gse37418"][known.index] == known).sum()
    return figures | {f"gtml: {name}": count for name, count in called["gtml"].value_counts().items()}


if __name__ == "__main__":
    run_from_command_line(replicate)
