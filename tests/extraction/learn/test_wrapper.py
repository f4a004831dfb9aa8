import json

import pytest

from extraction.learn.rows import rows_of
from extraction.learn.saved_picks import SavedPicks
from extraction.learn.wrapper import Wrapper, like_by_paper, node_with_text, path_distance
from tests.support import document_of

CARDS = "".join(
    f"<div class='card {parity}'><p class=name><a href=/{n}>Name {n}</a></p><p class=town><a>Town {n}</a></p></div>"
    for n, parity in enumerate(["odd", "even", "odd"])
)
TABLE = (
    "<table><tr><td><b>Name</b><td><b>Town</b>"
    + "".join(f"<tr><td>Name {n}<td>Town {n}" for n in range(3))
    + "</table>"
)
NAMES = ["Name 0", "Name 1", "Name 2"]


def picked(html, wanted, unwanted=()):
    document = document_of(html)
    nodes = Wrapper(document).pick(
        *([node_with_text(document, text) for text in texts] for texts in (wanted, unwanted))
    )
    return [document.words_of(node.span) for node in nodes]


def test_the_papers_costs():
    assert path_distance("kitten", "sitting") == 1 + 1 + 2


def test_the_papers_rule_takes_another_field_on_the_same_path():
    document = document_of(CARDS)
    assert len(like_by_paper(document, node_with_text(document, "Name 1"))) == 6


def test_classes_and_columns_tell_fields_apart():
    assert picked(CARDS, ["Name 1"]) == picked(TABLE, ["Name 1"]) == NAMES


def test_another_class_in_the_same_place_of_other_records_is_the_same_field():
    html = "<ul><li><a class=pdf>Name 0</a><li><a class=web>Name 1</a><li><a class=pdf>Name 2</a></ul>"
    assert picked(html, ["Name 0"]) == NAMES


def test_a_second_click_drops_a_kind_or_adds_one():
    html = "<div><ul><li>Name 0<li>Name 1</ul></div><div><ul><li>Old 0<li>Old 1</ul></div><p><b>Name 2</b>"
    assert picked(html, ["Name 0"]) == ["Name 0", "Name 1", "Old 0", "Old 1"]
    assert picked(html, ["Name 0", "Name 2"], ["Old 1"]) == NAMES


def test_rows_keep_to_their_records_when_a_field_is_missing():
    document = document_of(CARDS.replace("<a>Town 1</a>", ""))
    columns = [Wrapper(document).pick([node_with_text(document, text)]) for text in ("Town 0", "Name 0")]
    rows = [[[document.words_of(node.span) for node in cell] for cell in row] for row in rows_of(columns)]
    assert rows == [[["Town 0"], ["Name 0"]], [[], ["Name 1"]], [["Town 2"], ["Name 2"]]]


def each(template, numbers=range(3)):
    return "".join(template.format(n=n) for n in numbers)


