"""The errors that users see."""

from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """Input that cannot be used. The message names the file, the cause and, if there is one, the remedy.

    Raised while a case is processed, it fails that case alone; anywhere else it ends the command.
    """


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that an optional extra provides, or say how to install it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(
            f"This needs the '{extra}' extra ({error.name} is not installed). "
            f'In the radiogenomics source folder, run: pip install ".[{extra}]"'
        ) from error
