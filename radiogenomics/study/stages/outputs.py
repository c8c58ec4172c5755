"""The volumes and the picture in a case's folder."""

import numpy as np

from radiogenomics.core.image import Grid, Image, LabelMap
from radiogenomics.io.atomic import write_bytes
from radiogenomics.io.images import encode_nifti, write_volume
from radiogenomics.io.results import layout
from radiogenomics.io.results.corrections import write_segmentation
from radiogenomics.preprocess.resample import resample, resample_labels
from radiogenomics.report.qc_picture import qc_picture
from radiogenomics.study.stages.plan import Task


def write_images(task: Task, images: dict[str, Image], brain: LabelMap, grid: Grid) -> None:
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


def write_picture(
    task: Task,
    images: dict[str, Image],
    labels: LabelMap,
    regions: LabelMap | None = None,
    ventricles: LabelMap | None = None,
) -> None:
    picture = qc_picture(images, labels, regions, ventricles, synthetic=task.synthetic)
    write_bytes(task.staged(layout.PICTURE_FILE), picture)
