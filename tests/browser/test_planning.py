from urllib.request import urlopen

import pytest
import vobject
from playwright.sync_api import expect

from tests.browser.conftest import in_days, row_names
from tests.catalogues import ai_edition, ccf_series, stand_in
from tests.processes import wait_for
from tests.tiny_model import tiny_model

SUBJECTS = {"Glaciers": "氷河", "Compilers": "コンパイラ"}


@pytest.fixture
def portal(portal, site, tmp_path):
    def series(title, days, subject="Glaciers"):
        return ccf_series(title, {in_days(days + 150).year: in_days(days)}, subject, site=site.url)

    steps = ("paper", "Papers", in_days(20)), ("notification", "Decisions", in_days(70))
    first = ai_edition("ICE", in_days(170).year, *steps, site=site.url, full_name="Glaciers", tags=[])
    ccf = [
        series("ICE", 20),
        series("SOON", 50),
        series("FIRN", 90),
        series("FROST", -150),
        series("CODE", 10, "Compilers"),
    ]
    portal.environment["MYPORTAL_CATALOGUES"] = " ".join(map("=".join, stand_in(site, ccf, [first]).items()))
    synonyms = {japanese: english.lower() for english, japanese in SUBJECTS.items()}
    portal.environment["MYPORTAL_MODEL"] = str(tiny_model(tmp_path / "model", synonyms))
    return portal


def test_from_an_empty_portal_to_a_plan_of_three_steps_in_a_calendar(page):
    page.get_by_role("button", name="Add the catalogue").click()
    expect(row_names(page)).to_have_count(4)
    expect(row_names(page).first).to_contain_text("CODE")

    page.get_by_role("link", name="Find venues for my paper").click()
    page.get_by_label("Title and abstract").fill("氷河の流れを測る。")
    page.get_by_role("button", name="Find venues").click()
    page.wait_for_url("**/?paper=*")
    wait_for(lambda: page.reload() and not page.get_by_text("still to be read").count())
    expect(row_names(page).last).to_contain_text("CODE")

    page.get_by_role("button", name="Plan for ICE").click()
    expect(page.locator(".suggestions")).to_contain_text("20 days after the decision")
    expect(page.locator(".suggestions")).not_to_contain_text("SOON")
    page.get_by_role("button", name="Add FIRN").click()
    page.get_by_role("button", name="Add FROST").last.click()
    expect(page.locator(".steps h2 a")).to_contain_text(["ICE", "FIRN", "Next FROST"])

    with urlopen(page.get_by_label("Calendar address").input_value()) as response:
        events = vobject.readOne(response.read().decode()).vevent_list
    assert [event.dtstart.value for event in events if event.summary.value.startswith("[estimate]")] == [in_days(214)]
    assert [event.summary.value.split()[0] for event in events] == ["ICE", "ICE", "FIRN", "[estimate]"]

    page.get_by_role("button", name="rejected").first.click()
    expect(page.locator(".steps .current")).to_contain_text("FIRN")
    page.set_viewport_size({"width": 390, "height": 844})
    expect(page.get_by_role("link", name="Calendar file")).to_be_visible()

    title = "How snow turns to ice: forty years of measurements on the glaciers of the eastern Karakoram"
    page.get_by_label("Title", exact=True).fill(title)
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="FIRN").first.click()
    page.get_by_role("button", name="Plan").first.click()
    expect(page.get_by_role("button", name=title)).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390
