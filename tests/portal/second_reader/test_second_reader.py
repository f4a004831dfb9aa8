import json
import time
import zipfile

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.core.files.uploadedfile import SimpleUploadedFile

from attrdict.editing import save_edited
from attrdict.models import Attribute
from attrdict.themes import open_theme
from portal.accounts.models import Notice
from portal.core import environment
from portal.core.codes import Problem
from portal.jobs.models import Job
from portal.jobs.queue import start_job
from portal.second_reader import client as exchange
from portal.second_reader import jobs, weighing
from portal.second_reader.models import Answer, Budget, Reader, Suggestion
from portal.store.backups import write_backup
from portal.store.models import Snapshot
from tests.support import call_page, stored_days, teapot_page

PROSE = "<p>The curtain falls on 9 April, friends."
PAGE = "/themes/cfp/reader/"


def untimed(name="MapConf 2027", extra=""):
    """A call whose deadline the portal does not find."""
    return call_page(name, due=None, extra=PROSE + extra)


def deadline(record):
    return record.fields.get(attribute="paper_deadline")


def confirm(client, record):
    client.post(f"/records/{record.pk}/correct/", {"attribute": "paper_deadline", "right": deadline(record).digest})
    assert not deadline(record).is_doubtful


def earn_trust(model, call, count=8):
    for column, words in (("paper_deadline", "5 March 2027"), ("event_dates", "14-16 October 2027"), ("venue", "Kobe")):
        model.point(column, words)
    model.point("topics", "Maps", last_words="Atlases")
    return [
        call(call_page(f"{name}Conf 2027"))
        for name in ["Ant", "Bee", "Cat", "Doe", "Elk", "Fox", "Gnu", "Hen", "Ibis", "Jay"][:count]
    ]


def test_it_is_off_until_it_is_set(call, server, client, curator):
    assert stored_days(call(untimed())) == []
    assert not Job.objects.filter(kind="read").exists() and not Reader.objects.exists()
    assert "nothing is sent anywhere" in client.get(PAGE).text


def test_it_fills_a_blank_with_the_pages_words_and_year(model, call, client, curator):
    model.point("paper_deadline", "9 April", "The curtain falls")
    record = call(untimed())
    field = deadline(record)
    assert (str(field.value.start), field.text, field.origin, field.is_doubtful) == (
        "2027-04-09",
        "9 April",
        "quote",
        True,
    )
    assert "found by the second reader" in client.get(record.get_absolute_url()).text
    assert "Compare by: Paper deadline" in client.get(f"/frames/{field.page_id}/").text
    (request,) = model.requests
    assert (request["model"], request["response_format"]["type"]) == ("small", "json_schema")
    assert "tools" not in request and model.keys == ["Bearer sk-not-a-real-key"]


def test_a_reader_that_invents_changes_nothing(call, connect, server):
    records = [call(untimed()), call(call_page("GeoDays 2027"))]
    before = [list(each.fields.values_list("attribute", "text", "confidence")) for each in records]
    for column, words in (
        ("paper_deadline", "1 June 2027"),
        ("venue", "Lima"),
        ("topics", "Soil"),
        ("no_such", "Maps"),
    ):
        server.point(column, words, cue="")
    connect()
    assert len(server.requests) == 2
    assert [list(each.fields.values_list("attribute", "text", "confidence")) for each in records] == before


def test_a_reader_that_points_at_the_wrong_words_loses_its_say(model, call, theme):
    model.point("paper_deadline", "14-16 October 2027")
    model.point("event_dates", "5 March 2027")
    model.point("notification", "9 April")
    records = [call(call_page(f"{name} 2027", extra=PROSE)) for name in ("MapConf", "GeoDays")]
    assert Reader.of(theme).say == 0
    assert [(stored_days(each), deadline(each).is_doubtful) for each in records] == [(["2027-03-05"], False)] * 2
    assert not records[0].fields.filter(attribute="notification").exists()


def test_a_trusted_reader_is_unmarked_until_people_overrule_it(model, call, theme, client, curator, work):
    earn_trust(model, call)
    model.point("paper_deadline", "9 April")
    kept, *corrected = (
        call(untimed(f"{name} 2027")) for name in ("MapConf", "GeoDays", "SoilMeet", "IceFair", "Tides")
    )
    assert not deadline(kept).is_doubtful
    for record in corrected:
        client.post(f"/records/{record.pk}/correct/", {"attribute": "paper_deadline", "text": "2 April 2027"})
    jobs.follow_all()
    work()
    assert stored_days(corrected[0]) == ["2027-04-02"] and deadline(kept).is_doubtful
    assert "they overruled 4 of its 16 values" in client.get(PAGE).text


