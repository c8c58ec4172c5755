"""One case from its scans to its result. This module is light, so that a rerun loads no image library."""

import json
import os
from dataclasses import asdict
from pathlib import Path

from radiogenomics.core.case import Case, CaseResult
from radiogenomics.core.errors import InputError
from radiogenomics.core.quality import Quality
from radiogenomics.core.regions import MAPS, SEQUENCES
from radiogenomics.core.settings import Settings
from radiogenomics.io.atomic import write_text
from radiogenomics.io.corrections import SEGMENTATION
from radiogenomics.study.stages.plan import plan_case

RESULT = "cache/result.json"
OUTPUTS = (
    "qc.jpg",
    "report.html",
    "footprint.png",
    *(f"{name}.nii.gz" for name in ("brain_mask", "core_atlas", *SEQUENCES, *MAPS)),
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
    from radiogenomics.study.stages.pages import dicom_seg_path
    from radiogenomics.study.stages.pipeline import run_stages

    _refuse_to_overwrite(case, folder)
    # Whatever happens next, nothing made from other inputs or settings may pass for current.
    folder.mkdir(parents=True, exist_ok=True)
    outputs = (*OUTPUTS, os.path.relpath(dicom_seg_path(folder), folder))
    for name in (RESULT, *outputs):
        (folder / name).unlink(missing_ok=True)
    plan = plan_case(case, folder, settings, synthetic=synthetic)
    result = run_stages(case, plan, folder, settings, synthetic=synthetic)
    files = [name for name in (SEGMENTATION, *outputs) if (folder / name).exists()]
    write_text(folder / RESULT, json.dumps(asdict(result) | {"key": plan.keys["result"], "files": files}))
    return result


def _refuse_to_overwrite(case: Case, folder: Path) -> None:
    for scan in case.inputs.values():
        if scan.paths[0].parent.resolve() == folder.resolve():
            raise InputError(
                f"{scan.name} lies in the folder that this case's results go to. Choose another --out."
            )
