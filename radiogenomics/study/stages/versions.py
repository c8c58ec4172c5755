"""What a case's features depend on, besides its scans."""

from typing import Any

from radiogenomics.core.settings import Settings
from radiogenomics.io.checksums import fingerprint

# Raise a stage's number whenever its values change, new weights and atlases included.
# tests/study/stages/test_versions.py holds values for each number, and fails if they move.
VERSIONS = {"prepare": 1, "segment": 1, "atlas": 1, "maps": 1, "measure": 1}
# Pages hold no feature, so a new look redoes them and leaves models valid.
PAGE_VERSION = 1


def features_fingerprint(settings: Settings) -> str:
    """Equal for two runs only if they make features in the same way from a given mask."""
    return fingerprint([VERSIONS, dumped(settings, "preprocess", "features")])


def dumped(settings: Settings, *sections: str) -> dict[str, Any]:
    return settings.model_dump(mode="json", include=set(sections))