def test_agreement_lifts_a_doubt_and_disagreement_raises_one(call, connect, server, client, curator):
    agreed, disputed = (call(call_page(f"{name} 2027", extra=PROSE)) for name in ("MapConf", "GeoDays"))
    for page in (agreed.pages.get(), disputed.pages.get()):
        next(each for each in page.found if each.attribute == "paper_deadline").confidence = 0.85
        page.save()
    server.point("paper_deadline", "5 March 2027", cue="MapConf")
    server.point("paper_deadline", "9 April", cue="GeoDays")
    connect()
    assert not deadline(agreed).is_doubtful
    assert (stored_days(disputed), deadline(disputed).is_doubtful) == (["2027-03-05"], True)
    assert "the second reader reads" in client.get(disputed.get_absolute_url()).text


def test_a_struck_date_that_it_points_at_gives_the_present_one(model, call):
    model.point("paper_deadline", "~~9 April~~")
    record = call(call_page(due=None, extra="<p>The curtain falls on <s>9 April</s> 20 April, friends."))
    assert stored_days(record) == ["2027-04-20"]


def test_checks_and_rebuilds_ask_nothing_again(model, call, site, refresh, work, theme):
    model.point("paper_deadline", "9 April")
    record = call(untimed(extra="<p>Visitors: 41<footer>Monday</footer>"), "m")
    refresh()
    site.serve("/m/", untimed(extra="<p>Visitors: 1042<footer>Tuesday</footer>"))
    refresh()
    work(start_job(theme, Job.Kind.UPDATE, [], rebuild=True))
    assert (len(model.requests), stored_days(record), Snapshot.objects.count()) == (1, ["2027-04-09"], 1)
    assert not deadline(record).is_kept and not record.changes.exists()


@pytest.mark.parametrize("is_confirmed", [False, True])
def test_a_change_that_only_it_can_read_is_told_as_an_extension(
    model, call, site, refresh, client, curator, is_confirmed
):
    model.point("paper_deadline", "9 April")
    model.point("paper_deadline", "23 April")
    record = call(untimed(), "m")
    if is_confirmed:
        confirm(client, record)
    client.post(f"/records/{record.pk}/star/", {"starred": "yes"})
    site.serve("/m/", untimed().replace("9 April", "23 April"))
    refresh()
    assert (stored_days(record), Notice.objects.count()) == (["2027-04-23"], 1)
    assert "extended from" in client.get("/watching/").text


def test_its_first_reading_of_old_pages_tells_nobody(call, connect, server, client, curator):
    records = [call(untimed(f"{name} 2027")) for name in ("MapConf", "GeoDays")]
    client.post(f"/records/{records[0].pk}/star/", {"starred": "yes"})
    client.post("/watching/save/", {"path": "/themes/cfp/", "query": "due=90", "name": "Soon"})
    server.point("paper_deadline", "9 April")
    connect()
    assert [stored_days(each) for each in records] == [["2027-04-09"]] * 2
    assert not Notice.objects.exists()
    assert Notice.objects.filter(record=call(untimed("Tides 2027"))).count() == 1


def test_open_and_doubtful_calls_go_first_within_the_budget(call, connect, server, time_is, client, curator):
    call(untimed("Doubtful 2027"))
    call(call_page("Open 2027"))
    call(call_page("Closed 2027", "5 January 2027"))
    Budget.objects.create(pk=1, daily_tokens=1500)
    connect()
    assert [page.split()[0] for page in server.pages] == ["Doubtful", "Open"]
    assert "Tokens today: 2,000" in client.get(PAGE).text
    time_is(2027, 1, 11, 12)
    assert len(connect().pages) == 3


@pytest.mark.parametrize(("name", "sent"), [("small", 1), ("large-cloud", 0)])
def test_private_documents_stay_on_this_machine_unless_allowed(connect, theme, client, curator, work, name, sent):
    model = connect(name)
    mail = b"IceConf 2027\n\nPaper deadline: 3 May 2027\nVenue: Oslo, Norway"
    client.post("/add/", {"files": SimpleUploadedFile("mail.txt", mail)})
    work()
    for action in ("suggest", "try"):
        client.post(f"{PAGE}do/", {"do": action, "record": theme.records.get().pk}) if not sent else None
    work()
    assert len(model.requests) == sent
    client.post(PAGE, {"daily_tokens": 5000, "may_see_private": "on"})
    assert len(connect(name).requests) == 1
    # The consent was for that model.
    assert not connect("other-cloud").requests[1:] and not Reader.of(theme).may_see_private


