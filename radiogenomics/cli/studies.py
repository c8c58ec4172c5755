"""The run and demo commands."""

from pathlib import Path
from typing import Annotated

import typer

from radiogenomics.cli import expression_options as classify
from radiogenomics.cli import imaging, modelling, options
from radiogenomics.cli.calls import call

app = typer.Typer()


@app.command()
def run(
    mri: imaging.Mri,
    out: options.Out,
    expression: Annotated[
        Path | None,
        typer.Option("--expression", metavar="MATRIX", help="Expression matrix to call the labels from."),
    ] = None,
    labels: options.Labels = None,
    target: options.Target = None,
    id_column: options.IdColumn = None,
    patient_column: options.PatientColumn = None,
    site_column: options.SiteColumn = None,
    ids: options.Ids = None,
    segment: imaging.Segment = False,
    label_scheme: imaging.LabelScheme = None,
    features: imaging.FeatureSet = None,
    pyradiomics: imaging.Pyradiomics = None,
    atlases: imaging.Atlases = None,
    dicom_seg: imaging.DicomSeg = False,
    scheduler: imaging.Scheduler = None,
    signature: classify.SignatureName = None,
    reference: classify.Reference = None,
    probes: classify.Probes = None,
    gene_sets: classify.GeneSets = None,
    scale: classify.Scale = None,
    harmonize: classify.Harmonize = None,
    genes_in: classify.GenesIn = None,
    assume_mixed: classify.AssumeMixed = None,
    model: modelling.ModelKind = None,
    repeats: modelling.Repeats = None,
    permutations: modelling.Permutations = None,
    combat: modelling.Combat = None,
    clinical: modelling.Clinical = None,
    config: options.ConfigFile = None,
    jobs: options.Jobs = None,
    seed: options.Seed = None,
) -> None:
    """The main job: extract, classify and train in one. Give --expression, or --labels and --target."""
    call("run", locals())


@app.command()
def demo(
    out: options.Out, config: options.ConfigFile = None, jobs: options.Jobs = None, seed: options.Seed = None
) -> None:
    """Do the main job on a generated cohort, in about a minute."""
    call("demo", locals())
