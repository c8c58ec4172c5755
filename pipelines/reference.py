"""Write the reference pages that come from the code.

python -m pipelines.reference
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer

from radiogenomics.cli.main import app
from radiogenomics.core.settings import Settings
from radiogenomics.core.settings.section import Section

DOCS = Path(__file__).parents[1] / "docs"
GENERATED = "<!-- Written by `make docs`. -->"

COMMANDS_INTRODUCTION = """\
Each command is a thin call of a function of the `radiogenomics` package, with the options as keywords.

| Exit status | Meaning |
|---|---|
| 0 | Done |
| 1 | Done, but some cases failed |
| 2 | The input cannot be used, or no case can |
| 3 | A fault in radiogenomics |"""

FUNCTIONS = {"fit": "fit_signature", "discover": "discover_subtypes"}

SETTINGS_INTRODUCTION = """\
`--config FILE` takes a TOML file with any of these settings. An option on the command line beats the file.
Every run saves what it used as `run.toml`, which is valid as `--config`.
[configs/](../configs) has examples."""


def cell(text: str | None) -> str:
    return " ".join((text or "").split()).replace("|", "\\|")


def command_lines(command: Any, words: tuple[str, ...] = ()) -> Iterator[str]:
    if hasattr(command, "commands"):
        for name, subcommand in command.commands.items():
            yield from command_lines(subcommand, (*words, name))
        return
    function = FUNCTIONS.get(words[-1], "_".join(reversed(words)))
    yield from (f"## {' '.join(words)}", "", command.help, "", f"In Python: `radiogenomics.{function}`.", "")
    yield from ("| Argument | Meaning |", "|---|---|")
    for parameter in command.params:
        flags = parameter.opts + parameter.secondary_opts if parameter.param_type_name == "option" else []
        usage = " ".join(filter(None, [" / ".join(flags), parameter.metavar]))
        required = " Required." if parameter.required and flags else ""
        yield f"| `{cell(usage)}` | {cell(parameter.help)}{required} |"
    yield ""


def settings_lines(section: type[Section]) -> Iterator[str]:
    yield from ("| Setting | Default | Meaning |", "|---|---|---|")
    sections = {}
    for name, field in section.model_fields.items():
        default = field.get_default(call_default_factory=True)
        if isinstance(default, Section):
            sections[name] = type(default)
            continue
        choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        listed = f" One of {', '.join(f'`{choice}`' for choice in choices)}." if choices else ""
        shown = "unset" if default is None else f"`{json.dumps(default)}`"
        yield f"| `{name}` | {shown} | {cell(field.description)}{listed} |"
    yield ""
    for name, inner in sections.items():
        yield from (f"## [{name}]", "", cell(inner.__doc__), "")
        yield from settings_lines(inner)


def pages() -> dict[Path, str]:
    commands = [
        "# Commands",
        "",
        GENERATED,
        "",
        COMMANDS_INTRODUCTION,
        "",
        *command_lines(typer.main.get_command(app)),
    ]
    settings = ["# Settings", "", GENERATED, "", SETTINGS_INTRODUCTION, "", *settings_lines(Settings)]
    return {DOCS / "commands.md": "\n".join(commands), DOCS / "settings.md": "\n".join(settings)}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
