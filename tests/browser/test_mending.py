from playwright.sync_api import expect

from tests.browser.conftest import paste
from tests.support import call_page, home_page


def test_going_back_to_a_copy_splitting_and_merging(page, site):
    def open_pages():
        page.get_by_role("link", name="Earlier copies, split and merge").click()

    side = page.locator(".side")
    site.serve("/m/cfp.html", call_page(due="5 March 2047", name="MapConf 2047", held="14 October 2047"))
    paste(page, site.serve("/m/", home_page(("cfp.html", "Call for papers"), name="MapConf 2047")))
    viewer = page.url
    site.serve("/m/cfp.html", call_page(due="1 April 2047", name="MapConf 2047", held="14 October 2047"))
    page.get_by_role("button", name="Check now").click()
    expect(page.get_by_text("1 Apr 2047 (extended from 5 Mar 2047)")).to_be_visible()

    page.goto(viewer)
    open_pages()
    page.get_by_role("button", name="Use this copy").click()
    page.wait_for_url(viewer)
    expect(side.locator("a.main", has_text="5 Mar 2047")).to_be_visible()

    open_pages()
    page.get_by_role("button", name="Split this page off").last.click()
    expect(page.get_by_text("This page is now a record of its own.")).to_be_visible()
    page.goto(viewer)
    expect(side.locator("a.main", has_text="5 Mar 2047")).to_have_count(0)

    open_pages()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Merge this one").click()
    expect(side.locator("a.main", has_text="5 Mar 2047")).to_be_visible()
    expect(page.get_by_role("navigation", name="Pages of this call").get_by_role("link")).to_have_count(2)
