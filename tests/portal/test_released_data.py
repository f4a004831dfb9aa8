"""Data that a release stored opens whole. Only commands, HTTP and SQL are used, so that modules may move."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import HTTPCookieProcessor, build_opener, urlopen

import feedparser
import lxml.html
import psycopg
import pytest
from icalendar import Calendar

from tests.processes import Portal, wait_for
from tests.support import call_page

pytestmark = pytest.mark.own_portal

RELEASES = sorted(path.parent for path in (Path(__file__).parent.parent / "formats").glob("*/expected.json"))
REWORDED = {"This is a PDF, which is not read. Collect the web page that links to it.": "This PDF was not read."}
NEWLY_READ = {"venue_kind"}


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def expected(release):
    return json.loads((release / "expected.json").read_text("utf-8"))


@pytest.fixture(scope="module", params=["folder", "backup", "backup-on-postgresql"])
def opened(request, release, tmp_path_factory):
    """It is served with no worker, so that the stored addresses are not fetched."""
    database = request.getfixturevalue("postgresql").new_database() if "postgresql" in request.param else ""
    with Portal(tmp_path_factory.mktemp("released") / "home", DATABASE_URL=database) as portal:
        # Calendars and estimates depend on the day.
        portal.set_clock(2027, 1, 1)
        if request.param == "folder":
            shutil.unpack_archive(release / "home.zip", portal.home)
        else:
            portal.run("restore", release / "backup.zip")
        portal.serve("--no-worker")
        yield portal


def sql(portal, statement):
    url = portal.environment["MYPORTAL_DATABASE_URL"]
    connection = psycopg.connect(url) if url else sqlite3.connect(portal.home / "portal.sqlite3", timeout=60)
    with closing(connection), connection:
        cursor = connection.execute(statement)
        return [list(row) for row in cursor] if cursor.description else []


def signed_in(portal, user):
    """A function from a path to the text that this user is sent there."""
    browser = build_opener(HTTPCookieProcessor())

    def text_at(path):
        with browser.open(portal.url + path) as response:
            return response.read().decode()

    text_at(urlsplit(portal.lines("invite", user)[0]["link"]).path)
    return text_at


def words_in(html):
    page = lxml.html.fromstring(html)
    return " ".join([page.text_content(), *page.xpath("//input/@value")])


def rows_at(text_at, address):
    return json.loads(text_at(f"{address}{'&' if '?' in address else '?'}format=json"))["rows"]


def body_at(portal, path):
    with urlopen(portal.url + path) as response:
        return response.read()


def events_at(portal, path):
    return {
        str(event["uid"]): [event[name].dt.isoformat() for name in ("dtstart", "dtend") if name in event]
        for event in Calendar.from_ical(body_at(portal, path)).walk("vevent")
    }


def sequences_at(portal, path):
    events = Calendar.from_ical(body_at(portal, path)).walk("vevent")
    return {str(event["uid"]): event.get("sequence", 0) for event in events}


def notices_at(portal, path):
    return {entry.id: entry.title for entry in feedparser.parse(body_at(portal, path)).entries}


def with_keys_of(released, present):
    """`present` without the keys that later releases have added, at any depth."""
    if isinstance(released, dict) and isinstance(present, dict):
        return {key: with_keys_of(released[key], present[key]) for key in released if key in present}
    if isinstance(released, list) and isinstance(present, list):
        return [*map(with_keys_of, released, present), *present[len(released) :]]
    return present


def of_intact_records(items, expected):
    """The id of an event or a notice holds its record's."""
    if not expected["overwritten"]:
        return items
    uids = [uid for source, uid in expected["uids"].items() if source not in expected["overwritten"]]
    return {key: item for key, item in items.items() if any(uid in key for uid in uids)}


def without_times(notices):
    """Since 0.2 a change gives its clock times too, and now only a deadline is extended."""
    titles = {key: re.sub(r"(Notification: .*)extended", r"\1changed", title) for key, title in notices.items()}
    return {key: re.sub(r" \d\d:\d\d [A-Z]+", "", title) for key, title in titles.items()}


def without_confidences(record):
    """A later reader may be more or less sure of the same values, and knows which mail replaces which."""
    fields = [field | {"confidence": None} for field in record["fields"] if field["attribute"] not in NEWLY_READ]
    if record["source"].endswith(".eml"):
        fields = [(field["attribute"], field["value"] and field["value"] | {"replaces": None}) for field in fields]
    return record | {"fields": fields}


def assert_same_records(portal, expected):
    for theme, records in expected["extract"].items():
        released, present = (
            [without_confidences(record) for record in each if record["source"] not in expected["overwritten"]]
            for each in (records, portal.lines("extract", "--theme", theme))
        )
        assert with_keys_of(released, present) == released


def test_the_records_and_their_problems_are_the_same(opened, expected):
    assert_same_records(opened, expected)


