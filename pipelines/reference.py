"""Write the reference pages that come from the code.

python -m pipelines.reference
"""

import inspect
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import typer

import radiogenomics
from radiogenomics import Settings
from radiogenomics.cli.commands import COMMANDS
from radiogenomics.cli.main import app
from radiogenomics.core.settings import Section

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

API_INTRODUCTION = """\
Every public name, after `import radiogenomics as rg`. [In Python](python.md) is a worked example. The
examples here run in a folder that `pipelines.example_study.write_study` has filled."""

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
    function = COMMANDS[" ".join(words)].function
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


def public_names() -> dict[str, Any]:
    """Each public function and class, and the methods that our own classes document."""
    found = {}
    for name in sorted(radiogenomics.__all__, key=str.lower):
        found[name] = thing = getattr(radiogenomics, name)
        members = vars(thing).items() if inspect.isclass(thing) else ()
        found |= {
            f"{name}.{own}": one
            for own, one in members
            if "Examples" in (inspect.getdoc(one) or "") and own[0] != "_"
        }
    return found


def api_lines(name: str, thing: Any) -> Iterator[str]:
    """A docstring in numpy's style, as Markdown."""
    summary, *parts = re.split(r"\n\n(\w+)\n-+\n", inspect.cleandoc(thing.__doc__))
    yield from (f"## {name}", "")
    if inspect.isfunction(thing):
        signature = inspect.signature(thing)
        bare = [
            one.replace(annotation=one.empty) for one in signature.parameters.values() if one.name != "self"
        ]
        yield from (f"`{name}{inspect.Signature(bare)}`", "")
    yield from (summary, "")
    for title, text in zip(parts[::2], parts[1::2], strict=True):
        if title == "Examples":
            yield from ("```pycon", text, "```", "")
            continue
        yield from (f"| {title} | |", "|---|---|")
        for entry in re.split(r"\n(?=\S)", text):
            head, _, meaning = entry.partition("\n")
            names, _, kind = head.partition(" : ")
            yield f"| `{names}`{f' ({kind})' if kind else ''} | {cell(meaning)} |"
        yield ""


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
    api = ["# API reference", "", GENERATED, "", API_INTRODUCTION, ""]
    api += [line for name, thing in public_names().items() for line in api_lines(name, thing)]
    texts = {"commands.md": commands, "settings.md": settings, "api.md": api}
    return {DOCS / name: "\n".join(lines) for name, lines in texts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
