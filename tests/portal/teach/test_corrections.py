import pytest
from django.contrib.auth.models import User
from django.test import Client
from lxml import html

from attrdict.editing import save_edited
from attrdict.themes import open_theme
from portal.accounts.models import Notice
from portal.jobs.models import Job
from portal.jobs.queue import start_job
from portal.store.models import Correction, ThemeRules
from tests.support import call_page, stored_days

ODD = "<p>Curtain falls: 9 April"


@pytest.fixture
def correct(client, curator, work):
    def run(record, **data):
        response = client.post(
            f"/records/{record.pk}/correct/",
            {"attribute": "paper_deadline", "page": record.pages.first().pk} | data,
            follow=True,
        )
        work()
        return response

    return run


def test_a_pointed_date_takes_the_pages_year_and_survives_rebuilding_and_fetching(call, correct, theme, work, curator):
    record = call(call_page(extra=ODD), "m")
    correct(record, text="Curtain falls: 9 April", pointed="1")
    work(start_job(theme, Job.Kind.UPDATE, [], rebuild=True))
    call(call_page(extra=f"<p>New sponsors!</p>{ODD}"), "m")
    field = record.fields.get(attribute="paper_deadline")
    assert (field.text, str(field.value.start), field.beside.text, field.confidence) == (
        "9 April",
        "2027-04-09",
        "5 March 2027",
        1,
    )
    assert (Correction.objects.get().author, Notice.objects.count()) == (curator, 0)


def test_typing_marking_wrong_and_undoing(call, correct, client):
    record = call(call_page())
    correct(record, text="2027/3/9 17:00 JST")
    correct(record, wrong="1")
    assert stored_days(record) == []
    for expected in (["2027-03-09"], ["2027-03-05"]):
        client.post(f"/corrections/{Correction.objects.filter(undone_at=None).last().pk}/undo/")
        assert stored_days(record) == expected


def test_a_typed_date_that_cannot_be_read_is_refused(call, correct):
    assert "not a whole date" in correct(call(call_page()), text="next Friday").text
    assert not Correction.objects.exists()


def test_the_author_is_told_when_the_page_changes_under_a_correction(call, correct, client, curator):
    record = call(call_page(), "m")
    correct(record, text="9 March 2027")
    call(call_page(due="20 March 2027"), "m")
    assert Notice.objects.get(kind="overtaken").user == curator
    assert "the page has changed: 20 Mar 2027" in client.get("/").text
    client.post(f"/corrections/{Correction.objects.get().pk}/keep/")
    assert (stored_days(record), "the page has changed" in client.get("/").text) == (["2027-03-09"], False)


def test_an_unknown_label_is_offered_to_the_dictionary(call, correct, client, work):
    record, other = (call(call_page(name, due=None, extra=ODD)) for name in ("OneConf 2027", "TwoConf 2027"))
    assert "Add “Curtain falls” to the dictionary" in correct(record, text="9 April").text
    client.post(f"/corrections/{Correction.objects.get().pk}/name/")
    work()
    assert stored_days(other) == ["2027-04-09"]


def test_a_member_cannot_undo_anothers_correction_or_add_attributes(call, correct):
    record, member = call(call_page()), Client()
    correct(record, wrong="1")
    member.force_login(User.objects.create_user("member"))
    assert member.post(f"/corrections/{Correction.objects.get().pk}/undo/").status_code == 403
    assert member.post(f"/records/{record.pk}/correct/", {"new_title": "X", "text": "y"}).status_code == 403


def test_review_lists_doubtful_values_before_missing_ones_and_leaves_out_sure_ones(call, client, curator):
    call(call_page("Sure 2027"))
    call(call_page("Missing 2027", place=None))
    call(call_page("Doubtful 2027", due=None, extra="<p>Please submit your work by Monday 5 March 2027."))
    rows = client.get("/themes/cfp/review/").context["rows"]
    assert [row["record"].name for row in rows] == ["Doubtful 2027", "Missing 2027"]


