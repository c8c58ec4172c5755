"""The standard brain, and a case that has been aligned to it and is ready to be measured."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from radiogenomics.core.image import Image, LabelMap
from radiogenomics.core.regions import defined_regions, scheme_labels

# What a label scheme was chosen on. The scans may overrule the usual one, and must confirm a guess.
Basis = Literal["stated", "usual", "guess"]


@dataclass(frozen=True)
class Atlas:
    """In the world of the symmetric ICBM 152 (2009a) template, where x is negative on the left."""

    template: Image  # T1 without skull, at 2 mm; its grid is "the atlas grid"
    regions: LabelMap  # 1 mm, numbered as in ATLAS_REGIONS, extended outwards to fill the grid
    ventricles: LabelMap  # 1 mm


@dataclass(frozen=True)
class TumourMask:
    labels: LabelMap  # 1 NET, 2 ED, 4 ET
    known_regions: tuple[str, ...]  # the others are undefined, not empty: a binary mask knows only WT


@dataclass(frozen=True)
class SuppliedMask(TumourMask):
    """A user's mask, read by `scheme`, with what it takes to read it by another."""

    scheme: str
    values: tuple[float, ...]  # those besides zero, rising
    codes: LabelMap  # each voxel's place in `values`, counted from one
    basis: Basis

    def read_as(self, scheme: str) -> TumourMask:
        ours = scheme_labels(scheme)
        table = np.array([0, *(ours[int(value)] for value in self.values)], np.uint8)
        return TumourMask(self.codes.with_data(table[self.codes.data]), defined_regions(scheme))


@dataclass(frozen=True)
class AlignedCase:
    """All but `stored_labels` share the working grid: isotropic, cropped to the brain, canonical axes."""

    images: dict[str, Image]  # sequences on the reference scale; maps in their units, NaN where unknown
    brain: LabelMap
    labels: LabelMap
    stored_labels: LabelMap  # segmentation.nii.gz as stored; volumes are counted on it
    known_regions: tuple[str, ...]
    atlas_regions: LabelMap  # covers the whole brain
    ventricles: LabelMap
