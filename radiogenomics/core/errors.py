"""The errors that users see."""

from importlib import import_module
from types import ModuleType


class InputError(ValueError):
    """Input that cannot be used. The message names the file, the cause and, if there is one, the remedy.

    Raised while a case is processed, it fails that case alone; anywhere else it ends the command.

    Examples
    --------
    >>> rg.check("nowhere")
    Traceback (most recent call last):
    radiogenomics.core.errors.InputError: nowhere does not exist.
    """


class QualityWarning(UserWarning):
    """A doubt about a step's result, for which `extract` would mark the case for review.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=rg.QualityWarning):
    ...     rg.segment_tumour({"T1Gd": rg.example_patient()[0]["T1Gd"]})
    Traceback (most recent call last):
    radiogenomics.core.errors.QualityWarning: no T1 was given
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
