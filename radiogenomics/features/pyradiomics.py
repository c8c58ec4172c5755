"""pyradiomics in place of our own radiomics, for studies that must keep their exact features."""

import json
from typing import Any

import numpy as np

from radiogenomics.core.errors import import_extra


class Pyradiomics:
    """A pyradiomics extractor that takes arrays."""

    def __init__(self, parameters: str) -> None:
        module = import_extra("radiomics.featureextractor", "pyradiomics")
        self._extractor = module.RadiomicsFeatureExtractor(json.loads(parameters) or {"imageType": {}})
        self._extractor.addProvenance(False)

    @property
    def label(self) -> int:
        return int(self._extractor.settings["label"])

    def measure(self, image: np.ndarray, mask: np.ndarray, spacing: np.ndarray) -> dict[str, float]:
        """Features by pyradiomics' names; none for a region that it finds too small."""
        volumes = [_to_itk(array, spacing) for array in (image, mask.view(np.uint8))]
        try:
            found = self._extractor.execute(*volumes, label=1)
        except ValueError as error:
            # Its one exception type covers bad settings too, which must not pass as empty cells.
            if not any(word in str(error).lower() for word in ("mask", "roi", "segment")):
                raise
            return {}
        return {name: float(value) for name, value in found.items()}


def _to_itk(array: np.ndarray, spacing: np.ndarray) -> Any:
    import SimpleITK

    image = SimpleITK.GetImageFromArray(array.T.astype(array.dtype.newbyteorder("=")))
    image.SetSpacing(spacing.tolist())
    return image
