"""What a case's results depend on, besides its scans."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from radiogenomics.core.settings import Settings
from radiogenomics.io.files import ASSETS, checksum, fingerprint


class Version(NamedTuple):
    number: int
    assets: dict[str, str]  # the packaged files that the stage reads, with their checksums at this number


# Raise a stage's number whenever its values change. That outdates caches and models.
# tests/study/stages/test_versions.py holds values for each number, and fails if they move.
VERSIONS = {
    "prepare": Version(1, {"networks/brain.onnx": "2df102f1eea6acae"}),
    "segment": Version(1, {"networks/tumour.onnx": "0df9c235c946c2fc"}),
    "atlas": Version(1, {"atlas/template.nii.gz": "dce054c0a32d0911"}),
    "maps": Version(2, {}),
    "measure": Version(
        1,
        {
            "atlas/regions.nii.gz": "5ec830f15300f124",
            "atlas/ventricles.nii.gz": "11e1680b7478dd74",
            "atlas/intensity_reference.json": "6052d538f04006e9",
            "eloquent/areas.nii.gz": "6671f4d395009e89",
        },
    ),
}
# A number of "maps" that changed only what a DSC series gives, and the number that it equals without one.
_MAPS_WITHOUT_DSC = {2: 1}
_DSC_PART = "-dsc"
# These outdate caches alone. Raise the first when a check changes which cases are `ok`, or mends cases that
# were handled wrongly, and the second when the code that draws pages changes.
CHECKS_VERSION, PAGE_VERSION = 3, 1
CHECKS_ASSETS = ("networks/scalp.onnx", "networks/sequences.onnx", "networks/tumour.onnx")


def stage_version(stage: str) -> Any:
    """The stage's number, and with it the checksums of its assets if they are not those that it means."""
    number, pinned = VERSIONS[stage]
    found = {name: _asset_checksum(ASSETS / name) for name in pinned}
    return number if found == pinned else [number, found]


def checks_version() -> str:
    return fingerprint([CHECKS_VERSION, [_asset_checksum(ASSETS / name) for name in CHECKS_ASSETS]])


def page_version() -> str:
    return fingerprint([PAGE_VERSION, [_asset_checksum(path) for path in _page_files()]])


def features_fingerprint(settings: Settings) -> str:
    """Equal for two runs only if they make features in the same way from a given mask.

    It ends in the version for DSC series, so that a change to those alone outdates no other model.
    """
    versions = {stage: stage_version(stage) for stage in VERSIONS}
    dsc = VERSIONS["maps"].number
    versions["maps"] = _MAPS_WITHOUT_DSC.get(dsc, versions["maps"])
    return f"{fingerprint([versions, dumped(settings, 'preprocess', 'features')])}{_DSC_PART}{dsc}"


def without_dsc(features: str | None) -> str | None:
    """The part of a `features_fingerprint` that holds for all features but those of a DSC series."""
    return features and features.partition(_DSC_PART)[0]


def corrects_leakage(features: str) -> bool:
    """Whether a `features_fingerprint` is of a version that corrects rCBV, which 0.1.0 did not."""
    return _DSC_PART in features


def dumped(settings: Settings, *sections: str) -> dict[str, Any]:
    """These sections, and the engines. What is newer than stored models counts only if it is set."""
    engines = settings.engines.model_dump(exclude_defaults=True)
    unset = {} if settings.preprocess.sequences else {"preprocess": {"sequences"}}
    return settings.model_dump(mode="json", include=set(sections), exclude=unset) | (
        {"engines": engines} if engines else {}
    )


@cache
def _page_files() -> list[Path]:
    templates = (ASSETS.parent / "report" / "templates").rglob("*.*")
    return [ASSETS / "viewer" / "niivue.js.gz", *sorted(templates, key=Path.as_posix)]


def _asset_checksum(path: Path) -> str:
    found = path.stat()
    return _checksum_as_of(path, found.st_size, found.st_mtime_ns)


@cache
def _checksum_as_of(path: Path, size: int, modified: int) -> str:
    return checksum(path)[:16]
