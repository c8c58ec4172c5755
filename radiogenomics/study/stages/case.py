"""One case from its scans to its result. This module is light, so that a rerun loads no image library."""

import json
from dataclasses import asdict

from radiogenomics.core.case import CaseResult, Quality
from radiogenomics.core.sequences import SEQUENCES
from radiogenomics.io.files import write_text
from radiogenomics.io.results import layout
from radiogenomics.study.stages.plan import Task, plan_case


def cached_result(task: Task) -> CaseResult | None:
    """The result of an earlier run, if nothing that it depends on has changed and its files are all there."""
    try:
        stored = json.loads(task.stored(layout.RESULT_FILE).read_text(encoding="utf-8"))
        plan = plan_case(task)  # if a scan cannot be read, the worker will say so
        whole = all((task.staging.root / name).exists() for name in stored["files"])
        if stored["key"] == plan.keys["result"] and whole:
            quality, case_id = Quality(**stored["quality"]), task.case.case_id
            return CaseResult(case_id, quality, stored["features"], stored["failure"], plan.checksums)
    except FileNotFoundError, ValueError, KeyError, TypeError:
        pass
    return None


def process_case(task: Task) -> CaseResult:
    """Run the stages that are not cached, and stage the case's files. Unusable scans raise InputError."""
    _check_headers(task)
    from radiogenomics.study.stages.pipeline import run_stages

    case_id, plan = task.case.case_id, plan_case(task)
    result = run_stages(task, plan)
    names = [layout.case_file(case_id, layout.SEGMENTATION_FILE), *layout.case_outputs(case_id)]
    summary = {"key": plan.keys["result"], "files": [n for n in names if task.staging.path(n).exists()]}
    write_text(task.staged(layout.RESULT_FILE), json.dumps(asdict(result) | summary))
    return result


def _check_headers(task: Task) -> None:
    """Refuse an oversized or broken file before it is checksummed and the pipeline is loaded."""
    from radiogenomics.io.images.volumes import read_grid

    for role, scan in task.case.inputs.items():
        needed = role in SEQUENCES or (scan is task.supplied_mask and not task.correction)
        if needed and scan.dicom_series is None:
            for part in scan.parts:
                read_grid(part, Quality(), series=role == "mask")
