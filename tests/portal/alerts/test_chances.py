"""Tables, calendars and plans give the same dates."""

from datetime import date

import pytest
from icalendar import Calendar

from portal.accounts.models import Notice, Plan
from portal.alerts import plans
from portal.alerts.notices import in_words
from portal.alerts.plans import steps_in, suggest
from tests.portal.ranking.test_rounds import rounds_page
from tests.support import call_page

pytestmark = pytest.mark.usefixtures("curator")


@pytest.fixture
def series(call):
    """Two past editions, whose next is estimated for 5 March, with its abstract on 19 February."""
    call(call_page("MapConf 2025", "7 March 2025", held="14 October 2025"), "maps/2025")
    return call(
        call_page("MapConf 2026", "6 March 2026", abstract="20 February 2026", held="14 October 2026"), "maps/2026"
    )


@pytest.fixture
def plan_for(client):
    def start(record):
        client.post("/plans/", {"record": record.pk, "new": "1"})
        return Plan.objects.first()

    return start


def shown(client, address):
    rows = client.get(address).context["rows"]
    cells = ((row.name, next(cell for cell in row.cells if cell.head.key == "deadline")) for row in rows)
    return [(name, str(cell.estimate.first) if cell.estimate else cell.shown.main) for name, cell in cells]


def events(client, address="/?state=all&format=ics"):
    return Calendar.from_ical(client.get(address).getvalue()).walk("VEVENT")


def dues(plan):
    return [each.chance and str(each.chance.due) for each in steps_in(plan)]


def told():
    return [each.sentence for each in in_words(Notice.objects.order_by("pk"))]


def test_a_row_shows_the_round_that_met_the_filter(call, client):
    call(rounds_page("Twice", ["20 January 2027", "1 June 2027"], ["1 March 2027", "1 August 2027"]))
    call(call_page("Once 2027", "1 April 2027", notice="2 July 2027"))
    assert shown(client, "/") == [("Twice 2027", "20 Jan 2027"), ("Once 2027", "1 Apr 2027")]
    for query in ("from.deadline=2027-03-01", "from.notification=2027-07-01"):
        assert shown(client, f"/?{query}") == [("Once 2027", "1 Apr 2027"), ("Twice 2027", "1 Jun 2027")]
    cell = client.get("/?from.notification=2027-07-01&columns=venue").context["rows"][1].cells[-1]
    assert (cell.shown.main, cell.head.is_filtered) == ("1 Aug 2027", True)


def test_a_cancelled_meeting_is_not_open(call, client, plan_for):
    record = call(call_page().replace("</h1>", "</h1><p>MapConf 2027 has been cancelled.</p>"))
    assert (record.called_off, shown(client, "/"), plan_for(record)) == ("cancelled", [], None)


def test_a_page_merged_by_an_earlier_step_shows_each_next_deadline(call, client):
    own = call(call_page(abstract="20 February 2027"))
    call(call_page("Once 2027", "1 April 2027"))
    assert shown(client, f"/pages/{own.pk}/abstract_deadline/")[1] == ("Once 2027", "1 Apr 2027")


def test_bounds_that_cross_are_refused_and_a_country_is_no_town(call, client):
    call(call_page())
    call(call_page("Once 2027", "1 April 2027", "Oslo, Norway"))
    assert client.get("/?from.deadline=2027-04-01&to.deadline=2027-03-01").status_code == 400
    assert shown(client, "/?near=日本") == shown(client, "/?near=japan") == [("MapConf 2027", "5 Mar 2027")]


def test_estimates_have_a_tab_without_last_times_town(series, call, client):
    call(call_page("Once 2027", "1 April 2027", "Oslo, Norway"))
    call(call_page("Seen 2026", "1 April 2026", held="9 December 2026"))
    assert shown(client, "/") == [("Once 2027", "1 Apr 2027")]
    assert shown(client, "/?state=estimated") == [("Next MapConf", "2027-02-19")]
    assert [head.key for head in client.get("/?state=estimated").context["heads"] if head.kind == "place"] == []
    assert client.get("/?estimates=yes&columns=venue").context["rows"][0].cells[-1].shown is None


