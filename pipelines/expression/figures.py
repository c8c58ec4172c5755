"""What the four replications share."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import typer

Figures = dict[str, float]


def read_column(path: Path, column: str) -> pd.Series:
    return pd.read_csv(path, sep="\t", index_col=0)[column]


def subtypes(calls: pd.DataFrame) -> pd.Series:
    return calls.set_index("sample_id")["subtype"]


def agreement(clusters: pd.Series, classes: pd.Series) -> int:
    """Samples that are in their cluster's commonest class."""
    return int(pd.crosstab(clusters, classes).max(axis=1).sum())


def run_from_command_line(replicate: Callable[[Path, Path], Figures]) -> None:
    def main(data: Path, out: Path) -> None:
        """Print our figures. DATA is the folder of public data sets; every step's report is left in OUT."""
        for name, value in replicate(data / "expression", out).items():
            print(f"{name}: {value:.4g}")

    typer.run(main)
