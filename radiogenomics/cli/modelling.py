"""The train and predict commands."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from radiogenomics.cli import options
from radiogenomics.cli.calls import call
from radiogenomics.cli.imaging import DicomSeg, LabelScheme, Scheduler, Segment

app = typer.Typer()

ModelKind = Annotated[
    str | None,
    Option("--model", metavar="KIND", help="svm (the paper's, and the default), logistic or forest."),
]
Repeats = Annotated[
    int | None, Option("--repeats", metavar="N", help="Times the folds are redrawn. Default: 3.")
]
Permutations = Annotated[
    int | None,
    Option(
        "--permutations", metavar="N", help="Label shuffles to test against. Default: 99; 0 skips the test."
    ),
]
Combat = Annotated[bool | None, Option("--combat/--no-combat", help="Remove site effects inside the folds.")]
Clinical = Annotated[
    list[str] | None, Option("--clinical", metavar="COLUMNS", help="A baseline to beat, such as age,sex.")
]


@app.command()
def train(
    features: Annotated[
        Path, Argument(metavar="FEATURES", help="An extract folder, or any table of features.")
    ],
    labels: options.Labels,
    target: options.Target,
    out: options.Out,
    id_column: options.IdColumn = None,
    patient_column: options.PatientColumn = None,
    site_column: options.SiteColumn = None,
    ids: options.Ids = None,
    model: ModelKind = None,
    repeats: Repeats = None,
    permutations: Permutations = None,
    combat: Combat = None,
    clinical: Clinical = None,
    config: options.ConfigFile = None,
    jobs: options.Jobs = None,
    seed: options.Seed = None,
) -> None:
    """Cross-validate a model, test it against chance, and save it."""
    call("train", locals())


@app.command()
def predict(
    model: Annotated[str, Argument(metavar="MODEL", help="A model.zip, or idh for the packaged model.")],
    cases: Annotated[Path, Argument(metavar="INPUT", help="MRI, an extract folder, or a table of features.")],
    out: options.Out,
    labels: options.Labels = None,
    target: options.Target = None,
    id_column: options.IdColumn = None,
    patient_column: options.PatientColumn = None,
    site_column: options.SiteColumn = None,
    ids: options.Ids = None,
    segment: Segment = False,
    label_scheme: LabelScheme = None,
    dicom_seg: DicomSeg = False,
    scheduler: Scheduler = None,
    config: options.ConfigFile = None,
    jobs: options.Jobs = None,
    seed: options.Seed = None,
) -> None:
    """Call new patients. With --labels, validate the model on them."""
    call("predict", locals())
