"""`expression enrich`: gene sets between classes, or in each sample."""

from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import Unpack

import numpy as np
import pandas as pd

from radiogenomics.cohort.comparisons import plan_comparisons
from radiogenomics.cohort.linking import Join
from radiogenomics.cohort.source import Labelling
from radiogenomics.core.errors import InputError
from radiogenomics.core.progress import Reporter
from radiogenomics.core.settings import Settings
from radiogenomics.expression.gene_sets import match_sets, ssgsea
from radiogenomics.expression.matrix import Expression, fill_gaps, to_intensities
from radiogenomics.io.config import settings_from
from radiogenomics.io.expression.lists import read_gene_sets
from radiogenomics.io.expression.matrix import gene_names, input_checksums, write_matrix
from radiogenomics.io.files import fingerprint
from radiogenomics.io.tables.ours import write_table
from radiogenomics.options import EnrichOptions, command, input_files
from radiogenomics.report.blocks import section
from radiogenomics.report.expression.differences import gsea_section, ssgsea_section
from radiogenomics.report.page import Section
from radiogenomics.stats.gsea import gsea
from radiogenomics.study.expression.common import label_samples, read_cohort
from radiogenomics.study.folder.owner import open_folder

SET_SIZES = (15, 500)


@dataclass(frozen=True)
class Enrichment:
    table: pd.DataFrame
    """The content of gsea.csv, or of ssgsea.csv."""
    path: Path


@command
def enrich_expression(matrix: Path | str, out: Path | str, **options: Unpack[EnrichOptions]) -> Enrichment:
    """Gene set scores: GSEA between classes, written to gsea.csv, or ssGSEA of each sample, to ssgsea.csv.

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
    Enrichment
        With the `.table` and its `.path`.

    Examples
    --------
    >>> rg.enrich_expression("matrix.tsv", "sets", gene_sets="sets.gmt").path.name
    'ssgsea.csv'
    """
    settings, inputs = settings_from(options, EnrichOptions), input_files(options, expression=matrix)
    labelling, gene_sets = Labelling.of(options, settings), options["gene_sets"]
    labelled = labelling.labels or labelling.target
    method = settings.expression.enrich_method or ("gsea" if labelled else "ssgsea")
    path = Path(out, f"{method}.csv")
    with open_folder(out, "expression enrich", [method], inputs.values(), options) as folder:
        members = read_gene_sets(gene_sets)
        cohort = read_cohort(matrix, options, settings)
        measured = cohort.log.notna().mean() >= 0.5
        cohort = replace(
            cohort, log=cohort.log.loc[:, measured], symbols=list(compress(cohort.symbols, measured))
        )
        smallest, largest = settings.expression.min_set_size, settings.expression.max_set_size
        sizes = smallest or SET_SIZES[0], largest or SET_SIZES[1]
        sets = match_sets(members, cohort, gene_names(), *sizes)
        fitting = f"{sizes[0]} to {sizes[1]} genes in {cohort.source}"
        found = f"{len(sets)} of the {len(members)} gene sets have {fitting}."
        if not sets:
            raise InputError(
                f"{gene_sets}: {found} Check the species, or give --probes, --min-size or --max-size."
            )
        notes, join = [*cohort.notes, found], None
        if method == "gsea" or labelled:
            join = label_samples(cohort, labelling)
            notes.append(join.summary)
        folder.reporter.say_all(notes)

        if join and method == "gsea":
            table, ranking, sections = _between_classes(
                cohort, sets, join, options.get("classes"), settings, folder.reporter
            )
            write_table(folder.staged(path.name), table)
            write_table(folder.staged("ranking.csv"), ranking)
        else:
            scores = ssgsea(cohort.log, sets).rename_axis("sample_id")
            table, sections = scores.reset_index(), [ssgsea_section(scores, join.labels if join else None)]
            write_matrix(folder.staged(path.name), scores, digits=10)
        sections = [section("Input", notes), *sections]
        checksums = input_checksums(inputs)
        made_from = {"inputs": fingerprint([checksums["expression"], checksums["gene_sets"]])}
        for other in folder.outdated({"gsea", "ssgsea"} - {method}, **made_from):
            folder.retire(other)
        folder.finish(
            method, settings, "Gene set enrichment", sections, made_from=made_from, inputs=checksums
        )
        return Enrichment(table, path)


def _between_classes(
    cohort: Expression,
    sets: dict[str, np.ndarray],
    join: Join,
    classes: str | None,
    settings: Settings,
    reporter: Reporter,
) -> tuple[pd.DataFrame, pd.DataFrame, list[Section]]:
    values = fill_gaps(cohort.log)
    if cohort.scale == "intensity":
        reporter.say("GSEA ranks genes on the unlogged intensities, as it was published.")
        values = pd.DataFrame(to_intensities(values.to_numpy()), values.index, values.columns)
    tables, rankings, sections, fdr = {}, {}, [], settings.expression.fdr
    for comparison in plan_comparisons(values, join, classes):
        rng = np.random.default_rng(settings.seed)
        result = gsea(comparison.values, comparison.inside, sets, settings.expression.permutations, rng)
        table = result.sets.sort_values("nes", key=np.abs, ascending=False)
        found = table["es"][table["q_value"] <= fdr]
        summary = (
            f"At a false discovery rate of {fdr:.0%}, {(found > 0).sum()} gene sets are higher in "
            f"{comparison.first} and {(found < 0).sum()} in {comparison.second}."
        )
        reporter.say(summary)
        tables[comparison.name] = table
        rankings[comparison.name] = pd.Series(result.metric, values.columns).sort_values(ascending=False)
        sections.append(gsea_section(comparison.name, summary, table, result.metric, sets))
    ranking = pd.concat(rankings, names=["comparison", "gene"]).reset_index(name="signal_to_noise")
    return pd.concat(tables, names=["comparison", "gene_set"]).reset_index(), ranking, sections
