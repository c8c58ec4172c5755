"""The main job: scans and expression or labels in, a validated model out."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Unpack

from radiogenomics.cohort.source import Labelling
from radiogenomics.cohort.training_set import check_labels, clinical_variables
from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Settings
from radiogenomics.io.config import settings_from
from radiogenomics.options import RunOptions, command, input_files
from radiogenomics.study.expression.classify import call_subtypes
from radiogenomics.study.extract import Extracted, extract_cases, find_and_claim
from radiogenomics.study.folder.owner import ResultFolder, open_folder
from radiogenomics.study.train import Training, learner_for, train_model


@dataclass(frozen=True)
class Run:
    extracted: Extracted
    training: Training

    @property
    def failed(self) -> list[str]:
        return self.extracted.failed


@command
def run(mri: Path | str, out: Path | str, **options: Unpack[RunOptions]) -> Run:
    """`extract`, `classify_expression` and `train` in one folder, with the options of all three.

    Give either an `expression` matrix, or a `labels` table and its `target` column. The labels are joined to
    the cases first, so a cohort that cannot be trained on is refused before any image is processed.

    Parameters
    ----------
    mri : path
        A folder of cases (NIfTI, DICOM, BIDS), one case's folder, or a manifest.
    out : path
        The folder for the results.
    **options
        Those of the command.

    Returns
    -------
    Run
        With what `extract` returns as `.extracted`, and what `train` returns as `.training`.

    Examples
    --------
    >>> study = rg.run("mri", "study", labels="labels.csv", target="subtype", config="quick.toml")
    >>> study.training.metrics["n"]
    10
    """
    expression, labels = options.get("expression"), options.get("labels")
    if bool(expression) == (labels is not None) or (expression and options.get("target")):
        raise InputError("Give either --expression MATRIX, or --labels TABLE with --target COLUMN.")
    settings = settings_from(options, RunOptions)
    steps = ["extract", "train", *["classify"] * bool(expression)]
    with open_folder(out, "run", steps, [mri, *input_files(options).values()], options) as folder:
        return run_study(folder, mri, options, settings)


def run_study(folder: ResultFolder, mri: Path | str, options: RunOptions, settings: Settings) -> Run:
    found = find_and_claim(folder, mri, settings, options.get("masks"))
    labelling = Labelling.of(options, settings)
    if expression := options.get("expression"):
        calls = call_subtypes(folder, expression, options, settings)
        labelling = replace(labelling, labels=calls.path, target="subtype")
    learner_for(settings.model, options.get("model"))
    join = labelling.join(found.ids, aliases=found.aliases, patients=found.patients, sites=found.sites)
    folder.reporter.say(join.summary)
    check_labels(join, list(join.labels.index), labelling, settings.model)
    folder.reporter.say(join.class_counts())
    clinical_variables(join, None, labelling, settings.model)
    extracted = extract_cases(folder, found, settings)
    return Run(extracted, train_model(folder, folder.given, labelling, settings, options))