CARD = "<div class=card><h3><a href=/{n}>Name {n}</a></h3><time>{n} May 2027</time><p class=town>Town {n}</p></div>"
ITEM = "<li><a href=/{n}>Name {n}</a> <i>Town {n}</i>"
ROW = "<tr><td>Name {n}<td>{n} May 2027"
HEAD = "<tr><th>Meeting<th>Date"
TALK = "<div class=talk><p class=title>Name {n}</p><p class=by>Speaker {n}</p></div>"
LISTS = {
    "a second container, deeper": f"<div class=top>{each(CARD, [0, 1])}</div>"
    f"<section><div class=more>{each(CARD, [2, 3, 4])}</div></section>",
    "a second plain list": f"<div class=spring><ul>{each('<li>Name {n}')}</ul></div>"
    f"<div class=autumn><ul>{each('<li>Name {n}', [3, 4])}</ul></div>",
    "a second list, folded": f"<ul>{each(ITEM)}</ul><details open><ul>{each(ITEM, [3, 4])}</ul></details>",
    "a first item with another heading": each(CARD, [0]).replace("h3", "h2").replace("card", "lead")
    + each(CARD, range(1, 5)),
    "a first item in a box of its own": f"<div class=hero>{each(CARD, [0]).replace('h3', 'h2')}</div>"
    f"<div class=grid>{each(CARD, range(1, 5))}</div>",
    "a bold first item": f"<ul><li><b>Name 0</b>{each('<li>Name {n}', range(1, 5))}</ul>",
    "a bold first link": f"<ul><li><b><a href=/0>Name 0</a></b> <i>Town 0</i>{each(ITEM, range(1, 5))}</ul>",
    "an item with no link": f"<ul>{each('<li><a href=/{n}>Name {n}</a>', range(4))}<li>Name 4</ul>",
    "an advert by its class": each(CARD) + each(CARD, [9]).replace("card", "'card ad-slot'") + each(CARD, [3, 4]),
    "an advert by its badge": f"<ul>{each(ITEM)}{each(ITEM, [9])} <span>[PR]</span>{each(ITEM, [3, 4])}</ul>",
    "an advert by its parts": each(CARD) + "<div class=box><h3><a href=/x>Buy now</a></h3></div>" + each(CARD, [3, 4]),
    "the same cards beside the list": f"<div>{each(CARD, range(5))}</div><div class=related>{each(CARD, [8, 9])}</div>",
    "one class in every column": "<table>"
    + each("<tr><td><span class=v>Name {n}</span><td><span class=v>Town {n}</span>", range(5)),
    "cells that span rows": "<table><tr><td rowspan=3>Monday<td>Name 0<td>A<tr><td>Name 1<td>B<tr><td>Name 2<td>C"
    "<tr><td rowspan=2>Tuesday<td>Name 3<td>D<tr><td>Name 4<td>E",
    "cells that span columns": f"<table>{each(ROW)}<tr><td colspan=2>Lunch<tr><td>Later{each(ROW, [3, 4])}",
    "columns in another order": f"<table>{HEAD}{each(ROW)}</table>"
    f"<table><tr><th>Date<th>Meeting{each('<tr><td>{n} May 2027<td>Name {n}', [3, 4])}</table>",
    "a table of something else": f"<table>{HEAD}{each(ROW, range(5))}</table>"
    "<table><tr><th>Fee<th>Early<th>Late<tr><td>Member<td>10<td>20<tr><td>Student<td>5<td>9</table>",
    "a table for each record": each("<table><tr><th>Meeting<td>Name {n}<tr><th>Place<td>Town {n}</table>", range(5)),
    "rows of titles and of authors": "<table>"
    + each("<tr class=title><td>Name {n}<tr class=by><td>Author {n}", range(5)),
    "fields as list items": each("<ul class=facts><li>Name {n}<li>2027-05-0{n}</ul>", range(5)),
    "a timetable": f"<table><tr><td>9:00{each('<td>' + TALK)}<tr><td>10:00{each('<td>' + TALK, [3, 4])}",
}


@pytest.mark.parametrize("example", ["Name 0", "Name 3"])
@pytest.mark.parametrize("case", LISTS)
def test_one_click_gives_the_list_and_no_more(case, example):
    assert picked(LISTS[case], [example]) == [f"Name {n}" for n in range(5)]


def test_a_click_on_an_advert_keeps_adverts():
    assert len(picked(LISTS["an advert by its class"], ["Name 9"])) == 6


def table_of(html, *texts):
    document = document_of(html)
    columns = [Wrapper(document).pick([node_with_text(document, text)]) for text in texts]
    return [["".join(document.words_of(node.span) for node in cell) for cell in row] for row in rows_of(columns)]


