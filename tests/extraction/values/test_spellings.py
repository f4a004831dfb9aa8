import pytest

from extraction.values.date_grammar import find_dates
from extraction.values.dates import DateValue, read_date
from extraction.values.places import read_place
from extraction.values.quantities import Quantity, read_quantity
from tests.support import fields_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("二〇三〇年十月二十日", {"start": "2030-10-20"}),
        ("令和九年十二月三十一日(金)十七時", {"start": "2027-12-31", "time": "17:00"}),
        ("二〇二七年五月十日~十二日", {"start": "2027-05-10", "end": "2027-05-12"}),
        ("2027年5月31日から翌6月1日", {"end": "2027-06-01"}),
        ("by the end of February 2028", {"start": "2028-02-29"}),
        ("3 May 2027, 12:00 Eastern European Time", {"utc": "2027-05-03T09:00Z"}),
        ("3 May 2027, 12:00 IST (Irish Standard Time)", {"utc": "2027-05-03T11:00Z"}),
        ("3 May 2027, 12:00 PST (UTC+8)", {"utc": "2027-05-03T04:00Z"}),
        ("3 May 2027, 12:00 AoE (UTC-12)", {"zone": "AoE"}),
        ("3 May 2027, 12:00 UTC-3h", {"utc": "2027-05-03T15:00Z"}),
        ("3 May 2027, 12:00 GMT+9.5", {"utc": "2027-05-03T02:30Z"}),
        ("3 May 2027, 12:00 GMT+5.30", {"utc": "2027-05-03T06:30Z"}),
        ("3 May 2027, 12:00 (America/New_York)", {"utc": "2027-05-03T16:00Z"}),
    ],
)
def test_numerals_and_zones(text, expected):
    assert expected.items() <= read_date(text).to_json().items()


def test_a_kanji_date_keeps_its_place_in_the_line():
    text = "締切は十月二十三日、通知は十一月一日です"
    assert [text[date.start : date.end] for date in find_dates(text)] == ["十月二十三日", "十一月一日"]


@pytest.mark.parametrize(
    ("text", "tentative"),
    [
        ("3 May 2027 (tentative)", True),
        ("Tentative deadline: 3 May 2027", True),
        ("2027年5月3日(月)(予定)", True),
        ("2027年5月3日 予定の方はご連絡ください", False),
        ("3 May 2027, tentative titles only", False),
    ],
)
def test_provisional_dates(text, tentative):
    assert DateValue.from_json(read_date(text).to_json()).tentative is tentative


def test_a_line_with_only_kanji_numerals_gives_a_field():
    assert fields_in("<p>論文締切：二〇二七年五月三日", "paper_deadline")[0].value.start.day == 3


def test_a_field_is_tentative():
    assert fields_in("<p>Paper deadline: 3 May 2027 (provisional)", "paper_deadline")[0].value.tentative


def test_units_repeated_for_screen_readers():
    assert read_quantity("2 hours hrs 5 minutes mins") == Quantity(125, "minute")


def test_an_acronym_is_no_town():
    assert read_place("the ISMIR conference") is None
    assert read_place("IZMIR, TURKEY").country == "TR"


@pytest.mark.parametrize("date", ["9 June 20XX", "June 9-11, 202x", "202X年6月9日", "June 9, YYYY"])
def test_a_templates_blank_year_is_no_date(date):
    assert [field.value for field in fields_in(f"<p>Paper deadline: {date}", "paper_deadline") if field.value] == []


def test_a_tag_left_open_in_noscript_hides_nothing_else():
    assert fields_in("<noscript><div>No scripts</noscript><p>Paper deadline: 9 June 2027", "paper_deadline")


def test_a_town_in_a_royal_name_is_not_the_venue():
    assert read_place("Royal York, Toronto, Canada").city == "Toronto"
    assert read_place("Royal Lancaster, London, UK").city == "London"


def test_a_far_campus_in_the_same_prefecture():
    assert read_place("北海道大学 函館キャンパス").city == "Hakodate"
