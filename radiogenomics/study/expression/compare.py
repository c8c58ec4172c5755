"""`expression compare`: genes that differ between classes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.core.progress import SILENT, Reporter
from radiogenomics.expression.matrix import fill_gaps
from radiogenomics.io.config import Config
from radiogenomics.io.expression.matrix import input_checksums, read_expression
from radiogenomics.io.tables import write_table
from radiogenomics.report.blocks import section
from radiogenomics.report.expression.differences import sam_section
from radiogenomics.stats.sam import sam
from radiogenomics.study.expression.common import command_settings, label_samples
from radiogenomics.study.expression.comparisons import plan_comparisons
from radiogenomics.study.folder.owner import open_folder


@dataclass(frozen=True)
class Differences:
    genes: pd.DataFrame
    """The content of genes.csv. A positive `d` means higher in the first class of the comparison."""
    deltas: pd.DataFrame


def compare_expression(
    matrix: Path | str,
    out: Path | str,
    *,
    target: str | None = None,
    labels: Path | str | None = None,
    classes: str | None = None,
    permutations: int | None = None,
    id_column: str | None = None,
    patient_column: str | None = None,
    ids: Path | str | None = None,
    probes: Path | str | None = None,
    scale: str | None = None,
    genes_in: str | None = None,
    config: Config = None,
    jobs: int | None = None,
    seed: int | None = None,
    reporter: Reporter = SILENT,
) -> Differences:
    """Run SAM on log values, and write genes.csv and deltas.csv to `out`."""
    options = {"permutations": permutations, "scale": scale, "genes_in": genes_in}
    settings, out = command_settings(config, jobs, seed, **options), Path(out)
    inputs = {"expression": matrix, "labels": labels, "ids": ids, "probes": probes}
    with open_folder(out, "expression compare", ["compare"], inputs.values(), config, reporter) as folder:
        cohort = read_expression(matrix, settings.expression, probes)
        join = label_samples(
            cohort, labels, target, id_column=id_column, patient_column=patient_column, ids=ids
        )
        notes = [*cohort.notes, join.summary]
        reporter.say_all(notes)

        genes, deltas, sections = [], [], [section("Input", notes)]
        symbols = pd.Series(cohort.symbols, cohort.log.columns)
        for comparison in plan_comparisons(cohort.log, join, classes):
            values = fill_gaps(comparison.values.loc[:, comparison.values.notna().mean() >= 0.5])
            if not np.ptp(values.to_numpy(), axis=0).any():
                raise InputError(f"No gene of {cohort.source} varies in {comparison.name}.")
            rng = np.random.default_rng(settings.seed)
            result = sam(values.to_numpy(), comparison.inside, settings.expression.permutations, rng)
            names = {
                "comparison": comparison.name,
                "gene": values.columns,
                "symbol": symbols[values.columns].array,
            }
            table = pd.DataFrame(names).join(result.genes).sort_values("d", key=np.abs, ascending=False)
            table["significant"] = table["q_value"] <= settings.expression.fdr
            found = table["d"][table["significant"]]
            summary = (
                f"At a false discovery rate of {settings.expression.fdr:.0%}, {(found > 0).sum():,} genes "
                f"are higher in {comparison.first} and {(found < 0).sum():,} in {comparison.second}. "
                f"s0 is {result.s0:.4g}."
            )
            reporter.say(summary)
            genes.append(table)
            deltas.append(result.deltas.assign(comparison=comparison.name, s0=result.s0))
            sections.append(sam_section(comparison.name, summary, table, values, comparison.sides))
        differences = Differences(pd.concat(genes, ignore_index=True), pd.concat(deltas, ignore_index=True))
        write_table(folder.staged("genes.csv"), differences.genes)
        write_table(folder.staged("deltas.csv"), differences.deltas)
        folder.finish("compare", settings, "Genes that differ", sections, inputs=input_checksums(inputs))
        folder.show_report()
        return differences
