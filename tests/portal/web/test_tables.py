import csv
import io
from datetime import date

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import translation

from attrdict.models import Theme
from attrdict.themes import open_theme
from portal.store.wording import amount_in_words
from portal.web.table import cells
from tests.catalogues import ccf_series, yaml_of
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


def test_a_deadline_warns_of_an_earlier_step_in_whichever_column_it_stands(client, call):
    own = call(call_page("Maps 2027", "1 March 2027"))
    call(call_page("Tides 2027", "2 March 2027", abstract="5 January 2027"))
    call(call_page("Reefs 2027", "3 March 2027", abstract="20 February 2027"))
    call(call_page("Dunes 2027", "7 January 2027", abstract="2 January 2027"))

    def warnings(address):
        return {row.name: row.cells[0].shown.warning for row in client.get(address).context["rows"]}

    assert warnings(f"/pages/{own.pk}/paper_deadline/") == {
        "Maps 2027": "",
        "Tides 2027": "Abstract deadline has passed",
        "Reefs 2027": "Abstract deadline: 20 Feb 2027",
        "Dunes 2027": "",
    }
    assert list(warnings("/?estimates=no").values()) == ["", "", "Abstract deadline has passed"]


def test_a_value_that_is_only_announced_is_not_marked_as_moved(client, call, site, refresh):
    call(call_page(place=""), "a")
    site.serve("/a/", call_page())
    refresh()
    assert ["announced on" in (page := client.get("/").text), "↷" in page] == [True, False]
    site.serve("/a/", call_page(due="12 March 2027"))
    refresh()
    assert client.get("/").text.count("↷") == 1


def test_a_cancelled_meeting_says_so_in_every_picture_and_in_the_spreadsheet(client, call):
    call(call_page("Tides 2027"))
    assert "Cancelled" not in streamed(client.get("/?format=csv"))
    call(call_page(extra="<p>The conference is cancelled."))
    for show in ("table", "timeline", "map"):
        assert client.get(f"/?state=all&show={show}").text.count(">Cancelled<") == 1, show
    rows = csv.DictReader(io.StringIO(streamed(client.get("/?format=csv&state=all"))))
    assert {row["Name"]: row["Cancelled or postponed"] for row in rows} == {
        "Tides 2027": "",
        "MapConf 2027": "Cancelled",
    }


def test_a_merged_spreadsheet_has_the_place_though_its_own_call_has_none(client, call):
    own = call(call_page(place=""))
    call(call_page("Tides 2027"))
    assert "Kobe, Japan" in streamed(client.get(f"/pages/{own.pk}/paper_deadline/?format=csv"))


def test_a_filter_that_cannot_apply_is_refused(client, theme):
    Theme.objects.create(name="soups")
    assert client.get("/themes/soups/?due=30").status_code == 400
    assert [client.get(f"/?near={point}").status_code for point in ("35,135", "99,135", "35,999")] == [200, 400, 400]


def test_a_passed_estimate_is_not_due_and_an_announced_town_is_on_the_map(client, theme, site, collect):
    missed = ccf_series("MISSED", {year + 1: date(year, 12, 28) for year in (2023, 2024, 2025)}, site=site.url)
    soon = ccf_series("SOON", {year: date(year, 1, 25) for year in (2024, 2025, 2026)}, site=site.url)
    soon["confs"].append(
        soon["confs"][0]
        | {
            "year": 2027,
            "link": f"{site.url}/next/",
            "timeline": [{"deadline": "TBD"}],
            "date": "July 5, 2027",
            "place": "Kobe, Japan",
        }
    )
    collect(site.serve("/all.yml", yaml_of(missed, soon)))

    def names(address):
        return [row.name for row in client.get(address).context["rows"] if row.estimate]

    assert (names("/?state=estimated"), names("/?state=estimated&due=30")) == (
        ["SOON 2027", "Next MISSED"],
        ["SOON 2027"],
    )
    assert [town["label"] for town in client.get("/?show=map&estimates=yes").context["map"]["towns"]] == ["Kobe"]


def test_a_time_with_no_zone_stands_in_the_row_as_written(client, call):
    call(call_page(due="2027年3月5日 17:00"))
    assert client.get("/").context["rows"][0].cells[0].shown.local_time == "17:00"


