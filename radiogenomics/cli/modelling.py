"""The train and predict commands."""

import typer

app = typer.Typer()
