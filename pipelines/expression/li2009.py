"""Li et al. 2009 on GSE4271, the paper's first external cohort.

python -m pipelines.expression.li2009 DATA OUT
"""

from pathlib import Path

import pandas as pd

import radiogenomics as rg
from pipelines.expression.figures import Figures, agreement, run_from_command_line, subtypes

WEEKS_PER_MONTH = 365.25 / 12 / 7


def replicate(data: Path, out: Path) -> Figures:
    matrix = data / "glioma/phillips_expression.tsv.gz"
    clinical = pd.read_csv(data / "glioma/phillips_pheno.tsv", sep="\t", index_col=0)
    primary = clinical[clinical["Recurrence"] == "Primary"]
    called = rg.classify_expression(matrix, out / "li-og", signature="li-og")
    primary.to_csv(out / "primary.csv")
    types = subtypes(called.calls)[primary.index]
    columns = {"time": "survival", "event": "status", "group": "subtype"}
    outcome = rg.survival(out / "primary.csv", out / "survival", groups=called.path, **columns)
    medians = outcome.groups.set_index("group")["median_survival"] * WEEKS_PER_MONTH
    figures = {
        "classifier genes found": called.genes["found"].sum(),
        "O among the primary tumours": (types == "O").sum(),
        "log-rank p": outcome.metrics["logrank_p"],
        "median survival of O, weeks": medians["O"],
        "median survival of G, weeks": medians["G"],
    }

    # The paper's route from scratch: two main clusters, two within each, then PAM on both levels.
    primaries = {"labels": out / "primary.csv", "target": "Recurrence", "within": "Primary"}
    main = rg.discover_subtypes(matrix, out / "main", k=2, top_genes=1000, **primaries)
    labels = main.clusters.set_index("sample_id")["k2"].to_frame("main")
    figures["NMF cophenetic correlation"] = main.stability["cophenetic"][0]
    figures["NMF clusters that match O and G"] = agreement(labels["main"], types)
    parents = {"labels": out / "main/clusters.csv", "target": "k2", "k": 2, "top_genes": 1000}
    nested = [
        rg.discover_subtypes(matrix, out / name, within=name, **parents).clusters for name in ("C1", "C2")
    ]
    labels["nested"] = pd.concat(nested).set_index("sample_id")["k2"]
    labels.to_csv(out / "hierarchy.csv")
    levels = {"labels": out / "hierarchy.csv", "target": "main", "subtarget": "nested"}
    fitted = rg.fit_signature(matrix, out / "pam", method="pam", **levels)
    figures["PAM balanced accuracy, main types"] = fitted.signature.top.accuracy
    figures["PAM accuracy, four nested subtypes"] = fitted.metrics["accuracy"]

    hallmarks = data / "genesets/hallmark_v7.0_symbols.gmt"
    types.to_csv(out / "types.csv")
    sides = {"labels": out / "types.csv", "target": "subtype", "classes": "G,O"}
    scores = rg.enrich_expression(matrix, out / "gsea", gene_sets=hallmarks, **sides).table.set_index(
        "gene_set"
    )
    for name in ("HYPOXIA", "TNFA_SIGNALING_VIA_NFKB", "G2M_CHECKPOINT"):
        figures[f"NES in G, {name}"], figures[f"p, {name}"] = scores.loc[
            f"HALLMARK_{name}", ["nes", "p_value"]
        ]
    return figures


if __name__ == "__main__":
    run_from_command_line(replicate)