@pytest.mark.parametrize("count", [1, 2])
def test_cells_of_different_tables_share_no_row(count):
    html = f"<table>{each('<tr><td><b>Name {n}</b>', range(count))}</table><table>{each('<tr><td><i>Fee {n}</i>')}"
    assert table_of(html, "Name 0", "Fee 0") == [[f"Name {n}", ""] for n in range(count)] + [
        ["", f"Fee {n}"] for n in range(3)
    ]


@pytest.mark.parametrize("fields", [("Name", "Town"), ("Town", "Name")])
def test_order_pairs_fields_that_no_element_encloses(fields):
    html = f"<dl>{each('<dt>Name {n}<dd>Town {n}')}</dl>"
    assert table_of(html, *(f"{field} 0" for field in fields)) == [[f"{f} {n}" for f in fields] for n in range(3)]


def found_later(before, after, wanted, unwanted=(), released=False):
    document, later = document_of(before), document_of(after)
    clicks = ([node_with_text(document, text) for text in texts] for texts in (wanted, unwanted))
    pattern = json.loads(json.dumps(SavedPicks(Wrapper(document)).save(*clicks)))
    if released:
        pattern = {name: pattern[name] for name in ("wanted", "unwanted")}
    return [later.words_of(node.span) for node in SavedPicks(Wrapper(later)).find(pattern)]


def test_a_saved_pick_is_found_in_the_changed_page():
    after = "<p>News</p>" + TABLE.replace("Town ", "City ")
    assert found_later(TABLE, after, ["Town 1"]) == ["City 0", "City 1", "City 2"]


SECTIONS = {
    "headings": "<h2>{name}</h2><table>{rows}</table>",
    "ids": "<div id={name}><table>{rows}</table></div>",
    "classes": "<table class={name}>{rows}</table>",
    "nothing": "<table>{rows}</table>",
}


def two_lists(marked_by, upcoming, past):
    """A list that is None has no table either."""
    lists = {"Upcoming": upcoming, "Past": past}
    return "".join(
        SECTIONS[marked_by].format(name=name, rows=HEAD + each(ROW, numbers))
        for name, numbers in lists.items()
        if numbers is not None
    )


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("marked_by", SECTIONS)
@pytest.mark.parametrize(
    ("upcoming", "past"), [([], range(5)), (None, range(5)), ([7], range(5)), ([5, 6, 7], [0]), ([5, 6], [])]
)
def test_a_saved_pick_never_takes_the_dropped_list(marked_by, upcoming, past, released):
    before, after = two_lists(marked_by, [3, 4], range(3)), two_lists(marked_by, upcoming, past)
    assert found_later(before, after, ["Name 4"], ["Name 1"], released) == [f"Name {n}" for n in upcoming or ()]


@pytest.mark.parametrize("marked_by", ["headings", "ids", "classes"])
def test_a_named_list_is_found_when_the_dropped_one_has_gone(marked_by):
    before, after = two_lists(marked_by, [3, 4], range(3)), two_lists(marked_by, [5, 6], None)
    assert found_later(before, after, ["Name 4"], ["Name 1"]) == ["Name 5", "Name 6"]


def test_an_item_dropped_alone_stays_dropped_when_it_moves():
    before, after = (f"<ul>{each(ITEM, numbers)}</ul>" for numbers in ([0, 1, 2], [3, 0, 1, 2]))
    assert found_later(before, after, ["Name 0"], ["Name 1"]) == ["Name 3", "Name 0", "Name 2"]


def test_a_pattern_as_release_0_1_wrote_it():
    path = [["a", [], 0], ["li", [], 1], ["ul", [], 0], ["body", [], 0], ["html", [], 0]]
    pattern = {"wanted": [path], "unwanted": [[*path[:2], ["ul", [], 1], *path[3:]]]}
    document = document_of(f"<ul>{each(ITEM)}</ul><ul>{each(ITEM, [8, 9])}</ul>")
    assert [document.words_of(node.span) for node in SavedPicks(Wrapper(document)).find(pattern)] == NAMES
