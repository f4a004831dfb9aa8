import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from attrdict.models import Theme
from tests.support import call_page

DISHES = ["", "Borscht", "Gazpacho", "Minestrone", "Laksa", "Chowder"]


@pytest.fixture
def calls(site, collect):
    places = ["Kobe, Japan", "Sapporo, Japan", "Oslo, Norway"]
    pages = [call_page(f"Meet{chr(65 + n)} 2027", f"{n + 1} February 2027", places[n % 3]) for n in range(27)]
    return [task.record for task in collect(*(site.serve(f"/{n}/", p) for n, p in enumerate(pages))).tasks.all()]


def streamed(response):
    return b"".join(response.streaming_content).decode("utf-8-sig")


def heads(response):
    return [head.key for head in response.context["heads"]]


def test_exports_filters_pages_and_columns_of_one_table(client, calls):
    address = f"/pages/{calls[5].pk}/venue/"
    header, *rows = csv.reader(io.StringIO(streamed(client.get(f"{address}?format=csv"))))
    assert (len(rows), rows[0][0]) == (27, "MeetF 2027")
    assert "Paper deadline" in header
    assert "Notification" not in header
    whole = client.get(f"{address}?format=json&rows=all").json()["rows"]
    assert [row["name"] for row in whole] == [row[0] for row in rows]
    assert "MeetF 2027" in streamed(client.get(f"{address}?format=ics"))

    def count(query):
        return client.get(f"/?format=json&{query}").json()["count"]

    assert [count(f"near={place}") for place in ("Kansai", "関西", "Osaka&km=500km", "Osaka&km=1,500 km")] == [
        9,
        9,
        9,
        18,
    ]
    assert [count(f"due={days}") for days in (30, 90)] == [9, 27]

    assert ["Nothing here fits" in client.get(f"/?like={text}").text for text in ("氷河", "atlases")] == [True, False]
    assert client.get("/?page=9").url == "/?page=2"
    assert heads(client.get(address))[0] == "venue"
    assert {"deadline", "event_dates"} <= set(heads(client.get(address)))
    assert not {"notification", "important_dates"} & set(heads(client.get(address)))
    assert heads(client.get("/?columns=venue,topics")) == ["venue", "topics"]


def test_a_calendar_leaves_out_events_long_past(client, call):
    call(call_page("Maps 2027", "1 March 2026", notice="1 December 2026"))
    calendar = streamed(client.get("/?format=ics&state=all"))
    assert "Maps 2027: Notification" in calendar
    assert "Maps 2027: Paper deadline" not in calendar


def test_a_theme_is_made_from_a_name_and_pages_and_making_it_again_adds_to_it(client, curator, theme, work):
    def make(*numbers):
        pages = (
            f"<title>{DISHES[n]}</title><h1>{DISHES[n]}</h1><p><b>Servings:</b> {n}<p><b>Prep time:</b> {n}0 minutes"
            for n in numbers
        )
        files = [SimpleUploadedFile(f"soup{n}.html", page.encode()) for n, page in zip(numbers, pages, strict=True)]
        assert client.post("/new-theme/", {"title": "スープ", "files": files}).url.endswith("?table")
        work()

    make(1, 2, 3, 4)
    make(5)
    table = client.get(f"/themes/{Theme.objects.get(title='スープ').name}/")
    assert len(table.context["rows"]) == 5
    assert {head.title for head in table.context["heads"]} == {"Servings", "Prep time"}
    assert "show=map" not in table.text
