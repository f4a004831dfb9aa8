import random
import re
from datetime import date, timedelta

import pytest

from portal.store.models import Record
from tests.support import call_page


def rounds_page(name, dues, notices=(), abstracts=()):
    heads = "".join(f"<th>Round {number}" for number in range(1, len(dues) + 1))
    rows = {"Abstract deadline": abstracts, "Paper deadline": dues, "Notification": notices}
    body = "".join(f"<tr><td>{label}<td>{'<td>'.join(map(str, days))}" for label, days in rows.items() if days)
    return f"<title>{name} 2027</title><p>Venue: Nara, Japan<table><tr><td>{heads}{body}</table>"


@pytest.fixture
def rows(client):
    return lambda address: [
        (row["name"].split()[0], row["why"]) for row in client.get(f"{address}&format=json").json()["rows"]
    ]


@pytest.fixture
def own(call):
    record = call(rounds_page("Own", ["25 August 2026", "26 January 2027"], ["1 February 2027", "1 April 2027"]))
    call(call_page("Single 2027", "31 January 2027", notice="3 April 2027"))
    call(rounds_page("Twice", ["9 January 2027", "1 June 2027"], ["30 March 2027", "1 August 2027"]))
    call(rounds_page("Over", ["26 August 2026", "1 December 2026"]))
    return record


def first_round(record):
    return record.fields.filter(attribute="paper_deadline").first().round


@pytest.mark.parametrize("query", ["", "round=gone"])
def test_both_sides_stand_by_their_next_open_round_which_is_named(client, own, rows, query):
    address = f"/pages/{own.pk}/paper_deadline/?{query}"
    assert rows(address) == [
        ("Single", "5 days later"),
        ("Twice", "126 days later · Round 2"),
        ("Over", "56 days earlier · Round 2"),
    ]
    assert client.get(f"{address}&format=json").json()["round"] == "Round 2"
    assert ">Round 2</summary>" in client.get(address).text


def test_a_click_on_a_passed_round_ranks_by_it_and_the_heads_keep_it(client, own, rows):
    address = f"/pages/{own.pk}/paper_deadline/?round={first_round(own)}"
    assert rows(address)[0] == ("Single", "159 days later")
    page = client.get(address).text
    assert ">Round 1</summary>" in page
    assert f'href="/pages/{own.pk}/venue/"' in page
    head = re.search(rf'href="(/pages/{own.pk}/notification/[^"]*)"', page)[1]
    assert rows(head)[0] == ("Single", "61 days later")


def test_a_notification_still_to_come_does_not_open_its_round(own, rows):
    assert rows(f"/pages/{own.pk}/notification/?")[:2] == [
        ("Single", "2 days later"),
        ("Twice", "122 days later · Round 2"),
    ]


def test_a_call_that_is_put_aside_has_a_next_round_too(own, rows, curator):
    Record.objects.filter(pk=own.pk).update(status=Record.Status.ASIDE)
    assert rows(f"/pages/{own.pk}/paper_deadline/?")[0] == ("Single", "5 days later")


def test_column_heads_sort_by_the_next_open_round(own, rows, time_is):
    assert rows("/?sort=paper_deadline") == [("Own", "Round 2"), ("Single", ""), ("Twice", "Round 2")]
    assert [name for name, _ in rows("/?sort=notification")] == ["Own", "Single", "Twice"]
    time_is(2027, 1, 5)
    assert rows("/?sort=paper_deadline")[0] == ("Twice", "Round 1")


def test_the_next_deadline_is_bounded_whichever_attribute_holds_it(call, rows, client):
    call(
        "<meta charset=utf-8><title>Talk 研究会</title><p>開催日：2027年5月20日<p>会場：金沢市<p>発表申込締切：2027年3月8日"
    )
    call(call_page("Paper 2027", "10 March 2027", notice="1 May 2027"))
    call(call_page("Steps 2027", "12 March 2027", abstract="20 February 2027"))
    call(call_page("Shut 2027", "5 January 2027", abstract="1 December 2026"))
    call(rounds_page("Twice", ["20 January 2027", "1 June 2027"], ["1 April 2027", "1 August 2027"]))
    call(rounds_page("Later", ["1 January 2027", "1 July 2027"], abstracts=["20 December 2026", "20 June 2027"]))
    expected = {
        "from.deadline=2027-03-01": ["Talk", "Paper", "Twice", "Later"],
        "to.deadline=2027-03-08": ["Twice", "Steps", "Talk"],
        "from.deadline=2027-06-21": [],
        "from.deadline=2027-03-01&to.notification=2027-05-31": ["Paper"],
        "to.deadline=2027-01-09&state=all": ["Shut"],
        "to.deadline=2026-12-31&state=all": [],
    }
    assert {query: [name for name, _ in rows(f"/?{query}")] for query in expected} == expected
    page = client.get("/?from.deadline=2027-03-01").text
    assert re.search(r'type="date" name="([^"]+)" value="([^"]*)"', page).groups() == ("from.deadline", "2027-03-01")
    assert "Next deadline ≥ 1 Mar 2027 ×" in page


def test_rounds_equal_a_brute_force_check(site, collect, theme, rows):
    chance, today = random.Random(2), date(2027, 1, 10)
    dues = {
        f"C{n}": sorted(today + timedelta(days) for days in chance.sample(range(-90, 90, 3), chance.randint(2, 4)))
        for n in range(16)
    }
    collect(*(site.serve(f"/{name}/", rounds_page(name, days)) for name, days in dues.items()))
    coming = {name: [day for day in days if day >= today] or days[-1:] for name, days in dues.items()}
    own = theme.records.get(name__startswith="C0 ")
    gaps = {name: abs(days[0] - coming["C0"][0]) for name, days in coming.items() if name != "C0"}
    ranked = rows(f"/pages/{own.pk}/paper_deadline/?order=closeness")
    assert [gaps[name] for name, _ in ranked] == sorted(gaps.values())
    first, last = today - timedelta(40), today + timedelta(30)
    assert {name for name, _ in rows(f"/?state=all&from.deadline={first}&to.deadline={last}")} == {
        name for name, days in coming.items() if any(first <= day <= last for day in days)
    }
