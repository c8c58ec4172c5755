"""The run and demo commands."""

import typer

app = typer.Typer()
