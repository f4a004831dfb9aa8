"""What a record says after its mails and pages have come, in any order."""

from email.message import EmailMessage
from itertools import permutations

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile

from portal.accounts.models import Star
from portal.collect.intake.sources import argument_tasks
from portal.jobs.models import Job
from portal.jobs.queue import start_job
from portal.jobs.runner import run_job
from portal.store.models import Change, Record
from portal.store.wording import change_in_words
from tests.support import call_page, home_page, problem_of, stored_days

CALL = """MapConf 2027: Call for Papers
14-16 October 2027, Kobe, Japan

Abstract deadline: 26 February 2027
Paper deadline: 5 March 2027
Notification: 5 June 2027
"""
CALL_JA = """第12回 地図研究会

開催日：2027年5月20日（木）
会場：金沢市
発表申込締切：2027年3月5日（金）
"""
QUOTED = "\n\nOn 1 Dec 2026, at 09:00, The chair wrote:\n" + "".join(f"> {line}\n" for line in CALL.splitlines())


def mail(day, subject, body):
    message = EmailMessage()
    message["From"], message["Subject"] = "chair@maps.example", subject
    message["Date"] = f"{day} Dec 2026 09:00:00 +0000"
    message.set_content(body)
    return message.as_bytes()


FIRST = mail(1, "CFP: MapConf 2027", CALL)
REMINDER = mail(8, "Reminder: MapConf 2027", CALL)


@pytest.fixture
def give(theme, client, curator, work):
    def run(*bodies, name="mail.eml", url="", may_fail=False):
        for body in bodies:
            client.post("/add/", {"files": SimpleUploadedFile(name, body), "urls": url})
            job = work(Job.objects.first())
            assert may_fail or problem_of(job) == ""
        return job

    return run


def told(record):
    return [change_in_words(change) for change in record.changes.filter(attribute="paper_deadline")]


@pytest.mark.parametrize(
    ("body", "day"),
    [
        ("The paper deadline of MapConf 2027 has been extended to 19 March.", "03-19"),
        ("The paper deadline has moved from 5 March to 12 March 2027.", "03-12"),
        ("Sorry: the paper deadline is 1 March 2027, not 5 March.", "03-01"),
        (f"Good news: the deadline is extended to 19 March 2027.{QUOTED}", "03-19"),
        (f"We agreed to give authors until 19 March to send their papers.{QUOTED}", "03-19"),
        (f"We will be glad to receive papers until 19 March 2027.{QUOTED}", "03-19"),
        ("The paper deadline has been brought forward from 5 March to 1 March 2027.", "03-01"),
        (f"The hotel's offer has been extended to 19 March 2027.{QUOTED}", "03-05"),
        ("We must bring the paper deadline forward.\n\nOld: 5 March 2027\nNew: 1 March 2027", "03-01"),
        ("論文締切を次のとおり繰り上げます。\n\n変更前：2027年3月5日\n変更後：2027年3月1日", "03-01"),
        ("Could you ask whether the paper deadline can be extended to 19 March 2027?", "03-05"),
        ("The hotel booking deadline has been extended to 19 March 2027.", "03-05"),
        (f"Please send me your drafts.\n\nDeadline: 20 February 2027{QUOTED}", "03-05"),
        (f"There will be no extension to 19 March 2027, whatever you have heard.{QUOTED}", "03-05"),
        (f"Shall we send something? I need your drafts by 20 February 2027.{QUOTED}", "03-05"),
    ],
)
def test_the_latest_news_wins_whenever_it_arrives(give, theme, body, day):
    news = mail(15, "MapConf 2027: please note", body)
    for order in [(FIRST, news, REMINDER), (news, REMINDER, FIRST)]:
        theme.records.all().delete()
        give(*order, may_fail="hotel booking" in body or "?" in body)
        record = theme.records.get()
        assert (stored_days(record), stored_days(record, "abstract_deadline")) == ([f"2027-{day}"], ["2027-02-26"])
        assert not record.fields.get(attribute="paper_deadline").is_doubtful


def test_the_order_of_arrival_changes_no_field(give, theme):
    mails = [
        FIRST,
        mail(10, "MapConf 2027: extension", "The paper deadline is extended to 19 March 2027."),
        mail(20, "MapConf 2027: correction", "The paper deadline has been brought forward to 12 March 2027."),
    ]
    results = set()
    for order in permutations(mails):
        theme.records.all().delete()
        give(*order)
        record = theme.records.get()
        results.add((record.name, *sorted((f.attribute, f.text, f.confidence) for f in record.fields.all())))
    assert (len(results), stored_days(record)) == (1, ["2027-03-12"])


@pytest.mark.parametrize(
    "subject",
    ["【締切延長】第12回 地図研究会のお知らせ", "Re: [maps:104] 第12回 地図研究会 発表申込締切の延長について"],
)
def test_the_words_of_a_message_make_no_second_record(give, theme, subject):
    give(mail(1, "第12回 地図研究会 発表募集", CALL_JA), mail(9, subject, "締切を3月19日（金）まで延長します。"))
    record = theme.records.get()
    assert (record.name, stored_days(record, "abstract_deadline")) == ("第12回 地図研究会", ["2027-03-19"])