def test_overwritten_records_are_brought_back(opened, expected):
    if not expected["overwritten"]:
        pytest.skip("this release overwrote no record")
    # The first record of each address; a later edition may have it too.
    lines = opened.lines("extract")
    records = {record["source"]: record for record in reversed(lines)}
    for source, good in expected["overwritten"].items():
        record = records[source]
        days = [field["value"]["start"] for field in record["fields"] if field["attribute"] == "paper_deadline"]
        assert (record["name"], days) == (good["name"], [good["paper_deadline"]])
        assert record["problem"]
    assert "OrchardSym 2028" in {record["name"] for record in lines}
    assert sql(opened, "SELECT id FROM pages_page WHERE fetch_url LIKE '%maintenance%'") == []
    assert sql(opened, "SELECT count(*) FROM pages_snapshot WHERE url LIKE '%/fern/'") == [[1]]


def test_stored_words_and_labels_still_serve(opened):
    found = rows_at(signed_in(opened, "hana"), "/?q=TideSym&state=all")
    assert {row["name"].split()[0] for row in found} == {"TideSym"}
    labelled = "SELECT count(*) FROM pages_labels WHERE keys LIKE '%deadline%'"
    assert sql(opened, labelled)[0][0] > len(found)


def test_what_people_entered_is_kept(opened, expected):
    for name, each in expected["entered"].items():
        assert sql(opened, each["sql"]) == each["rows"], name


def test_the_edited_dictionary_is_kept(opened, expected):
    for theme, released in expected.get("dictionary", {}).items():
        present = {line["attribute"]: line for line in opened.lines("dictionary", "--theme", theme)}
        assert with_keys_of(released, present) == released


def test_calendars_keep_their_addresses_and_event_ids(opened, expected):
    for user in expected["users"].values():
        for each in (*user["views"], *user.get("plans", ())):
            events = of_intact_records(events_at(opened, each["calendar"]), expected)
            assert events
            released = of_intact_records(each["events"], expected)
            assert sorted(events.values()) == sorted(released.values())
            # An estimate now has the id that its real date will take over.
            real = {uid: days for uid, days in released.items() if "/estimate/" not in uid}
            assert {uid: events.get(uid) for uid in real} == real
            sequences = sequences_at(opened, each["calendar"])
            assert [
                uid for uid, served in each.get("sequences", {}).items() if uid in real and sequences[uid] < served
            ] == []


def test_notices_are_worded_as_before(opened, expected):
    for user in expected["users"].values():
        notices = of_intact_records(notices_at(opened, user["news"]), expected)
        assert notices
        assert without_times(notices) == without_times(of_intact_records(user["notices"], expected))


def test_each_user_finds_their_views_and_stars(opened, expected):
    for name, user in expected["users"].items():
        text_at = signed_in(opened, name)
        links = [
            (link.get("href"), link.text_content()) for link in lxml.html.fromstring(text_at("/watching/")).iter("a")
        ]
        assert {address for address, _ in links} >= {*user["stars"], *(view["calendar"] for view in user["views"])}
        for view in user["views"]:
            address = next(address for address, text in links if text == view["name"])
            assert "<h1" in text_at(address)
            # An abstract need not stay in the address, so long as it finds the same calls.
            assert address == view["address"] or "like=" in view["address"]
            if "records" in view:
                assert [row["view"] for row in rows_at(text_at, address)] == view["records"]


def test_each_user_finds_their_jobs_documents_copies_notes_and_plans(opened, expected):
    for name, user in expected["users"].items():
        text_at = signed_in(opened, name)
        for path, phrases in (user.get("jobs", {}) | user.get("pages", {})).items():
            words = words_in(text_at(path))
            assert [phrase for phrase in phrases if REWORDED.get(phrase, phrase) not in words] == [], path


def test_corrections_and_what_was_learned_apply_when_pages_are_read_again(opened, expected):
    origins = {
        field["origin"] for records in expected["extract"].values() for record in records for field in record["fields"]
    }
    assert origins >= {"correction", "learner", "grown"}
    opened.python("Page.objects.update(stale=True, found=[])")
    sql(opened, "DELETE FROM pages_field WHERE origin IN ('correction', 'learner', 'grown')")
    assert_same_records(opened, expected)


def test_a_queued_job_goes_on(opened, expected, site):
    waiting = "state = 'waiting' AND source <> ''"
    sources = sql(opened, f"SELECT source FROM jobs_task WHERE {waiting} ORDER BY id")
    assert sources == [[source] for source in expected["queued"]]
    # The release's site is gone: the job and the catalogues' refresh are sent to ours, and no daily check comes due.
    url = site.serve("/queued/", call_page("QueuedConf 2027"))
    sql(opened, f"UPDATE jobs_task SET source = '{url}' WHERE {waiting}")
    opened.python("ThemeCounter.objects.update(looked_at='2999-01-01T00:00Z')")
    opened.environment["MYPORTAL_CATALOGUES"] = f"ccf-deadlines={site.url}/ccf ai-deadlines={site.url}/ai"
    worker = opened.start("worker")
    wait_for(lambda: json.loads(body_at(opened, "/health/"))["open_jobs"] == 0)
    worker.terminate()
    assert worker.wait(60) == 0
    assert [record["name"] for record in opened.lines("extract") if record["source"] == url] == ["QueuedConf 2027"]
