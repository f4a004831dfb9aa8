from datetime import date

import pytest
import vobject
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from attrdict.themes import open_theme
from portal.accounts.models import Notice, Plan
from portal.alerts import reminders
from portal.alerts.plans import MAX_PLANS, follow_plans, steps_in, suggest
from portal.store.models import ThemeCounter
from tests.documents import lines, pdf_of, text
from tests.support import call_page, meeting_page

ICE = ("Glaciers", "Ice", "Snow")


@pytest.fixture
def venues(call):
    def venue(name, due, notice=None, topics=ICE, **more):
        return call(
            call_page(name, due, topics=topics, notice=notice, held=f"9 December {name[-4:]}", **more),
            name[:-5].lower() + name[-4:],
        )

    venue("FirnConf 2026", "12 April 2026")
    venue("FrostConf 2025", "4 July 2025")
    return {
        "first": venue("IceConf 2027", "1 February 2027", "1 April 2027"),
        "too early": venue("SnowConf 2027", "20 March 2027"),
        "abstract too early": venue("HailConf 2027", "6 April 2027", abstract="30 March 2027"),
        "second": venue("FirnConf 2027", "11 April 2027", "1 June 2027"),
        "estimated": venue("FrostConf 2026", "3 July 2026", "2 September 2026"),
    }


@pytest.fixture
def plan(venues, client, curator):
    for _ in range(2):
        client.post("/plans/", {"record": venues["first"].pk, "like": "How snow turns to ice"})
    return Plan.objects.get()


def add(client, plan, record, due):
    return client.post(f"/plans/{plan.pk}/add/", {"record": record.pk, "due": due}, follow=True)


def test_what_follows_a_step_is_wholly_open_after_its_decision(plan, venues):
    suggest(plan, steps := steps_in(plan))
    assert [(each.chance.record, each.days_between, bool(each.chance.estimate)) for each in steps[0].suggestions] == [
        (venues["second"], 10, False),
        (venues["estimated"], 92, True),
    ]


def test_a_suggestion_shows_the_first_step_that_its_days_are_counted_to(plan, call, client):
    call(call_page("SleetConf 2027", "18 April 2027", topics=ICE, abstract="13 April 2027"))
    row = client.get(f"/plans/{plan.pk}/").text.partition(">SleetConf 2027</a>")[2].partition("</li>")[0]
    assert "(first step by 13 Apr 2027)" in row
    assert "12 days after the decision above" in row


def test_a_plan_is_named_by_the_whole_title_of_its_paper(venues, client, curator):
    title = "How snow turns to ice: forty years of measurements on the glaciers of the eastern Karakoram"
    client.post("/plans/", {"record": venues["first"].pk, "like": f"{title}\nWe dug pits."})
    assert Plan.objects.get().title == title


def test_a_plan_follows_an_extension_and_a_new_edition_into_its_calendar(plan, venues, client, site, refresh):
    def calendar():
        events = vobject.readOne(client.get(f"/feeds/{plan.token}/plan.ics").text).vevent_list
        return {each.summary.value: each.dtstart.value for each in events if "Notification" not in each.summary.value}

    for _ in range(2):
        add(client, plan, venues["estimated"], "2027-07-02")
    assert calendar() == {
        "IceConf 2027: Paper deadline": date(2027, 2, 1),
        "[estimate] Next FrostConf: deadline": date(2027, 7, 2),
    }
    site.serve("/iceconf2027/", call_page("IceConf 2027", "8 February 2027", topics=ICE, held="9 December 2027"))
    site.serve("/frostconf2027/", call_page("FrostConf 2027", "20 June 2027", held="9 December 2027"))
    refresh()
    assert calendar() == {
        "IceConf 2027: Paper deadline": date(2027, 2, 8),
        "FrostConf 2027: Paper deadline": date(2027, 6, 20),
    }
    assert Notice.objects.get(kind="edition").user == plan.user


def test_a_rejection_moves_the_plan_on_past_what_has_closed(plan, venues, client, time_is):
    add(client, plan, venues["second"], "2027-04-11")
    add(client, plan, venues["estimated"], "2027-07-02")
    time_is(2027, 4, 9)
    client.force_login(plan.user)
    time_is(2027, 4, 20)
    for _ in range(2):
        client.post(f"/plans/{plan.pk}/steps/{plan.steps.first().pk}/", {"state": "rejected"})
    steps = steps_in(plan)
    assert [(each.record.name, each.is_current, each.chance.due.year) for each in steps] == [
        ("IceConf 2027", False, 2027),
        ("FrostConf 2026", True, 2027),
        ("FirnConf 2027", False, 2028),
    ]
    assert "IceConf" not in client.get(f"/plans/{plan.pk}/?format=ics").text


