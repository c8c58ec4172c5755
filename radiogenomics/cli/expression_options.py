"""Options of the expression commands, some of which `run` takes too."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Matrix = Annotated[
    Path, Argument(metavar="MATRIX", help="A table, GCT file, GEO series matrix or folder of GDC counts.")
]
SignatureName = Annotated[
    str | None,
    Option(
        "--signature", metavar="NAME|FILE", help="verhaak (default), gbm3, li-og, ccrcc or a signature.zip."
    ),
]
Reference = Annotated[
    Path | None,
    Option("--reference", metavar="MATRIX", help="A mixed cohort of the same platform to centre genes on."),
]
Probes = Annotated[Path | None, Option("--probes", metavar="TABLE", help="Gives each probe's gene.")]
GeneSets = Annotated[
    Path | None, Option("--gene-sets", metavar="GMT", help="Gene sets, in the samples' species.")
]
Scale = Annotated[
    str | None,
    Option("--scale", metavar="NAME", help="counts, tpm, intensity, log or ratio. Default: recognised."),
]
Harmonize = Annotated[
    str | None,
    Option("--harmonize", metavar="NAME", help="zscore, rank, xpn or dwd. Default: chosen for the cohort."),
]
GenesIn = Annotated[
    str | None, Option("--genes-in", metavar="rows|columns", help="Where the genes are. Default: recognised.")
]
AssumeMixed = Annotated[
    bool | None, Option("--assume-mixed", help="Centre on the cohort even if it looks like one class.")
]
Classes = Annotated[
    str | None,
    Option("--classes", metavar="A[,B]", help="Compare A with B, or with the rest. Default: every class."),
]
Permutations = Annotated[
    int | None, Option("--permutations", metavar="N", help="Label permutations. Default: 1000.")
]