@pytest.mark.parametrize("on_page", ["11 May 2027", "28 April - 1 May 2027 AoE"])
def test_what_is_typed_is_what_is_stored(call, correct, on_page):
    record = call(call_page(extra=f"<p>Curtain falls: {on_page}"))
    correct(record, text="1 May 2027")
    field = record.fields.get(attribute="paper_deadline")
    assert (field.text, str(field.value.start), field.value.end, field.value.zone) == (
        "1 May 2027",
        "2027-05-01",
        None,
        None,
    )


def test_a_click_takes_the_date_under_it_and_no_date_is_guessed(call, correct):
    line = "Curtain rises 2 April 2027, and falls 9 April 2027"
    record = call(call_page(extra=f"<p>{line}"))
    assert "several dates" in correct(record, text=line, pointed="1").text
    for at, day in ((35, "2027-04-09"), (14, "2027-04-02")):
        correct(record, text=line, pointed="1", at=at)
        assert stored_days(record) == [day]


def test_a_double_click_stores_one(call, correct):
    record = call(call_page())
    for data in ({"text": "9 March 2027"}, {"wrong": "1"}):
        correct(record, **data)
        correct(record, **data)
    assert Correction.objects.count() == 2


def test_a_later_change_is_told_after_keep_mine(call, correct, client):
    record = call(call_page(), "m")
    correct(record, text="9 March 2027")
    for due in ("20 March 2027", "27 March 2027"):
        call(call_page(due=due), "m")
        client.post(f"/corrections/{Correction.objects.get().pk}/keep/")
    assert Notice.objects.filter(kind="overtaken").count() == 2


@pytest.mark.parametrize("answer", ["wrong", "right"])
def test_an_answered_blank_leaves_review(call, correct, client, answer):
    correct(call(call_page(place=None)), attribute="venue", **{answer: "blank"})
    assert client.get("/themes/cfp/review/").context["rows"] == []


def test_a_date_that_is_yet_to_be_announced_can_be_confirmed_in_review(call, correct, client):
    record = call(call_page(due="TBA"))
    [seen] = html.fromstring(client.get("/themes/cfp/review/").text).xpath("//button[@name='right']/@value")
    assert "Confirmed." in correct(record, right=seen).text


def test_a_confirmed_value_leaves_review_and_still_follows_its_page(call, correct, client):
    record = call(call_page(due=None, extra="<p>Please submit your work by Monday 5 March 2027."), "m")
    assert "This is right" in client.get("/themes/cfp/review/").text
    correct(record, right=record.fields.get(attribute="paper_deadline").digest)
    assert client.get("/themes/cfp/review/").context["rows"] == []
    call(call_page(due=None, extra="<p>Please submit your work by 12 March 2027."), "m")
    assert stored_days(record) == ["2027-03-12"]


def test_a_members_word_against_a_curators_is_a_proposal(call, correct, client, curator):
    record, member = call(call_page()), Client()
    correct(record, text="9 March 2027")
    member.force_login(User.objects.create_user("member"))
    for _ in range(2):
        member.post(f"/records/{record.pk}/correct/", {"attribute": "paper_deadline", "wrong": "1"})
    proposal = Correction.objects.get(is_proposal=True)
    assert (stored_days(record), Notice.objects.get(kind="proposal").user) == (["2027-03-09"], curator)
    assert "Proposals" in client.get("/themes/cfp/review/").text
    assert member.post(f"/corrections/{proposal.pk}/accept/").status_code == 403
    client.post(f"/corrections/{proposal.pk}/accept/")
    assert stored_days(record) == []


def test_a_correction_follows_a_change_of_kind_and_comes_back(call, correct, client, theme, work):
    record, attribute = call(call_page()), theme.attributes.get(key="notification")
    correct(record, attribute="notification", text="9 April 2027 in Oslo, Norway")
    for kind, value in (("place", "Place"), ("text", "NoneType"), ("date", "DateValue")):
        attribute.kind = kind
        save_edited(attribute)
        work()
        assert type(record.fields.get(attribute="notification").value).__name__ == value
        assert client.get(f"/pages/{record.pk}/notification/").status_code == 200