def test_no_estimate_lies_in_the_past(series, client, curator, plan_for, time_is):
    time_is(2027, 2, 20)
    client.force_login(curator)
    assert shown(client, "/?state=estimated") == [("Next MapConf", "2028-02-18")]
    assert dues(plan_for(series)) == ["2028-03-03"]
    assert "Next MapConf · planned · about 3 Mar 2028" in client.get("/plans/").text


def test_a_round_keeps_its_id_when_an_earlier_one_is_dropped(call, client, site, refresh):
    call(rounds_page("Twice", ["20 January 2027", "1 June 2027"]), "t")
    first, second = (event["uid"] for event in events(client))
    site.serve("/t/", call_page("Twice 2027", "8 June 2027", "Nara, Japan", held=None))
    refresh()
    assert {event["uid"]: event["dtstart"].dt for event in events(client) if event["uid"] != first} == {
        second: date(2027, 6, 8)
    }


def test_an_approximate_deadline_is_planned_for_its_earliest_day(call, client, plan_for):
    plan = plan_for(call(call_page(due="mid-April 2027", notice="late June 2027")))
    chance = steps_in(plan)[0].chance
    assert (chance.is_approximate, chance.due, chance.decided) == (True, date(2027, 4, 11), date(2027, 6, 30))
    assert events(client, f"/plans/{plan.pk}/?format=ics") == []
    assert "Paper deadline: sometime in" in client.get("/?show=timeline").text
    assert len(shown(client, "/?to.deadline=2027-04-11")) == 1


def test_whoever_plans_is_told_of_an_earlier_deadline_and_of_a_removal(series, call, client, plan_for, site, refresh):
    plan = plan_for(series)
    new = call(call_page(due="12 March 2027"), "maps/2027")
    site.serve("/maps/2027/", call_page(due="12 February 2027"))
    refresh()
    client.post(f"/records/{new.pk}/remove/")
    for _ in range(2):
        refresh()
    announced, moved, removed = told()
    assert ("is announced" in announced, "12 Feb" in moved, "was removed" in removed) == (True, True, True)
    assert dues(plan) == ["2027-02-12"]


def test_whoever_plans_is_told_when_an_undecided_deadline_gets_its_date(series, call, plan_for, site, refresh):
    plan = plan_for(series)
    call(call_page(due="TBD"), "maps/2027")
    site.serve("/maps/2027/", call_page(due="12 March 2027"))
    refresh()
    assert (["12 Mar 2027" in each for each in told()], dues(plan)) == ([True], ["2027-03-12"])


def test_an_announcement_puts_no_step_on_a_round_that_has_begun(series, call, plan_for):
    plan = plan_for(series)
    rounds = rounds_page("MapConf", ["1 February 2027", "1 June 2027"], abstracts=["5 January 2027", "25 May 2027"])
    call(rounds, "maps/2027")
    assert dues(plan) == ["2027-06-01"]


def test_a_round_can_be_chosen_and_a_rejection_passes_over_one_that_has_begun(call, client, plan_for, time_is):
    plan = plan_for(call(call_page(due="20 January 2027")))
    rounds = rounds_page("Twice", ["1 March 2027", "1 June 2027"], abstracts=["1 February 2027", "25 May 2027"])
    client.post(f"/plans/{plan.pk}/add/", {"record": call(rounds).pk})
    for due in ("2027-06-01", "2027-03-01"):
        step = steps_in(plan)[1]
        client.post(f"/plans/{plan.pk}/steps/{step.step.pk}/", {"round": step.other_rounds[0].id})
        assert dues(plan)[1] == due
    time_is(2027, 2, 10)
    client.force_login(plan.user)
    client.post(f"/plans/{plan.pk}/steps/{plan.steps.first().pk}/", {"state": "rejected"})
    assert dues(plan)[1] == "2027-06-01"


def test_plan_on_a_second_call_asks_which_plan(call, client, plan_for):
    plan = plan_for(call(call_page()))
    page = client.post("/plans/", {"record": call(call_page("Once 2027", "1 April 2027")).pk}).text
    assert ("Which plan?" in page, f"/plans/{plan.pk}/add/" in page, Plan.objects.count()) == (True, True, 1)


