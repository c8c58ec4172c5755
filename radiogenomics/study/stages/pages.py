"""The last stage: the case's page, its footprint for the cohort's map, and its DICOM SEG."""

from dataclasses import replace

from radiogenomics.core.aligned import AlignedCase
from radiogenomics.core.case import Case, CaseResult
from radiogenomics.core.errors import InputError
from radiogenomics.core.image import LabelMap
from radiogenomics.core.quality import Quality
from radiogenomics.core.regions import REGIONS
from radiogenomics.features.surgical.survey import Survey
from radiogenomics.io.atlas import load_atlas
from radiogenomics.io.atomic import write_bytes, write_text
from radiogenomics.io.images import write_volume
from radiogenomics.io.results import layout
from radiogenomics.preprocess.atlas_warp import AtlasWarp
from radiogenomics.report.footprint import footprint
from radiogenomics.report.patient.page import failed_page, patient_page
from radiogenomics.report.qc_picture import LABEL_COLOURS
from radiogenomics.study.stages.labels import Tumour
from radiogenomics.study.stages.plan import Task
from radiogenomics.study.stages.prepare import Prepared


def write_page(task: Task, result: CaseResult, aligned: AlignedCase, survey: Survey) -> None:
    page = patient_page(_with_discovery(task.case, result), aligned, survey, synthetic=task.synthetic)
    write_text(task.staged(layout.REPORT_FILE), page)


def write_failed_page(task: Task, result: CaseResult, prepared: Prepared) -> None:
    result = _with_discovery(task.case, result)
    page = failed_page(result, prepared.images, prepared.brain, synthetic=task.synthetic)
    write_text(task.staged(layout.REPORT_FILE), page)


def write_place(task: Task, aligned: AlignedCase, warp: AtlasWarp) -> None:
    """The core on the atlas grid, and its footprint. Without a core, that is the whole tumour's."""
    template, labels = load_atlas().template, aligned.labels
    placed: LabelMap | None = None
    if "TC" in aligned.known_regions:
        placed = warp.push(labels.with_data(labels.mask(REGIONS["TC"])), template.grid)
        write_volume(task.staged(layout.CORE_ATLAS_FILE), placed)
    if placed is None or not placed.data.any():
        placed = warp.push(labels.with_data(labels.mask()), template.grid)
    write_bytes(task.staged(layout.FOOTPRINT_FILE), footprint(template, placed))


def export_dicom_seg(task: Task, prepared: Prepared, tumour: Tumour, quality: Quality) -> None:
    """A SEG that cannot be made is noted, and costs the case nothing else."""
    case, sequence = task.case, next(iter(prepared.given_grids))
    if case.scans[sequence].dicom_series is None:
        quality.notes.append(f"no DICOM SEG was written, because the {sequence} is not DICOM")
        return
    from radiogenomics.io.dicom_seg import write_dicom_seg

    try:
        write_dicom_seg(
            task.staging.path(layout.dicom_seg_file(case.case_id)),
            tumour.labels,
            case.scans[sequence],
            LABEL_COLOURS,
            whole_only="TC" not in tumour.known_regions,
            automatic=quality.measures["mask_source"] == "segmented",
        )
    except InputError as error:
        quality.notes.append(f"no DICOM SEG was written, because {error}")


def _with_discovery(case: Case, result: CaseResult) -> CaseResult:
    """What was noticed while the scans were being found is no part of the result yet."""
    return replace(result, quality=Quality.merged(case.quality, result.quality))
