"""Takes the docs' pictures, from the sample theme and the walk-throughs.

uv run python -m tools.pictures
"""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Page, sync_playwright

from tests.browser.walks import DOCS, WALKS, Walk
from tests.processes import Portal


def take_screens(page: Page, folder: Path) -> None:
    def shoot(name: str) -> None:
        page.wait_for_load_state("networkidle")
        page.screenshot(path=folder / "pictures" / f"{name}.png")

    for name, address in {"timeline": "/?show=timeline", "home": "/?state=open"}.items():
        page.goto(address)
        shoot(name)
    page.locator("tbody .name > div > a").nth(2).click()
    shoot("viewer")
    page.goto(f"{page.url}venue/")
    shoot("merged")


def take(browser: Browser, language: str) -> None:
    with tempfile.TemporaryDirectory() as folder, Portal(Path(folder) / "home") as portal:
        portal.serve()
        looks: dict[str, Any] = {"viewport": {"width": 1280, "height": 720}, "timezone_id": "Asia/Tokyo"}
        page = browser.new_page(base_url=portal.url, locale=language, **looks)
        page.goto(portal.link, wait_until="networkidle")
        take_screens(page, DOCS if language == "en" else DOCS / language)
        for name, follow in WALKS.items():
            page.goto("/themes/sample-calls/")
            follow(Walk(page, name, language, takes_pictures=True))


if __name__ == "__main__":
    with sync_playwright() as driver:
        chromium = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for each in sys.argv[1:] or ("en", "ja"):
            take(chromium, each)