def test_a_merged_attributes_correction_does_not_replace_the_survivors_value(call, correct, theme, work):
    record = call(call_page(extra="<p>Curtain falls: 9 April 2027"))
    correct(record, attribute="", new_title="Interval", kind="date", text="1 February 2027")
    merged = theme.attributes.get(key="interval")
    merged.merged_into = theme.attributes.get(key="paper_deadline")
    save_edited(merged)
    work()
    assert stored_days(record) == ["2027-03-05"]


def rounds(spring="5 March 2027"):
    return call_page(
        due=None, extra=f"<p>Paper deadline (Spring cycle): {spring}<p>Paper deadline (Fall cycle): 20 July 2027"
    )


def test_with_no_round_named_the_nearest_is_corrected_and_none_is_guessed(call, correct):
    record = call(rounds())
    correct(record, text="22 July 2027")
    assert "several rounds" in correct(record, wrong="1").text
    assert stored_days(record) == ["2027-03-05", "2027-07-22"]


@pytest.mark.parametrize("spring", ["5 March 2027", "6 March 2027"])
def test_a_correction_stays_with_its_value_when_the_page_names_its_rounds(call, correct, spring):
    record = call(call_page(), "m")
    correct(record, text="6 March 2027")
    call(rounds(spring), "m")
    assert stored_days(record) == ["2027-03-06", "2027-07-20"]


def test_each_change_under_an_unanswered_correction_is_told_once(call, correct):
    correct(call(call_page(), "m"), text="9 March 2027")
    for number, due in enumerate(("20 March 2027", "27 March 2027", "27 March 2027")):
        call(call_page(due=due, extra=f"<!-- {number} -->"), "m")
    assert Notice.objects.filter(kind="overtaken").count() == 2


def test_a_value_that_is_only_read_differently_overtakes_nothing(call, correct, theme, work):
    record = call(call_page(), "m")
    correct(record, attribute="event_dates", text="18 May 2027")
    attribute = theme.attributes.get(key="event_dates")
    attribute.kind = "place"
    save_edited(attribute)
    work()
    call(call_page(due="12 March 2027"), "m")
    assert (stored_days(record), Notice.objects.filter(kind="overtaken").count()) == (["2027-03-12"], 0)


def shop(site, collect, pages):
    theme = open_theme("shop")
    collect(*(site.serve(f"/shop/{n}.html", page) for n, page in enumerate(pages)), into=theme)
    return theme, list(theme.records.order_by("source"))


def test_corrections_teach_the_other_pages_and_undoing_unteaches(site, collect, correct, client, work):
    makers = ["Aspen Works", "Birch Tools", "Cedar Forge", "Dogwood Mill", "Elm Foundry"]
    _theme, records = shop(
        site, collect, (f"<h1>Kettle {n}</h1><p>Sturdy<p class=m>{maker}<p>In stock" for n, maker in enumerate(makers))
    )
    for record, maker, key in zip(records, makers, ["", "maker", "maker"], strict=False):
        correct(record, attribute=key, new_title="Maker", text=maker)
    field = records[4].fields.get(attribute="maker")
    assert (field.text, field.origin, 0.6 < field.confidence < 1) == ("Elm Foundry", "learner", True)
    for correction in Correction.objects.all():
        client.post(f"/corrections/{correction.pk}/undo/")
    work()
    assert not records[4].fields.filter(attribute="maker").exists()


def test_a_model_that_fails_on_held_out_pages_is_not_used(site, collect, correct):
    theme, records = shop(
        site, collect, (f"<p class=a>Left {n}<p class=b>Right {n}<p class=c>Top {n}" for n in range(4))
    )
    for n, side in enumerate(["Left", "Right", "Top"]):
        correct(records[n], attribute="side" if n else "", new_title="Side", text=f"{side} {n}")
    assert ThemeRules.objects.get(theme=theme).learner is None