def test_a_plan_has_a_last_day_a_draft_and_what_follows_acceptance(call, client, plan_for):
    def alarms():
        found = events(client, f"/plans/{plan.pk}/?format=ics")
        return {str(event["dtstart"].dt): len(event.subcomponents) for event in found}

    more = "<tr><td>Camera-ready<td>1 June 2027<tr><td>Registration deadline<td>1 July 2027</table>"
    plan = plan_for(call(call_page(notice="1 May 2027").replace("</table>", more)))
    call(call_page("Once 2027", "1 June 2027", notice="1 August 2027"))
    details = {"title": "Maps", "needed_by": "2027-04-01", "draft_days": "10"}
    assert "comes after 1 Apr 2027" in client.post(f"/plans/{plan.pk}/save/", details, follow=True).text
    plan.refresh_from_db()
    suggest(plan, steps := steps_in(plan))
    assert (steps[0].suggestions, alarms()) == ([], {"2027-03-05": 2, "2027-05-01": 0, "2027-02-23": 2})
    page = client.post(f"/plans/{plan.pk}/steps/{plan.steps.get().pk}/", {"state": "accepted"}, follow=True).text
    assert ("1 Jun 2027" in page, "1 Jul 2027" in page) == (True, True)
    assert alarms() == {"2027-03-05": 0, "2027-05-01": 0, "2027-06-01": 2, "2027-07-01": 2}


def test_whoever_plans_for_a_first_round_is_told_of_an_edition_with_two(series, call, plan_for):
    plan_for(series)
    call(rounds_page("MapConf", ["5 March 2027", "1 September 2027"]), "maps/2027")
    assert told() == ["The next edition is announced: Paper deadline 5 Mar 2027, Paper deadline 1 Sept 2027"]


def test_no_round_of_a_removed_call_is_offered(call, client, plan_for, work):
    plan = plan_for(record := call(rounds_page("Twice", ["20 January 2027", "1 June 2027"])))
    assert "Which round" in client.get(plan.get_absolute_url()).text
    client.post(f"/records/{record.pk}/remove/")
    work()
    assert "Which round" not in client.get(plan.get_absolute_url()).text


def test_a_draft_that_moves_is_a_newer_event(call, client, plan_for, time_is):
    def draft(day, days):
        time_is(2027, 1, day, 12)
        client.post(f"/plans/{plan.pk}/save/", {"title": "Maps", "draft_days": days})
        event = events(client, f"/plans/{plan.pk}/?format=ics")[-1]
        return str(event["dtstart"].dt), event["dtstamp"].dt.day, event["sequence"] - record.revision

    plan = plan_for(record := call(call_page()))
    record.refresh_from_db()
    moves = [draft(11, 10), draft(12, 10), draft(13, 3)]
    assert moves == [("2027-02-23", 11, 1), ("2027-02-23", 11, 1), ("2027-03-02", 13, 2)]


def test_a_closing_step_opens_only_the_plans_whose_series_changed(series, call, plan_for, monkeypatch):
    plan, opened = plan_for(series), []
    plan_for(call(call_page("Once 2027", "1 April 2027")))
    monkeypatch.setattr(plans, "steps_in", lambda plan: opened.append(plan) or steps_in(plan))
    call(call_page("OtherConf 2027"))
    assert opened == []
    new = call(call_page(due="12 March 2027"), "maps/2027")
    assert (set(opened), plan.steps.get().record) == ({plan}, new)


def test_a_plan_and_a_view_word_a_round_alike(call, client, plan_for):
    rows = "<tr><td>Round 1 paper deadline<td>5 March 2027<tr><td>Round 2 paper deadline<td>1 June 2027"
    plan = plan_for(
        call(f"<title>MapConf 2027</title><h1>MapConf 2027</h1><h2>Important dates</h2><table>{rows}</table>")
    )
    (planned,) = events(client, f"/plans/{plan.pk}/?format=ics")
    assert planned["summary"] == events(client)[0]["summary"] == "MapConf 2027: Paper deadline Round 1"
