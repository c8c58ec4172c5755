"""The volumes and the picture in a case's folder."""

from pathlib import Path

import numpy as np

from radiogenomics.core.image import Grid, Image, LabelMap
from radiogenomics.io import layout
from radiogenomics.io.atomic import write_bytes
from radiogenomics.io.corrections import write_segmentation
from radiogenomics.io.images import encode_nifti, write_volume
from radiogenomics.preprocess.resample import resample, resample_labels
from radiogenomics.report.qc_picture import qc_picture


def write_images(folder: Path, images: dict[str, Image], brain: LabelMap, stored_labels: LabelMap) -> None:
    """Write what a user opens to check or correct the mask, all on the mask's grid."""
    grid = stored_labels.grid
    # NIfTI stores the first axis fastest; resampling in that order saves turning each volume afterwards.
    turned = Grid(grid.shape[::-1], grid.affine[:, [2, 1, 0, 3]])
    write_segmentation(folder, encode_nifti(stored_labels))
    write_volume(folder / "brain_mask.nii.gz", LabelMap(resample_labels(brain, turned).data.T, grid.affine))
    for name, image in images.items():
        known = np.isfinite(image.data)
        if known.any():
            values = resample(image.with_data(np.where(known, image.data, np.float32(0))), turned).data
            # Ten bits of precision halve the file.
            values.view(np.uint32)[...] &= 0xFFFFE000
            write_volume(folder / f"{name}.nii.gz", Image(values.T, grid.affine))


def write_picture(
    folder: Path,
    images: dict[str, Image],
    labels: LabelMap,
    regions: LabelMap | None,
    ventricles: LabelMap | None,
    *,
    synthetic: bool,
) -> None:
    write_bytes(
        folder / layout.PICTURE_FILE, qc_picture(images, labels, regions, ventricles, synthetic=synthetic)
    )
