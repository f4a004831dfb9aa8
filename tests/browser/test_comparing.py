import pytest
from playwright.sync_api import expect

from tests.browser.conftest import in_days, row_names
from tests.catalogues import accept_rates, ai_edition, ccf_series, stand_in
from tests.processes import wait_for
from tests.support import call_page

FITTING = ["ICE", "FIRN", "SNOW", "FROST", "POLAR"]


@pytest.fixture
def portal(portal, site):
    def series(title, *days, about="International Conference on Glaciers and Ice Sheets"):
        return ccf_series(title, {in_days(each + 150).year: in_days(each) for each in days}, about, site=site.url)

    ccf = [series("ICE", 20), series("FIRN", 50), series("SNOW", 90), series("FROST", -200), series("POLAR", 120)]
    ccf.append(series("CODE", 10, about="Compilers"))
    # FROST's last call is on its site, and its next one is not out.
    due, held = in_days(-200), in_days(-50)
    facts = "<p><b>Page limit:</b> 8 pages</p>"
    last = call_page(f"FROST {held.year}", str(due), "Oslo, Norway", ("Glaciers", "Ice"), held=str(held), extra=facts)
    site.serve(f"/FROST/{held.year}/", last)
    rates = [accept_rates("FROST", {2023: (40, 200), 2024: (50, 200)})]
    addresses = stand_in(site, ccf, [ai_edition("ELSE", 2020, site=site.url)], rates)
    portal.environment["MYPORTAL_CATALOGUES"] = " ".join(map("=".join, addresses.items()))
    return portal


def test_a_newcomer_compares_five_venues_for_an_abstract_in_japanese(browser, portal):
    portal.serve()
    with browser.new_context(base_url=portal.url, locale="ja-JP", timezone_id="Asia/Tokyo") as context:
        page = context.new_page()
        page.goto(portal.link)
        page.get_by_role("button", name="カタログを取り込む").click()
        expect(row_names(page).first).to_contain_text("CODE")
        wait_for(lambda: "8 pages" in page.request.get("/?format=json&state=all").text())
        wait_for(lambda: page.reload() and row_names(page).count() == 5)
        wait_for(lambda: "FROST" in page.request.get("/?format=json&state=estimated").text())

        page.get_by_role("link", name="論文の投稿先を探す").click()
        page.get_by_label("題名と概要").fill("氷河 (glaciers) と氷床 (ice sheets) の流れを測る。")
        page.get_by_role("button", name="投稿先を探す").click()
        page.wait_for_url("**/?paper=*")
        for box in page.get_by_role("checkbox", name="を比較に入れる").all()[:5]:
            box.check()
        page.get_by_role("button", name="比較する").click()
        page.get_by_label("距離の起点").fill("大阪")
        page.keyboard.press("Enter")
        page.wait_for_url("**near=*")

        names = page.locator("thead th a").all_inner_texts()
        assert sorted(title for title in FITTING for name in names if title in name) == sorted(FITTING)
        column = next(number for number, name in enumerate(names) if "FROST" in name)

        def cell(title):
            return page.locator("tbody tr", has=page.get_by_role("rowheader", name=title)).locator("td").nth(column)

        expect(cell("採択率")).to_contain_text("25.0% (2024, 50/200)")
        expect(cell("ランク")).to_contain_text("CCF B")
        expect(cell("ページ数")).to_contain_text("8 ページ 前回")
        expect(cell("大阪からの距離")).to_contain_text("km")
        expect(page.locator("tbody tr").first.locator("td").nth(column).locator(".mark")).to_be_visible()

        page.emulate_media(media="print")
        expect(page.get_by_role("button")).to_have_count(0)
        page.emulate_media(media="screen")
        page.set_viewport_size({"width": 390, "height": 844})
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        cell("ページ数").get_by_role("link").click()
        expect(page.frame_locator("#frame").get_by_text("8 pages")).to_be_visible()
        page.get_by_role("button", name="計画", exact=True).click()
        expect(page.locator(".steps h2 a")).to_contain_text(["FROST"])
