from datetime import date, timedelta

import pytest
import vobject

from extraction.values.editions import read_name
from portal.accounts.models import Notice, Star
from portal.collect.discovery.next_editions import likely_addresses
from portal.store.estimates import EditionDates, estimate_deadlines
from portal.store.records import load_records, record_json
from tests.support import call_page, home_page


def yearly(*years):
    return [EditionDates(year, None, [date(2026, 3, 6) + timedelta(364 * (year - 2026))]) for year in years]


@pytest.mark.parametrize(
    ("editions", "first"),
    [
        (yearly(2024, 2025, 2026), date(2027, 3, 5)),
        (yearly(2026), date(2027, 3, 5)),
        (yearly(2022, 2024, 2026), date(2028, 3, 3)),
        (yearly(2024, 2026), date(2027, 3, 5)),
        ([EditionDates(2024, 7, [date(2024, 3, 8)]), EditionDates(2026, 8, [date(2026, 3, 6)])], date(2028, 3, 3)),
        ([EditionDates(None, 7, [date(2024, 3, 8)]), EditionDates(None, 9, [date(2026, 3, 6)])], date(2027, 3, 5)),
        ([EditionDates(None, 60, [date(2026, 8, 3)]), EditionDates(None, 62, [date(2026, 12, 1)])], date(2027, 1, 30)),
        ([EditionDates(None, 60, [date(2026, 8, 3)])], None),
        (
            [
                EditionDates(2026, None, [date(2026, 3, 6)], date(2026, 8, 3)),
                EditionDates(2027, None, [], date(2027, 12, 6)),
            ],
            date(2027, 7, 9),
        ),
    ],
)
def test_the_next_deadline_follows_the_series_own_pace(editions, first):
    assert next((each.start for each in estimate_deadlines(editions)), None) == first


def test_an_unsteady_series_has_a_wider_range():
    unsteady = [EditionDates(2025, None, [date(2025, 1, 20)]), *yearly(2026)]
    steady, wide = (estimate_deadlines(each)[0] for each in (yearly(2025, 2026), unsteady))
    assert wide.earliest < steady.earliest < steady.start == wide.start < steady.latest < wide.latest


def edition(year, due):
    return call_page(f"MapConf {year}", f"{due} {year}", held=f"14-16 October {year}")


def estimate_of(record):
    return record_json(next(load_records([record.pk])))["estimate"]


def test_a_closed_series_is_estimated_until_a_call_opens_or_it_has_ended(call, time_is):
    call(edition(2025, "7 March"), "2025")
    last = call(edition(2026, "6 March"), "2026")
    assert estimate_of(last) == {
        "start": "2027-03-05",
        "earliest": "2027-02-19",
        "latest": "2027-03-19",
        "first": "2027-03-05",
        "basis": ["2025-03-07", "2026-03-06"],
    }
    time_is(2028, 6, 1)
    assert estimate_of(last) is None
    time_is(2027, 1, 11)
    call(edition(2027, "12 March"), "2027")
    assert estimate_of(last) is None


def test_japanese_meetings_make_a_series(call):
    def meeting(number, month):
        name = f"第{number}回 地図研究会"
        return f"<meta charset=utf-8><title>{name}</title><h1>{name}</h1><p>開催日：2026年{month + 1}月20日<p>発表申込締切：2026年{month}月8日"

    call(meeting(60, 7))
    assert estimate_of(call(meeting(61, 11)))["start"] == "2027-03-11"


def test_people_see_estimates_and_scripts_and_calendars_must_ask(call, client):
    call(edition(2025, "7 March"), "2025")
    call(edition(2026, "6 March"), "2026")
    home = client.get("/?state=estimated").text
    assert (home.count('class="glance"'), "Next MapConf" in home, "about 5 Mar 2027" in home) == (1, True, True)
    assert [
        "Next MapConf" in client.get(f"/?estimates=yes&{query}").text
        for query in ("due=90", "due=30", "estimates=no", "near=Kobe")
    ] == [True, False, False, False]
    assert [client.get(f"/?format=json{more}").json()["count"] for more in ("", "&estimates=yes")] == [0, 1]
    plain, asked = (client.get(f"/?format=ics&state=all{more}").getvalue().decode() for more in ("", "&estimates=yes"))
    assert "estimate" not in plain
    (event,) = (each for each in vobject.readOne(asked).vevent_list if "estimate" in each.summary.value)
    assert (event.status.value, event.dtstart.value) == ("TENTATIVE", date(2027, 3, 5))


@pytest.mark.parametrize("where", ["by year", "on the series' page"])
def test_the_next_edition_is_found_and_told_once(call, site, refresh, theme, curator, client, where):
    Star.objects.create(user=curator, record=call(edition(2026, "6 March"), "maps/2026"))
    refresh()
    assert (theme.records.count(), Notice.objects.count()) == (1, 0)
    url = site.serve("/maps/2027/" if where == "by year" else "/kobe/", edition(2027, "12 March"))
    site.serve("/maps/", home_page((url, "MapConf 2027"), ("/other/", "TideConf 2027"), name="MapConf"))
    for _ in range(2):
        refresh()
    new = theme.records.get(name="MapConf 2027")
    assert [notice.record for notice in Notice.objects.all()] == [new]
    assert "announced: Paper deadline 12 Mar 2027" in client.get("/watching/").text
    assert new.stars.exists()
    assert "/other/" not in site.paths


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [
        (
            "https://2026.maps.example/",
            "MAP 2026",
            ["https://2027.maps.example/", "https://2028.maps.example/", "https://maps.example/"],
        ),
        (
            "https://maps.example/map26/cfp.html",
            "MAP 2026",
            ["https://maps.example/map27/cfp.html", "https://maps.example/map28/cfp.html", "https://maps.example/"],
        ),
        (
            "https://maps.example/sig/09/",
            "第9回 地図研究会",
            ["https://maps.example/sig/10/", "https://maps.example/sig/"],
        ),
        ("https://maps.example/", "MAP 2026", ["https://maps.example/"]),
    ],
)
def test_likely_addresses(source, name, expected):
    assert likely_addresses(source, read_name(name)) == expected


def test_a_new_site_with_last_year_s_deadline_is_told_of_once_it_has_its_own(call, site, refresh, curator):
    Star.objects.create(user=curator, record=call(edition(2026, "6 March"), "maps/2026"))
    new = call(call_page("MapConf 2027", "6 March 2026"), "maps/2027")
    site.serve("/maps/2027/", edition(2027, "12 March"))
    refresh()
    assert ([notice.record for notice in Notice.objects.filter(kind="edition")], new.stars.count()) == ([new], 1)


def test_an_estimate_follows_a_correction_and_its_undoing(call, client, curator, work):
    call(edition(2025, "7 March"))
    record = call(edition(2026, "6 March"))
    client.post(f"/records/{record.pk}/correct/", {"attribute": "paper_deadline", "text": "20 March 2026"})
    work()
    assert estimate_of(record)["start"] == "2027-03-19"
    client.post(f"/corrections/{record.corrections.get().pk}/undo/")
    work()
    assert estimate_of(record)["start"] == "2027-03-05"
