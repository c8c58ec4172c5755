"""Steps that the expression commands share."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from radiogenomics.cohort.linking import Join, join_labels
from radiogenomics.cohort.matching import is_normal_tissue
from radiogenomics.cohort.source import Labelling
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.core.settings import Settings
from radiogenomics.expression.matrix import Expression
from radiogenomics.io.expression.lists import read_classes
from radiogenomics.io.expression.matrix import read_expression
from radiogenomics.options import Matrix


def read_cohort(path: Path | str, options: Matrix, settings: Settings) -> Expression:
    """A matrix, read as the command's options say."""
    return read_expression(path, settings.expression, options.get("probes"), settings.decimal)


def without_normal_tissue(cohort: Expression) -> Expression:
    """TCGA's downloads mix normal tissue in with tumours. It has no subtype, and would shift the centring."""
    normal = [name for name in cohort.log.index if is_normal_tissue(name)]
    if len(normal) == len(cohort.log):
        raise InputError(f"By their TCGA barcodes, all samples of {cohort.source} are normal tissue.")
    if not normal:
        return cohort
    note = f"Left out as normal tissue, by their TCGA barcodes: {some(normal)}."
    return replace(cohort, log=cohort.log.drop(normal), notes=[*cohort.notes, note])


def label_samples(cohort: Expression, labelling: Labelling) -> Join:
    """Join the samples to a table, a CLS file or, failing both, the matrix's own label row."""
    samples, labels = list(cohort.log.index), labelling.files.get("labels")
    target, id_column = labelling.target, labelling.id_column
    table: Path | str | pd.DataFrame
    if labels and labels.suffix.lower() == ".cls":
        table, target = read_classes(labels, samples), "class"
    elif not target:
        raise InputError("Name the column of classes with --target COLUMN.")
    elif labels:
        table = labels
    elif cohort.annotations.shape[1]:
        table, id_column = cohort.annotations.rename_axis("sample_id").reset_index(), "sample_id"
        table.attrs["path"] = cohort.source
    else:
        raise InputError(f"{cohort.source} holds no labels. Give them with --labels TABLE.")
    return join_labels(
        samples,
        table,
        target,
        id_column=id_column,
        patient_column=labelling.patient_column,
        links=labelling.ids,
        decimal=labelling.decimal,
    )
