import csv
from dataclasses import replace

import pytest
from icalendar import Calendar
from lxml import html

from portal.accounts.models import Notice, SavedView
from portal.alerts.notices import in_words
from portal.store.facts import GivenBy, fact_of
from tests.support import call_page


@pytest.fixture
def unsure(call):
    """A record whose deadline was read with little confidence."""
    record = call(call_page("Unsure 2027"))
    record.fields.filter(attribute="paper_deadline").update(confidence=0.6)
    return record


def marks_at(client, path):
    page = html.fromstring(client.get(path).text)
    return [pill.getparent().findtext("a") for pill in page.find_class("doubt")]


def summaries(client):
    client.post("/watching/save/", {"path": "/themes/cfp/", "query": "", "name": "Mine"})
    body = b"".join(client.get(f"/feeds/{SavedView.objects.get().token}/view.ics").streaming_content)
    return {str(event["summary"]): event.get("status") for event in Calendar.from_ical(body).walk("vevent")}


def test_only_a_doubtful_value_is_marked(client, curator, call, unsure):
    call(call_page("Sure 2027", due="9 March 2027", place="Oslo, Norway"))
    for path in ("/themes/cfp/", f"/pages/{unsure.pk}/", f"/pages/{unsure.pk}/paper_deadline/"):
        assert set(marks_at(client, path)) == {"5 Mar 2027"}
    events = summaries(client)
    assert (events["[doubtful] Unsure 2027: Paper deadline"], events["Sure 2027: Paper deadline"]) == (
        "TENTATIVE",
        None,
    )


def test_exports_say_which_values_are_doubtful(client, unsure):
    header, row = csv.reader(b"".join(client.get("/themes/cfp/?format=csv")).decode("utf-8-sig").splitlines(True))
    assert (header[-1], row[-1]) == ("Doubtful values", "Paper deadline")
    assert "Paper deadline: 5 Mar 2027 (doubtful);" in client.get("/themes/cfp/?format=atom").text
    fields = client.get("/themes/cfp/?format=json").json()["rows"][0]["fields"]
    assert [field["attribute"] for field in fields if field.get("doubtful")] == ["paper_deadline"]


def test_a_notice_says_that_the_new_value_is_doubtful(client, curator, call, site, refresh, monkeypatch):
    record = call(call_page(), "maps")
    client.post(f"/records/{record.pk}/star/", {"starred": "yes"})
    site.serve("/maps/", call_page(due="12 March 2027"))
    monkeypatch.setattr("portal.store.models.DOUBT_BELOW", 1.1)
    refresh()
    assert [news.sentence for news in in_words(Notice.objects.all())] == [
        "Paper deadline: 12 Mar 2027 [doubtful] (extended from 5 Mar 2027)"
    ]


def test_a_provisional_date_says_so_in_the_calendar(client, curator, call):
    call(call_page(due="5 March 2027 (tentative)"))
    assert summaries(client)["[provisional] MapConf 2027: Paper deadline"] == "TENTATIVE"


def confirming(client, record):
    """The address and the data that This is right would send."""
    [button] = html.fromstring(client.get(record.get_absolute_url()).text).xpath("//dl//button[@name='right']")
    form = button.getparent()
    return form.action, dict(form.form_values()) | {"right": button.get("value")}


def test_a_member_confirms_a_doubtful_value_in_the_viewer(client, curator, unsure):
    address, click = unsure.get_absolute_url(), confirming(client, unsure)
    for shown in [client.post(*click, follow=True) for _ in range(2)]:
        assert (shown.redirect_chain[-1][0], "Confirmed." in shown.text) == (address, True)
    assert marks_at(client, address) == []
    assert list(unsure.corrections.values_list("attribute", "confirms")) == [("paper_deadline", True)]


@pytest.mark.parametrize("change", [{"text": "30 June 2027"}, {"wrong": "1"}])
def test_a_value_that_changed_after_it_was_shown_is_not_confirmed(client, curator, unsure, change):
    address, data = confirming(client, unsure)
    client.post(address, {"attribute": "paper_deadline", "round": "1"} | change)
    assert "nothing was confirmed" in client.post(address, data, follow=True).text
    assert unsure.corrections.count() == 1


def test_a_source_that_differs_only_in_its_time_is_shown_with_that_time(client, call):
    record = call(call_page(due="5 March 2027, 17:00 JST"))
    field = record.fields.get(attribute="paper_deadline")
    field.beside = replace(fact_of(field), value=replace(field.value, time="23:59"), origin=GivenBy.CCF_DEADLINES)
    field.save()
    assert "ccf-deadlines says 5 Mar 2027 23:59 JST" in client.get(record.get_absolute_url()).text