@pytest.mark.parametrize(
    "note",
    [
        "We are sorry to say that MapConf 2027 has been cancelled.",
        "先日お知らせした上記の会議ですが、準備が整わず、開催を中止することとなりました。",
    ],
)
def test_a_note_with_no_date_cancels_its_call(give, theme, note):
    give(FIRST, mail(9, "MapConf 2027", note), REMINDER)
    assert (theme.records.get().called_off, stored_days(theme.records.get())) == ("cancelled", ["2027-03-05"])


def test_a_cancelled_banquet_cancels_no_call(give, theme):
    give(
        FIRST, mail(9, "MapConf 2027 banquet cancelled", "The MapConf 2027 banquet has been cancelled."), may_fail=True
    )
    assert theme.records.get().called_off == ""


def test_a_colleagues_earlier_deadline_is_not_the_calls(give, theme):
    give(FIRST, mail(9, "Fwd: MapConf 2027", "Students, send me your drafts.\n\nDeadline: 1 March 2027"))
    assert stored_days(theme.records.get()) == ["2027-03-05"]


def test_two_meetings_may_share_an_acronym_and_a_town(give, listed):
    for name, month in [("Map Science Conference", "October"), ("Marine Soil Congress", "November")]:
        text = CALL.replace("MapConf 2027: Call for Papers", f"MSC 2027: {name}").replace("October", month)
        give(
            mail(
                1,
                f"MSC 2027: {name}",
                text.replace("5 March", "2 April").replace("26 F", "19 F") if month == "October" else text,
            )
        )
    assert len(listed()) == 2


def test_mails_in_one_folder_are_judged_as_dropped_ones_are(theme, tmp_path):
    for number, (due, held) in enumerate([("5 March", "14-16 October"), ("2 April", "3-5 November")], 1):
        text = f"MapConf 2027\n\nConference dates: {held} 2027\nPaper deadline: {due} 2027\n"
        (tmp_path / f"{number}.eml").write_bytes(mail(number, "MapConf 2027", text))
    run_job(start_job(theme, Job.Kind.COLLECT, argument_tasks([str(tmp_path)])))
    first, second = theme.records.order_by("pk")
    assert second.maybe_same == first


def test_a_mail_with_two_calls_gives_two_records(give, listed):
    other = "GeoDays 2027: Call for Papers\n1-2 July 2027, Lisbon, Portugal\n\nPaper deadline: 9 April 2027\n"
    for _ in range(2):
        give(mail(1, "Two calls", f"Two calls from our friends.\n\n1) {CALL}\n2) {other}"))
    assert listed() == {"MapConf 2027": ["2027-03-05"], "GeoDays 2027": ["2027-04-09"]}


def test_sister_workshops_stay_two(give, listed):
    names = [f"MapConf 2027 Workshop on {theme}" for theme in ("Deep Learning for Charts", "Deep Learning for Sound")]
    give(*(mail(1, name, CALL.replace("MapConf 2027", name)) for name in names))
    assert set(listed()) == set(names)


def test_a_sheet_that_is_sent_again_under_a_copys_name_edits_its_records(give, client, work, listed):
    for name, day in [("calls.csv", "02"), ("calls (1).csv", "09")]:
        sheet = f"Name,Paper deadline\nTides 2027,2027-04-{day}\nPorts 2027,2027-05-02"
        task = give(sheet.encode(), name=name).tasks.first()
        client.post(f"/tasks/{task.pk}/confirm/")
        work()
    assert listed() == {"Tides 2027": ["2027-04-09"], "Ports 2027": ["2027-05-02"]}


def test_a_page_that_vanishes_withdraws_nothing(site, call, refresh):
    site.serve("/m/cfp.html", call_page())
    record = call(home_page(("cfp.html", "Call for papers"), extra="<p>Paper deadline: 5 March 2027"), "m")
    site.serve("/m/cfp.html", call_page(due="19 March 2027"))
    refresh()
    del site.pages["/m/cfp.html"]
    refresh()
    assert (stored_days(record), len(told(record))) == (["2027-03-19"], 1)


@pytest.mark.parametrize(
    "news",
    [
        "<p>Deadline extended to 19 March!",
        "<h2>News</h2><ul><li>8 Jan 2027: Paper submission is extended to 19 March 2027.<li>1 Dec 2026: We are online.</ul>",
        "<h2>新着情報</h2><dl><dt>2027.01.08<dd>論文の締切を2027年3月19日まで延長しました。<dt>2026.12.01<dd>公開しました。</dl>",
    ],
)
def test_a_line_of_news_on_the_home_page_moves_the_deadline(site, call, refresh, news):
    site.serve("/m/cfp.html", call_page())
    record = call(home_page(("cfp.html", "Call for papers")), "m")
    site.serve("/m/", home_page(("cfp.html", "Call for papers"), extra=news))
    refresh()
    assert stored_days(record) == ["2027-03-19"]


