"""Where a case's mask will come from, and the key under which each stage is cached."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from radiogenomics.core.case import Case, Scan
from radiogenomics.core.errors import InputError
from radiogenomics.core.regions import SEQUENCES
from radiogenomics.core.settings import Settings
from radiogenomics.io.checksums import checksum, fingerprint
from radiogenomics.io.corrections import corrected_mask, keep_edit
from radiogenomics.study.stages.versions import PAGE_VERSION, VERSIONS, dumped


@dataclass(frozen=True)
class Plan:
    mask_source: Literal["corrected", "supplied", "segmented"]
    mask: Scan | None
    checksums: dict[str, str]
    keys: dict[str, str]  # each covers the keys of the stages before it


def plan_case(case: Case, folder: Path, settings: Settings, *, synthetic: bool) -> Plan:
    keep_edit(folder)
    source: Literal["corrected", "supplied", "segmented"] = "segmented"
    mask = None
    if corrected := corrected_mask(folder):
        source, mask = "corrected", Scan((corrected,), corrected.name)
    elif case.mask and not settings.segment.ignore_supplied:
        source, mask = "supplied", case.mask

    inputs = case.scans | ({"mask": mask} if mask else {})
    checksums = {role: _checksum(scan) for role, scan in inputs.items()}
    contents = {role: [checksums[role], scan.selector] for role, scan in inputs.items()}
    sequences = {role: contents.pop(role) for role in SEQUENCES if role in contents}
    mask_origin = [source, contents.pop("mask"), case.label_scheme] if mask else VERSIONS["segment"]

    preparation = settings.preprocess.model_dump(exclude={"intensity_reference"})
    keys = {"prepare": fingerprint([VERSIONS["prepare"], sequences, preparation])}
    keys["labels"] = fingerprint([keys["prepare"], mask_origin])
    keys["atlas"] = fingerprint([keys["labels"], VERSIONS["atlas"]])
    measuring = [VERSIONS["measure"], [VERSIONS["maps"], contents] if contents else None]
    shown = [PAGE_VERSION, case.case_id, asdict(case.quality), synthetic]
    keys["result"] = fingerprint(
        [keys["atlas"], measuring, shown, dumped(settings, "preprocess", "features", "pages")]
    )
    return Plan(source, mask, checksums, keys)


def _checksum(scan: Scan) -> str:
    try:
        return checksum(*scan.paths)
    except OSError as error:
        raise InputError(f"{scan.name} cannot be read: {error.strerror}.") from error
