"""Options that mean the same in every command."""

from pathlib import Path
from typing import Annotated

from typer import Option

Out = Annotated[Path, Option("--out", metavar="DIR", help="Folder for the results.")]
ConfigFile = Annotated[Path | None, Option("--config", metavar="FILE", help="Study file, or a run.toml.")]
Jobs = Annotated[int | None, Option("--jobs", metavar="N", help="Worker processes. Default: one per core.")]
Seed = Annotated[int | None, Option("--seed", metavar="N", help="Seeds folds and other random draws.")]
Labels = Annotated[Path | None, Option("--labels", metavar="TABLE", help="Table that holds the labels.")]
Target = Annotated[str | None, Option("--target", metavar="COLUMN", help="Its column to predict.")]
IdColumn = Annotated[
    str | None, Option("--id", metavar="COLUMN", help="Column of ids. Default: the one that matches most.")
]
PatientColumn = Annotated[str | None, Option("--patient", metavar="COLUMN", help="Column of patient ids.")]
SiteColumn = Annotated[str | None, Option("--site", metavar="COLUMN", help="Column of hospitals.")]
Ids = Annotated[
    Path | None,
    Option("--ids", metavar="TABLE", help="Links patients, cases and samples whose names differ."),
]
