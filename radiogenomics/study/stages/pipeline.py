"""One case: read its scans, call each step unless it is cached, and stage its files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from radiogenomics.cohort.label_schemes import EVIDENCE
from radiogenomics.core.aligned import TumourMask
from radiogenomics.core.case import CaseResult, Quality, Scan
from radiogenomics.core.errors import InputError
from radiogenomics.core.sequences import ANCHOR_ORDER, TIME_SERIES
from radiogenomics.imaging.engines import Source
from radiogenomics.imaging.prepare import prepare
from radiogenomics.imaging.supplied import Proposal, take_supplied
from radiogenomics.imaging.tumour import as_corrected, find_tumour, place_mask
from radiogenomics.io.images.masks import read_correction, read_mask
from radiogenomics.io.images.volumes import read_image, read_series
from radiogenomics.preprocess.resample import resample_labels
from radiogenomics.study.engines import make_analyser
from radiogenomics.study.stages import outputs
from radiogenomics.study.stages.cache import cached
from radiogenomics.study.stages.plan import Plan, Task


def run_stages(task: Task, plan: Plan) -> CaseResult:
    case, analyser = task.case, make_analyser(task.settings)
    quality = Quality({"mask_source": plan.mask_source}, list(plan.doubts))
    result = CaseResult(case.case_id, quality, checksums=plan.checksums)

    def stage(name: str, compute: Callable[[Quality], Any]) -> Any:
        return cached(task, name, plan.keys[name], quality, compute)

    def source(role: str, said: Quality) -> Source:
        scan = case.scans[role]
        return Source(scan.name, partial(read_series if role in TIME_SERIES else read_image, scan, said))

    def prepare_scans(said: Quality) -> Any:
        sequences = {role: source(role, said) for role in ANCHOR_ORDER if role in case.scans}
        return prepare(sequences, task.settings.preprocess, analyser.engines, said)

    def judge(scan: Scan, said: Quality) -> TumourMask:
        proposal = Proposal(scan.name, case.mask_scan, task.cohort_scheme)
        return take_supplied(
            read_mask(scan, case.label_scheme, said), proposal, prepared, analyser.engines, said
        )

    def judge_original(scan: Scan, said: Quality) -> TumourMask:
        """A corrected mask's original, whose doubts are past but whose scheme may be the cohort's."""
        mask = judge(scan, own := Quality())
        said.measures |= {name: own.measures[name] for name in EVIDENCE if name in own.measures}
        return mask

    def take_mask(said: Quality) -> TumourMask:
        if plan.mask is None:
            return find_tumour(prepared, analyser.engines, said)
        if plan.mask_source == "supplied":
            return judge(plan.mask, said)
        mask = place_mask(read_correction(plan.mask, said), plan.mask.name, prepared, said)
        supplied = task.supplied_mask
        return as_corrected(mask, prepared, partial(judge_original, supplied, said) if supplied else None)

    prepared = stage("prepare", prepare_scans)
    try:
        tumour = stage("labels", take_mask)
        outputs.write_mask(task, tumour.labels)
        if not resample_labels(tumour.labels, prepared.brain.grid).data.any():
            raise InputError(
                f"{plan.mask.name} marks no tumour." if plan.mask else "No tumour was found in the scans."
            )
    except InputError as error:
        result = replace(result, failure=" ".join([str(error), *(f"{doubt}." for doubt in plan.doubts)]))
        nothing = prepared.brain.with_data(np.zeros_like(prepared.brain.data))
        outputs.write_failed(task, result, prepared, analyser.match(prepared, nothing, quality), nothing)
        return result

    maps = {role: source(role, quality) for role in case.scans if role not in ANCHOR_ORDER}
    analysis = analyser.analyse(
        prepared, tumour, maps, quality, given_mask=bool(plan.mask), cached=partial(stage, "atlas")
    )
    result = replace(result, features=analysis.features)
    outputs.write_measured(task, result, prepared, analysis)
    return result
