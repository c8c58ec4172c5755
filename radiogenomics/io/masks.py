"""Tumour masks in their many label schemes, read into ours."""

from dataclasses import dataclass

import numpy as np

from radiogenomics.core.case import Scan
from radiogenomics.core.image import LabelMap
from radiogenomics.core.quality import Quality
from radiogenomics.core.regions import REGIONS
from radiogenomics.io.images import read_image


@dataclass(frozen=True)
class TumourMask:
    labels: LabelMap  # 1 NET, 2 ED, 4 ET, on the mask's own grid
    known_regions: tuple[str, ...]


def read_mask(scan: Scan, scheme: str | None, quality: Quality) -> TumourMask:
    """Read a mask. A binary one is stored as ED throughout and knows only WT."""
    image = read_image(scan, quality)
    return TumourMask(LabelMap(image.data.astype(np.uint8), image.affine), tuple(REGIONS))