def test_a_clash_is_shown_and_an_acceptance_ends_the_plan(plan, venues, client):
    assert "closes before the step above" in add(client, plan, venues["too early"], "2027-03-20").text
    page = client.post(f"/plans/{plan.pk}/steps/{plan.steps.first().pk}/", {"state": "accepted"}, follow=True)
    assert "not needed" in page.text


def test_a_plan_is_private_until_shared_and_then_only_to_read(plan, client, django_user_model):
    def as_member(method, address):
        client.force_login(member)
        return getattr(client, method)(address, {"title": "x", "state": "accepted"} if method == "post" else {})

    member = django_user_model.objects.create_user("member")
    assert (as_member("get", f"/plans/{plan.pk}/").status_code, "snow" in as_member("get", "/plans/").text) == (
        404,
        False,
    )
    Plan.objects.update(is_shared=True)
    shown = as_member("get", f"/plans/{plan.pk}/").text
    assert ("IceConf" in shown, plan.token in shown) == (True, False)
    for action in ("save", "add", "revoke", "delete", f"steps/{plan.steps.get().pk}"):
        assert as_member("post", f"/plans/{plan.pk}/{action}/").status_code == 404


def test_a_dropped_paper_gives_its_title_and_abstract(theme, client, curator):
    body = text(60, 60, "On Firn", 20) + lines(
        60,
        100,
        "A. Writer",
        "",
        "Abstract",
        "",
        "We measure how snow turns to ice.",
        "",
        "1 Introduction",
        "",
        "Maps are old.",
    )
    answer = client.post("/themes/cfp/venues/", {"paper": SimpleUploadedFile("paper.pdf", pdf_of(body))})
    assert client.get(answer.url).context["selection"].abstract == "On Firn\nWe measure how snow turns to ice."
    answer = client.post("/themes/cfp/venues/", {"paper": SimpleUploadedFile("a.txt", "雪\n概要\n氷を測る。".encode())})
    assert client.get(answer.url).context["selection"].abstract == "雪\n氷を測る。"
    assert "Paste an abstract" in client.post("/themes/cfp/venues/", {"like": " "}).text
    assert not theme.records.exists()


def test_notes_and_who_is_in_charge_are_for_the_lab_alone(venues, client, curator, settings):
    def seen():
        found = (
            client.get("/?q=reviewers&format=json").json()["count"],
            client.get("/?q=student+b&format=json").json()["count"],
        )
        pages = (
            client.get("/").text,
            client.get(venues["first"].get_absolute_url()).text,
            client.get("/?format=csv").getvalue().decode(),
        )
        return [*map(bool, found), *(words in page for page in pages for words in ("Student B", "Kind reviewers"))]

    client.post(f"/records/{venues['first'].pk}/details/", {"notes": "Kind reviewers", "in_charge": "Student B"})
    assert all(seen())
    client.logout()
    settings.PORTAL_URL, settings.PUBLIC_READING = "http://testserver", True
    assert not any(seen())


def mark(client, plan, number, state):
    client.post(f"/plans/{plan.pk}/steps/{plan.steps.all()[number].pk}/", {"state": state})


def dues(plan):
    return [(each.record.name, str(each.chance.due)) for each in steps_in(plan)]


def test_a_plan_says_when_it_keeps_only_part_of_an_abstract(plan, client):
    answer = client.post(f"/plans/{plan.pk}/save/", {"title": "Ice", "abstract": "氷" * 3001}, follow=True)
    assert ("only its first 3,000 characters" in answer.text, Plan.objects.get().abstract) == (True, "氷" * 3000)


def test_an_abstract_finds_its_plan_again_once_that_is_saved(venues, client, curator):
    abstract = "On Firn\r\nHow snow turns to ice"
    client.post("/plans/", {"record": venues["first"].pk, "like": abstract})
    client.post(f"/plans/{Plan.objects.get().pk}/save/", {"title": "Firn", "abstract": abstract})
    client.post("/plans/", {"record": venues["second"].pk, "like": abstract})
    assert Plan.objects.get().steps.count() == 2


def test_a_venue_with_nothing_in_common_is_not_suggested(plan, call):
    other = call(call_page("CodeConf 2027", "20 April 2027", topics=("Compilers", "Types", "Linkers")))
    suggest(plan, steps := steps_in(plan))
    assert other not in [each.chance.record for each in steps[0].suggestions]


def test_a_call_is_open_to_a_plan_as_long_as_in_the_table(call, client, curator, time_is):
    record = call(call_page("IceConf 2027", "10 January 2027 23:59 AoE", abstract="2 January 2027"))
    late = call(call_page("FirnConf 2027", "20 January 2027", abstract="2 January 2027"))
    time_is(2027, 1, 11, 6)
    for each, due in ((record, "2027-01-10"), (late, "2027-01-20")):
        page = client.post("/plans/", {"record": each.pk, "new": "1"}, follow=True).text
        assert dues(Plan.objects.first()) == [(each.name, due)]
        assert ("first step has passed" in page, "This deadline has passed" in page) == (True, False)


