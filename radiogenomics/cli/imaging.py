"""The check and extract commands."""

import typer

app = typer.Typer()
