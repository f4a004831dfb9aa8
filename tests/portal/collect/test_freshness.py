import pytest

from portal.collect.upkeep.freshness import queue_due_checks
from portal.jobs.models import Job
from tests.support import call_page, stored_days


@pytest.fixture
def next_day(time_is, work):
    days = iter(range(12, 28, 2))

    def run():
        time_is(2027, 1, next(days))
        queue_due_checks()
        work()

    return run


def test_open_calls_are_asked_for_conditionally_and_closed_ones_not_at_all(site, collect, theme, next_day):
    site.serve(
        "/open/",
        lambda request: (
            (304, {}, "") if request.headers["If-None-Match"] == "v1" else (200, {"ETag": "v1"}, call_page())
        ),
    )
    collect(site.url + "/open/", site.serve("/closed/", call_page("OldConf 2027", "1 November 2026")))
    site.requests.clear()
    next_day()
    queue_due_checks()
    assert [(path, headers["If-None-Match"]) for path, headers in site.requests] == [("/open/", "v1")]
    assert (theme.records.get(source__endswith="/open/").checked_at.day, Job.objects.filter(kind="check").count()) == (
        12,
        1,
    )


def test_an_extension_is_noticed_once_and_shown(site, call, next_day, client):
    record = call(call_page(), "m")
    site.serve("/m/", call_page(due="12 March 2027"))
    next_day()
    site.serve("/m/", call_page(due="12 March 2027", extra="<p>Visitors: 1,234"))
    next_day()
    assert (stored_days(record), record.changes.count(), record.pages.get().snapshots.count()) == (["2027-03-12"], 1, 2)
    assert "extended from 5 Mar 2027" in client.get("/").text


def test_a_redesign_that_changes_no_value_is_silent(site, call, next_day):
    record = call(call_page(), "m")
    site.serve("/m/", "<title>MapConf 2027</title><p>October 14–16, 2027 · Kobe<dl><dt>Papers due<dd>2027-03-05</dl>")
    next_day()
    assert (record.fields.get(attribute="paper_deadline").text, record.changes.count()) == ("2027-03-05", 0)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"status": 410}, "no such page"),
        ({"body": "<p>Buy this domain"}, "parked"),
        ({"body": "<h1>Best casino bonuses</h1><p>Play"}, "shows another page"),
    ],
)
def test_a_lost_page_keeps_its_values_and_says_so_until_it_is_back(site, call, next_day, client, answer, cause):
    record = call(call_page(), "m")
    site.serve("/m/", **answer)
    next_day()
    assert (stored_days(record), cause in client.get(record.get_absolute_url()).text) == (["2027-03-05"], True)
    assert "The last check failed" in client.get("/").text
    site.serve("/m/", call_page())
    next_day()
    assert "The last check failed" not in client.get("/").text
