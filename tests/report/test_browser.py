"""The pages in a real Chromium, without a network."""

import os
import re
import shutil
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from pipelines.viewer.screenshot import SOFTWARE_WEBGL
from radiogenomics.report.patient.call import with_call

NO_WEBGL = "HTMLCanvasElement.prototype.getContext = () => null"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium and not os.environ.get("CI"):
        pytest.skip("install chromium to test the pages in a browser")
    assert chromium, "CI must install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=SOFTWARE_WEBGL)


@pytest.fixture
def page(browser):
    """A tab. Any error, dialog or request for something outside the page fails the test."""
    faults = []
    context = browser.new_context(offline=True, viewport={"width": 920, "height": 520})
    tab = context.new_page()
    tab.set_default_timeout(120_000)
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    inside = re.compile(r"data:|blob:|file:.*/report\.html$")
    tab.on("request", lambda request: inside.match(request.url) or faults.append(request.url))
    yield tab
    context.close()
    assert faults == []


def visit(page, path, state="ready"):
    page.goto(path.as_uri())
    page.wait_for_selector("body[data-viewer]:not([data-viewer=busy])")
    assert page.get_attribute("body", "data-viewer") == state


def screen(page):
    page.wait_for_selector("body[data-viewer=ready]")
    return np.array(Image.open(BytesIO(page.locator("#screen").screenshot())).convert("RGB")).astype(int)


def switch(page, label):
    page.get_by_label(label, exact=True).click()
    return screen(page)


def coloured(pixels):
    return np.ptp(pixels, axis=2) > 30


def test_the_viewer_draws_and_every_switch_changes_the_picture(page, cohort):
    visit(page, cohort / "cases" / "RAS" / "report.html")
    seen = [screen(page)]
    assert (seen[0].max(axis=2) > 40).mean() > 0.2 and coloured(seen[0]).mean() > 0.02
    assert not page.is_visible("#overview")
    assert page.inner_text("#here") == "At the cross: Non-enhancing or necrotic."
    switches = ("3D", "Coronal", "Sagittal", "Axial", "T1", "T2", "FLAIR")
    for label in (*switches, "Tumour", "Functional areas (atlas)", "Lobes (atlas)", "Your atlas"):
        pixels = switch(page, label)
        assert all((np.abs(pixels - earlier).max(axis=2) > 12).mean() > 0.003 for earlier in seen), label
        seen.append(pixels)
        if label == "Tumour":
            assert not coloured(pixels).any()
    page.click("#screen", position={"x": 220, "y": 260})
    assert (screen(page) != seen[-1]).any()
    page.click("#recentre")
    np.testing.assert_array_equal(screen(page), seen[-1])


@pytest.mark.parametrize("axes", ["RAS", "LPS", "PIR"])
def test_a_left_tumour_is_drawn_on_the_side_marked_left(page, cohort, axes):
    visit(page, cohort / "cases" / axes / "report.html")
    pixels = switch(page, "Axial")
    tumour = np.argwhere(coloured(pixels))[:, 1].mean()
    # NiiVue letters the canvas itself, so the letters' places are taken from its calls.
    letters = page.evaluate("""() => {
        const letters = {}, draw = viewer.drawText;
        viewer.drawText = (place, text, ...rest) => {
            letters[text] = place[0];
            draw.call(viewer, place, text, ...rest);
        };
        viewer.drawScene();
        return letters;
    }""")
    assert letters["R"] < pixels.shape[1] / 2 < tumour < letters["L"]
    # The scan must be turned as the overlay is: its necrosis, dark on T1Gd, lies under the cross.
    grey = page.evaluate("viewer.volumes[0].getValue(...viewer.frac2vox(viewer.scene.crosshairPos))")
    assert 40 < grey < 100


def test_a_hostile_id_stays_text_and_a_failed_case_shows_its_scans(page, cohort, hostile):
    visit(page, cohort / "cases" / hostile / "report.html")
    assert page.text_content("h1") == hostile
    visit(page, cohort / "cases" / "empty" / "report.html")
    assert (screen(page).max(axis=2) > 40).mean() > 0.2


def test_stills_stand_in_without_webgl_and_fit_a_phone(page, cohort):
    page.add_init_script(NO_WEBGL)
    page.set_viewport_size({"width": 360, "height": 700})
    visit(page, cohort / "cases" / "RAS" / "report.html", "stills")
    assert not page.is_visible("#viewer")
    pixels = np.array(Image.open(BytesIO(page.locator("#overview svg").first.screenshot())))
    assert coloured(pixels[..., :3]).any() and 0.2 < (pixels[..., 0] > 40).mean() < 0.8
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_fullest_page_prints_on_two_sheets(page, cohort, call, hostile, tmp_path):
    (tmp_path / "report.html").write_text(
        with_call((cohort / "cases" / hostile / "report.html").read_text(), call)
    )
    visit(page, tmp_path / "report.html")
    page.emulate_media(media="print")
    assert page.is_visible("#overview") and not page.is_visible("#viewer")
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 2


def test_the_cohorts_table_sorts_and_leads_to_the_pages(page, cohort, hostile):
    page.add_init_script(NO_WEBGL)
    page.goto((cohort / "report.html").as_uri())
    for descending in (False, True):
        page.get_by_role("button", name="Whole, ml").click()
        cells = page.locator("#case-table td:nth-child(6)").all_inner_texts()
        assert cells == [*sorted(cells[:5], key=float, reverse=descending), "", ""] and len(set(cells)) > 2
    page.locator("#case-table a", has_text="alert").click()
    page.wait_for_selector("#status")
    assert page.text_content("h1") == hostile
