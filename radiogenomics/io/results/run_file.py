"""run.toml, which records a run and can repeat it."""

import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tomli_w

from radiogenomics import __version__
from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Settings
from radiogenomics.io.config import read_toml
from radiogenomics.io.files import write_text
from radiogenomics.io.results.layout import RUN_FILE

FOLDER_FORMAT = 1
RECORDED_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "nibabel", "onnxruntime")
EXTRACTION_KEYS = ("features_fingerprint", "synthetic", "scans")
# Where steps share a folder, each one's settings stand for these sections.
_OWN_SECTIONS = {
    "extract": ("cases", "preprocess", "engines", "segment", "features", "pages", "execution"),
    "classify": ("decimal", "expression"),
    "train": ("seed", "decimal", "model"),
}


def dumped(settings: Settings) -> dict[str, Any]:
    return settings.model_dump(mode="json", exclude_none=True)


def own_settings(step: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The sections of these dumped settings that decide a step's results."""
    return {name: settings[name] for name in _OWN_SECTIONS.get(step, ()) if name in settings}


def write_run_file(
    path: Path, settings: Settings, earlier: Mapping[str, Any], record: Mapping[str, Any]
) -> None:
    """Save the settings, with the `earlier` steps' sections, and under [record] the versions and the rest."""
    versions = {"radiogenomics": __version__, "python": platform.python_version()}
    versions |= {library: version(library) for library in RECORDED_LIBRARIES}
    whole_record = {"format": FOLDER_FORMAT, "versions": versions, **record}
    write_text(path, tomli_w.dumps({**dumped(settings), **earlier, "record": whole_record}))


def read_record(folder: Path) -> dict[str, Any]:
    """The [record] table of a result folder's run.toml."""
    record: dict[str, Any] = read_toml(folder / RUN_FILE).get("record", {})
    if record.get("format", FOLDER_FORMAT) > FOLDER_FORMAT:
        raise InputError(f"{folder} was written by a newer radiogenomics. Upgrade to open it.")
    return record
