"""Spellings that differ from a clean one only to a program."""

import json

import pytest

from tests.support import days_in, fields_in


@pytest.mark.parametrize(
    "written",
    [
        "1\u200c9 March 2027",
        "\u200eMarch \u200e19, \u200e2027",
        "Mar\xadch 19, 2027",
        "March 5\u0336 19, 2027",
        "Mar. <del>5</del> 19, 2027",
        "the nineteenth of March 2027",
        "the 19th day of March, 2027",
    ],
)
def test_a_day(written):
    assert days_in(f"<p>Paper deadline: {written}") == ["2027-03-19"]


def test_the_last_day_of_a_month_and_the_same_month():
    assert days_in("<p>Paper deadline: the last day of February 2027") == ["2027-02-28"]
    assert days_in("<p>発表申込締切：2027年3月5日、原稿締切：同月19日") == ["2027-03-19"]


@pytest.mark.parametrize("time", ["17.00 CET", "17h CET", "17.00 hrs CET", "17.00 (Paris time)"])
def test_a_time(time):
    (field,) = fields_in(f"<p>Paper deadline: 19 March 2027, {time}", "paper_deadline")
    assert field.value.utc.hour == 16


def test_a_price_after_a_date_is_no_time():
    assert fields_in("<p>Paper deadline: 19 March 2027, 17.00 EUR", "paper_deadline")[0].value.time is None


def test_a_radical_in_place_of_a_kanji():
    assert fields_in("<p>会場：\u2ed8森市", "venue")[0].value.city == "Aomori"


def test_a_zones_name_is_no_town():
    assert fields_in("<p>7-9 June 2027<p>Europe/Rome timezone", "venue") == []


@pytest.mark.parametrize(
    ("line", "is_online"),
    [("Format: hybrid", True), ("Talks are given in person or online.", True), ("We study hybrid systems.", False)],
)
def test_hybrid_in_a_line_of_its_own(line, is_online):
    place = fields_in(f"<p>Venue: Kobe, Japan<p>{line}", "venue")[0].value
    assert (place.city, place.online) == ("Kobe", is_online)


def test_a_fiscal_year_runs_on_to_march():
    assert days_in("<p>開催日：2月12日", "event_dates", title="2026年度 地図研究会") == ["2027-02-12"]


def test_a_start_in_utc_is_the_day_at_the_place():
    event = {"@type": "Event", "name": "MapConf", "startDate": "2027-10-13T23:00:00Z", "location": "Kobe, Japan"}
    assert days_in(f"<script type='application/ld+json'>{json.dumps(event)}</script>", "event_dates") == ["2027-10-14"]


@pytest.mark.parametrize(
    ("items", "is_found"),
    [("Old charts|Sea routes|School atlases|Map makers", True), ("Ann Lee|Bo Chen|Cy Dale|Di Ross", False)],
)
def test_a_list_of_phrases_after_a_colon_is_the_topics(items, is_found):
    listed = "".join(f"<li>{item}" for item in items.split("|"))
    body = f"<p>This year we shall look at:<ul>{listed}</ul><p>Paper deadline: 19 March 2027"
    assert bool(fields_in(body, "topics")) is is_found
