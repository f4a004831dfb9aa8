from email.message import EmailMessage

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from portal.jobs.models import Job, Task
from portal.store.models import Snapshot
from tests.documents import docx_of, lines, paragraph, pdf_of, text
from tests.support import call_page, home_page, problem_of, stored_days

TEXT = """MapConf 2027: Call for Papers

MapConf 2027 will be held in Kobe, Japan, on
14-16 October 2027. See {url}

IMPORTANT DATES

Paper deadline:   {due}
Notification:     5 June 2027
"""


def mail(due="5 March 2027", url="https://maps.example/2027/"):
    head = "From: Chair <chair@maps.example>\nTo: all@lab.example\nDate: Mon, 4 Jan 2027 09:00:00 +0900\n"
    return f"{head}Subject: MapConf 2027\n\n{TEXT.format(due=due, url=url)}".encode()


@pytest.fixture
def send(theme, client, curator, work):
    def run(pasted="", name=None, body=b"", **more):
        client.post("/add/", {"urls": pasted, **({"files": SimpleUploadedFile(name, body)} if name else {}), **more})
        return work(Job.objects.first())

    return run


def test_a_pasted_call_is_one_record_however_often_it_is_pasted(send, listed):
    for _ in range(2):
        job = send(TEXT.format(due="5 March 2027", url="https://maps.example/2027/"))
    assert (listed(), problem_of(job)) == ({"MapConf 2027": ["2027-03-05"]}, "")


def test_text_with_no_call_gives_its_addresses_or_says_so(send, site, listed):
    assert "No deadline" in problem_of(send("Dear all,\nthe printer is mended.\nRoom 12 is free again.\n"))
    send(f"Dear all,\nthis may suit us:\n{site.serve('/a/', call_page())}\nHave a look.\nThanks")
    assert listed() == {"MapConf 2027": ["2027-03-05"]}


def test_a_mail_keeps_no_address_and_its_date_is_no_value(send, theme):
    send(name="call.eml", body=mail())
    assert stored_days(theme.records.get(), "event_dates") == ["2027-10-14"]
    assert b"@" not in Snapshot.objects.get().body
    assert not any(bytes(body) for body in Task.objects.values_list("body", flat=True))


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_mails_the_later_deadline_holds(send, listed, order):
    for due in ["5 March 2027", "19 March 2027"][::order]:
        send(name="call.eml", body=mail(due))
    assert listed() == {"MapConf 2027": ["2027-03-19"]}


@pytest.mark.parametrize("is_stored", [False, True])
def test_the_site_that_a_mail_links_to_is_offered_and_then_checked(
    send, site, theme, client, work, refresh, listed, is_stored
):
    url = site.serve("/2027/", call_page())
    record = send(name="call.eml", body=mail(url=url)).tasks.first().record
    assert f'value="{url}"' in client.get(record.get_absolute_url()).text
    assert not site.requests
    if is_stored:
        send(url)
    client.post(f"/records/{record.pk}/follow/", {"url": url})
    work()
    site.serve("/2027/", call_page(due="12 March 2027"))
    refresh()
    assert listed() == {"MapConf 2027": ["2027-03-12"]}
    assert theme.records.get(status="listed").source == url
    assert f'value="{url}"' not in client.get(record.get_absolute_url(), follow=True).text


def test_following_a_link_to_another_record_merges_nothing(send, site, client, work, listed):
    url = site.serve("/", "<title>Society of Cartographers</title><h1>Society of Cartographers</h1><p>We like maps.")
    send(url)
    record = send(name="call.eml", body=mail(url=url)).tasks.first().record
    client.post(f"/records/{record.pk}/follow/", {"url": url})
    work()
    assert listed() == {"Society of Cartographers": [], "MapConf 2027": ["2027-03-05"]}


def test_a_call_that_a_site_has_only_as_a_pdf(site, collect, refresh, listed, client, theme):
    def serve(due):
        site.serve(
            "/cfp.pdf",
            pdf_of(
                text(60, 60, "MapConf 2027", 20)
                + lines(60, 100, "We welcome papers on maps of every kind.", "", f"Paper deadline: {due}")
            ),
            Content_Type="application/pdf",
        )

    serve("5 March 2027")
    collect(site.serve("/", home_page(("cfp.pdf", "Call for Papers (PDF)"))))
    assert listed() == {"MapConf 2027": ["2027-03-05"]}
    serve("12 March 2027")
    refresh()
    assert listed() == {"MapConf 2027": ["2027-03-12"]}
    assert "mp-link" in client.get(f"/frames/{theme.pages.last().pk}/").text


def with_files(*files):
    message = EmailMessage()
    message["From"], message["Subject"] = "chair@maps.example", "Calls"
    message.set_content("See the files.")
    for number, body in enumerate(files):
        message.add_attachment(body, maintype="application", subtype="octet-stream", filename=f"file {number}")
    return bytes(message)


def word_call(name, due):
    return docx_of(paragraph(name, style="Heading1"), f"Paper deadline: {due} 2027")


