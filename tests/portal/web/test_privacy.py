"""Every kind of private input holds a marker. Every address is then walked in every format, by every kind of reader."""

import re
from itertools import product

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import NoReverseMatch, URLResolver, get_resolver, reverse

from portal.accounts.models import Plan, SavedView
from portal.collect.intake.sources import argument_tasks
from portal.jobs.models import Job, Task
from portal.jobs.queue import start_job
from portal.jobs.runner import run_job
from portal.store.models import Correction, Page, Record, Snapshot
from tests.documents import docx_of, lines, pdf_of, text
from tests.support import call_page

DOCUMENTS = "mail pasted pdf word sheet live command rider head file typed"
# These are for the lab; the last three for their author alone.
MARKERS = [f"hush{word}" for word in f"{DOCUMENTS} note removed".split()]
OWN_MARKERS = ["hushpaper", "hushplan", "hushview"]
QUERIES = ["", *(f"?state=all&format={form}" for form in ("json", "csv", "ics", "atom"))]
QUERIES += [f"?state=all&{each}" for each in ("show=map", "show=timeline", "columns=all")]
IMAGE = "https://tracker.example.org/open.gif"


def text_of(name, marker):
    return [
        f"{name} 2027",
        "",
        f"Keep this between us: {marker} says so.",
        "",
        f"Paper deadline: 5 March 2027 ({marker} may move it)",
        f"Lunch with {marker}: 9 April 2027",
        f"Coffee with {marker}: 12 April 2027",
        "Conference dates: 14-16 October 2027",
        f"Venue: Kobe, Japan ({marker} has the key)",
        f"Contact: {marker}",
    ]


def mail_of(name, marker):
    return f"From: a@lab.example\nDate: 8 Jan 2027 10:00 +0000\nSubject: {name} 2027\n\n" + "\n".join(
        text_of(name, marker)
    )


@pytest.fixture
def drop(client, curator, theme, work):
    def send(name, body, by=client, **more):
        files = [SimpleUploadedFile(name, body.encode() if isinstance(body, str) else body)] if name else []
        by.post("/add/", {"files": files, **more})
        work()
        for task in Task.objects.filter(state="asking"):
            by.post(f"/tasks/{task.pk}/confirm/")
            work()
        return Job.objects.filter(kind="collect").first()

    return send


@pytest.fixture
def lab(drop, call, client, theme, site, work, tmp_path):
    web = call(call_page("WebConf 2027"))
    drop("hushfile.eml", mail_of("MailConf", "hushmail"))
    drop("", "", urls="\n".join(text_of("PasteConf", "hushpasted")))
    drop("a.pdf", pdf_of(text(50, 40, "PrintConf 2027", 18) + lines(50, 70, *text_of("", "hushpdf")[2:])))
    drop("a.docx", docx_of(*filter(None, text_of("WordConf", "hushword"))))
    rows = "".join(
        f"Row{each}Conf 2027,{day} May 2027,Nara,ask hushsheet,hushsheet\n" for day, each in enumerate("ABCDEF", 1)
    )
    drop("hushfile.csv", f"Name,Deadline,Venue,Notes,Hushhead\n{rows}")
    page = call_page("LiveConf 2027", extra="<p><b>Contact:</b> hushlive")
    drop("page.html", page, urls=f"{site.url}/hushlive/", is_live="1")
    (tmp_path / "hushfile.txt").write_text("\n".join(text_of("ShellConf", "hushcommand")))
    run_job(start_job(theme, Job.Kind.COLLECT, argument_tasks([str(tmp_path / "hushfile.txt")])))
    # A mail about a public page joins its record.
    drop("b.eml", mail_of("WebConf", "hushrider") + "\nNotification: 2 May 2027 (hushrider decides)")
    assert web.pages.count() == 2
    client.post("/add/by-hand/", {"name": "HandConf 2027", "value-venue": "Nara, Japan (hushtyped)"})
    client.post(f"/records/{web.pk}/details/", {"notes": "hushnote", "in_charge": "hushnote"})
    client.post(f"/records/{web.pk}/correct/", {"attribute": "venue", "text": "Nara, Japan, hushrider says"})
    client.post(f"/records/{call(call_page('Hushremoved 2027')).pk}/remove/")
    client.post(f"/records/{Record.objects.get(name='RowFConf 2027').pk}/remove/")
    ranked = client.post("/themes/cfp/venues/", {"like": "maps of hushpaper"}).url
    client.post("/plans/", {"record": web.pk, "like": "hushplan"})
    client.post("/watching/save/", {"path": "/themes/cfp/", "query": ranked.partition("?")[2], "name": "hushview"})
    work()
    return ranked


