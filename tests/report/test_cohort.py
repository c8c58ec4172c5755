import base64
from io import BytesIO
from urllib.parse import unquote

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image, ImageColor

from radiogenomics.core.image import LabelMap
from radiogenomics.io.atlases.packaged import load_atlas
from radiogenomics.report.footprint import footprint
from radiogenomics.report.tumour_map import RAMP, tumour_map
from radiogenomics.study.cohort_page import case_sections


def table(cohort, linked_from=None):
    return BeautifulSoup(case_sections(cohort, {}, linked_from)[1].body, "html.parser")


def test_links_reach_the_pages_from_the_folder_and_its_neighbours_only(cohort, tmp_path):
    for folder in (cohort, cohort.parent / "model"):
        links = table(cohort, folder).select("a")
        assert len(links) == 7
        for link in links:
            assert (folder / unquote(link["href"])).resolve() == cohort / "cases" / link.text / "report.html"
    assert not table(cohort, tmp_path / "far" / "away").select("a")


def test_the_table_gives_each_side(cohort, hostile):
    sides = {row.td.text: row.select("td")[2].text for row in table(cohort).select("tbody tr")}
    assert [sides[case] for case in ("LPS", hostile, "binary", "empty")] == ["left", "right", "right", ""]


def test_the_map_counts_past_a_byte_and_shows_left_on_the_right():
    template = load_atlas().template
    x, y, z = np.moveaxis(template.grid.to_world(np.moveaxis(np.indices(template.data.shape), 0, -1)), -1, 0)
    left, right = (
        footprint(
            template, LabelMap((np.hypot(np.hypot(x - at, y + 18), z) < 12).view(np.uint8), template.affine)
        )
        for at in (-40, 40)
    )
    section = BeautifulSoup(tumour_map([left] * 300 + [right]).body, "html.parser")
    assert "301 cases" in section.text
    picture = Image.open(BytesIO(base64.b64decode(section.image["href"].partition(",")[2])))
    for offset, colour in ((0.19, RAMP[2]), (-0.19, RAMP[0])):
        found = picture.getpixel(((2.5 + offset) * picture.height, picture.height / 2))
        assert found == pytest.approx(ImageColor.getrgb(colour), abs=40)
