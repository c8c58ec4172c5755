"""The commands. Each calls a public function, with its arguments and its declared options."""

from inspect import Parameter, Signature
from pathlib import Path
from typing import Annotated, Any, NamedTuple, cast

import typer

import radiogenomics
from radiogenomics import options
from radiogenomics.options import Common, Option, declared

SOME_CASES_FAILED = 1
_OUT = Option("--out DIR", "Folder for the results.")
_COMMON = declared(Common)
_ARGUMENTS = {
    "mri": Option("MRI", "A folder of cases (NIfTI, DICOM, BIDS), one case's folder, or a manifest."),
    "features": Option("FEATURES", "An extract folder, or any table of features."),
    "model": Option("MODEL", "A model.zip, or idh for the packaged model."),
    "cases": Option("INPUT", "MRI, an extract folder, or a table of features."),
    "matrix": Option("MATRIX", "A table, GCT file, GEO series matrix or folder of GDC counts."),
    "matrices": Option("MATRIX...", "One matrix for each platform.", many=True),
    "table": Option("TABLE", "A clinical table with a row for each patient."),
}


class Command(NamedTuple):
    function: str
    arguments: str
    options: Any  # their docstring is the help
    required: tuple[str, ...] = ("out",)


COMMANDS = {
    "run": Command("run", "mri", options.RunOptions),
    "demo": Command("demo", "", options.DemoOptions),
    "check": Command("check", "mri", options.CheckOptions, required=()),
    "extract": Command("extract", "mri", options.ExtractOptions),
    "train": Command("train", "features", options.TrainOptions, ("out", "labels", "target")),
    "predict": Command("predict", "model cases", options.PredictOptions),
    "survival": Command("survival", "table", options.SurvivalOptions),
    "expression classify": Command("classify_expression", "matrix", options.ClassifyOptions),
    "expression fit": Command("fit_signature", "matrix", options.FitOptions),
    "expression discover": Command("discover_subtypes", "matrix", options.DiscoverOptions),
    "expression compare": Command("compare_expression", "matrix", options.CompareOptions),
    "expression enrich": Command("enrich_expression", "matrix", options.EnrichOptions),
    "expression harmonize": Command("harmonize_expression", "matrices", options.HarmonizeOptions),
}


def add_commands(app: typer.Typer) -> None:
    group = typer.Typer(no_args_is_help=True, help="Find, fit and call subtypes from gene expression.")
    app.add_typer(group, name="expression")
    for name, command in COMMANDS.items():
        (group if " " in name else app).command(name.split()[-1])(_callback(command))


def _callback(command: Command) -> Any:
    """A function whose signature tells typer the command's arguments and options."""

    def call(**given: Any) -> None:
        from radiogenomics.cli.terminal import Terminal

        result = getattr(radiogenomics, command.function)(**given, reporter=Terminal())
        raise typer.Exit(SOME_CASES_FAILED if getattr(result, "failed", None) else 0)

    offered = ({"out": _OUT} if command.required else {}) | declared(command.options)
    required = {*command.required, *command.options.__required_keys__}
    # What must be given comes first, and what every command has comes last.
    names = sorted(offered, key=lambda name: (name not in required, name in _COMMON))
    parameters = [_parameter(name, _ARGUMENTS[name], True) for name in command.arguments.split()]
    parameters += [_parameter(name, offered[name], name in required) for name in names if offered[name].usage]
    vars(call)["__signature__"], call.__doc__ = Signature(parameters), command.options.__doc__
    return call


def _parameter(name: str, option: Option, required: bool) -> Parameter:
    flags = [word for word in option.usage.split() if word.startswith("--")]
    metavar = next((word for word in option.usage.split() if word not in flags), None)
    kind: Any = {None: bool, "N": int, "X": float, "DIR": Path}.get(metavar, str)
    describe: Any = typer.Option if flags else typer.Argument
    info = describe(*flags, metavar=metavar, help=option.help)
    annotation = cast(Any, Annotated)[(list[kind] if option.many else kind) | None, info]
    return Parameter(
        name, Parameter.KEYWORD_ONLY, default=Parameter.empty if required else None, annotation=annotation
    )