def test_a_mail_with_the_files_of_two_calls_gives_two_records(send, listed, collect, tmp_path):
    body = with_files(word_call("MapConf 2027", "5 March"), word_call("TideConf 2027", "9 April"))
    (tmp_path / "calls.eml").write_bytes(body)
    send(name="calls.eml", body=body)
    collect(str(tmp_path / "calls.eml"))
    assert listed() == {"MapConf 2027": ["2027-03-05"], "TideConf 2027": ["2027-04-09"]}


def test_a_mail_with_two_files_of_one_call_stays_whole(send, theme):
    send(name="a.eml", body=with_files(word_call("MapConf 2027", "5 March"), word_call("地図会議2027", "5 March")))
    assert theme.records.get().source == "a.eml"


@pytest.mark.parametrize("cte", ["base64", "quoted-printable", "8bit"])
def test_the_pasted_source_of_a_mail(send, listed, cte):
    message = EmailMessage()
    message["From"], message["Subject"] = "chair@maps.example", "第3回 潮汐研究会"
    message.set_content("開催日：2027年5月7日\n原稿締切：2027年3月3日\n連絡先 desk@maps.example\n", cte=cte)
    send(bytes(message).decode().replace("\n", "\r\n"))
    assert listed() == {"第3回 潮汐研究会": ["2027-03-03"]}
    assert b"@" not in Snapshot.objects.get().body


def test_a_mail_with_only_a_scan_says_so(send):
    assert "is a scan" in problem_of(send(name="a.eml", body=with_files(pdf_of(""))))


def test_a_word_file(send, listed):
    send(name="Call.DOCX", body=docx_of(paragraph("MapConf 2027", style="Heading1"), "Paper deadline: 5 March 2027"))
    assert listed() == {"MapConf 2027": ["2027-03-05"]}


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("a.pdf", pdf_of(""), "is a scan"),
        ("a.pdf", b"%PDF-1.4 cut short", "damaged"),
        ("a.doc", b"\xd0\xcf\x11\xe0" + "WordDocument".encode("utf-16-le"), "old Word file"),
        ("a.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "password"),
        ("a.msg", b"\xd0\xcf\x11\xe0" + "__substg1.0_0037001F WordDocument".encode("utf-16-le"), "Outlook"),
        ("a.png", b"\x89PNG\r\n", "not a web page"),
    ],
)
def test_what_cannot_be_read_is_refused_by_name(send, theme, name, body, cause):
    assert cause in problem_of(send(name=name, body=body))
    assert not theme.records.exists()


@pytest.mark.parametrize(
    ("served", "is_checked"), [(call_page(), True), ("<title>Sign in</title><p>Please sign in first.", False)]
)
def test_a_page_from_the_bookmarklet_is_checked_daily_if_we_see_the_same(send, site, theme, listed, served, is_checked):
    send(site.serve("/a/", served), "page.html", call_page().encode(), is_live="1")
    assert listed() == {"MapConf 2027": ["2027-03-05"]}
    assert bool(theme.pages.get().fetch_url) is is_checked


def test_a_call_by_hand(theme, client, curator, work, listed, site, collect):
    typed = {"name": "MapConf 2027", "value-paper_deadline": "5 March", "value-event_dates": "14-16 Oct 2027"}
    refused = client.post("/add/by-hand/", typed)
    assert (refused.status_code, listed()) == (400, {})
    assert "not a whole date" in refused.text
    assert "14-16 Oct 2027" in refused.text
    for _ in range(2):
        client.post("/add/by-hand/", typed | {"value-paper_deadline": "2027年3月1日"})
    assert listed() == {"MapConf 2027": ["2027-03-01"]}
    url = site.serve("/a/", call_page())
    collect(url)
    assert (theme.records.get().source, stored_days(theme.records.get())[-1]) == (url, "2027-03-05")


def test_a_call_typed_again_with_another_date_is_not_doubled(theme, client, curator):
    for name, due in [("MapConf 2027", "1 March 2027"), ("MapConf 2027", "8 March 2027")]:
        client.post("/add/by-hand/", {"name": name, "value-paper_deadline": due})
    assert stored_days(theme.records.get()) == ["2027-03-01"]


def test_adding_needs_a_sign_in(theme, client):
    assert client.post("/add/by-hand/", {"name": "MapConf 2027"}).url.startswith("/sign-in/")
    assert not theme.records.exists()


@pytest.mark.parametrize(
    ("page", "is_refused"),
    [
        ("<title>Lantern University</title><form>Name <input name=u> Password <input type=password></form>", True),
        (f"<title>統合認証システム</title><p>{'学内の方のみ利用できます。' * 40}<input type=password>", True),
        ("<title>Sign in to your account</title><input type=email>", True),
        (f"<title>Map Society</title><p>{'We meet each spring. ' * 30}<h2>Log in</h2><input type=password>", False),
        (call_page("Authentication 2027", due=None, extra="<input name=search>"), False),
    ],
)
def test_a_sign_in_page_is_no_call(site, collect, theme, page, is_refused):
    site.serve("/door", f"<meta charset=utf-8>{page}")
    job = collect(site.serve("/members/cfp", status=302, Location="/door"))
    assert ("asks for a sign-in" in problem_of(job), theme.records.exists()) == (is_refused, not is_refused)
