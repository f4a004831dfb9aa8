"""What decides can be read whole, on a laptop and on a phone, in both languages."""

from itertools import product
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import in_days
from tests.catalogues import ccf_series, yaml_of
from tests.support import call_page

CLIPPING = Path(__file__).with_name("clipping.js").read_text("utf-8")
SIDEWAYS = "[document.documentElement, ...document.querySelectorAll('.scroller')].some((each) => each.scrollWidth > each.clientWidth)"
# A tip is no element, so its place is worked out from its point's.
TIP_SIDES = """(spot) => {
  const tip = getComputedStyle(spot, "::after"), width = parseFloat(tip.width);
  const left = spot.getBoundingClientRect().left + parseFloat(tip.left) + (parseFloat(tip.translate) || 0) / 100 * width;
  return [left, left + width];
}"""
TOPICS = ("Maps of the sea floor and of its slow currents", "Routes between harbours", "Atlases for pilots and fishers")


@pytest.fixture
def calls(portal, site, tmp_path):
    """Long short names, ranks, named rounds far ahead, and one far town among Japanese ones."""
    rounds = [
        {"abstract_deadline": f"{in_days(days - 7)} 23:59:59", "deadline": f"{in_days(days)} 23:59:59", "comment": name}
        for days, name in ((3, "Second review cycle, research track"), (330, "Third review cycle, research track"))
    ]
    year = in_days(500).year
    places = ["Kobe, Japan", "Sendai, Japan", "Fukuoka, Japan", "Rio de Janeiro, Brazil"]
    series = [
        ccf_series(f"MAPS-CHARTS-{letter}", {year: rounds}, place=place, date=f"September 28 - October 2, {year}")
        | {"rank": {"ccf": "A", "core": "A*"}}
        for letter, place in zip("ABCD", places, strict=True)
    ]
    (tmp_path / "all.yml").write_bytes(yaml_of(*series))
    own = call_page("KYOTO-TIDES Workshop", in_days(200), topics=TOPICS, held=in_days(400), notice=in_days(300))
    portal.run("collect", site.serve("/a/", own))
    portal.run("import", "--no-fetch", tmp_path / "all.yml")


@pytest.fixture
def screens(browser, portal, calls, page):
    """Yields a signed-in tab for each language at each of these widths."""

    def tabs(*widths):
        for locale, width in product(("en-GB", "ja-JP"), widths):
            options = {"locale": locale, "viewport": {"width": width, "height": 844}, "timezone_id": "Asia/Tokyo"}
            with browser.new_context(base_url=portal.url, storage_state=page.context.storage_state(), **options) as own:
                yield own.new_page()

    return tabs


def test_no_name_rank_date_round_or_clicked_column_is_cut(screens):
    merged = [f"/pages/1/{key}/" for key in ("topics", "notification", "paper_deadline")]
    for tab in screens(1280, 390):
        for address in ("/", "/?like=maps", "/pages/2/venue/", *merged):
            tab.goto(address)
            found, where = tab.evaluate(CLIPPING), (address, tab.viewport_size)
            assert (found["cut"], found["measured"] > 25, tab.evaluate(SIDEWAYS)) == ([], True, False), where
            expect(tab.locator(".glance", has_text="MAPS-CHARTS-A").get_by_text("CORE A*")).to_be_visible()
        tab.goto(merged[0])
        assert tab.locator(".pinned td.active").bounding_box()["width"] >= 330


def test_on_a_phone_timelines_show_every_mark_and_tip_and_the_map_keeps_to_the_many(screens, page):
    page.goto("/pages/1/")
    page.get_by_role("button", name="Plan", exact=True).click()
    page.wait_for_url("**/plans/1/")
    for tab in screens(390):
        for address in ("/plans/1/", "/?show=timeline&q=tides", "/?show=timeline&q=CHARTS-A"):
            tab.goto(address)
            assert (tab.evaluate(CLIPPING)["cut"], tab.evaluate(SIDEWAYS)) == ([], False), address
            spots = tab.locator(".spot").all()
            assert len(spots) >= 2
            for spot in spots:
                spot.focus()
                left, right = spot.evaluate(TIP_SIDES)
                assert 0 <= left < spot.bounding_box()["x"] + 24 and right <= 390, address

        tab.goto("/?show=map")
        tab.locator(".map").scroll_into_view_if_needed()
        xs = sorted(each.bounding_box()["x"] for each in tab.locator(".town circle").all())
        assert xs[0] < 0 < xs[1] < xs[-1] - 100 < 290
        tab.locator(".show-all").click()
        assert all(0 < each.bounding_box()["x"] < 390 for each in tab.locator(".town circle").all())
