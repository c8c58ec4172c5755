"""The expression and survival commands."""

import typer

app = typer.Typer()
