"""`expression classify`: subtype calls from a signature."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.core.progress import SILENT, Reporter
from radiogenomics.core.settings import Settings
from radiogenomics.expression.transfer import apply_signature
from radiogenomics.io.config import Config, write_run_file
from radiogenomics.io.expression.lists import read_gene_sets
from radiogenomics.io.expression.matrix import gene_names, read_expression
from radiogenomics.io.expression.signature import read_signature, signature_path
from radiogenomics.io.extraction import is_extraction, read_extraction
from radiogenomics.io.tables import write_table
from radiogenomics.report.expression.calls import call_sections
from radiogenomics.report.page import Section
from radiogenomics.study.cohort_page import case_sections
from radiogenomics.study.expression.common import command_settings, without_normal_tissue
from radiogenomics.study.finishing import input_checksums, write_report
from radiogenomics.study.guards import guard_folder

SUBTYPES_FILE, GENES_FILE = "subtypes.csv", "signature_genes.csv"


@dataclass(frozen=True)
class Classification:
    calls: pd.DataFrame
    """The content of subtypes.csv."""
    path: Path
    genes: pd.DataFrame
    """Each gene or gene set of the signature, and whether it was found."""
    sections: list[Section]
    inputs: dict[str, str]
    """Checksums, for run.toml."""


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
    settings, out = command_settings(config, jobs, seed, **options), Path(out)
    guard_folder(
        out, "expression classify", [matrix, reference, probes, gene_sets], [SUBTYPES_FILE, GENES_FILE]
    )
    extraction = read_extraction(out) if is_extraction(out) else None
    result = call_subtypes(
        Path(matrix),
        out,
        settings,
        signature=signature,
        reference=reference,
        probes=probes,
        gene_sets=gene_sets,
        reporter=reporter,
    )
    write_table(out / GENES_FILE, result.genes)
    record: dict[str, Any] = {"command": "expression classify", "inputs": result.inputs}
    sections = result.sections
    if extraction:
        settings = extraction.settings.model_copy(update={"expression": settings.expression})
        record, sections = extraction.own_record | record, sections + case_sections(out)
    write_run_file(out, settings, **record)
    write_report(out, "Subtype calls", sections, reporter, synthetic=bool(record.get("synthetic")))
    return result


def classify_options(signature: Path | str | None, **options: Any) -> dict[str, Any]:
    """Options for `resolve_settings(expression=...)`. Of a signature's path only the name is recorded."""
    return {"signature": signature and Path(signature).name, **options}


def call_subtypes(
    matrix: Path,
    out: Path,
    settings: Settings,
    *,
    signature: Path | str | None = None,
    reference: Path | str | None = None,
    probes: Path | str | None = None,
    gene_sets: Path | str | None = None,
    reporter: Reporter = SILENT,
) -> Classification:
    """Classify, and write subtypes.csv alone: the folder may be shared with other steps."""
    file = signature_path(signature or settings.expression.signature)
    inputs = {"expression": matrix, "signature": file, "reference": reference}
    inputs |= {"probes": probes, "gene_sets": gene_sets}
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
    write_table(out / SUBTYPES_FILE, calls)
    features = whole.training.index
    genes = pd.DataFrame({"gene": features, "found": features.isin(transfer.values.columns)})
    sections = call_sections(transfer, [summary, *notes, *transfer.notes], genes)
    return Classification(calls, out / SUBTYPES_FILE, genes, sections, input_checksums(inputs))
