"""Where a case's mask will come from, and the key under which each stage is cached."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from radiogenomics.core.case import Case, Scan
from radiogenomics.core.errors import InputError
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.core.settings import Settings
from radiogenomics.io.files import checksum, fingerprint
from radiogenomics.io.results import layout
from radiogenomics.io.results.corrections import Correction
from radiogenomics.io.results.layout import Staging
from radiogenomics.study.stages.versions import checks_version, dumped, page_version, stage_version


@dataclass(frozen=True)
class Task:
    """A case to process. It reads its cache from the result folder, and writes to `staging` alone."""

    case: Case
    settings: Settings
    staging: Staging
    correction: Correction | None = None
    cohort_scheme: str | None = None  # what the cohort's other masks show, if this one's scans do not

    @property
    def supplied_mask(self) -> Scan | None:
        return None if self.settings.segment.ignore_supplied else self.case.mask

    def stored(self, name: str) -> Path:
        return self.staging.root / layout.case_file(self.case.case_id, name)

    def staged(self, name: str) -> Path:
        return self.staging.path(layout.case_file(self.case.case_id, name))


@dataclass(frozen=True)
class Plan:
    mask_source: Literal["corrected", "supplied", "segmented"]
    mask: Scan | None
    doubts: list[str]
    checksums: dict[str, str]
    keys: dict[str, str]  # each covers the keys of the stages before it


def plan_case(task: Task) -> Plan:
    case, settings, correction, supplied = task.case, task.settings, task.correction, task.supplied_mask
    checksums = {role: scan_checksum(scan) for role, scan in case.scans.items()}
    # Messages quote a scan's name, so it is an input too.
    contents = {role: [checksums[role], scan.selector, scan.name] for role, scan in case.scans.items()}
    sequences = {role: contents.pop(role) for role in SEQUENCES if role in contents}

    source: Literal["corrected", "supplied", "segmented"] = "supplied" if supplied else "segmented"
    mask, doubts, masks = supplied, [], []
    if correction and correction.holds_for(checksums):
        source, mask = "corrected", Scan((correction.path,), correction.path.name)
    elif correction:
        doubts.append(
            f"{correction.path.name} was not used, because the scans have changed since it was drawn: "
            f"delete it or, if it still fits, save it over {layout.SEGMENTATION_FILE}"
        )
    if mask:
        checksums["mask"] = scan_checksum(mask)
        masks.append([checksums["mask"], mask.selector, mask.name, case.label_scheme, case.mask_scan])
    # The supplied mask tells whether a correction of it has subregions.
    if source == "corrected" and supplied and all(path.is_file() for path in supplied.paths):
        masks.append([scan_checksum(supplied), supplied.selector])

    preparation = [settings.preprocess.model_dump(exclude={"intensity_reference"}), dumped(settings)]
    keys = {"prepare": fingerprint([checks_version(), stage_version("prepare"), sequences, preparation])}
    keys["labels"] = fingerprint(
        [keys["prepare"], source, task.cohort_scheme, masks or stage_version("segment")]
    )
    keys["atlas"] = fingerprint([keys["labels"], stage_version("atlas")])
    measuring = [stage_version("measure"), [stage_version("maps"), contents] if contents else None]
    shown = [page_version(), case.case_id, asdict(case.quality), doubts, case.synthetic]
    keys["result"] = fingerprint(
        [keys["atlas"], measuring, shown, dumped(settings, "preprocess", "features", "pages")]
    )
    return Plan(source, mask, doubts, checksums, keys)


def scan_checksum(scan: Scan) -> str:
    try:
        if scan.regions:  # which file is which region matters
            return fingerprint([checksum(path) for path in scan.paths])
        return checksum(*scan.paths)
    except OSError as error:
        raise InputError(f"{scan.name} cannot be read: {error.strerror}.") from error