def test_a_workshop_does_not_become_the_host_that_its_address_leads_to(site, call, refresh, listed):
    call(call_page("Workshop on Old Charts at MapConf 2027", "2 July 2027"), "w")
    site.serve("/w/", status=302, Location=site.serve("/host/", call_page()))
    refresh()
    assert listed() == {"Workshop on Old Charts at MapConf 2027": ["2027-07-02"]}


def test_an_old_saved_copy_changes_nothing(site, call, refresh, give):
    record = call(call_page(), "m")
    site.serve("/m/", call_page(due="19 March 2027"))
    refresh()
    give(call_page().encode(), name="saved.html", url=record.source)
    assert stored_days(record) == ["2027-03-19"]


def test_a_mail_and_a_site_that_just_differ_leave_a_doubt(give, call, site, refresh):
    give(FIRST)
    record = call(call_page(due="12 March 2027"), "m")
    for _ in range(2):
        assert (stored_days(record), record.fields.get(attribute="paper_deadline").is_doubtful) == (
            ["2027-03-12"],
            True,
        )
        site.pages.clear()
        refresh()


def test_a_change_is_told_as_what_it_was(site, call, refresh, client, curator, work):
    record = call(call_page(due="19 March 2027", place="Osaka, Japan"), "m")
    first_copy = record.pages.get().snapshot_id
    site.serve("/m/", call_page(held="21-23 October 2027"))
    refresh()
    assert set(record.changes.values_list("attribute", flat=True)) == {"paper_deadline", "event_dates", "venue"}
    client.post(f"/copies/{first_copy}/use/")
    work()
    assert stored_days(record) == ["2027-03-19"]
    assert not [words for words in map(change_in_words, Change.objects.all()) if "extended" in words]


def test_check_now_reports_a_change_under_a_correction(site, call, client, curator, work):
    record = call(call_page(), "m")
    client.post(f"/records/{record.pk}/correct/", {"attribute": "paper_deadline", "text": "6 March 2027"})
    site.serve("/m/", call_page(due="19 March 2027"))
    job = client.post(f"/records/{record.pk}/check/").url
    work()
    assert "19 Mar 2027" in client.get(job, follow=True).text


@pytest.mark.parametrize("way", ["undo", "split"])
def test_merging_and_undoing_it_gives_both_back_as_they_were(call, client, curator, work, way):
    kept, other = call(call_page()), call(call_page("GeoDays 2027", "9 April 2027", "Lisbon, Portugal"))
    Record.objects.filter(pk=kept.pk).update(notes="Ours", given_tags=["maps"], tags=["maps"])
    Record.objects.filter(pk=other.pk).update(notes="Theirs", rank="A", in_charge="Ben", given_name="Geo")
    Record.objects.filter(pk=other.pk).update(given_tags=["geo"], tags=["geo"])
    Star.objects.create(user=User.objects.create_user("aiko"), record=other)
    client.post(f"/records/{other.pk}/correct/", {"attribute": "notification", "text": "1 May 2027"})
    work()
    page = other.pages.get()

    def state():
        details = Record.objects.order_by("pk").values_list("name", "status", "notes", "tags", "rank", "in_charge")
        fields = [[(field.attribute, field.text) for field in each.fields.all()] for each in (kept, other)]
        return list(details), fields, list(Star.objects.values_list("record")), other.corrections.count()

    before = state()
    client.post(f"/records/{kept.pk}/merge/", {"other": other.pk})
    assert state()[0][0] == ("Geo", "listed", "Ours\n\nTheirs", ["maps", "geo"], "A", "Ben")
    client.post(f"/records/{other.pk}/unmerge/" if way == "undo" else f"/frames/{page.pk}/split/")
    work()
    assert state() == before


def test_merges_in_a_chain_are_undone_in_any_order(call, client, curator):
    first, second, third = (call(call_page(f"{name} 2027")) for name in ("AshConf", "ElmConf", "FirConf"))
    Record.objects.filter(pk=second.pk).update(rank="A", notes="Elm's")
    for kept, other in [(first, second), (third, first)]:
        client.post(f"/records/{kept.pk}/merge/", {"other": other.pk})
    for record in (second, first):
        client.post(f"/records/{record.pk}/unmerge/")
    details = [(each.rank, each.notes, each.pages.count()) for each in Record.objects.order_by("pk")]
    assert details == [("", "", 1), ("A", "Elm's", 1), ("", "", 1)]


def test_namesakes_with_too_little_in_common_are_offered_in_review(theme, give, call, client):
    call(call_page(place=None, held=None))
    give(call_page(due="2 April 2027", place=None, held=None).encode(), name="call.html")
    first, second = theme.records.order_by("pk")
    assert f"/records/{first.pk}/merge/" in client.get("/themes/cfp/review/").text
    client.post(f"/records/{second.pk}/keep-apart/")
    assert "One call, or two?" not in client.get("/themes/cfp/review/").text
