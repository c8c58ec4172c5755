"""The volumes and the script of the embedded viewer, small enough to send by mail."""

import base64
import math
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image as Picture

from radiogenomics.core.image import Grid, LabelMap
from radiogenomics.io.files import ASSETS
from radiogenomics.io.images.volumes import encode_nifti
from radiogenomics.report.patient.layers import Overlay

# With base64's third and the rest of the page, this stays under 5 MB.
VOLUME_BYTES = 3_000_000
JPEG_QUALITIES = (85, 65, 45)


def viewer_data(
    greys: dict[str, np.ndarray], brain: LabelMap, overlays: list[Overlay], centre: tuple[int, ...]
) -> dict[str, Any]:
    """What viewer.js reads. Scans are JPEG sheets of sagittal slices, and overlays are lossless NIfTI."""
    step = 1
    while (volumes := _volumes(greys, brain, overlays, (slice(None, None, step),) * 3)) is None:
        step += 1
    return volumes | {
        "niivue": _text((ASSETS / "viewer" / "niivue.js.gz").read_bytes()),
        "centre": brain.grid.to_world(np.array(centre)).tolist(),
    }


def viewer_notice() -> str:
    return (ASSETS / "viewer" / "NOTICE").read_text(encoding="utf-8")


def _volumes(
    greys: dict[str, np.ndarray], brain: LabelMap, overlays: list[Overlay], every: tuple[slice, ...]
) -> dict[str, Any] | None:
    """None if they do not fit the page at this resolution."""
    grid = brain.grid.crop(every)
    mask, *labels = (_nifti(data[every], grid) for data in (brain.data, *(o.labels for o in overlays)))
    room = VOLUME_BYTES - len(mask) - sum(map(len, labels))
    for quality in JPEG_QUALITIES:
        sheets = [_sheet(grey[every], quality) for grey in greys.values()]
        if sum(map(len, sheets)) <= room:
            return {
                "brain": _text(mask),
                "scans": list(map(_text, sheets)),
                "overlays": [
                    {"nifti": _text(content), "legend": overlay.legend, "opacity": overlay.opacity}
                    for overlay, content in zip(overlays, labels, strict=True)
                ],
            }
    return None


def _nifti(data: np.ndarray, grid: Grid) -> bytes:
    """With its axes reversed, so that the file's order is the array's and the sheets'."""
    return encode_nifti(LabelMap(data.T, grid.affine[:, [2, 1, 0, 3]]))


def _sheet(grey: np.ndarray, quality: int) -> bytes:
    count, height, width = grey.shape
    across = math.ceil(math.sqrt(count))
    tiles = np.pad(grey, ((0, -count % across), (0, 0), (0, 0))).reshape(-1, across, height, width)
    return jpeg(tiles.swapaxes(1, 2).reshape(-1, across * width), quality)


def jpeg(pixels: np.ndarray, quality: int) -> bytes:
    content = BytesIO()
    Picture.fromarray(pixels).save(content, "JPEG", quality=quality)
    return content.getvalue()


def _text(content: bytes) -> str:
    return base64.b64encode(content).decode()
