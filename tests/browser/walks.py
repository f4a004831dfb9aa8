"""Follows the manual's walk-throughs. Whatever it clicks or types must stand in the text, in that order."""

import re
from pathlib import Path
from textwrap import dedent

from playwright.sync_api import expect

from tests.browser.conftest import row_names

DOCS = Path(__file__).parents[2] / "docs"


class Walk:
    def __init__(self, page, name, language, *, takes_pictures=False):
        self.page, self.takes_pictures = page, takes_pictures
        self.folder = DOCS if language == "en" else DOCS / language
        steps = (self.folder / f"walk-through-{name}.md").read_text("utf-8").partition("\n1. ")[2]
        self.rest = re.sub(r"`docs/.+?`", "", steps)

    def read(self, pattern):
        found = re.search(pattern, self.rest, re.S)
        self.rest = self.rest[found.end() :]
        return found[1]

    def label(self):
        """The next words in bold."""
        return " ".join(self.read(r"\*\*(.+?)\*\*").split())

    def words(self):
        """The next words in backticks."""
        return self.read(r"`(.+?)`")

    def block(self):
        return dedent(self.read(r"```text\n(.+?)```")).strip()

    def files(self, count):
        return [self.folder / self.read(r"\]\((examples/.+?)\)") for _ in range(count)]

    def control(self, within=None):
        """The first link, button or menu that shows the next label."""
        label = re.compile(rf"^[\s+]*{re.escape(self.label())}[\s\d]*$")
        return (
            (within or self.page).locator("a, button, summary, label.button").filter(has_text=label, visible=True).first
        )

    def picture(self):
        path = self.folder / self.read(r"!\[.+?\]\((.+?)\)")
        if self.takes_pictures:
            self.page.wait_for_load_state("networkidle")
            self.page.screenshot(path=path)
        assert path.exists()


def plan(walk):
    page = walk.page
    walk.control().click()
    find = walk.control()
    page.locator("main textarea").fill(walk.block())
    find.click()
    page.wait_for_url("**/?paper=*")
    name = re.sub(r"^第\d+回 ?| ?\d{4}$", "", row_names(page).first.inner_text())
    assert name in walk.rest.partition("**")[0]
    choose = walk.control()
    walk.picture()
    choose.click()
    expect(page.locator(".steps summary")).to_have_text(walk.label())
    walk.control().click()
    expect(page.locator(".steps > li")).to_have_count(2)
    walk.picture()
    (submitted := walk.control()).click()
    expect(submitted).to_have_attribute("aria-pressed", "true")
    with page.expect_download() as download:
        walk.control().click()
    assert name in Path(download.value.path()).read_text("utf-8")
    walk.control().click()
    expect(page.locator("main")).to_contain_text(name)


def lab(walk):
    page, sheet = walk.page, walk.files(1)
    with page.expect_file_chooser() as chooser:
        walk.control().click()
    chooser.value.set_files(sheet)
    expect(add := walk.control()).to_be_visible()
    expect(page.locator("#live[data-working]")).to_have_count(0)
    walk.picture()
    add.click()
    expect(page.locator("#live:not([data-working]) .outcomes").first).to_be_visible()
    walk.control().click()
    expect(row_names(page)).to_have_count(3)
    star = page.locator("tbody", has_text=re.compile("MapConf|地図シンポジウム")).locator(".star button")
    star.click()
    expect(star).to_have_attribute("aria-pressed", "true")
    collect = walk.control()
    page.locator(".paste textarea").fill(walk.block())
    collect.click()
    page.wait_for_url("**/pages/*/")
    expect(page.locator(".found .main").first).to_contain_text("19")
    expect(page.locator(".found").first).not_to_contain_text(re.compile("Topics|トピック"))
    walk.picture()
    walk.control().click()
    expect(page.locator("main")).to_contain_text(re.compile("extended from|から延長"))


def subject(walk):
    page, pages = walk.page, walk.files(5)
    walk.control().click()
    walk.control().click()
    form = page.locator("main form")
    form.get_by_label(walk.label(), exact=True).fill(walk.words())
    form.get_by_label(walk.label(), exact=True).set_input_files(pages)
    walk.control().click()
    expect(row_names(page)).to_have_count(5)
    first = page.get_by_role("link", name=walk.words(), exact=True)
    walk.picture()
    first.click()
    page.frame_locator("#frame").get_by_text(price := walk.words(), exact=True).click()
    expect(page.locator("th[aria-sort]")).to_have_text(price)
    expect(row_names(page).nth(1)).to_contain_text(re.compile("Juniper|ねず"))
    walk.picture()
    page.locator("th[aria-sort] button").click()
    menu = page.locator(":popover-open")
    menu.get_by_role("textbox").first.fill(title := walk.words())
    walk.control(menu).click()
    expect(page.locator("th[aria-sort]")).to_have_text(title)


WALKS = {"plan": plan, "lab": lab, "subject": subject}
