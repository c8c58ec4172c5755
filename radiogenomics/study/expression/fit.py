"""`expression fit`: train a signature, and cross-validate it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import pandas as pd

from radiogenomics.cohort.source import Labelling
from radiogenomics.core.classes import class_key
from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.core.settings import ExpressionSettings
from radiogenomics.expression.fitting import Trainer, score_calls, with_accuracy
from radiogenomics.expression.gene_sets import match_sets, ssgsea
from radiogenomics.expression.matrix import Expression
from radiogenomics.expression.rules.lad import LadRule
from radiogenomics.expression.signature import GeneSetFeatures, Signature
from radiogenomics.io.config import settings_from
from radiogenomics.io.expression.lists import read_gene_list, read_gene_sets, split_gene_list
from radiogenomics.io.expression.matrix import gene_names, input_checksums
from radiogenomics.io.expression.signature import write_signature
from radiogenomics.io.files import write_json
from radiogenomics.io.results import layout
from radiogenomics.io.tables.frames import read_table, to_numbers
from radiogenomics.io.tables.ours import write_table
from radiogenomics.options import FitOptions, command, input_files
from radiogenomics.report.expression.signatures import fit_sections
from radiogenomics.study.expression.common import label_samples, read_cohort
from radiogenomics.study.folder.owner import ResultFolder, open_folder

MM2S_SET_SIZES = (20, 100)


@dataclass(frozen=True)
class FittedSignature:
    path: Path
    signature: Signature
    predictions: pd.DataFrame
    """Out-of-fold calls."""
    metrics: dict[str, Any]


@command
def fit_signature(matrix: Path | str, out: Path | str, **options: Unpack[FitOptions]) -> FittedSignature:
    """A signature that calls `target`, with its cross-validated accuracy. It writes signature.zip.

    Without `labels` the target is a label row of the matrix. For `rank-knn` the matrix may hold ranks or
    scores of the `gene_sets` instead of genes.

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
    FittedSignature
        With its `.path`, the `.signature`, the out-of-fold `.predictions` and their `.metrics`.

    Examples
    --------
    >>> rg.fit_signature("matrix.tsv", "signature", labels="labels.csv", target="subtype").path.name
    'signature.zip'
    """
    settings = settings_from(options, FitOptions)
    labelling = Labelling.of(options, settings)
    genes, gene_sets, set_pvalues = options.get("genes"), options.get("gene_sets"), options.get("set_pvalues")
    if (gene_sets or set_pvalues) and settings.expression.fit_method != "rank-knn":
        raise InputError("--gene-sets and --set-pvalues belong to --method rank-knn.")
    inputs = input_files(options, expression=matrix, genes=genes and split_gene_list(genes)[0])
    with open_folder(out, "expression fit", ["fit"], inputs.values(), options) as folder:
        cohort = read_cohort(matrix, options, settings)
        join = label_samples(cohort, labelling)
        samples = pd.DataFrame({"label": join.labels, "patient": join.patients[join.labels.index]})
        if subtarget := options.get("subtarget"):
            sublabels = label_samples(cohort, replace(labelling, target=subtarget)).labels
            samples["sublabel"] = _sublabels(sublabels, join.labels)
        values, sets, notes = _features(cohort, genes, gene_sets, settings.expression)
        notes, values = [*notes, join.summary, join.class_counts()], values.loc[samples.index]
        folder.reporter.say_all(notes)

        p_values = (
            _read_p_values(Path(set_pvalues), samples["label"], settings.decimal) if set_pvalues else None
        )
        trainer = Trainer(settings, select_genes=not (genes or gene_sets), p_values=p_values)
        count = len(np.unique(trainer.folds(samples)))
        folds = folder.reporter.track(trainer.cross_validate(values, samples), "Folds", count)
        calls = pd.concat(folds).loc[samples.index]
        signature = trainer.fit(values, samples, f"the {join.labels.name} signature")
        signature = with_accuracy(signature, calls, samples)
        description = f"Fitted by {settings.expression.fit_method} on {len(samples)} samples."
        on_ratios = cohort.scale == "ratio" and not (
            sets and cohort.log.columns.isin(list(sets.members)).any()
        )
        signature = replace(signature, gene_sets=sets, on_ratios=on_ratios, description=description)
        predictions, metrics = score_calls(calls, samples, signature)
        summary = [
            f"{len(signature.training)} {'gene sets' if sets else 'genes'}. In {count} folds: "
            f"{metrics['errors']} errors in {len(samples)} samples, "
            f"balanced accuracy {metrics['balanced_accuracy']:.1%} "
            f"(always calling the largest class gives {metrics['baseline_balanced_accuracy']:.0%})."
        ]
        if signature.holds_rows:
            summary.append(
                "This method keeps the training samples' values, without their ids, in signature.zip."
            )
        folder.reporter.say_all(summary)

        _write(folder, signature, predictions, metrics)
        join.save(folder.staged(layout.JOIN_FILE))
        sections = fit_sections(signature, values, predictions, [*summary, *notes])
        folder.finish("fit", settings, "Expression signature", sections, inputs=input_checksums(inputs))
        return FittedSignature(folder.given / "signature.zip", signature, predictions, metrics)


def _sublabels(sublabels: pd.Series, labels: pd.Series) -> pd.Series:
    """A name that is also a class, or a subclass of another class, gets its own class in front."""
    parents = labels.reindex(sublabels.index)
    clashes = (parents.groupby(sublabels).transform("nunique") > 1) | sublabels.isin(labels)
    return sublabels.mask(clashes, parents + "_" + sublabels)


def _features(
    cohort: Expression, genes: Path | str | None, gene_sets: Path | str | None, options: ExpressionSettings
) -> tuple[pd.DataFrame, GeneSetFeatures | None, list[str]]:
    """What the signature may choose from: all genes, listed genes or gene set scores."""
    if gene_sets:
        sizes = (options.min_set_size or MM2S_SET_SIZES[0], options.max_set_size or MM2S_SET_SIZES[1])
        members, notes = read_gene_sets(gene_sets), cohort.notes
        if cohort.log.columns.isin(list(members)).mean() > 0.5:
            # Ranks look like counts to the reader; scores are not whole numbers.
            ranked = cohort.scale == "counts"
            values = -cohort.log if ranked else cohort.log
            notes = [f"{cohort.source} holds gene sets' {'ranks, 1 being highest' if ranked else 'scores'}."]
        else:
            values = ssgsea(cohort.log, match_sets(members, cohort, gene_names(), *sizes))
        if values.shape[1] < 3:
            raise InputError(
                f"Too few sets of {gene_sets} have {sizes[0]} to {sizes[1]} genes in {cohort.source}."
            )
        return values, GeneSetFeatures({n: members[n] for n in values if n in members}, *sizes), notes
    values = cohort.by_symbol()
    if not genes:
        return values, None, cohort.notes
    listed = pd.Index(gene_names().to_symbols(read_gene_list(genes))).unique()
    found, missing = listed[listed.isin(values.columns)], listed[~listed.isin(values.columns)]
    if len(found) < 2:
        raise InputError(f"{cohort.source} has {len(found)} of the genes in {genes}.")
    note = f"{len(found)} listed genes were found" + (
        f"; not {some(list(missing))}." if len(missing) else "."
    )
    return values[found], None, [*cohort.notes, note]


def _read_p_values(path: Path, labels: pd.Series, decimal: str | None) -> pd.DataFrame:
    table = read_table(path, decimal=decimal)
    spelling = {class_key(label): label for label in labels}
    p_values = to_numbers(table.iloc[:, 1:]).set_axis(table.iloc[:, 0])
    p_values = p_values.rename(columns=lambda name: spelling.get(class_key(name), name))
    if missing := sorted(set(labels) - set(p_values.columns)):
        raise InputError(f"{path} has no column of p-values for {some(missing)}.")
    return p_values[~p_values.index.duplicated()].T


def _write(
    folder: ResultFolder, signature: Signature, predictions: pd.DataFrame, metrics: dict[str, Any]
) -> None:
    write_signature(folder.staged("signature.zip"), signature)
    write_table(folder.staged(layout.PREDICTIONS_FILE), predictions)
    write_table(folder.staged("signature_genes.csv"), signature.training.rename_axis("gene").reset_index())
    write_json(folder.staged(layout.METRICS_FILE), metrics)
    patterns = [
        level.rule.describe(level.features) for level in signature.levels if isinstance(level.rule, LadRule)
    ]
    if patterns:
        write_table(folder.staged("patterns.csv"), pd.concat(patterns))
