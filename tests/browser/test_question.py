from urllib.request import urlopen

import vobject
from playwright.sync_api import expect

from tests.browser.conftest import in_days, row_names
from tests.processes import wait_for
from tests.support import call_page


def deadlines(address):
    with urlopen(address) as response:
        events = vobject.readOne(response.read().decode()).vevent_list
    return {
        event.uid.value: (event.summary.value, event.dtstart.value, int(event.sequence.value))
        for event in events
        if "deadline" in event.summary.value
    }


def test_a_rejected_paper_finds_its_next_call_and_the_calendar_follows_an_extension(page, portal, site):
    def serve(name, due, notice, place, topics=("Glaciers", "Ice", "Snow")):
        return site.serve(f"/{name}/", call_page(name, in_days(due), place, topics, notice=in_days(notice), held=None))

    portal.run(
        "collect",
        serve("Fits", 70, 120, "Nagoya, Japan"),
        serve("Online", 65, 110, "Online", ["Tea", "Cake", "Ice"]),
        serve("Early", 30, 110, "Kobe, Japan"),
        serve("Slow", 70, 200, "Kobe, Japan"),
        serve("Far", 70, 120, "Sapporo, Japan"),
        serve("Nowhere", 70, 120, None),
    )
    page.goto("/")
    page.get_by_text("More filters", exact=True).click()
    page.get_by_label("Next deadline: from", exact=True).fill(str(in_days(60)))
    page.get_by_label("Notification: to").fill(str(in_days(150)))
    page.get_by_label("Near").fill("Osaka")
    page.get_by_label("Within km").fill("500")
    page.get_by_label("Or online").check()
    page.get_by_label("Rank by similarity").fill("We measure how snow turns to ice in glaciers.")
    page.get_by_role("button", name="Apply filters").click()
    expect(row_names(page)).to_have_text(["Fits", "Online"])
    page.get_by_role("link", name="Show what is left out").click()
    expect(row_names(page)).to_have_text(["Nowhere"])
    page.get_by_role("link", name="Back to the matches").click()

    page.get_by_text("Watch and subscribe").click()
    page.get_by_role("button", name="Save this view").click()
    expect(page.get_by_text("Google Calendar")).to_be_visible()
    address = page.get_by_label("Calendar address").input_value()
    before = deadlines(address)
    (uid,) = (uid for uid, (summary, *_) in before.items() if summary == "Fits: Paper deadline")

    serve("Fits", 77, 120, "Nagoya, Japan")
    page.goto("/")
    page.get_by_role("link", name="Fits", exact=True).click()
    page.get_by_role("button", name="Check now").click()
    wait_for(lambda: page.goto("/watching/") and page.get_by_text("extended from").count())
    after = deadlines(address)
    assert (after.keys(), before[uid][1], after[uid][1]) == (before.keys(), in_days(70), in_days(77))
    assert after[uid][2] > before[uid][2]
