"""The expression methods beside their peers, in CPU seconds.

    apt-get install --no-install-recommends r-cran-nmf r-bioc-gsva r-bioc-consensusclusterplus
    pip install gseapy
    python -m pipelines.benchmarks.expression DATA

Each side is timed in a process of its own, after its imports, with its data in memory and its code compiled.
`classify` is timed as a whole command.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from pipelines.benchmarks.timing import Timing, time_command
from radiogenomics import Settings
from radiogenomics.expression.gene_sets import match_sets
from radiogenomics.expression.matrix import to_intensities
from radiogenomics.io.expression.lists import read_classes, read_gene_sets
from radiogenomics.io.expression.matrix import GENE_NAMES, gene_names, read_expression, write_matrix
from radiogenomics.study.demo import simulate_expression

NMF_RUNS, KMEANS_RUNS, PERMUTATIONS = 10, 300, 1000
PEER_SCRIPT = Path(__file__).with_name("expression_peers.R")
Work = Callable[[], object]


def clustering(matrix: Path, method: str, ks: list[int], runs: int) -> Work:
    from radiogenomics.study.expression.discover import cluster

    cohort = read_expression(matrix)

    def work(count: int = runs) -> object:
        settings = Settings(expression={"discover_method": method, "runs": count}, execution={"jobs": 1})
        return cluster(cohort.log.to_numpy(), ks, settings, cohort.scale == "intensity")

    work(2)
    return work


def our_ssgsea(matrix: Path, sets: Path) -> Work:
    from radiogenomics.expression.gene_sets import ssgsea

    cohort, members = read_expression(matrix), read_gene_sets(sets)
    return lambda: ssgsea(cohort.log, match_sets(members, cohort, gene_names(), 20, 100))


def gsea_on_p53(data: Path, peer: bool) -> Work:
    cohort, members = (
        read_expression(data / "gsea/p53.gct.gz"),
        read_gene_sets(data / "gsea/c2_2005_522sets.gmt"),
    )
    values = cohort.log.apply(to_intensities, raw=True)
    classes = read_classes(data / "gsea/p53.cls", list(values.index))["class"]
    if peer:
        import gseapy

        options = {
            "permutation_num": PERMUTATIONS,
            "permutation_type": "phenotype",
            "threads": 1,
            "outdir": None,
        }
        return lambda: gseapy.gsea(values.T, members, classes.tolist(), **options)
    from radiogenomics.stats.gsea import gsea

    inside, rng = (classes == "MUT").to_numpy(), np.random.default_rng(0)
    return lambda: gsea(values, inside, match_sets(members, cohort, gene_names(), 15, 500), PERMUTATIONS, rng)


def prepare(task: str, data: Path, folder: Path) -> Work:
    match task:
        case "nmf":
            return clustering(folder / "nmf.csv", "nmf", [2, 3], NMF_RUNS)
        case "kmeans":
            return clustering(folder / "kmeans.csv", "kmeans", [2, 3, 4, 5, 6], KMEANS_RUNS)
        case "ssgsea":
            return our_ssgsea(folder / "ssgsea.csv", data / "mm2s/go_bp_human_entrez.gmt")
    return gsea_on_p53(data, peer=task == "gseapy")


def write_inputs(data: Path, folder: Path) -> None:
    golub = pd.read_csv(data / "golub/golub_5000x38.tsv", sep="\t", index_col=0)
    golub.to_csv(folder / "nmf.csv")
    logs = np.log2(golub)
    logs = logs.loc[logs.var(axis=1).nlargest(1000).index]
    logs.sub(logs.median(axis=1), axis=0).to_csv(folder / "kmeans.csv")
    pd.read_csv(data / "mm2s/gse37418_10samples.tsv.gz", sep="\t").to_csv(folder / "ssgsea.csv", index=False)

    rng, classes = np.random.default_rng(0), ("Classical", "Mesenchymal", "Neural", "Proneural")
    planted = simulate_expression({f"s{i}": classes[i % 4] for i in range(1000)}).set_index("gene")
    others = pd.Index(pd.read_csv(GENE_NAMES, sep="\t")["symbol"]).difference(planted.index)[
        : 20_000 - len(planted)
    ]
    large = pd.concat([planted, pd.DataFrame(rng.normal(size=(len(others), 1000)), others, planted.columns)])
    write_matrix(
        folder / "large.csv", large.add(rng.uniform(5, 11, len(large)), axis=0).rename_axis("gene"), 6
    )


def seconds(timing: Timing) -> float:
    return float(timing.output.split()[-1])


def main(
    data: Path,
    task: Annotated[str | None, typer.Option(hidden=True)] = None,
    folder: Annotated[Path, typer.Option(hidden=True)] = Path(),
) -> None:
    sets = data / "expression/mm2s/go_bp_human_entrez.gmt"
    if task == "inputs":
        return write_inputs(data / "expression", folder)
    if task:
        work, start = prepare(task, data / "expression", folder), time.process_time()
        work()
        return print(time.process_time() - start)
    with TemporaryDirectory() as scratch:
        child = (sys.executable, "-m", __spec__.name, data, "--folder", scratch, "--task")
        time_command(*child, "inputs")
        print("| Task | Peer | Peer, s | Ours, s | Times faster | Peer, MB | Ours, MB |\n" + "|---" * 7 + "|")
        for name, title, peer_name, argument in (
            ("nmf", f"NMF, 5,000 x 38, k = 2 and 3, {NMF_RUNS} runs", "R NMF", NMF_RUNS),
            (
                "kmeans",
                f"Consensus k-means, 1,000 x 38, k = 2 to 6, {KMEANS_RUNS} runs",
                "ConsensusClusterPlus",
                KMEANS_RUNS,
            ),
            ("ssgsea", "ssGSEA, 19,674 x 10, 661 sets", "GSVA", sets),
            ("gsea", f"GSEA, 10,100 x 50, 308 sets, {PERMUTATIONS} permutations", "gseapy", None),
        ):
            in_r = ("Rscript", PEER_SCRIPT, name, f"{scratch}/{name}.csv", str(argument))
            peer, ours = time_command(*(in_r if argument else (*child, "gseapy"))), time_command(*child, name)
            times = f"{seconds(peer):.2f} | {seconds(ours):.3f} | {seconds(peer) / seconds(ours):.1f}"
            print(
                f"| {title} | {peer_name} | {times} | {peer.peak_mb:.0f} | {ours.peak_mb:.0f} |", flush=True
            )
        command = ("expression", "classify", f"{scratch}/large.csv", "--out", f"{scratch}/calls")
        whole = time_command(sys.executable, "-m", "radiogenomics", *command)
        print(f"| `classify`, 20,000 x 1,000 | | | {whole.cpu_s:.1f} | | | {whole.peak_mb:.0f} |")


if __name__ == "__main__":
    typer.run(main)
