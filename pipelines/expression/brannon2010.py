"""Brannon et al. 2010 on TCGA's renal tumours, since the paper's own cohorts are not at hand.

python -m pipelines.expression.brannon2010 DATA OUT
"""

from pathlib import Path

import pandas as pd

import radiogenomics as rg
from pipelines.expression.figures import Figures, agreement, read_column, run_from_command_line, subtypes


def replicate(data: Path, out: Path) -> Figures:
    matrix, published = (
        data / "ccrcc" / name
        for name in ("tcga_kirc_agilent_17814x72.tsv.gz", "tcga_kirc_clearcode34_labels.tsv")
    )
    labels = read_column(published, "clearcode34")
    called = subtypes(rg.classify_expression(matrix, out / "ccrcc", signature="ccrcc").calls)
    figures = {"ccrcc calls that match ClearCode34, of 60": (labels.reindex(called.index) == called).sum()}

    found = rg.discover_subtypes(matrix, out / "clusters", method="kmeans+som", select="pca", k="2-4")
    clusters = found.clusters.set_index("sample_id")
    figures["features chosen by PCA"] = len(pd.read_csv(out / "clusters/cluster_genes.csv"))
    figures["suggested k"] = found.suggested_k
    figures["core samples at k = 2, of 72"] = found.stability["core_samples"][0]
    figures["samples in the smaller cluster"] = found.stability["smallest_cluster"][0]
    for k in ("k2", "k3"):
        figures[f"clusters at {k} that match ClearCode34, of 60"] = agreement(clusters[k], labels)

    lad = rg.fit_signature(matrix, out / "lad", method="lad", labels=published, target="clearcode34")
    sure = lad.predictions[lad.predictions["confident"]]
    figures["LAD, left unclassified out of fold, of 60"] = len(lad.predictions) - len(sure)
    figures["LAD, accuracy of the rest"] = (sure["predicted"] == sure["label"]).mean()

    for endpoint in ("DSS", "OS"):
        columns = {"time": f"{endpoint}.time", "event": endpoint, "group": "clearcode34", "groups": published}
        result = rg.survival(data / "ccrcc/tcga_kirc_clinical.tsv", out / endpoint, **columns)
        for name in ("hazard_ratio", "ci_lower", "ci_upper"):
            figures[f"{endpoint} {name}"] = result.cox[name][0]
        figures[f"{endpoint} log-rank p"] = result.metrics["logrank_p"]
    return figures


if __name__ == "__main__":
    run_from_command_line(replicate)
