"""The main job: scans and expression or labels in, a validated model out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from radiogenomics.core.errors import InputError
from radiogenomics.core.progress import SILENT, Reporter
from radiogenomics.io.config import Config, resolve_settings
from radiogenomics.io.discovery import find_cases
from radiogenomics.report.page import Section
from radiogenomics.study.expression.classify import SUBTYPES_FILE, call_subtypes, classify_options
from radiogenomics.study.extract import Extracted, extract_cases, extraction_options
from radiogenomics.study.guards import guard_folder
from radiogenomics.study.lock import locked
from radiogenomics.study.modelling import results
from radiogenomics.study.train import Training, preview_join, train, training_options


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
    out = Path(out)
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
    guard_folder(out, "run", [labels, ids], results.TRAINING_OUTPUTS)
    guard_folder(out, "run", [expression, reference, probes, gene_sets], [SUBTYPES_FILE])
    found = find_cases(mri, settings)
    reporter.say(found.summary)
    join: dict[str, Any] = {"labels": labels, "target": target, "ids": ids}
    join |= {"id_column": id_column, "patient_column": patient_column, "site_column": site_column}
    sections: Sequence[Section] = ()
    record: dict[str, Any] = {"command": "run"}
    with locked(out):
        if expression:
            calls = call_subtypes(
                Path(expression),
                out,
                settings,
                signature=signature,
                reference=reference,
                probes=probes,
                gene_sets=gene_sets,
                reporter=reporter,
            )
            join |= {"labels": calls.path, "target": "subtype"}
            sections, record["inputs"] = calls.sections, calls.inputs
        preview_join(found, **join, config=settings, reporter=reporter)
        extracted = extract_cases(found, out, settings, reporter, synthetic=synthetic)
        return Run(
            extracted,
            train(out, out, **join, sections=sections, record=record, config=settings, reporter=reporter),
        )
