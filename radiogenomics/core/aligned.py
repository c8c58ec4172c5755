"""A case after preprocessing, ready to be measured."""

from dataclasses import dataclass

from radiogenomics.core.image import Image, LabelMap


@dataclass(frozen=True)
class AlignedCase:
    """All but `stored_labels` share the working grid: isotropic, cropped to the brain, canonical axes."""

    images: dict[str, Image]  # sequences on the reference scale; maps in their units, NaN where unknown
    brain: LabelMap
    labels: LabelMap
    stored_labels: LabelMap  # segmentation.nii.gz as stored; volumes are counted on it
    known_regions: tuple[str, ...]  # the others are undefined, not empty: a binary mask knows only WT
    atlas_regions: LabelMap  # covers the whole brain
    ventricles: LabelMap