def test_a_page_says_when_its_order_is_not_the_one_asked_for(client, call, curator):
    def says(address, *sentences):
        page = client.get(address).text
        return [sentence in page for sentence in sentences]

    bare, full = call(call_page(due="TBA", place="", topics=())), call(call_page("Tides 2027", extra="<p>Fee: €90"))
    for key in ("paper_deadline", "venue", "topics", "fees"):
        assert says(f"/pages/{bare.pk}/{key}/", "Closest by", "plain order") == [False, True], key
        assert says(f"/pages/{full.pk}/{key}/", "Closest by", "plain order") == [True, False], key
    assert says("/?sort=venue", "To sort by") + says("/?sort=venue&near=Osaka", "To sort by") == [True, False]
    assert says("/?order=for-you", "Ordered by similarity", "usual order") == [False, True]
    client.get(full.get_absolute_url())
    assert says("/?order=for-you", "Ordered by similarity", "usual order") == [True, False]


def test_an_unknown_sort_is_told_and_leaves_the_usual_order(client, call, theme):
    def seen(query):
        page = client.get(f"/?{query}")
        assert page.status_code == 200
        active = [head.key for head in page.context["heads"] if head.is_active]
        return "to sort by, so" in page.text, [row.name for row in page.context["rows"]], active

    call(call_page("Late 2027", "9 April 2027"))
    call(call_page("Soon 2027"))
    usual = ["Soon 2027", "Late 2027"], ["deadline"]
    assert seen("sort=gone") == (True, *usual)
    assert seen("") == seen("sort=deadline") == (False, *usual)
    assert not seen("sort=event_dates")[0]
    assert "“&lt;gone&gt;”" in client.get("/?sort=<gone>").text
    assert client.get("/?sort=gone&format=json").json()["count"] == 2


def test_a_table_says_when_it_leaves_estimated_calls_out(client, call):
    def is_told(query):
        return "Estimated calls are left out" in client.get(f"/?estimates=yes&{query}").text

    call(call_page())
    assert not is_told("sort=venue")
    call(call_page("FrostConf 2025", "4 July 2025", held="9 December 2025"))
    call(call_page("FrostConf 2026", "3 July 2026", held="9 December 2026"))
    told = {"sort=venue": True, "near=Osaka": True, "": False, "sort=venue&estimates=no": False}
    assert {query: is_told(query) for query in told} == told
    assert (
        "Hide 1 estimate<" in client.get("/?estimates=yes").text,
        "within 1 day " in client.get("/?due=1").text,
    ) == (True, True)


def test_a_typed_number_of_days_is_offered_in_its_own_number(client, call):
    call(call_page())
    for typed, words in {"1": "Within 1 day", "7": "Within 7 days", "30": "Within 30 days"}.items():
        assert client.get(f"/?due={typed}").text.count(f" selected>{words}<") == 1
    assert client.get("/?due=soon").status_code == 400


def test_one_of_a_unit_is_singular():
    amounts = [(1, "person"), (2, "person"), (1, "page"), (1.5, "serving"), (1, "EUR")]
    assert [amount_in_words(*each) for each in amounts] == ["1 person", "2 people", "1 page", "1.5 servings", "1 EUR"]
    with translation.override("ja"):
        assert amount_in_words(1, "person") == "1 名"


def test_an_approximate_date_is_filtered_by_but_is_in_no_calendar(client, call):
    call(call_page("Maps 2027", notice="mid-April 2027"))

    def count(query):
        return client.get(f"/?format=json&{query}").json()["count"]

    assert [count("to.notification=2027-04-30"), count("to.notification=2027-03-31")] == [1, 0]
    assert "sometime in 11" in client.get("/?columns=notification").text
    calendar = streamed(client.get("/?format=ics"))
    assert "Paper deadline" in calendar
    assert "Notification" not in calendar


def test_topics_that_only_repeat_the_name_take_no_column_unless_they_are_clicked(client, call):
    record = call(call_page("MAPS 2027: Conference on Maps and Charts", topics=["Conference on Maps and Charts"]))

    def topics(address):
        return [
            cell.shown for row in client.get(address).context["rows"] for cell in row.cells if cell.head.key == "topics"
        ]

    by_venue = f"/pages/{record.pk}/venue/"
    assert topics(by_venue) == []
    assert [each.main for each in topics(f"/pages/{record.pk}/topics/")] == ["Conference on Maps and Charts"]
    call(call_page("Tides 2027", due="6 March 2027"))
    assert [bool(each) for each in topics(by_venue)] == [False, True]


def test_a_lists_lead_in_takes_no_room_in_its_cell(call):
    record = call(call_page().replace("<ul>", "<p>We welcome work in progress on:</p><ul>"))
    topics = record.fields.get(attribute="topics")
    assert topics.text.startswith("We welcome")
    assert cells.show(record, topics, is_deadline=False).main == "Maps · Routes · Atlases"


def test_the_toolbar_names_a_theme_of_ones_own(theme, client, curator):
    open_theme("pots")
    assert ["Add to pots:" in client.get(f"/themes/{name}/").text for name in ("pots", "cfp")] == [True, False]
