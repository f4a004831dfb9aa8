"""Whatever moves in a calendar is told once, and truly."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from icalendar import Calendar

from portal.accounts.models import Notice, SavedView
from portal.alerts import notices
from portal.alerts.notices import in_words
from portal.alerts.saved_views import set_star
from tests.support import call_page


@pytest.fixture
def told(curator):
    """The sentences since it was last asked."""

    def run():
        sentences = [news.sentence for news in in_words(Notice.objects.filter(read=False).order_by("pk"))]
        Notice.objects.update(read=True)
        return sentences

    return run


@pytest.fixture
def watch(client, curator):
    return lambda path="/themes/cfp/", query="": client.post(
        "/watching/save/", {"path": path, "query": query, "name": "Mine"}
    )


def events(client):
    body = b"".join(client.get(f"/feeds/{SavedView.objects.get().token}/view.ics").streaming_content)
    return Calendar.from_ical(body).walk("vevent")


@pytest.mark.parametrize(
    ("due", "sentence"),
    [
        ("12 March 2027", "Paper deadline: 12 Mar 2027 (extended from 5 Mar 2027)"),
        ("5 March 2027 17:00 JST", "Paper deadline: 5 Mar 2027 17:00 JST (changed from 5 Mar 2027)"),
        ("5 March 2027 17:00", "Paper deadline: 5 Mar 2027 17:00 (changed from 5 Mar 2027)"),
        ("未定", "Paper deadline: 未定 (was 5 Mar 2027)"),
    ],
)
def test_a_saved_views_own_pinned_call_is_told_of(call, watch, told, due, sentence):
    watch(f"/pages/{call(call_page(), 'm').pk}/paper_deadline/")
    for _ in range(2):
        call(call_page(due=due), "m")
    assert told() == [sentence]


def test_leaving_and_entering_a_view_are_told_with_their_cause_once(call, watch, told, client):
    record = call(call_page(), "m")
    watch(query="near=Kobe")
    client.post(f"/records/{record.pk}/star/", {"starred": "yes"})
    call(call_page(place="Oslo, Norway"), "m")
    assert (told(), events(client)) == (["Venue: Oslo, Norway (changed from Kobe, Japan) · No longer in “Mine”"], [])
    call(call_page(), "m")
    assert told() == ["Venue: Kobe, Japan (changed from Oslo, Norway) · New in “Mine”"]


def test_a_removed_call_is_told_but_ones_own_star_is_not(call, watch, told, client, work):
    record = call(call_page())
    watch(query="starred=1")
    client.post(f"/records/{record.pk}/star/", {"starred": "yes"})
    call(call_page("OtherConf 2027"))
    assert told() == []
    client.post(f"/records/{record.pk}/remove/")
    work()
    assert told() == ["No longer in “Mine”"]


def test_a_correction_is_told_and_then_hides_the_pages_extension(call, watch, told, client, work):
    record = call(call_page(), "m")
    watch()
    client.post(f"/records/{record.pk}/correct/", {"attribute": "paper_deadline", "text": "9 March 2027"})
    work()
    assert told() == ["Paper deadline: 9 Mar 2027 (a correction; was 5 Mar 2027)"]
    call(call_page(due="20 March 2027"), "m")
    assert [sentence[:20] for sentence in told()] == ["The page has changed"]


@pytest.mark.parametrize(("word", "status"), [("cancelled", "CANCELLED"), ("postponed", "TENTATIVE")])
def test_a_meeting_that_is_called_off_is_marked_everywhere(call, watch, told, client, word, status):
    call(call_page(), "m")
    watch()
    call(f"<title>MapConf 2027</title><h1>MapConf 2027</h1><p>We are sorry: the conference has been {word}.", "m")
    assert told() == [word.capitalize()]
    assert [event["status"] for event in events(client)] == [status] * 2
    assert word.capitalize() in client.get("/").text
    assert client.get("/?format=json").json()["rows"][0]["called_off"] == word


def test_a_changed_catalogue_row_keeps_its_history(client, watch, told, work, theme):
    def upload(day):
        row = f"- title: MAP\n  confs:\n    - {{year: 2027, timeline: [deadline: '2027-03-{day}']}}"
        client.post("/add/", {"files": SimpleUploadedFile("map.yml", row.encode())})
        work()

    upload("05")
    watch()
    upload("12")
    upload("12")
    assert told() == ["Paper deadline: 12 Mar 2027 (extended from 5 Mar 2027)"]
    assert "extended from 5 Mar 2027" in client.get(theme.records.get().get_absolute_url()).text


def test_moving_from_one_view_to_another_names_both_and_the_round(call, client, told, curator):
    def page(due):
        return call_page(
            due=None, extra=f"<p>Paper deadline (Round 1): 5 December 2026<p>Paper deadline (Round 2): {due}"
        )

    call(page("20 March 2027"), "m")
    for name, query in (("Early", "to.deadline=2027-03-31"), ("Late", "from.deadline=2027-04-02")):
        client.post("/watching/save/", {"path": "/themes/cfp/", "query": query, "name": name})
    call(page("20 April 2027"), "m")
    assert told() == [
        "Paper deadline, Round 2: 20 Apr 2027 (extended from 20 Mar 2027) · New in “Late” · No longer in “Early”"
    ]


def test_a_curator_takes_a_wrong_mark_off(call, client, curator):
    record = call(call_page(extra="<p>The conference is cancelled."))
    client.post(f"/records/{record.pk}/details/", {"denied_call_off": "cancelled"})
    assert client.get("/?format=json").json()["rows"][0]["called_off"] is None
    client.post(f"/records/{record.pk}/details/", {})
    assert client.get("/?format=json").json()["rows"][0]["called_off"] == "cancelled"


def test_many_changes_are_stored_in_batches_and_the_watched_one_is_told(
    site, call, refresh, curator, told, monkeypatch
):
    monkeypatch.setattr(notices, "_BATCH", 1)
    records = [call(call_page(f"{name}Conf 2027"), name) for name in ("Map", "Reef", "Tide")]
    set_star(curator, records[0], is_starred=True)
    for name in ("Map", "Reef", "Tide"):
        site.serve(f"/{name}/", call_page(f"{name}Conf 2027", "12 March 2027"))
    refresh()
    assert told() == ["Paper deadline: 12 Mar 2027 (extended from 5 Mar 2027)"]
    assert [record.changes.count() for record in records] == [1, 1, 1]
