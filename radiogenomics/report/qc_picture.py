"""One strip of slices that shows whether a case's alignment, stripping, mask and atlas are right."""

from io import BytesIO

import numpy as np
from PIL import Image as Picture
from PIL import ImageDraw

from radiogenomics.core.image import Image, LabelMap
from radiogenomics.core.regions import ED, ET, NET
from radiogenomics.core.sequences import SEQUENCES

LABEL_COLOURS = {ED: (60, 200, 110), NET: (70, 150, 255), ET: (255, 80, 60)}
VENTRICLE_COLOUR = (0, 230, 230)
REGION_COLOURS = np.array(
    [(0, 0, 0), (0, 114, 178), (230, 159, 0), (0, 158, 115), (213, 94, 0), (204, 121, 167),
     (240, 228, 66), (86, 180, 233), (130, 90, 200), (160, 160, 60)]
)  # fmt: skip
PANEL = (220, 270)


def qc_picture(
    images: dict[str, Image],
    labels: LabelMap,
    regions: LabelMap | None,
    ventricles: LabelMap | None,
    *,
    synthetic: bool,
) -> bytes:
    """Each sequence at the tumour's largest axial slice, a coronal slice, and the atlas. A JPEG."""
    scans = {name: images[name].data for name in SEQUENCES if name in images}
    first = "T1Gd" if "T1Gd" in scans else next(iter(scans))
    focus = labels.mask() if labels.data.any() else scans[first] > 0
    axial, coronal = np.s_[:, :, focus.sum(axis=(0, 1)).argmax()], np.s_[:, focus.sum(axis=(0, 2)).argmax()]
    panels = [_panel(name, _grey(scan[axial]), labels.data[axial]) for name, scan in scans.items()]
    panels.append(_panel(f"{first}, coronal", _grey(scans[first][coronal]), labels.data[coronal]))
    if regions is not None and ventricles is not None:
        level = np.s_[:, :, ventricles.data.sum(axis=(0, 1)).argmax()]
        tinted = (
            0.7 * _grey(scans[first][level])
            + 0.3 * REGION_COLOURS[regions.data[level] * (scans[first][level] > 0)]
        )
        tinted[ventricles.data[level] > 0] = VENTRICLE_COLOUR
        panels.append(_panel("Atlas, ventricles", tinted, labels.data[level]))

    strip = Picture.new("RGB", (PANEL[0] * len(panels), PANEL[1] + 20))
    for number, panel in enumerate(panels):
        strip.paste(panel, (number * PANEL[0], 0))
    draw = ImageDraw.Draw(strip)
    for number, (name, label) in enumerate({"ET": ET, "NET": NET, "ED": ED}.items()):
        draw.text((6 + 40 * number, PANEL[1] + 2), name, LABEL_COLOURS[label], font_size=13)
    if synthetic:
        draw.text((140, PANEL[1] + 2), "Synthetic data", "orange", font_size=13)
    content = BytesIO()
    strip.save(content, "JPEG", quality=82)
    return content.getvalue()


def _grey(values: np.ndarray) -> np.ndarray:
    values = np.nan_to_num(values)
    top = max(np.percentile(values, 99.8), 150)
    return np.repeat(np.clip(values[..., None] * 255 / top, 0, 255), 3, axis=2)


def _panel(title: str, colours: np.ndarray, labels: np.ndarray) -> Picture.Image:
    """Drawn as radiologists look: the patient's right on the left."""
    scale = min(PANEL[0] / labels.shape[0], (PANEL[1] - 18) / labels.shape[1])
    size = (int(labels.shape[0] * scale), int(labels.shape[1] * scale))

    def upright(values: np.ndarray, method: Picture.Resampling) -> np.ndarray:
        return np.array(
            Picture.fromarray(values.astype(np.uint8).swapaxes(0, 1)[::-1, ::-1]).resize(size, method)
        )

    pixels = upright(colours, Picture.Resampling.BILINEAR)
    labels = upright(labels, Picture.Resampling.NEAREST)
    edge = np.any([labels != np.roll(labels, step, axis) for step in (1, -1) for axis in (0, 1)], axis=0)
    for label, colour in LABEL_COLOURS.items():
        pixels[edge & (labels == label)] = colour
    panel = Picture.new("RGB", PANEL)
    panel.paste(Picture.fromarray(pixels), ((PANEL[0] - size[0]) // 2, (PANEL[1] + 18 - size[1]) // 2))
    draw = ImageDraw.Draw(panel)
    draw.text((PANEL[0] / 2, 3), title, "white", anchor="mt", font_size=13)
    draw.text((6, 20), "R", "silver", font_size=12)
    draw.text((PANEL[0] - 14, 20), "L", "silver", font_size=12)
    return panel
