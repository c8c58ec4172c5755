"""`expression classify`: subtype calls from a signature."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

import pandas as pd

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Settings
from radiogenomics.expression.transfer import apply_signature
from radiogenomics.io.config import settings_from
from radiogenomics.io.expression.lists import read_gene_sets
from radiogenomics.io.expression.matrix import gene_names, input_checksums
from radiogenomics.io.expression.signature import read_signature, signature_path
from radiogenomics.io.files import checksum
from radiogenomics.io.results import layout
from radiogenomics.io.tables.ours import write_table
from radiogenomics.options import ClassifyOptions, command, input_files
from radiogenomics.report.expression.signatures import call_sections
from radiogenomics.study.expression.common import read_cohort, without_normal_tissue
from radiogenomics.study.folder.owner import ResultFolder, open_folder


@dataclass(frozen=True)
class Classification:
    calls: pd.DataFrame
    """The content of subtypes.csv."""
    path: Path
    genes: pd.DataFrame
    """Each gene or gene set of the signature, and whether it was found."""


@command
def classify_expression(
    matrix: Path | str, out: Path | str, **options: Unpack[ClassifyOptions]
) -> Classification:
    """Each sample's subtype, by a signature. It writes subtypes.csv, signature_genes.csv and a report.

    `reference` is for a matrix that is small or mostly one class. `gene_sets` replaces a `rank-knn`
    signature's sets with those of the same names in another species.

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
    Classification
        With the `.calls`, their file's `.path`, and the signature's `.genes`.

    Examples
    --------
    >>> len(rg.classify_expression("matrix.tsv", "subtypes").calls)
    48
    """
    settings, inputs = settings_from(options, ClassifyOptions), input_files(options, expression=matrix)
    with open_folder(out, "expression classify", ["classify"], inputs.values(), options) as folder:
        return call_subtypes(folder, matrix, options, settings)


def call_subtypes(
    folder: ResultFolder, matrix: Path | str, options: ClassifyOptions, settings: Settings
) -> Classification:
    reference, gene_sets = options.get("reference"), options.get("gene_sets")
    file = signature_path(options.get("signature") or settings.expression.signature)
    whole = read_signature(file)
    if gene_sets:
        if not whole.gene_sets:
            raise InputError(f"{whole.name} uses no gene sets. Leave out --gene-sets.")
        whole = replace(whole, gene_sets=replace(whole.gene_sets, members=read_gene_sets(gene_sets)))
    cohort = read_cohort(matrix, options, settings)
    samples, cohort, anchor = cohort.log.index, without_normal_tissue(cohort), None
    if reference:
        anchor = without_normal_tissue(read_cohort(reference, options, settings))
    notes = cohort.notes + (anchor.notes if anchor else [])
    folder.reporter.say_all(notes)

    transfer = apply_signature(whole, cohort, gene_names(), settings, anchor)
    calls = transfer.calls.reindex(samples).rename_axis("sample_id").reset_index()
    calls["confident"] = calls["confident"].eq(True)
    counts = ", ".join(f"{name} {count}" for name, count in calls["subtype"].value_counts().items())
    summary = f"Calls: {counts}. {calls['confident'].sum()} of {len(calls)} are confident."
    folder.reporter.say_all([*transfer.notes, summary])
    write_table(staged := folder.staged(layout.SUBTYPES_FILE), calls)
    features = whole.training.index
    genes = pd.DataFrame({"gene": features, "found": features.isin(transfer.values.columns)})
    sections = call_sections(transfer, [summary, *notes, *transfer.notes], genes)
    write_table(folder.staged(layout.GENES_FILE), genes)
    for step in folder.outdated(["train"], subtypes=checksum(staged)):
        folder.retire(step)
    inputs = input_checksums(input_files(options, expression=matrix, signature=file, labels=None))
    folder.finish("classify", settings, "Subtype calls", sections, inputs=inputs)
    return Classification(calls, folder.given / layout.SUBTYPES_FILE, genes)
