"""Study files, with the atlases and the pyradiomics parameter file that one may name."""

import json
import tomllib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from radiogenomics.core.errors import InputError, import_extra
from radiogenomics.core.ids import some
from radiogenomics.core.settings import PackedAtlas, Settings
from radiogenomics.io import limits
from radiogenomics.options import Config, declared


def settings_from(options: Mapping[str, Any], kind: type) -> Settings:
    """The settings that a command's options give, laid over their `config`."""
    sections: dict[str, Any] = {}
    for name, option in declared(kind).items():
        if option.sets and (given := options.get(name)) is not None:
            section, _, setting = option.sets.rpartition(".")
            (sections.setdefault(section, {}) if section else sections)[setting] = option.convert(given)
    return resolve_settings(options.get("config"), **sections)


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


def inline_parameters(settings: Settings, folder: Path) -> Settings:
    """Replace the parameter file's path, relative to `folder`, by its checked content as JSON.

    Cache keys, run.toml and models then carry the parameters themselves, and neither a path nor comments.
    """
    given = settings.features.pyradiomics
    if given is None or given.startswith("{"):
        return settings
    radiomics = import_extra("radiomics", "pyradiomics")
    from pykwalify.core import Core
    from pykwalify.errors import PyKwalifyException
    from ruamel.yaml import YAML, YAMLError

    path = folder / given
    schema, functions = radiomics.getParameterValidationFiles()
    try:
        parameters = YAML(typ="safe").load(path)
        Core(source_data=parameters, schema_files=[schema], extensions=[functions]).validate()
    except (OSError, ValueError, TypeError, YAMLError, PyKwalifyException) as error:
        cause = getattr(error, "msg", error)
        raise InputError(f"{path} cannot be used as a pyradiomics parameter file: {cause}") from error
    features = settings.features.model_copy(update={"pyradiomics": json.dumps(parameters)})
    return settings.model_copy(update={"features": features})


MAX_REGIONS = 2000


def inline_atlases(settings: Settings, folder: Path) -> Settings:
    """Replace each atlas's path, relative to `folder`, by its regions on the packaged atlas's grid.

    Cache keys, run.toml and models then carry the atlas itself, and no path.
    """
    if not settings.features.atlases:
        return settings
    packed: list[PackedAtlas] = []
    for given in settings.features.atlases:
        if isinstance(given, str):
            from radiogenomics.io.atlases.files import pack_atlas

            packed += pack_atlas(folder / given, MAX_REGIONS)
        else:
            packed.append(given)
    names = Counter(name for atlas in packed for name in atlas.regions)
    limits.enforce("The set of atlases", names.total(), MAX_REGIONS, "regions")
    if repeated := [name for name, count in names.items() if count > 1]:
        raise InputError(
            f"The atlases name more than one region {some(repeated)}. Rename the files or regions."
        )
    features = settings.features.model_copy(update={"atlases": tuple(packed)})
    return settings.model_copy(update={"features": features})
