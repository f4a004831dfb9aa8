import csv

import lxml.html
import pytest
from django.test import Client

from portal.accounts.models import Plan
from portal.store.models import Field
from tests.support import call_page

COMPARE = "/themes/cfp/compare/"


@pytest.fixture
def calls(call, curator):
    """One that is open, and one that stands for its next edition."""
    limit = "<p><b>Page limit:</b> 8 pages</p>"
    closed = call_page("GeoDays 2026", "2 April 2026", "Oslo, Norway", held="3 September 2026", extra=limit)
    call(call_page("GeoDays 2025", "3 April 2025", held="3 September 2025"))
    return [call(call_page()).pk, call(closed).pk]


def lines_of(response):
    rows = lxml.html.fromstring(response.text).xpath("//tbody/tr")
    return {row[0].text: [" ".join(cell.text_content().split()) for cell in row[1:]] for row in rows}


def test_calls_stand_side_by_side_with_their_marks(calls, client):
    Field.objects.filter(record=calls[0], attribute="venue").update(confidence=0.3)
    asked = {"call": calls, "near": "Osaka"}
    response = client.get(COMPARE, asked)
    lines = lines_of(response)
    assert lines["Next deadline"][0].startswith("5 Mar 2027")
    assert lines["Next deadline"][1].startswith("about 1 Apr 2027 estimate")
    assert lines["Paper deadline"] == ["5 Mar 2027", "2 Apr 2026 last time"]
    assert lines["Length"] == ["—", "8 pages last time"]
    assert lines["Venue"] == ["Kobe, Japan doubtful", "Oslo, Norway last time"]
    assert [each.partition(" km ")[2] for each in lines["Distance from Osaka"]] == ["doubtful", "last time"]
    assert 20 < int(lines["Distance from Osaka"][0].split()[0]) < 40
    assert f"/pages/{calls[1]}/?field=page_limit&amp;round=1" in response.text

    body = b"".join(client.get(COMPARE, asked | {"format": "csv"}).streaming_content).decode("utf-8-sig")
    rows = list(csv.reader(body.splitlines()))
    assert rows[0] == ["Name", "MapConf 2027", "Next GeoDays"]
    assert ["Length", "", "8 pages (last time)"] in rows
    exported = client.get(COMPARE, asked | {"format": "json"}).json()
    assert [row["title"] for row in exported["rows"]] == list(lines)
    assert exported["rows"][0]["cells"][1][0]["marks"] == ["estimate"]


def test_the_table_passes_its_place_on(calls, client):
    form = lxml.html.fromstring(client.get("/?near=Osaka").text).get_element_by_id("compare")
    assert (form.action, form.form_values()) == (COMPARE, [("near", "Osaka")])


def test_too_few_too_many_and_nonsense_get_an_answer(calls, call, client):
    seven = [*calls, *(call(call_page(f"Conf{letter} 2027")).pk for letter in "ABCDE")]
    for asked, count in (([], 0), (calls[:1] * 2, 1), (seven, 7), (["x", "9" * 30, "\0", "²", -1], 0)):
        for kind in ("html", "json", "csv"):
            response = client.get(COMPARE, {"call": asked, "format": kind, "paper": "\0"})
            assert (response.status_code, f"Ticked now: {count}." in response.text) == (400, True)
    assert client.get(COMPARE, {"call": seven[:6]}).status_code == 200
    assert client.get(COMPARE, {"call": calls, "format": "ics"}).status_code == 400
    assert "is not a town that we know" in client.get(COMPARE, {"call": calls, "near": "Qqqq"}).text


def test_a_shared_address_outlasts_a_merge_and_a_removal(calls, call, client, settings):
    merged, removed = call(call_page("Merged 2027")).pk, call(call_page("Hush 2027")).pk
    client.post(f"/records/{calls[0]}/merge/", {"other": merged})
    client.post(f"/records/{removed}/remove/")
    client.post(f"/records/{calls[1]}/details/", {"notes": "Hush"})
    settings.PORTAL_URL, settings.PUBLIC_READING = "http://portal.lab.example", True
    asked = {"call": [merged, removed, calls[1]], "paper": "anothers"}
    page = Client().get(COMPARE, asked).text
    assert ("was merged into another" in page, "is left out" in page, "Hush" in page) == (True, True, False)
    exported = Client().get(COMPARE, asked | {"format": "json"})
    assert [each["view"] for each in exported.json()["calls"]] == [f"/pages/{pk}/" for pk in calls]
    assert "Hush" not in exported.text
    settings.PUBLIC_READING = False
    assert Client().get(COMPARE, asked).url.startswith("/sign-in/")


def test_a_plan_starts_on_a_calls_own_page(calls, call, client):
    ended = call(call_page("Ended 2020", "5 March 2020", held="1 June 2020")).pk
    pages = [lxml.html.fromstring(client.get(f"/pages/{pk}/").text) for pk in (*calls, ended)]
    offered = [page.xpath("//form[@action='/plans/']/button/@value") for page in pages]
    assert offered == [[str(calls[0])], [str(calls[1])], []]
    client.post("/plans/", {"record": calls[0]})
    assert Plan.objects.get().steps.get().record_id == calls[0]
