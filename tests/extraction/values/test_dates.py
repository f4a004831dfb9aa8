import random
from datetime import date, timedelta

import pytest

from extraction.values.date_grammar import find_dates
from extraction.values.dates import read_date

SPRING = date(2027, 4, 1)


def days(text):
    value = read_date(text, near=SPRING)
    return value and (value.start.isoformat(), value.end and value.end.isoformat())


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("Friday, the 5th of March 2027", "2027-03-05", None),
        ("Sept. 3rd, 2027", "2027-09-03", None),
        ("05-Mar-2027", "2027-03-05", None),
        ("Febuary 3, 2027", "2027-02-03", None),
        ("25.03.2027", "2027-03-25", None),
        ("3/25/27", "2027-03-25", None),
        ("Round 1 March 3, 2027", "2027-03-03", None),
        ("Round 1 - 15 May 2027", "2027-05-15", None),
        ("Jul 14-16", "2027-07-14", "2027-07-16"),
        ("12, 13 and 14 May 2027", "2027-05-12", "2027-05-14"),
        ("May 3 & 4, 2027", "2027-05-03", "2027-05-04"),
        ("30 June – 2 July 2027", "2027-06-30", "2027-07-02"),
        ("December 30 to January 2, 2028", "2027-12-30", "2028-01-02"),
        ("Monday 7 – Wednesday 9 June 2027", "2027-06-07", "2027-06-09"),
        ("令和元年５月１日", "2019-05-01", None),
        ("平成31年1月8日（火）～10日（木）", "2019-01-08", "2019-01-10"),
        ("2027年3月1日(月) 13:00 から 3月3日(水) 12:00", "2027-03-01", "2027-03-03"),
        ("2027年7月17日(土)・18日(日)・19日(月・祝)", "2027-07-17", "2027-07-19"),
        ("2027年（令和9年）3月5日", "2027-03-05", None),
        ("10/9(金)", "2026-10-09", None),
        ("締切:2027/3/5", "2027-03-05", None),
        ("Due:5 March 2027", "2027-03-05", None),
        ("2028年2月末日", "2028-02-29", None),
        ("7.-9.6.2027", "2027-06-07", "2027-06-09"),
    ],
)
def test_written_forms(text, start, end):
    assert days(text) == (start, end)


@pytest.mark.parametrize(
    "text",
    [
        "TBA",
        "未定",
        "late October 2027",
        "10月中旬",
        "October 2027",
        "31 September 2027",
        "03/04/2027",
        "June 11 or 12, 2027",
        "all 3 may submit",
        "1/2 cup",
        "小さじ1.5",
        "2月末日",
        "May 5 pm",
        "version 1.2.2027.4",
    ],
)
def test_undecided_ambiguous_and_false_dates_have_no_day(text):
    assert days(text) is None


def test_a_missing_year_is_never_taken_from_today():
    assert read_date("5 March") is None


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        ("5 March 2027 (AoE)", "2027-03-06T11:59Z"),
        ("5 March 2027, 23:59 UTC-12", "2027-03-06T11:59Z"),
        ("5 March 2027, 12:00 pm Anywhere on Earth", "2027-03-06T00:00Z"),
        ("5pm PT on 15 January 2027", "2027-01-16T01:00Z"),
        ("15 July 2027, 5 p.m. Pacific Time", "2027-07-16T00:00Z"),
        ("15 July 2027 at noon CET", "2027-07-15T10:00Z"),
        ("5 March 2027 17:00 IST (UTC+5:30)", "2027-03-05T11:30Z"),
        ("2027年3月5日 24:00 JST", "2027-03-05T15:00Z"),
        ("2027年3月5日（金）午後5時（日本時間）", "2027-03-05T08:00Z"),
        ("5 March 2027 17:00 CST", None),
        ("5 March 2027 17:00", None),
    ],
)
def test_times_and_zones(text, utc):
    assert read_date(text).to_json()["utc"] == utc


def random_days(count):
    chance = random.Random(7)
    for _ in range(count):
        start = date(1995, 1, 1) + timedelta(days=chance.randrange(15_000))
        yield start, start + timedelta(days=chance.randrange(1, 20))


def test_any_day_survives_every_spelling():
    for day, _ in random_days(200):
        y, m, d, weekday = day.year, day.month, day.day, "月火水木金土日"[day.weekday()]
        for text in (
            f"{d} {day:%B} {y}",
            f"{day:%a, %b}. {d}, {y}",
            f"{day:%B} {d} {y}".upper(),
            f"{day}",
            f"{y}/{m}/{d}",
            f"{y}年{m}月{d}日（{weekday}）",
        ):
            assert days(f"Due: {text}; see below") == (day.isoformat(), None), text


def test_any_range_survives_every_spelling():
    for start, end in random_days(200):
        texts = [
            f"{start} to {end}",
            f"{start:%B} {start.day} - {end:%B} {end.day}, {end.year}",
            f"{start.day} {start:%b} – {end.day} {end:%b %Y}",
        ]
        texts.append(f"{start.year}年{start.month}月{start.day}日〜{end.month}月{end.day}日")
        if start.month == end.month:
            texts += [f"{start.day}-{end.day} {end:%B %Y}", f"{start:%B} {start.day}—{end.day}, {end.year}"]
        for text in texts:
            assert days(text) == (start.isoformat(), end.isoformat()), text


def test_dates_found_in_noise_lie_in_order_within_it():
    chance = random.Random(3)
    pieces = [
        "May",
        "3",
        "31",
        "2027",
        "-",
        "/",
        ".",
        ",",
        " ",
        " ",
        "月",
        "日",
        "年",
        "(",
        ")",
        "to",
        "AoE",
        "12:00",
        "pm",
        "or",
        "金",
    ]
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=12))
        edges = [edge for found in find_dates(text, japanese=True) for edge in (found.start, found.end)]
        assert [0, *edges, len(text)] == sorted([0, *edges, len(text)]), text
        value = read_date(text, near=SPRING)
        assert not value or not value.end or value.start < value.end
