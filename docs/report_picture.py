"""Redraw report.png from a scan of the plant example: `python docs/report_picture.py`.

Needs mirscan with its test extra, and chromium on PATH.
"""

import io
import shutil
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from scanner.api import Scanner
from scanner.report.page import render_report

DOCS = Path(__file__).resolve().parent
ROWS = 6


def screenshot(html: str) -> bytes:
    """The page from its top to the end of the first rows."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-lcd-text"]
        )
        page = browser.new_page(viewport={"width": 1280, "height": 2000})
        page.set_content(html)
        page.wait_for_selector(".hit")
        last = page.locator(".hit").all()[:ROWS][-1].bounding_box()
        assert last
        return page.screenshot(
            clip={"x": 0, "y": 0, "width": 1280, "height": last["y"] + last["height"] + 1}
        )


if __name__ == "__main__":
    scan = Scanner(threads=1).scan(DOCS.parent / "example_genomes/arabidopsis.fa")
    page = b"".join(render_report(scan, "arabidopsis.gff")).decode()
    picture = Image.open(io.BytesIO(screenshot(page)))
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1).save(
        DOCS / "report.png", optimize=True
    )
