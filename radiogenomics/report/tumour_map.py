"""Where a cohort's tumours lie. It needs no numpy, which the process that runs a batch does not load."""

from collections.abc import Sequence
from io import BytesIO

from PIL import Image, ImageMath, ImageOps

from radiogenomics.report.page import Section, data_uri, render

RAMP = ("#3b3bb3", "#e0452c", "#ffee55")
ZOOM = 4


def tumour_map(footprints: Sequence[bytes]) -> Section:
    """Adds up pictures made by report.footprint."""
    atlas = Image.open(BytesIO(footprints[0])).getchannel("L")
    counts = Image.new("I", atlas.size)
    for content in footprints:
        shadow = Image.open(BytesIO(content)).getchannel("A")
        counts = ImageMath.lambda_eval(
            lambda of: of["counts"] + of["shadow"] / 255, counts=counts, shadow=shadow
        )
    most = int(max(counts.getextrema()))  # type: ignore[arg-type]
    levels = counts.point(
        lambda count: count * (255 / max(most - 1, 1)) + (-255 / (most - 1) if most > 1 else 0)
    )

    size = (ZOOM * atlas.width, ZOOM * atlas.height)
    picture = atlas.point(lambda grey: grey * 0.7).resize(size, Image.Resampling.BICUBIC).convert("RGB")
    colours = ImageOps.colorize(levels.convert("L"), RAMP[0], RAMP[2], RAMP[1])
    opacity = counts.convert("L").point(lambda count: 205 * (count > 0))
    colours, opacity = (part.resize(size, Image.Resampling.NEAREST) for part in (colours, opacity))
    picture.paste(colours, mask=opacity)
    jpeg = BytesIO()
    picture.save(jpeg, "JPEG", quality=90)
    uri = data_uri(jpeg.getvalue(), "image/jpeg")
    body = render("tumour_map.html", uri=uri, most=most, count=len(footprints), ramp=RAMP)
    return Section("Where the tumours lie", body)
