"""`expression discover`: subtypes by consensus clustering."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd
from joblib import cpu_count

from radiogenomics.cohort.source import Labelling
from radiogenomics.core.classes import class_key
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.core.progress import SILENT, Reporter
from radiogenomics.core.settings import Settings
from radiogenomics.expression.clustering import consensus
from radiogenomics.expression.clustering.consensus import Consensus, Runs
from radiogenomics.expression.matrix import usable_genes
from radiogenomics.io import limits
from radiogenomics.io.config import settings_from
from radiogenomics.io.expression.matrix import input_checksums, write_matrix
from radiogenomics.io.files import write_json
from radiogenomics.io.results import layout
from radiogenomics.io.tables.ours import write_table
from radiogenomics.options import DiscoverOptions, command, input_files
from radiogenomics.report.expression.clusters import cluster_sections
from radiogenomics.study.expression.common import label_samples, read_cohort, without_normal_tissue
from radiogenomics.study.folder.owner import ResultFolder, open_folder

MAX_SAMPLES = 5000


@dataclass(frozen=True)
class Discovery:
    clusters: pd.DataFrame
    """The content of clusters.csv."""
    stability: pd.DataFrame
    suggested_k: int
    consensus: dict[int, Consensus]


@command
def discover_subtypes(matrix: Path | str, out: Path | str, **options: Unpack[DiscoverOptions]) -> Discovery:
    """The samples' consensus clusters for each `k`. It writes clusters.csv, and how stable they are.

    With `within`, only that class of `labels` is clustered, as in Li 2009's nested subtypes.

    Parameters
    ----------
    matrix : path
        A table, GCT file, GEO series matrix or folder of GDC counts.
    out : path
        The folder for the results.
    **options
        Those of the command.

    Returns
    -------
    Discovery
        With the `.clusters`, their `.stability`, the `.suggested_k` and each k's `.consensus`.

    Examples
    --------
    >>> list(rg.discover_subtypes("matrix.tsv", "clusters", method="kmeans", k="2-3").clusters)
    ['sample_id', 'k2', 'k3']
    """
    settings, inputs = settings_from(options, DiscoverOptions), input_files(options, expression=matrix)
    ks, labelling = _parse_ks(settings.expression.k), Labelling.of(options, settings)
    with open_folder(out, "expression discover", ["discover"], inputs.values(), options) as folder:
        folder.claim(f"consensus_k{k}.csv" for k in ks)
        cohort = without_normal_tissue(read_cohort(matrix, options, settings))
        values, notes = cohort.log, list(cohort.notes)
        if within := options.get("within"):
            join = label_samples(cohort, labelling)
            classes, notes = join.labels, [*notes, join.summary]
            values = values.loc[classes.index[classes.map(class_key) == class_key(within)]]
            if values.empty:
                raise InputError(
                    f"No sample is of the class {within!r}. There are: {some(sorted(set(classes)))}."
                )
        elif labelling.labels or labelling.target:
            raise InputError("Clustering uses no labels. To cluster one class alone, add --within CLASS.")
        limits.enforce(matrix, len(values), MAX_SAMPLES, "samples to cluster")
        values = _choose_genes(usable_genes(values), settings, ks[-1], cohort.source)
        notes.append(f"{values.shape[1]:,} genes were chosen by {settings.expression.select}.")
        folder.reporter.say_all(notes)

        results = cluster(values.to_numpy(), ks, settings, cohort.scale == "intensity", folder.reporter)
        best, stability = consensus.suggest_k(results), _stability(results)
        verdict = f"Suggested k: {best.k}."
        if best.ambiguity > consensus.STABLE_AMBIGUITY:
            verdict += f" Even there {best.ambiguity:.0%} of pairs are ambiguous: the clusters are not sharp."
        folder.reporter.say(verdict)
        clusters = _write(folder, results, values)
        write_table(folder.staged("stability.csv"), stability)
        metrics = {"n": len(values), "suggested_k": best.k, "by_k": stability.to_dict("records")}
        write_json(folder.staged(layout.METRICS_FILE), metrics)
        sections = cluster_sections(results, best, values, stability, [verdict, *notes])
        folder.finish("discover", settings, "Expression clusters", sections, inputs=input_checksums(inputs))
        return Discovery(clusters, stability, best.k, {result.k: result for result in results})


def cluster(
    logs: np.ndarray, ks: list[int], settings: Settings, were_intensities: bool, reporter: Reporter = SILENT
) -> list[Consensus]:
    """The consensus for each k. The kernels release the interpreter, so threads are enough."""
    method = settings.expression.discover_method
    runs = Runs(consensus.non_negative(logs, were_intensities) if method == "nmf" else logs, method, ks)
    count = settings.expression.runs or (30 if method == "nmf" else 300)
    pool = ThreadPoolExecutor(settings.execution.jobs or cpu_count())
    try:
        results = pool.map(runs, np.random.SeedSequence(settings.seed).spawn(count))
        return consensus.summarise(reporter.track(results, "Clustering", count), ks, logs)
    finally:
        pool.shutdown(cancel_futures=True)


def _parse_ks(text: str) -> list[int]:
    spans = [[int(end) for end in part.split("-")] for part in text.split(",")]
    ks = sorted({k for span in spans for k in range(min(span), max(span) + 1)})
    if ks[0] < 2 or ks[-1] > 30:
        raise InputError(f"--k {text}: the number of clusters must be from 2 to 30.")
    return ks


def _choose_genes(values: pd.DataFrame, settings: Settings, largest_k: int, source: str) -> pd.DataFrame:
    if len(values) < 2 * largest_k or values.shape[1] < 2:
        raise InputError(
            f"{source} gives {len(values)} samples and {values.shape[1]} genes that vary, too few for "
            f"{largest_k} clusters. Lower --k."
        )
    options = settings.expression
    if options.select == "pca":
        return values[consensus.genes_by_pca(values)]
    return values[
        consensus.genes_by_variance(
            values, options.top_genes or (5000 if options.discover_method == "nmf" else 1000)
        )
    ]


def _stability(results: list[Consensus]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "k": result.k,
            "cophenetic": result.cophenetic,
            "ambiguous_pairs": result.ambiguity,
            "silhouette": result.silhouette,
            "davies_bouldin": result.davies_bouldin,
            "core_samples": result.samples["core"].sum(),
            "smallest_cluster": result.samples["cluster"].value_counts().min(),
        }
        for result in results
    )


def _write(folder: ResultFolder, results: list[Consensus], values: pd.DataFrame) -> pd.DataFrame:
    ids = pd.Index(values.index, name="sample_id")
    detail = pd.concat({r.k: r.samples.set_axis(ids) for r in results}, names=["k"])
    detail["cluster"] = "C" + detail["cluster"].astype(str)
    clusters = pd.DataFrame({f"k{r.k}": detail["cluster"][r.k] for r in results})
    cores = pd.DataFrame({f"k{r.k}": detail["core"][r.k] for r in results})
    write_table(folder.staged("clusters.csv"), clusters.reset_index())
    write_table(folder.staged("core_clusters.csv"), clusters.where(cores).reset_index())
    write_table(folder.staged("silhouettes.csv"), detail.reset_index())
    write_table(folder.staged("cluster_genes.csv"), pd.DataFrame({"gene": values.columns}))
    for result in results:
        write_matrix(
            folder.staged(f"consensus_k{result.k}.csv"), pd.DataFrame(result.matrix, ids, ids), digits=4
        )
    return clusters.reset_index()
