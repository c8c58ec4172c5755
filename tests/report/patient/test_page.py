import base64
import gzip
import json
import re
from dataclasses import replace
from io import BytesIO

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image as Picture
from scipy import ndimage

from radiogenomics import predict
from radiogenomics.core.case import CaseResult, Quality
from radiogenomics.core.image import Image, LabelMap
from radiogenomics.core.sequences import MAPS, SEQUENCES
from radiogenomics.features.surgical.catalogue import COLUMNS
from radiogenomics.report.patient.call import with_call
from radiogenomics.report.patient.page import failed_page

FAILED = CaseResult("x", Quality(), failure="It failed.")


def source(cohort, case):
    return (cohort / "cases" / case / "report.html").read_text()


def parsed(page):
    return BeautifulSoup(page, "html.parser")


def picture(encoded):
    return np.array(Picture.open(BytesIO(base64.b64decode(encoded))))


@pytest.fixture(scope="module")
def features(cohort):
    return pd.read_csv(cohort / "features.csv", index_col="case_id")


@pytest.mark.parametrize("axes", ["RAS", "LPS", "PIR"])
def test_left_reads_as_left_however_it_is_stored(cohort, features, axes):
    row = features.loc[axes].filter(like="surgical_")
    assert row["surgical_TC_side"] == -1 and row["surgical_TC_centre_x_mm"] < -20
    assert row["surgical_TC_atlas_slab_3_ml"] > 1 and row["surgical_TC_atlas_slab_12_mm"] > 40
    np.testing.assert_allclose(row, features.loc["RAS", row.index], atol=0.01)
    page = parsed(source(cohort, axes))
    assert page.find(id="headline").text.startswith("Left")
    for still in page.select(".stills svg"):
        letters = {text.text: float(text["x"]) for text in still.select("text")}
        if "L" in letters and (outline := still.select("path")):
            x = np.mean([int(x) for x in re.findall(r"M(\d+)", outline[-1]["d"])])
            assert abs(x - letters["L"]) < abs(x - letters["R"])


def test_every_case_has_every_column_and_the_page_shows_them(cohort, features, hostile):
    assert features.loc[["RAS", hostile], [name for name, _, _ in COLUMNS]].notna().all(axis=None)
    assert features.at[hostile, "surgical_TC_side"] == 1
    row, page = features.loc["RAS"], parsed(source(cohort, "RAS"))
    cells = {
        line.td.text: [cell.text.replace("\xa0", " ") for cell in line.select("td")[1:]]
        for line in page.select("tr:has(td)")
    }
    assert cells["Volume"] == [f"{row.volume_TC_ml:.1f} ml", f"{row.volume_WT_ml:.1f} ml"]
    assert cells["Largest axial diameters"][0].startswith(f"{row.surgical_TC_diameter_mm:.0f} ")
    assert (
        cells["slab 3"][0] == f"overlaps {row.surgical_TC_atlas_slab_3_ml:.1f} ml" and "slab 12" not in cells
    )
    assert "not from the patient's own anatomy" in page.text


def test_a_binary_mask_claims_no_core(cohort, features):
    assert features.loc["binary"].filter(like="surgical_TC").isna().all()
    page = parsed(source(cohort, "binary"))
    assert "Core" not in page.text and "Oedema" not in page.text and "Right" in page.find(id="headline").text


def test_status_and_reasons_are_those_of_the_table(cohort):
    cases = pd.read_csv(cohort / "cases.csv", index_col="case_id", keep_default_na=False)
    assert set(cases.status) == {"ok", "review", "failed"}
    for case, row in cases.iterrows():
        page = parsed(source(cohort, case))
        assert page.h1.text == page.title.text == case
        status = page.find(id="status").text
        assert f"Quality check: {row.status}" in status and all(
            part in status for part in row.reason.split("; ")
        )
        assert "not a medical device" in page.text and page.canvas
        assert (page.find(id="measures") is None) == (row.status == "failed")


def test_nothing_outside_the_brain_is_in_the_page():
    radius = np.linalg.norm(np.indices((40, 44, 36)) - 18, axis=0)
    brain, head = (
        LabelMap((radius < 10).view(np.uint8), np.eye(4)),
        Image(np.full(radius.shape, 100.0), np.eye(4)),
    )
    page = parsed(failed_page(FAILED, {"T1": head}, brain))
    data = json.loads(page.find(id="data").text)
    mask = nib.Nifti1Image.from_bytes(gzip.decompress(base64.b64decode(data["brain"]))).get_fdata().T
    np.testing.assert_array_equal(mask, brain.data)
    scan = picture(data["scans"][0]).reshape(-1, 44, 7, 36).swapaxes(1, 2).reshape(-1, 44, 36)[:40]
    assert scan[radius < 9].min() > 100 and scan[radius >= 10].max() < 50 and scan[radius > 20].max() < 3
    for image in page.select("image"):
        assert np.count_nonzero(picture(image["href"].partition(",")[2]) > 50) <= np.pi * 10**2


def test_the_largest_case_stays_under_5_mb():
    noise = ndimage.uniform_filter1d(np.random.default_rng(0).random((170, 200, 160), np.float32), 2)
    image = Image(noise, np.diag([0.7, 0.7, 0.7, 1]))
    brain = LabelMap(np.ones(noise.shape, np.uint8), image.affine)
    page = failed_page(FAILED, dict.fromkeys((*SEQUENCES, *MAPS), image), brain)
    assert len(page.encode()) < 5e6 and len(json.loads(parsed(page).find(id="data").text)["scans"]) == 13


def test_a_validated_call_is_shown_against_the_training_cohort(cohort, call):
    section = parsed(with_call(source(cohort, "RAS"), call)).find(id="call")
    assert "Mesenchymal, not a confident call" in section.text and "62%" in section.text
    assert "Prediction set: Mesenchymal, <b>Proneural." in section.text
    marks = [[path["d"] for path in strip.select('[stroke="black"]')] for strip in section.select("svg")]
    assert marks[:2] == [["M25.0 0V19"], []]


@pytest.mark.parametrize(
    "change",
    [{"validated": False, "why_not_validated": "The cause."}, {"predicted": None, "notes": ("The cause.",)}],
)
def test_any_other_call_leaves_no_trace_of_a_class(cohort, call, hostile, change):
    first = source(cohort, hostile)
    page = with_call(with_call(first, call), replace(call, **change))
    assert page == with_call(first, replace(call, **change))
    assert "The cause." in page and "Mesenchymal" not in page and "glcm_" not in page


def test_predict_completes_the_pages_and_links_to_them(cohort, tmp_path):
    before = source(cohort, "RAS")
    table = predict("idh", cohort, tmp_path).table.set_index("case_id")
    assert source(cohort, "RAS") == before
    assert parsed(source(tmp_path, "RAS")).select_one("#call strong").text == table.at["RAS", "predicted"]
    assert "makes no call" in source(tmp_path, "empty")
    assert 'href="cases/RAS/report.html"' in (tmp_path / "report.html").read_text()
