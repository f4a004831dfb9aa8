import csv
import io
from datetime import UTC, date, datetime
from html import escape

import feedparser
import vobject

from tests.support import call_page

LONG_TITLE = "第99回 " + "たいへん長い名前の情報統合と地図に関する合同研究発表会" * 3
HOSTILE = '=HYPERLINK("x"), <script>alert(1)</script>; END:VEVENT\\n 2027'


def body_of(response):
    return b"".join(response.streaming_content)


def events_of(response):
    return {
        event.summary.value: event for event in vobject.readOne(body_of(response).decode()).contents.get("vevent", [])
    }


def test_an_independent_parser_reads_long_titles_and_aoe_to_the_right_instants(client, call):
    call(call_page(LONG_TITLE, "5 March 2027 (AoE)", notice="1 May 2027"))
    assert max(map(len, body_of(client.get("/?format=ics")).split(b"\r\n"))) <= 75
    events = events_of(client.get("/?format=ics"))
    deadline, notice, held = (
        events[f"{LONG_TITLE}: {title}"] for title in ("Paper deadline", "Notification", "Event dates")
    )
    assert deadline.dtstart.value == datetime(2027, 3, 6, 11, 59, tzinfo=UTC)
    assert [alarm.trigger.value.days for alarm in deadline.valarm_list] == [-7, -1]
    assert (notice.dtstart.value, notice.dtend.value) == (date(2027, 5, 1), date(2027, 5, 2))
    assert (held.dtstart.value, held.dtend.value, held.location.value) == (
        date(2027, 10, 14),
        date(2027, 10, 17),
        "Kobe, Japan",
    )


def test_one_bad_record_does_not_spoil_a_feed(client, call):
    call(call_page("Good 2027"))
    call(call_page("Bad 2027")).fields.filter(attribute="event_dates").update(
        value={"start": "9999-12-31", "end": None, "utc": None}
    )
    assert {summary.split()[0] for summary in events_of(client.get("/?format=ics"))} == {"Good"}


def test_a_pages_text_stays_text_everywhere(client, call):
    record = call(call_page(escape(HOSTILE), topics=["@SUM(A1)", "b", "c"]))
    assert record.name == HOSTILE
    for address in ("/", "/?show=timeline", "/?show=map", f"/pages/{record.pk}/", f"/pages/{record.pk}/venue/"):
        page = client.get(address).text
        assert "&lt;script&gt;" in page
        assert "<script>alert" not in page
    assert set(events_of(client.get("/?format=ics"))) == {f"{HOSTILE}: Paper deadline", f"{HOSTILE}: Event dates"}
    feed = feedparser.parse(io.BytesIO(client.get("/?format=atom").content))
    assert (feed.bozo, feed.entries[0].title_detail.type, feed.entries[0].title) == (False, "text/plain", HOSTILE)
    data = body_of(client.get("/?format=csv"))
    _, row = csv.reader(io.StringIO(data.decode("utf-8-sig")))
    assert data.startswith(b"\xef\xbb\xbf")
    assert (row[0], "'@SUM(A1)\nb\nc" in row, "2027-03-05" in row) == (f"'{HOSTILE}", True, True)
