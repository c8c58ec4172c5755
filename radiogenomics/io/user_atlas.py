"""A user's own atlas."""

from pathlib import Path

from radiogenomics.core.settings import Settings


def inline_atlases(settings: Settings, folder: Path) -> Settings:
    return settings
