"""From a command to its public function, which takes the same parameters by name."""

from typing import Any

import typer

import radiogenomics
from radiogenomics.cli.terminal import Terminal

SOME_CASES_FAILED = 1


def call(function: str, arguments: dict[str, Any]) -> None:
    result = getattr(radiogenomics, function)(**arguments, reporter=Terminal())
    raise typer.Exit(SOME_CASES_FAILED if getattr(result, "failed", None) else 0)
