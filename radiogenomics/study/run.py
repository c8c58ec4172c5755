"""The main job: scans and expression or labels in, a validated model out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from radiogenomics.core.errors import InputError
from radiogenomics.core.progress import SILENT, Reporter
from radiogenomics.core.settings import Settings
from radiogenomics.io.config import Config, resolve_settings
from radiogenomics.io.discovery import find_cases
from radiogenomics.study.expression.classify import ExpressionFiles, call_subtypes, classify_options
from radiogenomics.study.extract import Extracted, extract_cases, extraction_options
from radiogenomics.study.folder.cases import claim_cases
from radiogenomics.study.folder.owner import ResultFolder, open_folder
from radiogenomics.study.modelling.source import Labelling
from radiogenomics.study.train import Training, preview_join, train_model, training_options


@dataclass(frozen=True)
class Run:
    extracted: Extracted
    training: Training

    @property
    def failed(self) -> list[str]:
        return self.extracted.failed


def run(
    mri: Path | str,
    out: Path | str,
    *,
    expression: Path | str | None = None,
    labels: Path | str | None = None,
    target: str | None = None,
    id_column: str | None = None,
    patient_column: str | None = None,
    site_column: str | None = None,
    ids: Path | str | None = None,
    segment: bool | None = None,
    label_scheme: str | None = None,
    features: str | None = None,
    pyradiomics: Path | str | None = None,
    atlases: Sequence[Path | str] | None = None,
    dicom_seg: bool | None = None,
    scheduler: str | None = None,
    signature: Path | str | None = None,
    reference: Path | str | None = None,
    probes: Path | str | None = None,
    gene_sets: Path | str | None = None,
    scale: str | None = None,
    harmonize: str | None = None,
    genes_in: str | None = None,
    assume_mixed: bool | None = None,
    model: str | None = None,
    repeats: int | None = None,
    permutations: int | None = None,
    combat: bool | None = None,
    clinical: Sequence[str] | str | None = None,
    config: Config = None,
    jobs: int | None = None,
    seed: int | None = None,
    reporter: Reporter = SILENT,
    synthetic: bool = False,
) -> Run:
    """`extract`, `classify_expression` and `train` in one folder, with the options of all three.

    Give either an `expression` matrix, or a `labels` table and its `target` column. The labels are joined to
    the cases first, so a cohort that cannot be trained on is refused before any image is processed.
    """
    if bool(expression) == bool(labels) or bool(labels) != bool(target):
        raise InputError("Give either --expression MATRIX, or --labels TABLE with --target COLUMN.")
    settings = resolve_settings(
        config,
        seed=seed,
        expression=classify_options(
            signature, scale=scale, harmonize=harmonize, genes_in=genes_in, assume_mixed=assume_mixed
        ),
        model=training_options(model, repeats, permutations, combat, clinical),
        **extraction_options(
            segment=segment,
            label_scheme=label_scheme,
            features=features,
            pyradiomics=pyradiomics,
            atlases=atlases,
            dicom_seg=dicom_seg,
            scheduler=scheduler,
            jobs=jobs,
        ),
    )
    labelling = Labelling(labels, target, id_column, patient_column, site_column, ids)
    files = ExpressionFiles(expression, signature, reference, probes, gene_sets) if expression else None
    inputs = [mri, labels, ids, expression, signature, reference, probes, gene_sets]
    with open_folder(out, "run", steps_of_run(bool(files)), inputs, config, reporter) as folder:
        return run_study(folder, mri, files, labelling, settings, synthetic=synthetic)


def steps_of_run(with_expression: bool) -> list[str]:
    return ["extract", "train", *["classify"] * with_expression]


def run_study(
    folder: ResultFolder,
    mri: Path | str,
    expression: ExpressionFiles | None,
    labelling: Labelling,
    settings: Settings,
    *,
    synthetic: bool,
) -> Run:
    found = find_cases(mri, settings)
    folder.reporter.say(found.summary)
    claim_cases(folder, found, settings)
    if expression:
        labelling = replace(
            labelling, labels=call_subtypes(folder, expression, settings).path, target="subtype"
        )
    preview_join(found, labelling, settings.model, folder.reporter)
    extracted = extract_cases(folder, found, settings, synthetic=synthetic)
    return Run(extracted, train_model(folder, folder.given, labelling, settings))
