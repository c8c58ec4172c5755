"""A user's own atlases in the settings. This module is light, as every command passes through it."""

from collections import Counter
from pathlib import Path

from radiogenomics.core.errors import InputError
from radiogenomics.core.ids import some
from radiogenomics.core.settings import PackedAtlas, Settings
from radiogenomics.io import limits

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
