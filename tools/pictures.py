"""Takes the docs' pictures, from the sample theme.

uv run python -m tools.pictures
"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from tests.processes import Portal

FOLDER = Path(__file__).parent.parent / "docs" / "pictures"


def take(page: Page) -> None:
    def shoot(name: str) -> None:
        page.wait_for_load_state("networkidle")
        page.screenshot(path=FOLDER / f"{name}.png")

    for name, address in {"timeline": "/?show=timeline", "home": "/?state=open"}.items():
        page.goto(address)
        shoot(name)
    page.locator("tbody .name > div > a").nth(2).click()
    shoot("viewer")
    page.goto(f"{page.url}venue/")
    shoot("merged")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Portal(Path(folder) / "home") as portal, sync_playwright() as driver:
        portal.serve()
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(base_url=portal.url, viewport={"width": 1280, "height": 720}, timezone_id="Asia/Tokyo")
        tab.goto(portal.link, wait_until="networkidle")
        take(tab)
