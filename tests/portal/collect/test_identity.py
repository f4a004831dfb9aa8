from dataclasses import replace

import pytest

from extraction.fields.findings import read_findings
from extraction.labels.dictionary import Dictionary
from extraction.values.editions import read_name
from extraction.values.texts import vector_of
from portal.collect.identity.judging import Tie, Verdict, judge
from portal.collect.identity.profiles import profile
from tests.support import call_page, meeting_page, reading_of, starter

SAME, EDITION, OTHER, UNSURE = Verdict
CALL = call_page()


def verdict(known, page, tie=Tie.HOST):
    dictionary = Dictionary(
        replace(entry, is_deadline=entry.key in ("paper_deadline", "abstract_deadline")) for entry in starter().entries
    )

    def described(html):
        reading = reading_of(html)
        found = read_findings(reading, dictionary)
        words = vector_of(reading.document.text)
        return profile(found.name, found.fields, dictionary, title=found.title, year=found.year, words=words)

    return judge(described(known), described(page), dictionary, tie)


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("MapConf 2027", ("mapconf", 2027, None, "")),
        ("K-MAP'27: Maps and More", ("kmap", 2027, None, "")),
        ("The 12th IEEE Symposium on Maps (SoM)", ("som", None, 12, "")),
        ("Twenty-third Fall Meeting on Maps", ("", None, 23, "autumn")),
        ("第百二回 地図研究会", ("", None, 102, "")),
        ("第１２回地図学会 令和9年度春季大会", ("", 2027, 12, "spring")),
        ("地図研究会 in 秋田", ("", None, None, "")),
        ("Second Call for Papers: W2V 2027", ("w2v", 2027, None, "")),
    ],
)
def test_a_name_is_taken_apart(name, parts):
    read = read_name(name)
    assert (read.short, read.year, read.number, read.season) == parts


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (call_page(due="19 March 2027"), SAME),
        (call_page(place="Oslo, Norway"), SAME),
        (call_page(held="10-12 January 2028"), SAME),
        (call_page("GeoDays 2027", "19 March 2027"), SAME),
        (call_page(due=None), SAME),
        (call_page(due="1 November 2027", held="10-12 December 2027"), SAME),
        (call_page("SoilConf 2027", "1 April 2027", topics=["Clay", "Sand", "Loam"], held="1 December 2027"), OTHER),
        ("<title>Soil Day</title><h1>Soil Day</h1><p>Date: 14 October 2027<p>Paper deadline: 1 June 2027", OTHER),
        ("<title>MapConf 2027</title><p>Power cut<p>Date: 2 February 2027<p>Venue: Kobe, Japan", OTHER),
        ("<title>MapConf</title><p>October 14–16, 2027<dl><dt>Papers due<dd>2027-03-05</dl>", SAME),
        ("<title>MapConf 2028</title><h1>MapConf 2028</h1><p>Coming soon", EDITION),
        (call_page("MapConf 2028"), EDITION),
        (call_page("MapConf", "3 March 2028", held="12 October 2028"), EDITION),
        ("<title>MapConf 2027</title><h1>Back shortly</h1><p>Date: 2 February 2027", OTHER),
        (
            "<title>Department of Soil</title><h1>Department of Soil</h1><p>Venue: Kobe, Japan<p>Date: 14 October 2027",
            OTHER,
        ),
        (
            call_page("SoilConf 2027", "1 June 2027", "Lima, Peru", ["Clay", "Sand", "Loam"], held="1 December 2027"),
            OTHER,
        ),
    ],
)
def test_what_is_now_at_a_calls_address(page, expected):
    assert verdict(CALL, page, Tie.ADDRESS) is expected


@pytest.mark.parametrize(
    ("known", "page", "expected"),
    [
        (CALL, call_page(due="19 March 2027"), SAME),
        (CALL, "<title>MapConf 2027</title><h1>MapConf 2027</h1><p>Welcome", SAME),
        (CALL, "<title>Important dates</title><p>Paper deadline: 5 March 2027", SAME),
        (CALL, "<title>Venue</title><p>Venue: Kobe, Japan", UNSURE),
        (CALL, call_page("TinyMap 2027"), OTHER),
        (CALL, call_page("MapConf 2027: Call for Posters", "1 July 2027"), OTHER),
        (call_page("Workshop on Clay"), call_page("Workshop on Sand"), OTHER),
        (call_page("Clay Workshop 2027"), call_page("Sand Workshop 2027"), OTHER),
        (call_page("Spring Map Meeting 2027"), call_page("Autumn Map Meeting 2027"), EDITION),
        (
            call_page("Map Meeting 2027", "5 January 2027", held="2 April 2027"),
            call_page("Map Meeting 2027", "5 July 2027"),
            EDITION,
        ),
        (CALL, call_page("Workshop on Clay at MapConf 2027"), OTHER),
        (call_page("Workshop on Wet Clay at MapConf 2027"), call_page("Workshop on Dry Sand at MapConf 2027"), OTHER),
        (call_page("Special Issue on Clay | ACM TOM"), call_page("Special Issue on Sand | ACM TOM"), OTHER),
        (call_page("地図研究会 3月研究会"), call_page("地図研究会 5月研究会", "1 April 2027"), EDITION),
        (meeting_page(101, 2), meeting_page(102, 5), EDITION),
    ],
)
def test_a_page_elsewhere(known, page, expected):
    assert verdict(known, page) is expected
