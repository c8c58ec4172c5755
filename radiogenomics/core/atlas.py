"""The standard brain that locations are told in."""

from dataclasses import dataclass

from radiogenomics.core.image import Image, LabelMap


@dataclass(frozen=True)
class Atlas:
    """In the world of the symmetric ICBM 152 (2009a) template, where x is negative on the left."""

    template: Image  # T1 without skull, at 2 mm; its grid is "the atlas grid"
    regions: LabelMap  # 1 mm, numbered as in ATLAS_REGIONS, extended outwards to fill the grid
    ventricles: LabelMap  # 1 mm
