"""The packaged atlas and intensity references."""

import json
from functools import cache

import numpy as np

from radiogenomics.core.atlas import Atlas
from radiogenomics.core.image import Image, LabelMap
from radiogenomics.core.quality import Quality
from radiogenomics.io.assets import ASSETS
from radiogenomics.io.images import file_scan, read_image


def read_atlas_image(name: str) -> Image:
    return read_image(file_scan(ASSETS / "atlas" / f"{name}.nii.gz"), Quality())


def read_atlas_labels(name: str) -> LabelMap:
    image = read_atlas_image(name)
    return LabelMap(image.data.astype(np.uint8, order="C"), image.affine)


@cache
def load_atlas() -> Atlas:
    return Atlas(
        read_atlas_image("template").canonical(),
        read_atlas_labels("regions"),
        read_atlas_labels("ventricles"),
    )


def load_intensity_reference(name: str) -> dict[str, np.ndarray]:
    """Per sequence, normal brain's intensity at each of preprocess.matching.PERCENTILES."""
    references = json.loads((ASSETS / "atlas" / "intensity_reference.json").read_text())
    return {sequence: np.array(quantiles) for sequence, quantiles in references[name].items()}
