import json

import pytest

from extraction.fields.names import find_name
from extraction.labels.dictionary import Dictionary, Entry
from extraction.page.quotes import find_quote
from extraction.values.kinds import Kind
from extraction.values.quantities import Quantity
from tests.support import days_in, fields_in, reading_of, starter

PROSE = f"<p>{'Our community studies maps of every kind. ' * 9}</p>"


@pytest.mark.parametrize(
    "body",
    [
        "<p>3–5 May 2027 | Graz, Austria",
        "<p>Graz, Austria<p>May 3-5, 2027",
        f"{PROSE}<p>It will be held in Graz, Austria, from 3 to 5 May 2027.",
        f"{PROSE}<p>MapConf 2026 was held in Oslo, Norway, on 1-2 June 2026.<p>Dates: 3-5 May 2027<p>Location: Graz",
        f"{PROSE}<p>Start date: 3 May 2027<br>End date: 5 May 2027<h2>Venue</h2><p>The Old Mill<br>8010 Graz, "
        "Austria<p>Trains leave from Vienna.",
    ],
)
def test_event_and_place_with_or_without_labels(body):
    (event,), (venue,) = fields_in(body, "event_dates"), fields_in(body, "venue")
    assert (event.value.start.isoformat(), event.value.end.isoformat(), venue.value.city) == (
        "2027-05-03",
        "2027-05-05",
        "Graz",
    )


@pytest.mark.parametrize(
    "body",
    [
        f"{PROSE}<h2>Committee</h2><ul><li>The chair, University of Oslo, Norway</ul>",
        f"{PROSE}<footer>Map Society, 1 High Street, Oslo, Norway</footer>",
        "<h2>懇親会</h2><p>会場：大分県別府市",
    ],
)
def test_other_places_are_not_the_venue(body):
    assert [field.value for field in fields_in(body, "venue") if field.value] == []


def test_a_spaced_out_label_is_linked_whole():
    (field,) = fields_in("<p>場　所：愛媛県松山市", "venue")
    assert (field.label, field.text, field.value.city) == ("場　所", "愛媛県松山市", "Matsuyama")


def test_a_halls_address_may_stand_under_its_own_label():
    assert (
        fields_in("<p>会場：みなも会館<p>住所：〒790-0001 愛媛県松山市一番町1-1", "venue")[0].value.city == "Matsuyama"
    )


@pytest.mark.parametrize(
    "body",
    [
        "<h2>Topics</h2><ul><li>Maps<li>Routes<li>Atlases</ul><h2>Fees</h2><p>None",
        "<p>Areas include, but are not limited to:<p>* Maps<br>* Routes<br>* Atlases<p>Papers are due on 5 March 2027.",
        "<h2>Topics</h2><h2>Flat</h2><ul><li>Maps<li>Routes</ul><h2>Bound</h2><ul><li>Atlases</ul><h2>Fees</h2>",
    ],
)
def test_topics_are_the_whole_list_and_no_more(body):
    text = " ".join(field.text for field in fields_in(body, "topics"))
    assert [word in text for word in ("Maps", "Routes", "Atlases", "None", "March")] == [True, True, True, False, False]


def test_prose_and_menus_are_not_linked():
    assert fields_in("<nav><a href=v>Venue</a></nav><p>We chose the venue with care.", "venue") == []


@pytest.mark.parametrize(
    ("html", "name"),
    [
        ("<title>Call for Papers | MapConf 2027</title>", "MapConf 2027"),
        ("<title>Home</title><h1>MapConf 2027</h1><h2>Important Dates</h2>", "MapConf 2027"),
        ("<title>「第3回 地図研究会」論文募集のご案内</title>", "第3回 地図研究会"),
    ],
)
def test_the_name_leaves_out_words_for_the_kind_of_page(html, name):
    assert find_name(reading_of(html), starter()) == name


def test_schema_org_fills_a_blank_but_never_overrules_the_page():
    event = {
        "@type": "Event",
        "startDate": "2027-05-03T09:00",
        "endDate": "2027-05-05",
        "location": {"address": "Graz, Austria"},
    }
    script = f"<script type=application/ld+json>{json.dumps(event)}</script>"
    assert days_in(script, "event_dates") == ["2027-05-05"]
    assert fields_in(script, "venue")[0].origin == "schema.org"
    assert days_in(f"{script}<p>Conference dates: 7-9 June 2027", "event_dates") == ["2027-06-09"]


def test_another_theme_needs_only_names():
    cooking = Dictionary([Entry("ingredients", names=("Ingredients",)), Entry("time", Kind.QUANTITY, names=("Time",))])
    body = (
        "<p>Baking time: "
        "1 hour<h3>Ingredients for the dough</h3><ul><li>Flour</ul><h3>Ingredients for the top</h3><ul><li>Plums</ul><h3>Steps</h3><p>Bake."
    )
    assert fields_in(body, "time", dictionary=cooking)[0].value == Quantity(60, "minute")
    (field,) = fields_in(body, "ingredients", dictionary=cooking)
    assert ("Flour" in field.text, "Plums" in field.text, "Bake" in field.text) == (True, True, False)


def test_a_quote_is_found_again_by_its_context():
    text = "Posters: 5  March\nPapers: 5 March\n"
    assert find_quote(text, "5 march", "Papers: ") == (26, 33)
    assert find_quote(text, "6 March") is None


def test_accents_typed_apart_read_as_whole_letters():
    (field,) = fields_in("<p>Venue: Zu\u0308rich, Switzerland", "venue")
    assert field.value.city == "Zürich"