def test_only_a_curator_sees_its_page(client, theme):
    client.force_login(User.objects.create_user("aiko"))
    assert {client.get(PAGE).status_code, client.post(f"{PAGE}do/", {"do": "forget"}).status_code} == {403}


@pytest.mark.parametrize(
    ("failure", "code"),
    [
        ((401, {}, '{"error": {"message": "Incorrect API key: sk-not-a-real-key"}}'), Problem.READER_KEY),
        ((500, {}, "failed with sk-not-a-real-key"), Problem.READER_ERROR),
        ((400, {}, '{"error": {"message": "Invalid schema for response_format"}}'), Problem.READER_SCHEMA),
        ((429, {"Retry-After": 7200}, ""), Problem.READER_BUSY),
        ((429, {}, '{"error": {"code": "insufficient_quota"}}'), Problem.READER_ERROR),
        ((307, {"Location": "/elsewhere"}, ""), Problem.READER_ERROR),
        ((200, {}, "<h1>Hello</h1>"), Problem.NOT_A_READER),
        (lambda: time.sleep(1.5), Problem.FETCH_TIMEOUT),
    ],
)
def test_a_servers_failure_ends_in_a_rest_and_loses_nothing(
    model, call, connect, theme, client, curator, time_is, monkeypatch, tmp_path, caplog, failure, code
):
    monkeypatch.setattr(exchange, "SECONDS", 1 if callable(failure) else 30)
    caplog.set_level("INFO", "portal")
    model.failures.append(failure)
    model.point("paper_deadline", "9 April")
    record = call(untimed())
    assert (Reader.of(theme).problem.code, len(connect().requests)) == (code, 1)
    write_backup(tmp_path / "all.zip")
    with zipfile.ZipFile(tmp_path / "all.zip") as backup:
        stored = b"".join(map(backup.read, backup.namelist())).decode()
    assert "sk-not" not in stored + client.get(PAGE).text + caplog.text
    monkeypatch.setattr(exchange, "SECONDS", 30)
    time_is(2027, 1, 10, 15)
    connect()
    assert (stored_days(record), Reader.of(theme).problem) == (["2027-04-09"], None)


def test_a_short_wait_and_a_refused_option_are_met_at_once(model, call):
    refused = "Unsupported parameter: 'max_tokens' is not supported with this model."
    model.failures += [(429, {"Retry-After": 1}, ""), (400, {}, json.dumps({"error": {"message": refused}}))]
    model.point("paper_deadline", "9 April")
    assert stored_days(call(untimed())) == ["2027-04-09"]
    assert ["max_tokens" in request for request in model.requests] == [True, True, False]


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (('{"values": [{"col', "length", 900, 3000), Problem.READER_CUT),
        ((None,), Problem.READER_NO_ANSWER),
        (("Sure! Here you are.",), Problem.READER_NO_ANSWER),
        (({"deadline": "9 April"},), Problem.READER_NO_ANSWER),
    ],
)
def test_a_bad_answer_fails_its_page_alone_until_a_retry(model, call, connect, client, curator, work, reply, code):
    model.failures.append(model.reply(*reply))
    model.point("paper_deadline", "9 April")
    first, second = call(untimed()), call(untimed("GeoDays 2027"))
    assert (stored_days(first), stored_days(second), len(connect().requests)) == ([], ["2027-04-09"], 2)
    assert Answer.objects.exclude(problem=None).get().problem.code == code
    client.post(f"{PAGE}do/", {"do": "retry"})
    work()
    assert (stored_days(first), len(model.requests)) == (["2027-04-09"], 3)


def test_the_whole_items_of_a_cut_reply_are_used(model, call):
    whole = json.dumps({"column": "paper_deadline", "label": "", "words": "9 April", "last_words": ""})
    model.failures.append(model.reply(f'{{"values": [{whole}, {{"column": "ven', "length", 900, 3000))
    assert stored_days(call(untimed())) == ["2027-04-09"]
    assert (Answer.objects.get().problem.code, Answer.objects.get().absent) == (Problem.READER_CUT, [])


