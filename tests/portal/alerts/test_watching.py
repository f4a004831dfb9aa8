import io
from html import escape
from smtplib import SMTPDataError, SMTPRecipientsRefused
from unittest.mock import Mock

import feedparser
import pytest
import vobject
from django.contrib.auth.models import User
from django.template import Context, Template
from django.test import Client

from portal.accounts.models import Notice, SavedView, Star, Visit
from portal.alerts import mail, reminders
from portal.jobs.models import Job
from tests.support import call_page


def save_view(client, query=""):
    client.post("/watching/save/", {"path": "/themes/cfp/", "query": query, "name": "Near me"})
    return SavedView.objects.last()


def feed_titles(user):
    feed = feedparser.parse(io.BytesIO(Client().get(f"/feeds/{user.profile.news_token}/news.atom").content))
    return [entry.title for entry in feed.entries]


@pytest.fixture
def reader(curator, settings):
    settings.EMAIL_HOST = "127.0.0.1"
    User.objects.filter(pk=curator.pk).update(email="reader@lab.example")
    return curator


def test_a_new_match_and_a_change_are_each_told_once_in_portal_feed_and_mail(client, reader, call, mailoutbox):
    old = call(call_page("Old 2027"), "old")
    save_view(client, "near=Osaka")
    client.post(f"/records/{old.pk}/star/", {"starred": "yes"})
    for _ in range(2):
        call(call_page("New 2027"), "new")
        call(call_page("Far 2027", place="Oslo, Norway"), "far")
        call(call_page("Old 2027", "9 March 2027"), "old")
        mail.send_pending()
    told = ["Old 2027: Paper deadline: 9 Mar 2027 (extended from 5 Mar 2027)", "New 2027: New in “Near me”"]
    assert feed_titles(reader) == told
    (message,) = mailoutbox
    for text in (message.body, client.get("/watching/").text):
        assert ("extended from 5 Mar" in text, "New 2027" in text, "Far 2027" in text) == (True, True, False)


def test_mail_is_plain_text_and_is_tried_again_after_a_failure(client, reader, call, mailoutbox, monkeypatch, time_is):
    save_view(client)
    call(call_page(escape("<b>X</b> 2027\nBcc: other@lab.example")))

    def refuse(*_):
        raise ConnectionRefusedError

    with monkeypatch.context() as patch:
        patch.setattr(mail, "send_mail", refuse)
        mail.send_pending()
    mail.send_pending()
    assert not mailoutbox
    time_is(2027, 1, 10, 13)
    mail.send_pending()
    (message,) = mailoutbox
    assert (message.content_subtype, message.recipients()) == ("plain", ["reader@lab.example"])
    assert "<b>X</b> 2027 Bcc: other@lab.example\n" in message.body


def test_a_private_calendar_keeps_closed_calls_and_can_be_revoked(client, reader, call, settings, time_is):
    call(call_page())
    view = save_view(client)
    settings.PORTAL_URL = "http://portal.lab.example"
    time_is(2027, 3, 20)
    address = f"/feeds/{view.token}/view.ics"
    assert b"Event dates" in b"".join(Client().get(address).streaming_content)
    client.post(f"/watching/{view.pk}/revoke/")
    assert Client().get(address).status_code == 404


def test_for_you_follows_what_was_opened_and_says_why_until_it_is_cleared(client, reader, call):
    seen = call(call_page("Seen 2027", topics=["Glaciers", "Ice", "Snow"]))
    call(call_page("Soon 2027", "1 February 2027"))
    call(call_page("Alike 2027", "1 May 2027", topics=["Glaciers", "Ice", "Rock"]))
    client.get(seen.get_absolute_url())
    first = client.get("/?order=for-you&format=json").json()["rows"][0]
    assert first["name"] == "Alike 2027"
    assert first["why"] in [f"like Seen 2027, which you opened: {words}" for words in ("glacier, ice", "ice, glacier")]
    client.post("/account/", {"action": "forget"})
    assert client.get("/?order=for-you&format=json").json()["rows"][0]["name"] == "Soon 2027"


def test_one_user_cannot_see_or_change_anothers_things(client, reader, call, site, work):
    view = save_view(client)
    record = call(call_page("Secret interest 2027"))
    client.post(f"/records/{record.pk}/star/", {"starred": "yes"})
    client.get(record.get_absolute_url())
    client.post("/account/", {"action": "profile", "place": "Nara", "zone": "Asia/Tokyo"})
    client.post("/add/", {"urls": site.url + "/private-search/"})
    job = work(Job.objects.filter(owner=reader).first())
    other = Client()
    other.force_login(User.objects.create_superuser("other"))
    pages = "".join(other.get(address).text for address in ("/watching/", "/account/", "/jobs/", "/?starred=1"))
    assert [
        words for words in ("Near me", view.token, "Secret interest", "Nara", "private-search") if words in pages
    ] == []
    assert other.get("/?order=for-you&format=json").json()["rows"][0]["why"] == ""
    theirs = (
        f"/watching/{view.pk}/delete/",
        f"/watching/{view.pk}/revoke/",
        f"/jobs/{job.pk}/",
        f"/jobs/{job.pk}/retry/",
    )
    assert {other.post(address).status_code for address in theirs} == {404}
    other.post(f"/records/{record.pk}/star/", {"starred": "no"})
    other.post("/account/", {"action": "forget"})
    other.post("/watching/")
    assert [model.objects.filter(user=reader).count() for model in (Star, Visit)] == [1, 1]
    assert Notice.objects.filter(user=reader, read=False).count() == 1