def test_an_offer_that_has_moved_since_is_not_put_off_for_a_year(plan, venues, client):
    add(client, plan, venues["second"], "2027-04-14")
    assert dues(plan)[1] == ("FirnConf 2027", "2027-04-11")


def test_an_estimated_step_follows_its_series_to_another_season(plan, venues, client, site, refresh):
    add(client, plan, venues["estimated"], "2027-07-02")
    site.serve("/frostconf2027/", call_page("FrostConf 2027", "10 November 2027", held="9 December 2027"))
    refresh()
    assert dues(plan)[1] == ("FrostConf 2027", "2027-11-10")


def test_an_estimate_that_shifts_does_not_fall_back_to_the_last_meeting(call, client, curator):
    def meeting(number, month):
        return call(meeting_page(number, month).replace("2027", "2026"))

    meeting(60, 9)
    client.post("/plans/", {"record": meeting(61, 11).pk})
    meeting(59, 6)
    (step,) = steps_in(Plan.objects.get())
    assert (bool(step.chance.estimate), step.is_missed) == (True, False)


def test_the_current_step_is_where_the_paper_is_though_one_was_skipped(plan, venues, client, time_is):
    add(client, plan, venues["second"], "2027-04-11")
    add(client, plan, venues["estimated"], "2027-07-02")
    time_is(2027, 4, 9)
    client.force_login(plan.user)
    for state, current in (("submitted", 1), ("rejected", 2), ("accepted", 1)):
        mark(client, plan, 1, state)
        assert [each.is_current for each in steps_in(plan)].index(True) == current
    assert [each.is_needless for each in steps_in(plan)] == [True, False, True]


def test_a_provisional_date_and_a_removed_call_say_so(call, client, curator):
    record = call(call_page("IceConf 2027", "1 February 2027 (tentative)"))
    assert "provisional" in client.post("/plans/", {"record": record.pk}, follow=True).text
    client.post(f"/records/{record.pk}/remove/")
    assert ">removed<" in client.get(Plan.objects.get().get_absolute_url()).text


def reminded(time_is, *day):
    time_is(*day, 12)
    Notice.objects.all().delete()
    reminders.remind()
    return [reminders.reminded_day(notice) for notice in Notice.objects.all()]


def test_a_plan_reminds_of_its_own_round_only(call, client, curator, time_is):
    rounds = (
        "<tr><td>Paper deadline (first round)<td>5 March 2027<tr><td>Paper deadline (second round)<td>5 August 2027"
    )
    record = call(call_page().replace("<tr><td>Paper deadline<td>5 March 2027", rounds))
    client.post("/plans/", {"record": record.pk, "like": "maps"})
    plan = Plan.objects.get()
    add(client, plan, record, "2027-08-05")
    plan.steps.get(due="2027-03-05").delete()
    assert [reminded(time_is, 2027, 3, 1), reminded(time_is, 2027, 8, 1)] == [[], [date(2027, 8, 5)]]


def test_a_plan_reminds_until_the_paper_is_submitted(call, client, curator, time_is):
    record = call(call_page("Special Issue on Maps", held=None))
    client.post("/plans/", {"record": record.pk, "like": "maps"})
    assert reminded(time_is, 2027, 3, 1) == [date(2027, 3, 5)]
    Plan.objects.get().steps.update(state="submitted")
    assert reminded(time_is, 2027, 3, 2) == []


def test_the_list_has_own_plans_first_and_every_shared_one_on_some_page(client, curator, theme):
    other = User.objects.create_user("other")
    own = Plan.objects.create(user=curator, theme=theme, title="Mine")
    Plan.objects.create(user=other, theme=theme, title="Private")
    shared = Plan.objects.bulk_create(
        Plan(user=other, theme=theme, title=f"Theirs {number}", is_shared=True) for number in range(MAX_PLANS)
    )
    pages = [client.get(f"/plans/?page={number}") for number in (1, 2)]
    assert [plan for page in pages for plan, _ in page.context["plans"]] == [own, *shared[::-1]]
    assert 'rel="next"' in pages[0].text


def test_a_plan_is_followed_when_a_restore_has_given_all_themes_one_token(plan, venues, client, call, theme):
    add(client, plan, venues["estimated"], "2027-07-02")
    ThemeCounter.objects.update_or_create(theme=(other := open_theme("pots")), defaults={"revision": 10_000})
    ThemeCounter.objects.update(token=ThemeCounter.objects.get(theme=theme).token)
    follow_plans(other)
    announced = call(call_page("FrostConf 2027", "20 June 2027", held="9 December 2027", topics=ICE), "frost2027")
    assert plan.steps.filter(record=announced).exists()
