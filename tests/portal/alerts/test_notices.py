"""Whatever moves in a calendar is told once, and truly."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from icalendar import Calendar

from portal.accounts.models import Notice, SavedView
from portal.alerts import notices, plans, reminders
from portal.alerts.notices import in_words
from portal.alerts.saved_views import set_star
from portal.jobs import registry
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
    return lambda path="/themes/cfp/", query="", **more: client.post(
        "/watching/save/", {"path": path, "query": query, "name": "Mine", **more}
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
    assert word.capitalize() in client.get("/?state=all").text
    assert client.get("/?state=all&format=json").json()["rows"][0]["called_off"] == word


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
    def page(due, place):
        rounds = f"<p>Paper deadline (Round 1): 5 December 2026<p>Paper deadline (Round 2): {due}"
        return call_page(due=None, place=place, extra=rounds)

    call(page("20 March 2027", "Kobe, Japan"), "m")
    for name, query in (("Near", "country=JP"), ("Far", "country=NO")):
        client.post("/watching/save/", {"path": "/themes/cfp/", "query": query, "name": name})
    call(page("20 April 2027", "Oslo, Norway"), "m")
    (sentence,) = told()
    assert "Paper deadline, Round 2: 20 Apr 2027 (extended from 20 Mar 2027)" in sentence
    assert sentence.endswith(" · New in “Far” · No longer in “Near”")


def test_a_curator_takes_a_wrong_mark_off(call, client, curator):
    record = call(call_page(extra="<p>The conference is cancelled."))
    client.post(f"/records/{record.pk}/details/", {"denied_call_off": "cancelled"})
    assert client.get("/?state=all&format=json").json()["rows"][0]["called_off"] is None
    client.post(f"/records/{record.pk}/details/", {})
    assert client.get("/?state=all&format=json").json()["rows"][0]["called_off"] == "cancelled"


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


def days(client):
    return [(event["summary"].rpartition(": ")[2], str(event["dtstart"].dt)) for event in events(client)]


def last_year():
    return call_page("MapConf 2026", "6 March 2026", abstract="20 February 2026", held="14-16 February 2027")


def test_dates_that_move_together_are_one_notice(call, watch, told):
    call(call_page(abstract="26 February 2027"), "m")
    watch()
    call(call_page(due="12 March 2027", abstract="2 March 2027"), "m")
    assert told() == [
        "Abstract deadline: 2 Mar 2027 (extended from 26 Feb 2027) · "
        "Paper deadline: 12 Mar 2027 (extended from 5 Mar 2027)"
    ]


@pytest.mark.parametrize("was_known", [False, True])
def test_an_announced_edition_is_one_notice_and_takes_the_star(call, watch, told, curator, was_known):
    set_star(curator, call(last_year(), "maps/2026"), is_starred=True)
    if was_known:
        call(call_page(due=None, held="14-16 February 2028"), "maps/2027")
    watch()
    new = call(call_page(abstract="26 February 2027", held="14-16 February 2028"), "maps/2027")
    announced = "The next edition is announced: Abstract deadline 26 Feb 2027, Paper deadline 5 Mar 2027"
    assert told() == [announced if was_known else f"{announced} · New in “Mine”"]
    assert [star.record for star in curator.star_set.all()] == [new]
    assert not Notice.objects.filter(is_draft=True).exists()


def test_a_meeting_still_to_be_held_stays_when_its_star_moves_on(call, watch, told, curator, client):
    old = call(last_year(), "maps/2026")
    set_star(curator, old, is_starred=True)
    watch(query="starred=1")
    new = call(call_page(held="14-16 February 2028"), "maps/2027")
    assert len(told()) == 1
    set_star(curator, new, is_starred=False)
    assert days(client) == [("Event dates", "2027-02-14")]


def test_a_call_that_drifts_into_a_view_is_told_and_recalled(call, watch, told, time_is):
    def on(month, day):
        time_is(2027, month, day, 12)
        for _ in range(2):
            notices.tell_of_time()
            reminders.remind()
        return told()

    call(call_page())
    watch(query="due=30")
    assert [on(2, 1), on(2, 4), on(2, 27), on(3, 9)] == [
        [],
        ["New in “Mine”"],
        ["Due soon: Paper deadline, 5 Mar 2027"],
        [],
    ]
    assert registry.chores.index(notices.tell_of_time) < registry.chores.index(reminders.remind)


@pytest.mark.parametrize("query", ["due=30", "to.deadline=2027-02-01"])
def test_a_calendar_keeps_a_call_whose_abstract_has_passed(call, watch, told, client, time_is, query):
    call(call_page(abstract="20 January 2027"))
    watch(query=query)
    before = days(client)
    time_is(2027, 1, 25)
    notices.tell_of_time()
    assert (days(client), told()) == (before, [])
    assert ("Paper deadline", "2027-03-05") in before


def test_estimated_steps_become_the_real_events_wherever_those_fall(call, watch, told, client):
    call(call_page("MapConf 2025", "7 March 2025", held="14-16 October 2025"), "maps/2025")
    call(call_page("MapConf 2026", "6 March 2026", abstract="20 February 2026", held="14-16 October 2026"), "maps/2026")
    watch(query="due=60", with_estimates="on")
    before = {event["uid"]: event for event in events(client) if "estimate" in event["summary"]}
    assert [str(event["dtstart"].dt) for event in before.values()] == ["2027-02-19", "2027-03-05"]
    call(call_page(due="9 April 2027", abstract="26 March 2027"), "maps/2027")
    after = {event["uid"]: event for event in events(client)}
    assert [str(after[uid]["dtstart"].dt) for uid in before] == ["2027-03-26", "2027-04-09"]
    assert all(after[uid]["sequence"] > event["sequence"] for uid, event in before.items())
    assert told() == ["The next edition is announced: Abstract deadline 26 Mar 2027, Paper deadline 9 Apr 2027"]


def test_an_event_is_stamped_with_its_last_change(call, watch, client, time_is):
    def stamped(day, due):
        time_is(2027, 1, day, 12)
        call(call_page(due=due), "m")
        watch()
        time_is(2027, 1, day + 1, 12)
        return {event["dtstamp"].dt.day for event in events(client)}

    assert [stamped(11, "5 March 2027"), stamped(13, "5 March 2027"), stamped(15, "9 March 2027")] == [{11}, {11}, {15}]


def test_a_feed_has_a_name_and_an_interval_and_an_export_a_warning(call, watch, client):
    call(call_page())
    watch()
    lines = client.get(f"/feeds/{SavedView.objects.get().token}/view.ics").getvalue().decode().splitlines()
    assert {"NAME:Mine", "REFRESH-INTERVAL;VALUE=DURATION:PT6H"} <= set(lines)
    assert "never follows an extension" in client.get("/?state=all").text


def test_a_removed_call_that_is_planned_and_watched_is_one_notice(call, watch, told, client, curator, work):
    record = call(call_page())
    plans.start_plan(curator, record, "")
    watch()
    client.post(f"/records/{record.pk}/remove/")
    work()
    assert told() == ["It was removed from the portal, and is in your plan “MapConf 2027”"]


def test_a_dropped_round_is_not_told_as_an_extension(client, watch, told, work, theme):
    def upload(*months):
        rounds = ", ".join(f"deadline: '2027-{month}-05'" for month in months)
        row = f"- title: MAP\n  confs:\n    - {{year: 2027, timeline: [{rounds}]}}"
        client.post("/add/", {"files": SimpleUploadedFile("map.yml", row.encode())})
        work()

    upload("03", "06", "09")
    watch()
    upload("06", "09")
    assert told() == ["Paper deadline: none (was 5 Mar 2027)"]


def test_a_call_that_drifts_into_a_view_of_a_week_is_one_notice(call, watch, told, time_is):
    call(call_page())
    watch(query="due=7")
    time_is(2027, 2, 27, 12)
    for _ in range(2):
        notices.tell_of_time()
        reminders.remind()
    assert told() == ["Due soon: Paper deadline, 5 Mar 2027 · New in “Mine”"]


def test_a_removed_call_that_is_only_starred_is_told_once(call, told, client, curator, work):
    set_star(curator, record := call(call_page()), is_starred=True)
    client.post(f"/records/{record.pk}/remove/")
    work()
    call(call_page("OtherConf 2027"))
    assert told() == ["It was removed from the portal"]


def test_the_edition_after_a_cancelled_one_is_announced(call, told, curator):
    cancelled = call_page().replace("</h1>", "</h1><p>MapConf 2027 has been cancelled.</p>")
    set_star(curator, call(cancelled, "maps/2027"), is_starred=True)
    call(call_page("MapConf 2028", "3 March 2028", held="14-16 October 2028"), "maps/2028")
    assert told() == ["The next edition is announced: Paper deadline 3 Mar 2028"]


@pytest.mark.parametrize("has_past", [False, True])
def test_a_star_on_a_removed_edition_moves_to_the_next(call, told, client, curator, work, has_past):
    if has_past:
        call(last_year(), "maps/2026")
    set_star(curator, removed := call(call_page(), "maps/2027"), is_starred=True)
    client.post(f"/records/{removed.pk}/remove/")
    work()
    call(call_page("OtherConf 2028", "3 March 2028", held="14-16 October 2028"))
    assert (told(), curator.star_set.get().record) == (["It was removed from the portal"], removed)
    new = call(call_page("MapConf 2028", "3 March 2028", held="14-16 October 2028"), "maps/2028")
    assert (told(), curator.star_set.get().record) == (
        ["The next edition is announced: Paper deadline 3 Mar 2028"],
        new,
    )
