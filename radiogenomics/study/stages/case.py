"""One case from its scans to its result. This module is light, so that a rerun loads no image library."""

import json
import os
from dataclasses import asdict
from pathlib import Path

from radiogenomics.core.case import Case, CaseResult
from radiogenomics.core.quality import Quality
from radiogenomics.core.regions import MAPS, SEQUENCES
from radiogenomics.core.settings import Settings
from radiogenomics.io import layout
from radiogenomics.io.atomic import write_text
from radiogenomics.io.corrections import SEGMENTATION
from radiogenomics.study.stages.plan import plan_case

RESULT = "cache/result.json"
OUTPUTS = (
    layout.PICTURE_FILE,
    layout.REPORT_FILE,
    layout.FOOTPRINT_FILE,
    layout.CORE_ATLAS_FILE,
    *(f"{name}.nii.gz" for name in ("brain_mask", *SEQUENCES, *MAPS)),
)


def cached_result(
    case: Case, folder: Path, settings: Settings, *, synthetic: bool = False
) -> CaseResult | None:
    """The result of an earlier run, if nothing that it depends on has changed and its files are all there."""
    try:
        stored = json.loads((folder / RESULT).read_text(encoding="utf-8"))
        plan = plan_case(case, folder, settings, synthetic=synthetic)
    except (FileNotFoundError, ValueError):
        return None
    if stored["key"] != plan.keys["result"] or not all((folder / name).exists() for name in stored["files"]):
        return None
    return CaseResult(
        case.case_id, Quality(**stored["quality"]), stored["features"], stored["failure"], plan.checksums
    )


def process_case(case: Case, folder: Path, settings: Settings, *, synthetic: bool = False) -> CaseResult:
    """Run the stages that are not cached, and write the case's folder. An unusable case raises InputError."""
    from radiogenomics.study.stages.pipeline import run_stages

    clear_outputs(folder)
    folder.mkdir(parents=True, exist_ok=True)
    plan = plan_case(case, folder, settings, synthetic=synthetic)
    result = run_stages(case, plan, folder, settings, synthetic=synthetic)
    files = [name for name in (SEGMENTATION, *_outputs(folder)) if (folder / name).exists()]
    write_text(folder / RESULT, json.dumps(asdict(result) | {"key": plan.keys["result"], "files": files}))
    return result


def clear_outputs(folder: Path) -> None:
    """Nothing made from other inputs or settings may pass for current. Masks stay: one may be the user's."""
    for name in (RESULT, *_outputs(folder)):
        (folder / name).unlink(missing_ok=True)


def _outputs(folder: Path) -> tuple[str, ...]:
    return *OUTPUTS, os.path.relpath(layout.dicom_seg_file(folder), folder)
