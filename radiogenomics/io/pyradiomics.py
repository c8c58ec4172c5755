"""A user's pyradiomics parameter file."""

import json
from pathlib import Path

from radiogenomics.core.errors import InputError, import_extra
from radiogenomics.core.settings import Settings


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