def patterns(resolver, namespace=""):
    for each in resolver.url_patterns:
        if isinstance(each, URLResolver):
            yield from patterns(each, f"{each.namespace}:" if each.namespace else namespace)
        elif each.name:
            yield namespace + each.name, list(each.pattern.regex.groupindex)


def addresses(theme):
    """Every named pattern, with every record, page and copy. A part that is not known here is 1."""

    def ids(model):
        return list(model.objects.values_list("pk", flat=True))

    parts = {
        "theme": [theme.name],
        "key": ["paper_deadline", "contact"],
        "kind": ["ics"],
        "path": ["none.png"],
        "app_label": ["auth"],
        "record": ids(Record),
        "page": ids(Page),
        "copy": ids(Snapshot),
        "job": ids(Job),
        "plan": ids(Plan),
        "view": ids(SavedView),
        "correction": ids(Correction),
    }
    for name, names in patterns(get_resolver()):
        chosen = parts | {"object_id": ids(User), "id": ids(User)}
        for values in product(*(chosen.get(part, [1]) for part in names)):
            try:
                yield reverse(name, kwargs=dict(zip(names, values, strict=True)))
            except NoReverseMatch:
                pytest.fail(f"Say what fills the parts of {name}.")


def said(response):
    return (b"".join(response.streaming_content) if response.streaming else response.content).decode().lower()


def seen_by(reader, walked):
    """Each marker that the reader is shown, with an address that shows it and the words around it."""
    seen = {}
    for address in walked:
        first = reader.get(address)
        assert first.status_code < 500, address
        is_table = first.status_code == 200 and 'role="search"' in first.text and "?" not in address
        for query in QUERIES if is_table else [""]:
            shown = said(reader.get(address + query) if query else first).replace("\r\n ", "")
            for found in re.finditer("hush[a-z]+", shown):
                seen.setdefault(found[0], (address + query, shown[max(found.start() - 80, 0) : found.end()]))
    return seen


def test_nobody_is_shown_what_is_not_theirs(lab, theme, client, settings):
    member, owner = Client(), Client()
    member.force_login(User.objects.create_user("member"))
    owner.force_login(User.objects.create_superuser("owner"))
    walked = [*addresses(theme), lab]
    # A table shows members the same whichever record is pinned.
    first = Record.objects.earliest("pk").pk
    shorter = [each for each in walked if not re.match(rf"/(pages/(?!{first}/)\d+/\w|similar/(?!{first}/))", each)]
    for url in ("", "http://testserver"):
        settings.PORTAL_URL, settings.PUBLIC_READING = url, bool(url)
        assert seen_by(Client(), walked) == {}
        for reader, allowed in ((member, MARKERS), (client, MARKERS + OWN_MARKERS)):
            assert seen_by(reader, shorter).keys() & {*MARKERS, *OWN_MARKERS} == set(allowed)
    assert seen_by(owner, [each for each in walked if each.startswith("/admin/")]).keys() & OWN_MARKERS == set()

    for marker in MARKERS:
        counts = [each.get(f"/?q={marker}&state=all&format=json").json()["count"] for each in (Client(), member)]
        assert counts[0] == 0 and (counts[1] > 0 or marker in ("hushfile", "hushremoved")), marker
        assert "hush" not in str([row["why"] for row in Client().get(f"/?like={marker}&format=json").json()["rows"]])


