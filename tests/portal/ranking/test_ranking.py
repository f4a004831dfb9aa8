import math
import random
from collections import Counter
from datetime import date, timedelta

import pytest
from geopy.distance import great_circle

from attrdict.editing import ensure_attribute, merge
from extraction.page.words import nouns
from extraction.values.kinds import Kind
from portal.ranking import index
from tests.support import call_page


def names_and_reasons(client, address):
    return [(row["name"].split()[0], row["why"]) for row in client.get(address).json()["rows"]]


@pytest.fixture
def own(call):
    record = call(call_page("Own 2027", "20 January 2027", extra="<p>Fee: €100"))
    call(call_page("Near 2027", "23 January 2027", "Osaka, Japan", ["Cooking", "Baking", "Tea"], extra="<p>Fee: €300"))
    call(call_page("Far 2027", "1 June 2027", "Oslo, Norway", ["Maps", "Routes", "Ice"], extra="<p>Fee: €90"))
    call(
        call_page("Closed 2027", "5 January 2027", "Kobe, Japan", ["Maps", "Routes", "Atlases"], extra="<p>Fee: 100円")
    )
    call(call_page("Undecided 2027", "TBA", "Online", ["Maps", "Fish", "Nets"]))
    return f"/pages/{record.pk}"


def test_dates_open_before_closed_and_undecided_last(client, own):
    rows = names_and_reasons(client, f"{own}/paper_deadline/?format=json")
    assert rows == [
        ("Near", "3 days later"),
        ("Far", "132 days later"),
        ("Closed", "15 days earlier"),
        ("Undecided", ""),
    ]
    assert [name for name, _ in names_and_reasons(client, f"{own}/paper_deadline/?format=json&order=closeness")][
        :2
    ] == ["Near", "Closed"]


def test_places_amounts_and_texts(client, own):
    rows = names_and_reasons(client, f"{own}/venue/?format=json&order=closeness")
    assert rows == [("Closed", "same town"), ("Near", "29 km"), ("Far", rows[2][1]), ("Undecided", "online")]
    assert names_and_reasons(client, f"{own}/fees/?format=json")[:2] == [
        ("Far", "10 EUR less"),
        ("Near", "200 EUR more"),
    ]
    assert names_and_reasons(client, f"{own}/topics/?format=json")[:2] == [("Far", "route, map"), ("Undecided", "map")]
    assert (
        names_and_reasons(client, own.replace("pages", "similar") + "/?format=json&order=closeness")[0][0] == "Closed"
    )


def test_columns_are_the_clicked_attribute_then_its_neighbours(client, own):
    body = client.get(f"{own}/paper_deadline/?format=json").json()
    assert (body["columns"][:4], body["count"]) == (["paper_deadline", "important_dates", "event_dates", "venue"], 4)


def test_every_order_equals_a_brute_force_check_across_pages_and_segments(client, site, collect, theme, monkeypatch):
    monkeypatch.setattr(index, "SEGMENT", 8)
    chance = random.Random(1)
    towns = ["Kobe, Japan", "Oslo, Norway", "Lima, Peru", "Graz, Austria", "Perth, Australia"]
    words = ["maps", "routes", "ice", "tea", "fish", "nets", "rocks", "birds"]
    pages = (
        call_page(
            f"C{n} 2027",
            str(date(2027, 1, 1) + timedelta(chance.randrange(90))),
            chance.choice(towns),
            chance.choices(words, k=4),
        )
        for n in range(30)
    )
    urls = [site.serve(f"/{n}/", page) for n, page in enumerate(pages)]
    collect(*urls[:20])
    client.get(f"/pages/{theme.records.first().pk}/topics/")
    collect(*urls[20:])
    own, *others = records = list(theme.records.order_by("pk"))
    field = {(record, each.attribute): each for record in records for each in record.fields.all()}
    counts = {record: Counter(nouns(field[record, "topics"].text)) for record in records}

    def likeness(record):
        rarity = {word: math.log(32 / (1 + sum(word in other for other in counts.values()))) for word in counts[own]}
        theirs = {word: 1 + math.log(count) for word, count in counts[record].items()}
        return sum((1 + math.log(counts[own][w])) * rarity[w] * theirs.get(w, 0) for w in rarity) / math.hypot(
            *theirs.values()
        )

    distances = {
        "paper_deadline": lambda r: abs(field[r, "paper_deadline"].number - field[own, "paper_deadline"].number),
        "venue": lambda r: (
            great_circle(*((field[x, "venue"].number, field[x, "venue"].second_number) for x in (r, own))).km
        ),
        "topics": lambda r: -likeness(r),
    }
    by_name = {record.name: record for record in others}
    for key, distance in distances.items():
        rows = [
            row
            for page in (1, 2)
            for row in client.get(f"/pages/{own.pk}/{key}/?format=json&order=closeness&page={page}").json()["rows"]
        ]
        assert sorted(row["name"] for row in rows) == sorted(by_name)
        assert [distance(by_name[row["name"]]) for row in rows] == pytest.approx(
            sorted(map(distance, others)), abs=1e-4
        )


def test_a_large_amount_still_stands_before_closed_calls_and_blanks(client, call):
    call(call_page("Blank 2027"))
    call(call_page("Closed 2027", "5 January 2027", extra="<p>Fee: 100円"))
    call(call_page("Large 2027", extra="<p>Fee: 50,000,000円"))
    rows = names_and_reasons(client, "/?format=json&state=all&sort=fees")
    assert [name for name, _ in rows] == ["Large", "Closed", "Blank"]


def test_my_place_may_be_whatever_the_account_page_accepts(client, curator, call):
    call(call_page("Far 2027", place="Oslo, Norway"))
    call(call_page("Near 2027"))
    for place in ("Osaka", "関西", "34.7, 135.5"):
        assert client.post("/account/", {"action": "profile", "place": place}).status_code == 302
        assert [name for name, _ in names_and_reasons(client, "/?format=json&sort=venue")] == ["Near", "Far"], place
        assert client.get("/?show=map").context["map"]["home"], place


def test_sorting_by_a_merged_attribute_sorts_by_its_survivor(client, theme, call, work):
    call(call_page("Dear 2027", "1 March 2027", extra="<p>Fee: €300"))
    call(call_page("Cheap 2027", "2 March 2027", extra="<p>Fee: €90"))
    merge(theme.attributes.get(key="fees"), [ensure_attribute(theme, "Price", Kind.QUANTITY)])
    work()
    assert [name for name, _ in names_and_reasons(client, "/?format=json&sort=price")] == ["Cheap", "Dear"]


def test_a_sort_by_amount_keeps_each_unit_together_the_commonest_first(client, call):
    fees = {"Dear": "€1,200", "Small": "900円", "Cheap": "€300", "Large": "20,000円", "Fair": "€950", "Few": "$50"}
    for name, fee in fees.items():
        call(call_page(f"{name} 2027", extra=f"<p>Fee: {fee}"))
    rows = names_and_reasons(client, "/?format=json&sort=fees")
    assert [name for name, _ in rows] == ["Cheap", "Fair", "Dear", "Small", "Large", "Few"]


def test_a_row_says_when_only_its_page_has_an_abstracts_word(call, client):
    call(call_page(extra="<h2>Banquet</h2><p>We serve oysters."))
    call(call_page("GeoDays 2027"))
    assert client.get("/?like=oysters&format=json").json()["rows"][0]["why"] == "its page mentions: oyster"
