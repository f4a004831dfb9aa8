from datetime import date, timedelta

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=30_000)


def in_days(days):
    return date.today() + timedelta(days)


@pytest.fixture(scope="package")
def browser(chromium_path):
    flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path, args=flags)


@pytest.fixture
def page(browser, portal):
    """Signed in as the owner of a running portal."""
    portal.serve()
    context = browser.new_context(base_url=portal.url, timezone_id="Asia/Tokyo", locale="en-GB")
    opened, errors = context.new_page(), []
    opened.on("pageerror", lambda error: errors.append(error))
    opened.goto(portal.link)
    yield opened
    context.close()
    assert errors == []


def paste(page, url):
    """Through the toolbar to the linked page. Gives the frame."""
    page.get_by_label("Addresses to collect").fill(url)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.wait_for_url("**/pages/*/")
    return page.frame_locator("#frame")


def row_names(page):
    return page.locator("tbody .name > div > a")