def test_a_watched_deadline_is_recalled_a_week_and_a_day_before_and_again_if_it_moves(
    client, reader, call, time_is, mailoutbox
):
    def on(month, day):
        time_is(2027, month, day, 12)
        before = len(mailoutbox)
        for _ in range(2):
            reminders.remind()
            mail.send_pending()
        return "".join(message.body for message in mailoutbox[before:]).count("Due soon")

    starred = call(call_page("Kept 2027"), "kept")
    call(call_page("Other 2027"))
    client.post(f"/records/{starred.pk}/star/", {"starred": "yes"})
    assert [on(2, 20), on(2, 27), on(2, 28), on(3, 4), on(3, 5)] == [0, 1, 0, 1, 0]
    assert "Due soon: Paper deadline, 5 Mar 2027" in client.get("/watching/").text
    call(call_page("Kept 2027", "20 March 2027"), "kept")
    assert [on(3, 6), on(3, 14), on(3, 25)] == [0, 1, 0]
    assert "Due soon: Paper deadline, 5 Mar 2027" not in client.get("/watching/").text


def test_each_atom_view_has_its_own_id_and_says_where_it_is(client, reader, theme):
    view = save_view(client)
    addresses = ["/?format=atom", "/?format=atom&near=Osaka", f"/feeds/{view.token}/view.atom"]
    addresses.append(f"/feeds/{reader.profile.news_token}/news.atom")
    feeds = [feedparser.parse(io.BytesIO(client.get(address).content)).feed for address in addresses]
    assert len({feed.id for feed in feeds}) == 4
    own = [link.href for feed in feeds for link in feed.links if link.rel == "self"]
    assert own == [f"http://testserver{address}" for address in addresses]


def test_an_empty_calendar_still_has_a_component(client, theme):
    calendar = vobject.readOne(b"".join(client.get("/?format=ics").streaming_content).decode())
    assert [each.name for each in calendar.components()] == ["VTIMEZONE"]


@pytest.mark.parametrize(
    "error",
    [
        SMTPRecipientsRefused({"reader@lab.example": (554, b"5.7.1 Relay access denied")}),
        SMTPRecipientsRefused({"reader@lab.example": (550, b"relay not permitted")}),
        SMTPDataError(550, b"5.4.5 Daily user sending limit exceeded"),
        UnicodeEncodeError("ascii", "合言葉", 0, 1, "ordinal not in range(128)"),
    ],
)
def test_mail_is_kept_when_the_fault_may_be_our_own(
    client, reader, call, mailoutbox, monkeypatch, time_is, caplog, error
):
    save_view(client)
    call(call_page())
    with monkeypatch.context() as patch:
        patch.setattr(mail, "send_mail", Mock(side_effect=error))
        mail.send_pending()
    time_is(2027, 1, 10, 20)
    mail.send_pending()
    assert not mailoutbox
    time_is(2027, 1, 11, 13)
    mail.send_pending()
    assert (len(mailoutbox), "u5408" in caplog.text) == (1, False)


def test_a_full_mailbox_delays_nobody_else(reader, call, mailoutbox, monkeypatch):
    record, other = call(call_page()), User.objects.create_user("other", "other@lab.example")
    Notice.objects.create(user=reader, record=record, kind=Notice.Kind.EDITION)
    with monkeypatch.context() as patch:
        patch.setattr(mail, "send_mail", Mock(side_effect=SMTPRecipientsRefused({"reader": (452, b"4.2.2 full")})))
        mail.send_pending()
    Notice.objects.create(user=other, record=record, kind=Notice.Kind.EDITION)
    mail.send_pending()
    assert [message.to for message in mailoutbox] == [["other@lab.example"]]


def test_a_reminder_that_waited_past_its_deadline_is_not_mailed(client, reader, call, mailoutbox, time_is):
    client.post(f"/records/{call(call_page()).pk}/star/", {"starred": "yes"})
    time_is(2027, 3, 4, 12)
    reminders.remind()
    time_is(2027, 3, 6, 12)
    mail.send_pending()
    assert (Notice.objects.count(), mailoutbox) == (1, [])


def test_mail_that_waited_tells_of_a_deadline_once(client, reader, call, mailoutbox, time_is):
    client.post(f"/records/{call(call_page()).pk}/star/", {"starred": "yes"})
    for day in (1, 4):
        time_is(2027, 3, day, 12)
        reminders.remind()
    mail.send_pending()
    assert mailoutbox[0].body.count("Due soon") == 1


def test_a_calendar_gives_a_web_address_but_no_files_path(client, call, theme):
    web, file = call(call_page()), call(call_page("Filed 2027"))
    theme.records.filter(pk=file.pk).update(source="file:///home/someone/private/a.html")
    calendar = b"".join(client.get("/?format=ics").streaming_content).decode().replace("\r\n ", "")
    assert (web.source in calendar, "Filed 2027" in calendar, "someone" in calendar) == (True, True, False)
    assert "\\na.html" in calendar


def test_mail_and_the_viewer_name_a_file_but_not_its_folders(client, reader, call, theme, mailoutbox):
    save_view(client)
    record, path = call(call_page()), r"C:\Users\someone\a.html"
    theme.records.update(source=path)
    mail.send_pending()
    assert ("a.html" in mailoutbox[0].body, "someone" in mailoutbox[0].body) == (True, False)
    record.refresh_from_db()
    assert Template("{{ record.source|last_part }}").render(Context({"record": record})) == "a.html"


def test_the_home_page_of_a_theme_with_a_japanese_name_can_be_watched(client, reader, call, theme):
    call(call_page())
    theme.name = "研究会"
    theme.save()
    client.post("/watching/save/", {"path": client.get("/").context["view_path"]})
    assert SavedView.objects.get().theme == theme
