"""One tumour's shadow on the atlas, seen from the side, the front and below."""

from io import BytesIO

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image as Picture

from radiogenomics.core.image import Image, LabelMap, bounding_box

MARGIN = 4


def footprint(template: Image, tumour: LabelMap) -> bytes:
    """A PNG of three square panels. Its grey channel is the atlas, and its alpha channel the tumour."""
    box = bounding_box(template.data > 0, MARGIN)
    brain, mask = template.data[box], tumour.mask()[box]
    side = max(brain.shape)

    def panel(view: ArrayLike) -> np.ndarray:
        upright = np.transpose(view)[::-1, ::-1]
        return np.pad(upright, [((side - size) // 2, (side - size + 1) // 2) for size in upright.shape])

    # A slice near the middle gives landmarks, and the whole brain's shadow the outline.
    greys = [
        np.maximum(brain.take(brain.shape[axis] // 2 + 2, axis), 45 * brain.any(axis)) for axis in range(3)
    ]
    shadows = [255 * mask.any(axis) for axis in range(3)]
    channels = [np.hstack(list(map(panel, views))) for views in (greys, shadows)]
    content = BytesIO()
    Picture.fromarray(np.dstack(channels).astype(np.uint8)).save(content, "PNG")
    return content.getvalue()