@pytest.mark.parametrize("is_silent", [False, True])
def test_a_page_longer_than_the_context_is_read_in_parts(model, call, is_silent):
    refusal = 400, {}, '{"error": {"type": "exceed_context_size_error", "message": "exceeds the context size"}}'
    model.failures.append(model.reply({"values": []}, read=2050) if is_silent else refusal)
    model.point("paper_deadline", "9 April")
    record = call(call_page(due=None, extra="<p>Maps are fine things to look at." * 600 + PROSE))
    assert (stored_days(record), len(model.requests)) == (["2027-04-09"], 3)
    assert "".join(model.pages[1:]) == model.pages[0]


def test_deleting_its_answers_restores_the_portals_own_values(model, call, connect, client, curator):
    model.point("paper_deadline", "9 April")
    record = call(untimed())
    client.post(f"{PAGE}do/", {"do": "forget"})
    assert (len(connect().requests), stored_days(record)) == (1, [])


def test_suggested_columns_wait_for_a_curator(model, call, connect, client, curator, work):
    pots = open_theme("pots")
    records = [call(f"{teapot_page(number)}<p>It holds about 800 ml of tea.", into=pots) for number in range(6)]
    pots.attributes.update(merged_into=None, maybe_same=None)
    facts = [{"title": "Volume", "kind": "text", "words": "800 ml"}, {"title": "Age", "kind": "text", "words": "old"}]
    model.answer = {"facts": facts, "same": [{"kept": "glaze", "other": "glaze"}, {"kept": "no", "other": "glaze"}]}
    client.post("/themes/pots/reader/do/", {"do": "suggest"})
    work()
    suggestion = Suggestion.objects.get()
    assert suggestion.title == "Volume" and not pots.attributes.filter(key="volume").exists()
    model.answer = None
    model.point("volume", "800 ml")
    for _ in range(2):
        client.post(f"/themes/pots/reader/{suggestion.pk}/")
    connect()
    assert {each.fields.get(attribute="volume").text for each in records} == {"800 ml"}


@pytest.mark.parametrize(
    "address", ["127.0.0.1:11434", "https://me:sk-1@a.example/v1", "https://a.example/v1?key=sk-1"]
)
def test_a_bad_address_is_refused_without_being_repeated(monkeypatch, address):
    monkeypatch.setenv("MYPORTAL_READER_URL", address)
    with pytest.raises(ImproperlyConfigured, match="must look like") as error:
        environment.second_reader()
    assert "sk-1" not in str(error.value)


def test_collect_returns_when_it_is_done(portal, server, tmp_path):
    portal.environment |= {"MYPORTAL_READER_URL": f"{server.url}/", "HTTP_PROXY": "http://127.0.0.1:9"}
    server.point("paper_deadline", "9 April")
    (tmp_path / "call.html").write_text(untimed())
    portal.run("collect", tmp_path / "call.html")
    assert len(server.requests) == 1
    assert "2027-04-09" in portal.run("extract").stdout


@pytest.fixture
def trusted(model, call, work):
    call(call_page("Seed 2027", place="Oslo, Norway"))
    Answer.objects.update(agreed=400, missed=0)
    jobs.follow_all()
    work()
    return model


@pytest.mark.parametrize(
    ("column", "words", "extra"),
    [
        ("notification", "9 April 2027, or else 20 May 2027", "<p>Curtains: 9 April 2027, or else 20 May 2027"),
        ("student_fee", "500 USD", "<p>Youngsters hand over 1,500 USD."),
    ],
)
def test_two_dates_or_a_piece_of_a_number_are_no_value(trusted, call, column, words, extra):
    trusted.point(column, words)
    assert not call(call_page(extra=extra)).fields.filter(attribute=column).exists()


@pytest.mark.parametrize("items", [["Maps"], ["Maps", "Routes", "Atlases"]])
def test_items_of_a_list_leave_the_whole_list(trusted, call, items):
    for item in items:
        trusted.point("topics", item, "Topics")
    assert call(call_page()).fields.get(attribute="topics").text == "Maps\nRoutes\nAtlases"


def test_its_silence_never_takes_a_sure_value_away(trusted, call):
    assert not deadline(call(call_page())).is_doubtful
    trusted.point("venue", "Kobe")
    assert stored_days(call(call_page("GeoDays 2027"))) == ["2027-03-05"]


