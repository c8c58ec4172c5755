"""The check and extract commands."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from radiogenomics.cli.calls import call
from radiogenomics.cli.options import ConfigFile, Jobs, Out, Seed

Mri = Annotated[
    Path,
    Argument(metavar="MRI", help="A folder of cases (NIfTI, DICOM, BIDS), one case's folder, or a manifest."),
]
Segment = Annotated[bool, Option("--segment", help="Ignore supplied masks and segment every case.")]
LabelScheme = Annotated[
    str | None,
    Option(
        "--label-scheme",
        metavar="NAME",
        help="What the masks' labels mean: brats, brats2023, decathlon, binary, or such as 1=ED,2=NET,3=ET.",
    ),
]
FeatureSet = Annotated[
    str | None, Option("--features", metavar="paper|full", help="The paper's features (default), or all.")
]
Pyradiomics = Annotated[
    Path | None,
    Option("--pyradiomics", metavar="FILE", help="Measure with pyradiomics and this parameter file."),
]
Atlases = Annotated[
    list[Path] | None,
    Option("--atlas", metavar="PATH", help="Also measure against your own atlas in MNI space. Repeatable."),
]
DicomSeg = Annotated[
    bool, Option("--dicom-seg", help="Also write DICOM cases' masks as DICOM SEG, in private/.")
]
Scheduler = Annotated[
    str | None,
    Option("--scheduler", metavar="ADDRESS", help="Process the cases on this Dask scheduler's workers."),
]

app = typer.Typer()


@app.command()
def check(
    mri: Mri,
    manifest: Annotated[
        Path | None,
        Option("--manifest", metavar="FILE", help="Write the choices to a table that you can edit."),
    ] = None,
    segment: Segment = False,
    label_scheme: LabelScheme = None,
    config: ConfigFile = None,
) -> None:
    """Show the cases and sequences found, what will be done to each, and what is wrong. Reads headers only.

    A manifest is a table of case_id, patient_id, site, date, surgery_date, T1, T1Gd, T2, FLAIR and mask,
    with paths relative to it.
    """
    call("check", locals())


@app.command()
def extract(
    mri: Mri,
    out: Out,
    segment: Segment = False,
    label_scheme: LabelScheme = None,
    features: FeatureSet = None,
    pyradiomics: Pyradiomics = None,
    atlases: Atlases = None,
    dicom_seg: DicomSeg = False,
    scheduler: Scheduler = None,
    config: ConfigFile = None,
    jobs: Jobs = None,
    seed: Seed = None,
) -> None:
    """Turn scans into features. Run it again to go on where it stopped, or to redo what has changed."""
    call("extract", locals())
