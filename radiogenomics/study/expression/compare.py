"""`expression compare`: genes that differ between classes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from radiogenomics.cohort.comparisons import plan_comparisons
from radiogenomics.cohort.source import Labelling
from radiogenomics.core.errors import InputError
from radiogenomics.expression.matrix import fill_gaps
from radiogenomics.io.config import settings_from
from radiogenomics.io.expression.matrix import input_checksums
from radiogenomics.io.tables.ours import write_table
from radiogenomics.options import CompareOptions, command, input_files
from radiogenomics.report.blocks import section
from radiogenomics.report.expression.differences import sam_section
from radiogenomics.stats.sam import sam
from radiogenomics.study.expression.common import label_samples, read_cohort
from radiogenomics.study.folder.owner import open_folder


@dataclass(frozen=True)
class Differences:
    genes: pd.DataFrame
    """The content of genes.csv. A positive `d` means higher in the first class of the comparison."""
    deltas: pd.DataFrame


@command
def compare_expression(matrix: Path | str, out: Path | str, **options: Unpack[CompareOptions]) -> Differences:
    """The genes that differ between classes, by SAM on log values. It writes genes.csv and deltas.csv.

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
    Differences
        With the tables `.genes` and `.deltas`.

    Examples
    --------
    >>> found = rg.compare_expression("matrix.tsv", "genes", labels="labels.csv", target="subtype")
    >>> bool(found.genes["significant"].any())
    True
    """
    settings, inputs = settings_from(options, CompareOptions), input_files(options, expression=matrix)
    with open_folder(out, "expression compare", ["compare"], inputs.values(), options) as folder:
        cohort = read_cohort(matrix, options, settings)
        join = label_samples(cohort, Labelling.of(options, settings))
        notes = [*cohort.notes, join.summary]
        folder.reporter.say_all(notes)

        genes, deltas, sections = [], [], [section("Input", notes)]
        symbols = pd.Series(cohort.symbols, cohort.log.columns)
        for comparison in plan_comparisons(cohort.log, join, options.get("classes")):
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
            folder.reporter.say(summary)
            genes.append(table)
            deltas.append(result.deltas.assign(comparison=comparison.name, s0=result.s0))
            sections.append(sam_section(comparison.name, summary, table, values, comparison.sides))
        differences = Differences(pd.concat(genes, ignore_index=True), pd.concat(deltas, ignore_index=True))
        write_table(folder.staged("genes.csv"), differences.genes)
        write_table(folder.staged("deltas.csv"), differences.deltas)
        folder.finish("compare", settings, "Genes that differ", sections, inputs=input_checksums(inputs))
        return differences