def test_a_confirmed_value_outlasts_its_answers_and_their_going_tells_nobody(model, call, client, curator, work):
    model.point("paper_deadline", "9 April")
    confirmed, starred = call(untimed()), call(untimed("GeoDays 2027"))
    confirm(client, confirmed)
    client.post(f"/records/{starred.pk}/star/", {"starred": "yes"})
    assert "Pages read: 2." in client.get(PAGE).text
    client.post(f"{PAGE}do/", {"do": "forget"})
    work()
    assert (stored_days(confirmed), stored_days(starred), [*Notice.objects.values()]) == (["2027-04-09"], [], [])


def test_a_value_whose_words_change_is_doubtful_until_it_is_read_again(trusted, call, site, refresh, connect):
    page = call_page(extra="<p>Youngsters hand over 300 USD.<p>Dinner is 300 USD.")
    trusted.point("student_fee", "300 USD", cue="over 300")
    trusted.point("student_fee", "450 USD")
    fees = call(page, "m").fields.filter(attribute="student_fee")
    Budget.objects.update(daily_tokens=0)
    site.serve("/m/", page.replace("over 300", "over 450"))
    refresh()
    assert (fees.get().text, fees.get().is_doubtful) == ("300 USD", True)
    Budget.objects.update(daily_tokens=10**6)
    connect()
    assert (fees.get().text, fees.get().is_doubtful) == ("450 USD", False)


def test_a_copy_that_was_set_aside_does_not_hide_a_later_change(model, call, site, refresh, client, curator, work):
    for day in ("9 April", "23 April", "30 April"):
        model.point("paper_deadline", day)
    record = call(untimed(), "m")
    first = Snapshot.objects.get()
    site.serve("/m/", untimed().replace("9 April", "23 April"))
    refresh()
    client.post(f"/copies/{first.pk}/use/")
    work()
    refresh()
    assert stored_days(record) == ["2027-04-09"]
    site.serve("/m/", untimed().replace("9 April", "30 April"))
    refresh()
    assert stored_days(record) == ["2027-04-30"]


def test_a_fault_of_ours_is_not_tried_again_at_once(model, call, connect, monkeypatch):
    monkeypatch.setattr(weighing, "compared", lambda *_: 1 / 0)
    call(untimed())
    assert len(connect().requests) == 1


def test_a_page_that_the_server_always_refuses_is_given_up(model, call, connect, time_is):
    model.failures += [(400, {}, "content_filter")] * 5
    call(untimed())
    for hour in (13, 14, 15):
        time_is(2027, 1, 10, hour)
        connect()
    assert len(model.requests) == 2


def test_reading_again_drops_what_it_said_of_an_earlier_copy(model, call, site, refresh, client, curator, work):
    model.point("notification", "9 April")
    record = call(call_page(extra=PROSE), "m")
    site.serve("/m/", call_page(due="12 March 2027", extra=PROSE))
    refresh()
    assert record.fields.filter(attribute="notification").exists()
    model.quotes.clear()
    client.post(f"{PAGE}do/", {"do": "again"})
    work()
    assert (stored_days(record), record.fields.filter(attribute="notification").exists()) == (["2027-03-12"], False)


def test_its_quotes_follow_a_change_of_kind_without_a_request(model, call, theme, work):
    save_edited(curtain := Attribute(theme=theme, title="Last night", kind="text"))
    model.point(curtain.key, "9 April")
    fields = call(untimed()).fields.filter(attribute=curtain.key)
    assert (fields.get().text, fields.get().value) == ("9 April", None)
    curtain.kind = "date"
    save_edited(curtain)
    work()
    assert (str(fields.get().value.start), len(model.requests)) == ("2027-04-09", 1)


def test_a_server_that_stays_busy_gets_a_whole_rest(model, call, connect, time_is):
    model.failures += [(429, {"Retry-After": 0}, "")] * 20
    call(untimed())
    asked = len(model.requests)
    time_is(2027, 1, 10, 12, 5)
    assert len(connect().requests) == asked < 6


@pytest.mark.parametrize("rival", ["<p>Please send your work by 20 March 2027.", "<p>Paper deadline: TBA"])
def test_a_confirmed_quote_gives_way_only_to_a_change_of_the_page(trusted, call, client, curator, work, rival):
    trusted.point("paper_deadline", "9 April")
    record = call(untimed(extra=rival), "m")
    confirm(client, record)
    client.post(f"{PAGE}do/", {"do": "forget"})
    work()
    call(untimed(extra=f"{rival}<p>Notification: 1 June 2027"), "m")
    assert (stored_days(record), deadline(record).is_doubtful) == (["2027-04-09"], False)
    call(untimed(extra="<p>Paper deadline: 23 April 2027"), "m")
    assert stored_days(record) == ["2027-04-23"]