def test_a_stranger_still_sees_names_and_values(drop):
    drop("a.eml", mail_of("MailConf", "hushmail") + "\n\nTopics:\n- Maps\n- Routes\n- Atlases\n")
    (row,) = Client().get("/?q=atlases&near=Kobe&format=json").json()["rows"]
    shown = {field["attribute"]: field["text"] for field in row["fields"]}
    assert (row["name"], row["source"]) == ("MailConf 2027", "")
    assert (shown["paper_deadline"], shown["venue"], "Routes" in shown["topics"]) == ("5 Mar 2027", "Kobe, Japan", True)
    assert "Sign in to read" in Client().get(row["view"]).text


def test_remarks_among_a_mails_topics_are_left_out(drop):
    topics = "\n\nTopics:\n- Maps (hushaside)\n- Routes <- hushremark\n- Atlases\nP.S. hushpostscript\n"
    drop("a.eml", mail_of("MailConf", "hushmail") + topics)
    shown = Client().get("/?state=all&format=json").text
    assert ("Atlases" in shown, re.findall("hush[a-z]+", shown)) == (True, [])


def test_a_covering_note_gives_neither_name_nor_topics(drop):
    note = "From: b@lab.example\nDate: 9 Jan 2027 10:00 +0000\nSubject: hushsubject\n\nTopics:\n- hushone\n- hushtwo\n- hushthree"
    drop("a.eml", f"{note}\n\n---------- Forwarded message ---------\n{mail_of('MailConf', 'hushmail')}")
    shown = Client().get("/?state=all&format=json").text
    assert ("MailConf 2027" in shown, re.findall("hush[a-z]+", shown)) == (True, [])


def test_a_members_abstract_stays_out_of_the_address(client, curator, theme):
    address = client.post("/filters/", {"next": "/themes/cfp/", "like": "hushpaper", "state": "all"}).url
    assert ("hush" in address, "state=all" in address, "hushpaper" in client.get(address).text) == (False, True, True)


def test_an_html_file_and_a_document_on_the_web_need_no_sign_in(drop, site, collect):
    drop("saved.html", call_page())
    collect(site.serve("/a.pdf", pdf_of(lines(50, 70, *text_of("PrintConf", "open"))), Content_Type="application/pdf"))
    assert [Client().get(f"/frames/{page.pk}/").status_code for page in Page.objects.all()] == [200, 200]


def test_a_mails_images_are_not_loaded(drop, client):
    html = call_page(extra=f"<img src='{IMAGE}'><p style='background:url({IMAGE})'>Bye")
    drop("a.eml", f"From: a@lab.example\nSubject: MapConf 2027\nContent-Type: text/html\n\n{html}")
    drop("a.html", html)
    frames = [client.get(f"/frames/{page.pk}/") for page in Page.objects.all()]
    assert ["tracker" in frame.text + frame["Content-Security-Policy"] for frame in frames] == [False, True]


def test_a_refused_mail_is_not_kept(drop, client):
    job = drop("a.eml", "From: a@lab.example\nDate: 8 Jan 2027\nSubject: Lunch\n\nShall we? hushmail")
    assert [bytes(task.body) for task in job.tasks.filter(state="failed")] == [b""]
    assert "/retry/" not in client.get(job.get_absolute_url()).text


@pytest.mark.parametrize("name", ["calls.csv", "call.txt"])
def test_two_members_files_of_one_name_are_two_files(drop, listed, name):
    member = Client()
    member.force_login(User.objects.create_user("member"))
    body = "Name,Deadline,Venue\n{0}Conf 2027,{1} May 2027,Nara\n{0}Fest 2027,{1} June 2027,Kobe\n"
    body = body if name.endswith(".csv") else "{0}Conf 2027\n\nPaper deadline: {1} May 2027\nVenue: Nara, Japan\n"
    drop(name, body.format("Map", 3))
    first = listed()
    drop(name, body.format("Ice", 4), by=member)
    assert (len(listed()), first.items() <= listed().items()) == (2 * len(first), True)
    assert Page.objects.filter(source=name).count() == 2
