"""`expression classify`: subtype calls from a signature."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.core.progress import SILENT, Reporter
from radiogenomics.core.settings import Settings
from radiogenomics.expression.transfer import apply_signature
from radiogenomics.io.checksums import checksum
from radiogenomics.io.config import Config
from radiogenomics.io.expression.lists import read_gene_sets
from radiogenomics.io.expression.matrix import gene_names, input_checksums, read_expression
from radiogenomics.io.expression.signature import read_signature, signature_path
from radiogenomics.io.results import layout
from radiogenomics.io.tables import write_table
from radiogenomics.report.expression.calls import call_sections
from radiogenomics.study.expression.common import command_settings, without_normal_tissue
from radiogenomics.study.folder.owner import ResultFolder, open_folder


class ExpressionFiles(NamedTuple):
    expression: Path | str
    signature: Path | str | None = None
    reference: Path | str | None = None
    probes: Path | str | None = None
    gene_sets: Path | str | None = None


@dataclass(frozen=True)
class Classification:
    calls: pd.DataFrame
    """The content of subtypes.csv."""
    path: Path
    genes: pd.DataFrame
    """Each gene or gene set of the signature, and whether it was found."""


def classify_expression(
    matrix: Path | str,
    out: Path | str,
    *,
    signature: Path | str | None = None,
    reference: Path | str | None = None,
    probes: Path | str | None = None,
    gene_sets: Path | str | None = None,
    scale: str | None = None,
    harmonize: str | None = None,
    genes_in: str | None = None,
    assume_mixed: bool | None = None,
    config: Config = None,
    jobs: int | None = None,
    seed: int | None = None,
    reporter: Reporter = SILENT,
) -> Classification:
    """Call each sample's subtype, and write subtypes.csv, signature_genes.csv and a report to `out`.

    `reference` is a mixed cohort of the same platform, for a matrix that is small or mostly one class.
    `gene_sets` replaces a `rank-knn` signature's sets with those of the same names in another species.
    """
    options = classify_options(
        signature, scale=scale, harmonize=harmonize, genes_in=genes_in, assume_mixed=assume_mixed
    )
    settings = command_settings(config, jobs, seed, **options)
    files = ExpressionFiles(matrix, signature, reference, probes, gene_sets)
    with open_folder(out, "expression classify", ["classify"], files, config, reporter) as folder:
        result = call_subtypes(folder, files, settings)
        folder.show_report()
    return result


def classify_options(signature: Path | str | None, **options: Any) -> dict[str, Any]:
    """Options for `resolve_settings(expression=...)`. Of a signature's path only the name is recorded."""
    return {"signature": signature and Path(signature).name, **options}


def call_subtypes(folder: ResultFolder, files: ExpressionFiles, settings: Settings) -> Classification:
    matrix, signature, reference, probes, gene_sets = files
    file, reporter = signature_path(signature or settings.expression.signature), folder.reporter
    whole = read_signature(file)
    if gene_sets:
        if not whole.gene_sets:
            raise InputError(f"{whole.name} uses no gene sets. Leave out --gene-sets.")
        whole = replace(whole, gene_sets=replace(whole.gene_sets, members=read_gene_sets(gene_sets)))
    cohort = read_expression(matrix, settings.expression, probes)
    samples, cohort, anchor = cohort.log.index, without_normal_tissue(cohort), None
    if reference:
        anchor = without_normal_tissue(read_expression(reference, settings.expression, probes))
    notes = cohort.notes + (anchor.notes if anchor else [])
    reporter.say_all(notes)

    transfer = apply_signature(whole, cohort, gene_names(), settings, anchor)
    calls = transfer.calls.reindex(samples).rename_axis("sample_id").reset_index()
    calls["confident"] = calls["confident"].eq(True)
    counts = ", ".join(f"{name} {count}" for name, count in calls["subtype"].value_counts().items())
    summary = f"Calls: {counts}. {calls['confident'].sum()} of {len(calls)} are confident."
    reporter.say_all([*transfer.notes, summary])
    write_table(staged := folder.staged(layout.SUBTYPES_FILE), calls)
    features = whole.training.index
    genes = pd.DataFrame({"gene": features, "found": features.isin(transfer.values.columns)})
    sections = call_sections(transfer, [summary, *notes, *transfer.notes], genes)
    write_table(folder.staged(layout.GENES_FILE), genes)
    for step in folder.outdated(["train"], subtypes=checksum(staged)):
        folder.retire(step)
    inputs = input_checksums(files._replace(signature=file)._asdict())
    folder.finish("classify", settings, "Subtype calls", sections, inputs=inputs)
    return Classification(calls, folder.given / layout.SUBTYPES_FILE, genes)
