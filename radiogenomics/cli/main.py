"""The radiogenomics command."""

import io
import os
import sys
import traceback
from typing import Annotated

import typer

from radiogenomics import __version__
from radiogenomics.cli.commands import add_commands
from radiogenomics.core.errors import InputError
from radiogenomics.io.files import is_disk_full

UNUSABLE_INPUT, OUR_FAULT = 2, 3

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
add_commands(app)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"radiogenomics {__version__}")
        raise typer.Exit


@app.callback()
def radiogenomics(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Predict a brain tumour's molecular subtype from preoperative MRI. Research use only."""


def main() -> None:
    # Work is spread over processes; BLAS threads on top would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, output to a file may lack a path's letters
            stream.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="radiogenomics")
    except InputError as error:
        _stop(str(error), UNUSABLE_INPUT)
    except OSError as error:
        advice = ". Free some space and run the same command again; finished work is kept."
        _stop(f"{error}{advice if is_disk_full(error) else ''}", UNUSABLE_INPUT)
    except Exception:
        traceback.print_exc()
        _stop("This is a fault in radiogenomics. Please report it with the lines above.", OUR_FAULT)


def _stop(message: str, status: int) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)
