from extraction.learn.wrapper import Wrapper, like_by_paper, node_with_text, path_distance, rows_of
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


def test_a_saved_pick_is_found_in_the_changed_page():
    before = document_of(TABLE)
    path = Wrapper(before).save(node_with_text(before, "Town 1"))
    after = document_of("<p>News</p>" + TABLE.replace("Town ", "City "))
    assert after.words_of(Wrapper(after).find_saved(path).span) == "City 1"
