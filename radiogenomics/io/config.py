"""Study files, and the run.toml that records a run and can repeat it."""

import platform
import tomllib
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError

from radiogenomics import __version__
from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Settings
from radiogenomics.io.atomic import write_text
from radiogenomics.io.pyradiomics import inline_parameters
from radiogenomics.io.user_atlas import inline_atlases

Config = Settings | Path | str | None

RUN_FILE = "run.toml"
FOLDER_FORMAT = 1
RECORDED_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "nibabel", "onnxruntime")


def resolve_settings(config: Config = None, **options: Any) -> Settings:
    """Lay options over a study file: `resolve_settings(path, seed=1, model={"repeats": 3})`.

    An option that is None was not given, and leaves the file's value or the default.
    """
    source = "The settings"
    if isinstance(config, Settings):
        values = config.model_dump(exclude_unset=True)
    elif config is None:
        values = {}
    else:
        source = f"{config} and the options given"
        values = _read_toml(Path(config))
        values.pop("record", None)
    for name, option in options.items():
        if isinstance(option, dict) and isinstance(values.get(name, {}), dict):
            values[name] = values.get(name, {}) | {k: v for k, v in option.items() if v is not None}
        elif option is not None:
            values[name] = option
    try:
        settings = Settings.model_validate(values)
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, e['loc']))} = {e['input']!r}: {e['msg']}" for e in error.errors()]
        raise InputError(f"{source} cannot be used. " + "; ".join(faults)) from error
    folder = Path(config).parent if isinstance(config, str | Path) else Path()
    return inline_atlases(inline_parameters(settings, folder), folder)


def write_run_file(folder: Path, settings: Settings, command: str, **record: Any) -> None:
    """Save the resolved settings, and under [record] the versions and whatever the command adds."""
    versions = {"radiogenomics": __version__, "python": platform.python_version()}
    versions |= {library: version(library) for library in RECORDED_LIBRARIES}
    content = settings.model_dump(mode="json", exclude_none=True)
    content["record"] = {"format": FOLDER_FORMAT, "command": command, "versions": versions, **record}
    write_text(folder / RUN_FILE, tomli_w.dumps(content))


def read_record(folder: Path) -> dict[str, Any]:
    """The [record] table of a result folder's run.toml."""
    record: dict[str, Any] = _read_toml(folder / RUN_FILE).get("record", {})
    if record.get("format", FOLDER_FORMAT) > FOLDER_FORMAT:
        raise InputError(f"{folder} was written by a newer radiogenomics. Upgrade to open it.")
    return record


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as TOML: {error}") from error
