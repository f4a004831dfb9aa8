import pytest
from playwright.sync_api import expect

from tests.browser.conftest import in_days, row_names
from tests.catalogues import ccf_series, yaml_of
from tests.support import call_page

WHOLE_ROWS = "[...document.querySelectorAll('tbody:not(.pinned) .glance')].filter((row) => row.getBoundingClientRect().bottom <= innerHeight).length"
SIDEWAYS = "[document.documentElement, document.querySelector('.scroller')].some((each) => each.scrollWidth > each.clientWidth)"


@pytest.fixture
def calls(portal, site, tmp_path):
    """Many rounds, long names and long towns, as real ones have."""
    rounds = [
        {
            "abstract_deadline": f"{in_days(30 * n - 7)} 23:59:59",
            "deadline": f"{in_days(30 * n)} 23:59:59",
            "comment": f"Round {n + 6}",
        }
        for n in range(-5, 4)
    ]
    long = {
        "description": "International Joint Conference on Maps, Charts, Globes and Their Many Applications",
        "date": f"September 28 - October 2, {in_days(400).year}",
    }
    places = ["San Francisco, California, USA", "Edinburgh, United Kingdom", "Kobe, Japan"]
    series = [
        ccf_series(f"MAPS{letter}", {in_days(400).year: rounds}, place=places[ord(letter) % 3], **long)
        for letter in "ABCDEFGHIJKLMN"
    ]
    (tmp_path / "all.yml").write_bytes(yaml_of(*series))
    portal.run(
        "collect",
        site.serve(
            "/a/", call_page("Tides", in_days(12), held=in_days(200), notice=in_days(60), extra="<p>Fee: 300 EUR")
        ),
    )
    portal.run("import", "--no-fetch", tmp_path / "all.yml")


def test_a_screen_holds_ten_calls_and_a_phone_four(browser, portal, calls, page):
    for locale in ("en-GB", "ja-JP"):
        for width, height, least in ((1440, 900, 10), (390, 844, 4)):
            options = {"locale": locale, "viewport": {"width": width, "height": height}, "timezone_id": "Asia/Tokyo"}
            with browser.new_context(
                base_url=portal.url, storage_state=page.context.storage_state(), **options
            ) as context:
                reader = context.new_page()
                for address in ("/", "/pages/1/paper_deadline/", "/pages/1/venue/"):
                    reader.goto(address)
                    assert reader.evaluate(WHOLE_ROWS) >= least, (locale, width, address)
                    assert not reader.evaluate(SIDEWAYS), (locale, width, address)


def test_names_keep_their_room_and_chosen_columns_show_on_every_screen(calls, page):
    chosen = "/?columns=deadline,abstract_deadline,paper_deadline,notification,event_dates,venue"
    for width, address in ((820, "/"), (1280, "/pages/1/venue/"), (1440, chosen), (390, chosen)):
        page.set_viewport_size({"width": width, "height": 900})
        page.goto(address)
        assert page.locator(".glance > th").first.bounding_box()["width"] >= 250, width
    expect(page.locator(".glance", has_text="Tides").get_by_text("Notification")).to_be_visible()


def test_a_text_column_or_a_plan_button_takes_no_room_from_the_names(calls, page):
    pinned = "/pages/1/topics/?columns=topics,deadline,event_dates"
    for address in (pinned, f"{pinned},venue", "/?like=maps&columns=deadline,event_dates,venue"):
        for width in (800, 1000, 1440):
            page.set_viewport_size({"width": width, "height": 900})
            page.goto(address)
            assert page.locator(".glance > th").first.bounding_box()["width"] >= 250, (address, width)
            assert row_names(page).first.evaluate("(name) => name.scrollWidth <= name.clientWidth"), (address, width)
            assert width < 1440 or not page.evaluate(SIDEWAYS), address


def test_rows_open_columns_move_filters_apply_and_pictures_answer(calls, page):
    page.goto("/")
    tides = page.locator("tbody", has_text="Tides")
    expect(tides.get_by_text("Notification")).to_be_hidden()
    tides.locator("summary").click()
    expect(tides.get_by_text("Notification")).to_be_visible()

    page.get_by_text("Columns", exact=True).click()
    page.locator(".picker").get_by_label("Event dates", exact=True).uncheck()
    for _ in range(2):
        page.get_by_role("button", name="Move Venue up").click()
    page.get_by_role("button", name="Show these").click()
    expect(page.locator("thead th")).to_have_text(["Name", "Venue", "Next deadline"])
    assert page.url.endswith("?columns=venue,deadline")

    page.get_by_label("Near").fill("関西")
    page.keyboard.press("Enter")
    expect(row_names(page)).to_have_count(6)
    page.get_by_label("Subject").select_option(label="Databases and data mining")
    expect(row_names(page)).to_have_count(5)
    page.get_by_role("link", name="Databases and data mining ×").click()

    page.get_by_role("link", name="Timeline").click()
    point = page.locator(".lane", has_text="Tides").locator(".spot").first
    point.click()
    assert point.get_attribute("aria-label") in point.evaluate("(each) => getComputedStyle(each, '::after').content")

    page.get_by_role("link", name="Map", exact=True).click()
    expect(page.locator(".map text")).to_have_text(["Kobe 6"])
    width = "document.querySelector('.map').viewBox.baseVal.width"
    before = page.evaluate(width)
    page.get_by_role("button", name="Zoom in").click()
    assert page.evaluate(width) == before / 2
