"""The files of a case's folder: its volumes, picture, page and DICOM SEG."""

from dataclasses import replace

import numpy as np

from radiogenomics.core.aligned import AlignedCase
from radiogenomics.core.case import Case, CaseResult, Quality
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import Grid, Image, LabelMap
from radiogenomics.core.regions import REGIONS
from radiogenomics.imaging.analysis import Analysis
from radiogenomics.imaging.prepare import Prepared
from radiogenomics.io.atlases.packaged import load_atlas
from radiogenomics.io.files import write_bytes, write_text
from radiogenomics.io.images.volumes import encode_nifti, write_volume
from radiogenomics.io.results import layout
from radiogenomics.io.results.corrections import write_segmentation
from radiogenomics.preprocess.atlas_warp import AtlasWarp
from radiogenomics.preprocess.resample import resample, resample_labels
from radiogenomics.report.footprint import footprint
from radiogenomics.report.page import marked_synthetic
from radiogenomics.report.patient.page import failed_page, patient_page
from radiogenomics.report.qc_picture import LABEL_COLOURS, qc_picture
from radiogenomics.study.stages.plan import Task


def write_measured(task: Task, result: CaseResult, prepared: Prepared, analysis: Analysis) -> None:
    case, synthetic = analysis.aligned, task.case.synthetic
    _write_images(task, case.images, case.brain, prepared.anchor_grid)
    picture = qc_picture(case.images, case.labels, case.atlas_regions, case.ventricles, synthetic=synthetic)
    write_bytes(task.staged(layout.PICTURE_FILE), picture)
    _write_place(task, case, analysis.warp)
    if task.settings.pages.dicom_seg:
        _export_dicom_seg(task, prepared, case, result.quality)
    if task.settings.pages.patient_pages:
        _write_page(task, patient_page(_with_discovery(task.case, result), case, analysis.survey))


def write_failed(
    task: Task, result: CaseResult, prepared: Prepared, images: dict[str, Image], labels: LabelMap
) -> None:
    """The images are written all the same, for the user to look at and draw on."""
    _write_images(task, images, prepared.brain, prepared.anchor_grid)
    picture = qc_picture(images, labels, None, None, synthetic=task.case.synthetic)
    write_bytes(task.staged(layout.PICTURE_FILE), picture)
    if task.settings.pages.patient_pages:
        _write_page(task, failed_page(_with_discovery(task.case, result), prepared.images, prepared.brain))


def _write_page(task: Task, page: str) -> None:
    write_text(task.staged(layout.REPORT_FILE), marked_synthetic(page) if task.case.synthetic else page)


def _write_images(task: Task, images: dict[str, Image], brain: LabelMap, grid: Grid) -> None:
    """Write what a user opens to check or correct the mask, all on the mask's grid."""
    # NIfTI stores the first axis fastest; resampling in that order saves turning each volume afterwards.
    turned = Grid(grid.shape[::-1], grid.affine[:, [2, 1, 0, 3]])
    write_volume(
        task.staged("brain_mask.nii.gz"), LabelMap(resample_labels(brain, turned).data.T, grid.affine)
    )
    for name, image in images.items():
        known = np.isfinite(image.data)
        if known.any():
            values = resample(image.with_data(np.where(known, image.data, np.float32(0))), turned).data
            # Ten bits of precision halve the file.
            values.view(np.uint32)[...] &= 0xFFFFE000
            write_volume(task.staged(f"{name}.nii.gz"), Image(values.T, grid.affine))


def write_mask(task: Task, labels: LabelMap) -> None:
    write_segmentation(task.staged(layout.SEGMENTATION_FILE), encode_nifti(labels))


def _write_place(task: Task, aligned: AlignedCase, warp: AtlasWarp) -> None:
    """The core on the atlas grid, and its footprint. Without a core, that is the whole tumour's."""
    template, labels = load_atlas().template, aligned.labels
    placed: LabelMap | None = None
    if "TC" in aligned.known_regions:
        placed = warp.push(labels.with_data(labels.mask(REGIONS["TC"])), template.grid)
        write_volume(task.staged(layout.CORE_ATLAS_FILE), placed)
    if placed is None or not placed.data.any():
        placed = warp.push(labels.with_data(labels.mask()), template.grid)
    write_bytes(task.staged(layout.FOOTPRINT_FILE), footprint(template, placed))


def _export_dicom_seg(task: Task, prepared: Prepared, aligned: AlignedCase, quality: Quality) -> None:
    """A SEG that cannot be made is noted, and costs the case nothing else."""
    case, sequence = task.case, next(iter(prepared.given_grids))
    if case.scans[sequence].dicom_series is None:
        quality.notes.append(f"{layout.NO_DICOM_SEG}, because the {sequence} is not DICOM")
        return
    from radiogenomics.io.images.dicom_seg import write_dicom_seg

    try:
        write_dicom_seg(
            task.staging.path(layout.dicom_seg_file(case.case_id)),
            aligned.stored_labels,
            case.scans[sequence],
            LABEL_COLOURS,
            whole_only="ED" not in aligned.known_regions,
            automatic=quality.measures["mask_source"] == "segmented",
        )
    except InputError as error:
        quality.notes.append(f"{layout.NO_DICOM_SEG}, because {error}")


def _with_discovery(case: Case, result: CaseResult) -> CaseResult:
    """What was noticed while the scans were being found is no part of the result yet."""
    return replace(result, quality=Quality.merged(case.quality, result.quality))
