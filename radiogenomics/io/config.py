"""Study files."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from radiogenomics.core.errors import InputError
from radiogenomics.core.settings import Settings
from radiogenomics.io.pyradiomics import inline_parameters
from radiogenomics.io.user_atlas import inline_atlases

Config = Settings | Path | str | None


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
        values = read_toml(Path(config))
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


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as TOML: {error}") from error
