"""How `verhaak` holds up with few genes, on another platform and in lopsided cohorts.

python -m pipelines.expression.transfer DATA OUT
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pipelines.expression.figures import Figures, read_column, run_from_command_line
from radiogenomics import InputError, Settings
from radiogenomics.expression.matrix import Expression
from radiogenomics.expression.signature import Signature
from radiogenomics.expression.transfer import apply_signature
from radiogenomics.io.expression.matrix import gene_names, read_expression
from radiogenomics.io.expression.signature import read_signature

DRAWS = 20
CECCARELLI_CLASSES = {"CL": "Classical", "ME": "Mesenchymal", "NE": "Neural", "PN": "Proneural"}


def call(signature: Signature, cohort: Expression, values: pd.DataFrame) -> pd.DataFrame | None:
    """The calls for this part of a cohort, or None if it is refused."""
    part = replace(cohort, log=values, symbols=list(values.columns))
    try:
        return apply_signature(signature, part, gene_names(), Settings()).calls
    except InputError:
        return None


def outcomes(name: str, results: Iterable[pd.DataFrame | None], truth: pd.Series) -> Figures:
    results = list(results)
    given = [calls for calls in results if calls is not None]
    figures = {f"{name}: refused, of {len(results)}": len(results) - len(given)}
    if given:
        calls = pd.concat(given)
        right, confident = calls["subtype"].to_numpy() == truth[calls.index].to_numpy(), calls["confident"]
        figures |= {f"{name}: agreement": right.mean(), f"{name}: confident": confident.mean()}
        figures[f"{name}: agreement of the confident"] = right[confident].mean()
    return figures


def replicate(data: Path, out: Path) -> Figures:
    signature, rng = read_signature("verhaak"), np.random.default_rng(0)
    tcga = read_expression(data / "glioma/TCGA_unified_CORE_ClaNC840.txt.gz")
    values, labels = tcga.by_symbol(), tcga.annotations["Subtype"]
    figures = {"TCGA labels matched, of 173": (call(signature, tcga, values)["subtype"] == labels).sum()}
    for genes in (100, 30):
        subsets = [values.sample(genes, axis=1, random_state=rng) for _ in range(DRAWS)]
        figures |= outcomes(f"{genes} genes", (call(signature, tcga, part) for part in subsets), labels)
        figures[f"{genes} genes: estimate"] = np.mean(
            [signature.top.restrict(set(s)).accuracy for s in subsets]
        )

    rnaseq = read_expression(data / "glioma/gbm_rnaseq_rsem_counts_21022x20.tsv.gz")
    calls = call(signature, rnaseq, rnaseq.by_symbol())["subtype"].rename(lambda barcode: barcode[:12])
    published = read_column(data.parent / "tcga/ceccarelli2016_lgg_gbm_subtypes.tsv", "Transcriptome.Subtype")
    published = published.map(CECCARELLI_CLASSES).reindex(calls.index).dropna()
    figures[f"RNA-seq calls that match Ceccarelli's, of {len(published)}"] = (
        calls[published.index] == published
    ).sum()

    phillips = read_expression(data / "glioma/phillips_expression.tsv.gz")
    values = phillips.by_symbol().filter(signature.top.features)
    whole = call(signature, phillips, values)["subtype"]
    alone = (call(signature, phillips, rows) for _, rows in values.groupby(whole))
    figures |= outcomes("Phillips, each class alone", alone, whole)
    mixed = (call(signature, phillips, values.sample(30, random_state=rng)) for _ in range(10 * DRAWS))
    figures |= outcomes("Phillips, 30 at random", mixed, whole)
    for share in (0.7, 0.85):
        count, cohorts = round(36 * share), []
        for name in ("Proneural", "Mesenchymal") * DRAWS:
            sides = ((values[whole == name], count), (values[whole != name], 36 - count))
            cohorts.append(pd.concat(rows.sample(size, random_state=rng) for rows, size in sides))
        results = (call(signature, phillips, cohort) for cohort in cohorts)
        figures |= outcomes(f"Phillips, 36 with {share:.0%} of one class", results, whole)
    return figures


if __name__ == "__main__":
    run_from_command_line(replicate)
