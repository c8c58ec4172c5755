"""Take the README's picture of a patient's page. Needs Playwright and chromium.

radiogenomics demo --out demo
python -m pipelines.viewer.screenshot demo/cases/synthetic-01/report.html docs/images/patient-page.png
"""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

SOFTWARE_WEBGL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-background-networking"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("page", type=Path)
    parser.add_argument("picture", type=Path)
    arguments = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=SOFTWARE_WEBGL)
        page = browser.new_page(viewport={"width": 1100, "height": 820}, offline=True)
        page.set_default_timeout(120_000)
        page.goto(arguments.page.resolve().as_uri())
        page.get_by_label("Functional areas").click()
        page.wait_for_selector("#legend-1:not([hidden])")
        page.wait_for_selector("body[data-viewer=ready]")
        bottom = page.evaluate("document.getElementById('viewer').getBoundingClientRect().bottom + scrollY")
        clip = {"x": 0, "y": 0, "width": 1100, "height": bottom + 14}
        page.screenshot(path=arguments.picture, clip=clip, full_page=True)


if __name__ == "__main__":
    main()
