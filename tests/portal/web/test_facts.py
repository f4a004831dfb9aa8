import lxml.html
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from attrdict.editing import save_edited
from portal.collect.discovery.link_choice import _missing_entries
from portal.store import rules
from tests.support import call_page

FACTS = (
    "<p>Papers may have up to 8 pages, excluding references. Reviewing is double-blind."
    "<p>Submit <a href='https://openreview.net/group?id=maps'>here</a>. Accepted papers will appear in the proceedings."
    "<p>The registration fee is $90 for students."
)


def summaries(client, **headers):
    page = lxml.html.fromstring(client.get("/?state=all", **headers).text)
    return [row.text_content() for row in page.xpath("//tr[@class='summary']")]


def test_a_row_sums_up_the_facts_that_the_theme_names(call, client, curator, theme):
    record = call(call_page(extra=FACTS))
    call(call_page("Other 2027"))
    assert summaries(client) == ["8 pages + refs · double-blind · OpenReview · archival"]
    assert summaries(client, HTTP_ACCEPT_LANGUAGE="ja") == [
        "8 ページ +参考文献 · ダブルブラインド · OpenReview · 論文集あり"
    ]
    assert f"{record.get_absolute_url()}?field=anonymity&amp;round=1" in client.get("/").text
    attribute = theme.attributes.get(key="submission_system")
    attribute.in_summary = False
    save_edited(attribute)
    assert summaries(client) == ["8 pages + refs · double-blind · archival"]


def test_each_fact_has_a_filter(call, client, curator):
    call(call_page("Map Workshop 2027", extra=FACTS))
    call(call_page("Other 2027"))
    choices = ["anonymity=double-blind", "submission_system=OpenReview", "archival=yes", "venue_kind=workshop"]
    for asked in ("max.page_limit=8", "max.student_fee=100", *(f"is.{each}" for each in choices)):
        assert f'name="{asked.partition("=")[0]}"' in client.get("/").text
        assert [row["name"] for row in client.get(f"/?{asked}&format=json").json()["rows"]] == ["Map Workshop 2027"]


def test_a_weak_fact_is_marked(call, client, curator):
    call(call_page(extra="<p>Abstracts are limited to 2 pages."))
    assert summaries(client) == ["2 pages?"]


def test_a_stranger_sees_only_the_amounts_of_a_private_call(client, curator, work):
    text = b"MapConf 2027\n\nPaper deadline: 5 March 2027\n\nPapers may have up to 8 pages, excluding references.\n"
    upload = SimpleUploadedFile("call.txt", text + b"\nReviewing is double-blind.\n")
    client.post("/add/", {"files": upload})
    work()
    assert summaries(client) == ["8 pages + refs · double-blind"]
    assert summaries(Client()) == ["8 pages"]


def test_a_special_issue_is_not_missing_a_venue_or_dates(call, client, curator, theme):
    record = call(call_page("Journal of Maps: Special Issue on Sea Charts", place="", held=""))
    assert record.doubt == 0
    assert "Sea Charts" not in client.get(f"/themes/{theme.name}/review/").text
    assert _missing_entries(list(record.pages.all()), rules.published(theme).dictionary) == []
