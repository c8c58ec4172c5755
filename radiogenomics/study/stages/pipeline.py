"""The stages of one case, in order."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from radiogenomics.core.case import CaseResult
from radiogenomics.core.errors import InputError
from radiogenomics.core.quality import Quality
from radiogenomics.core.regions import SEQUENCES
from radiogenomics.features.case import measure_case
from radiogenomics.features.surgical.areas import place_areas
from radiogenomics.features.surgical.survey import survey_case
from radiogenomics.io.areas import area_maps
from radiogenomics.io.results import layout
from radiogenomics.preprocess.checks import check_labels
from radiogenomics.preprocess.resample import resample_labels
from radiogenomics.study.stages import pages
from radiogenomics.study.stages.cache import Arrays, cached
from radiogenomics.study.stages.labels import Tumour, find_tumour
from radiogenomics.study.stages.normalise import assemble, match_intensities, pack_warp, unpack_warp
from radiogenomics.study.stages.outputs import write_images, write_mask, write_picture
from radiogenomics.study.stages.plan import Plan, Task
from radiogenomics.study.stages.prepare import Prepared, prepare


def run_stages(task: Task, plan: Plan) -> CaseResult:
    case, settings = task.case, task.settings
    quality = Quality({"mask_source": plan.mask_source}, list(plan.doubts))

    def stage(name: str, compute: Callable[[Quality], Arrays]) -> Arrays:
        file = f"{layout.CACHE}/{name}.npz"
        return cached(task.stored(file), task.staged(file), plan.keys[name], quality, compute)

    def failed(failure: str) -> CaseResult:
        """The images are written all the same, for the user to look at and draw on."""
        nothing = prepared.brain.with_data(np.zeros_like(prepared.brain.data))
        images = match_intensities(prepared, nothing, settings.preprocess, quality)
        write_images(task, images, prepared.brain, prepared.anchor_grid)
        write_picture(task, images, nothing)
        failure = " ".join([failure, *(f"{doubt}." for doubt in plan.doubts)])
        result = CaseResult(case.case_id, quality, failure=failure, checksums=plan.checksums)
        if settings.pages.patient_pages:
            pages.write_failed_page(task, result, prepared)
        return result

    prepared = Prepared.unpack(stage("prepare", lambda said: prepare(case, settings.preprocess, said).pack()))
    try:
        tumour = Tumour.unpack(
            stage("labels", lambda said: find_tumour(task, plan, prepared, said).pack()), prepared.anchor_grid
        )
    except InputError as error:
        return failed(str(error))
    labels = resample_labels(tumour.labels, prepared.brain.grid)
    write_mask(task, tumour.labels)
    if not labels.data.any():
        return failed(
            f"{plan.mask.name} marks no tumour." if plan.mask else "No tumour was found in the scans."
        )

    images = match_intensities(prepared, labels, settings.preprocess, quality)
    brain = prepared.brain.with_data(prepared.brain.data | labels.mask())
    if plan.mask:
        check_labels(images, labels, quality)
    warp = unpack_warp(stage("atlas", lambda said: pack_warp(prepared, labels, said)))
    aligned = assemble(images, brain, labels, tumour, warp)
    if case.scans.keys() - set(SEQUENCES):
        from radiogenomics.study.stages.maps import align_maps

        aligned = replace(aligned, images=images | align_maps(case, images, brain, labels, quality))
    survey = survey_case(aligned, warp, place_areas(area_maps(settings.features.atlases), warp, brain.grid))
    features = measure_case(aligned, settings.features) | (
        survey.columns if settings.features.surgical else {}
    )
    result = CaseResult(case.case_id, quality, features, checksums=plan.checksums)

    write_images(task, aligned.images, brain, prepared.anchor_grid)
    write_picture(task, images, labels, aligned.atlas_regions, aligned.ventricles)
    pages.write_place(task, aligned, warp)
    if settings.pages.dicom_seg:
        pages.export_dicom_seg(task, prepared, tumour, quality)
    if settings.pages.patient_pages:
        pages.write_page(task, result, aligned, survey)
    return result
