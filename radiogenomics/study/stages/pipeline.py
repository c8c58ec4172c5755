"""The stages of one case, in order."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from radiogenomics.core.case import Case, CaseResult
from radiogenomics.core.errors import InputError
from radiogenomics.core.quality import Quality
from radiogenomics.core.regions import SEQUENCES
from radiogenomics.core.settings import Settings
from radiogenomics.features.case import measure_case
from radiogenomics.features.surgical.areas import place_areas
from radiogenomics.features.surgical.survey import survey_case
from radiogenomics.io.areas import area_maps
from radiogenomics.preprocess.checks import check_labels
from radiogenomics.preprocess.resample import resample_labels
from radiogenomics.study.stages import pages
from radiogenomics.study.stages.cache import Arrays, cached
from radiogenomics.study.stages.labels import Tumour, find_tumour
from radiogenomics.study.stages.normalise import assemble, match_intensities, pack_warp, unpack_warp
from radiogenomics.study.stages.outputs import write_images, write_picture
from radiogenomics.study.stages.plan import Plan
from radiogenomics.study.stages.prepare import Prepared, prepare


def run_stages(case: Case, plan: Plan, folder: Path, settings: Settings, *, synthetic: bool) -> CaseResult:
    quality = Quality(measures={"mask_source": plan.mask_source})

    def stage(name: str, compute: Callable[[Quality], Arrays]) -> Arrays:
        return cached(folder / "cache" / f"{name}.npz", plan.keys[name], quality, compute)

    def failed(failure: str) -> CaseResult:
        result = CaseResult(case.case_id, quality, failure=failure, checksums=plan.checksums)
        if settings.pages.patient_pages:
            pages.write_failed_page(folder, case, result, prepared, synthetic=synthetic)
        return result

    prepared = Prepared.unpack(stage("prepare", lambda said: prepare(case, settings.preprocess, said).pack()))
    try:
        tumour = Tumour.unpack(
            stage("labels", lambda said: find_tumour(case, plan, prepared, said).pack()), prepared.anchor_grid
        )
        labels = resample_labels(tumour.labels, prepared.brain.grid)
        images = match_intensities(prepared, labels, settings.preprocess, quality)
    except InputError as error:
        failed(str(error))
        raise
    brain = prepared.brain.with_data(prepared.brain.data | labels.mask())

    if not labels.data.any():
        # The images and the empty mask are written all the same, for the user to look at and draw on.
        write_images(folder, images, brain, tumour.labels)
        write_picture(folder, images, labels, None, None, synthetic=synthetic)
        return failed(
            f"{plan.mask.name} marks no tumour." if plan.mask else "No tumour was found in the scans."
        )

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

    write_images(folder, aligned.images, brain, tumour.labels)
    write_picture(folder, images, labels, aligned.atlas_regions, aligned.ventricles, synthetic=synthetic)
    pages.write_place(folder, aligned, warp)
    if settings.pages.dicom_seg:
        pages.export_dicom_seg(folder, case, prepared, tumour, quality)
    if settings.pages.patient_pages:
        pages.write_page(folder, case, result, aligned, survey, synthetic=synthetic)
    return result
