import math

import pytest

from attrdict.building import rebuild
from attrdict.editing import merge, resolve, save_edited
from attrdict.entries import entries_of
from attrdict.models import Attribute, Theme
from attrdict.weights import paper_lists
from extraction.labels.candidates import find_candidates
from extraction.labels.dictionary import Dictionary
from extraction.values.kinds import Kind
from tests.support import reading_of

pytestmark = pytest.mark.django_db
TOWNS = ["Kobe, Japan", "Oslo, Norway", "Graz, Austria", "Lima, Peru", "Pisa, Italy", "Lyon, France"]
TRADES = ["Pastry", "Bread", "Noodle", "Cheese", "Sushi", "Curry"]


def page(n):
    return (
        f"<nav><h2>Menu</h2><p>item {n}</p></nav><h2>{'Ingredients' if n % 2 else 'INGREDIENT'}</h2><p>{n} eggs and some flour"
        f"<p><b>{'Cooking time' if n % 2 else 'Total cooking time'}:</b> {n + 1}0 minutes<p><b>Kitchen:</b> {TOWNS[n]}"
        f"<p>Tested: {n + 1} May 2020<p>{TRADES[n]} contest: {n + 1} June 2020<p><b>Share:</b> tell your friends"
    )


def learn(theme):
    rebuild(theme, [(n, f"site {n}", each) for n in range(6) for each in find_candidates(reading_of(page(n)))])
    return {attribute.title.lower().rstrip("s"): attribute for attribute in theme.attributes.all()}


@pytest.fixture
def cooking():
    return Theme.objects.create(name="cooking")


def test_the_papers_weights_on_a_worked_example():
    pages = [{"締切": (2, 48, 2), "年": (1, 12, 0)}, {"締切": (1, 12, 0), "会場": (1, 30, 0)}]
    lists = {name: dict(words) for name, words in paper_lists(pages).items()}
    frequency = math.log(2 + 1) / math.log(3)
    assert lists["WS"]["締切"] == pytest.approx(frequency * 60 / 3)
    assert lists["WB"]["締切"] == pytest.approx(frequency * 2 / 3)
    assert list(lists["WS"]) == ["締切", "会場", "年"]


def test_labels_are_learned_with_their_kinds_and_without_menus_or_boilerplate(cooking):
    kinds = {title: attribute.kind for title, attribute in learn(cooking).items()}
    time = next(title for title in kinds if "time" in title)
    assert kinds == {"ingredient": "text", time: "quantity", "kitchen": "place", "tested": "date", "contest": "date"}


def test_a_large_heading_outweighs_a_plain_label(cooking):
    learned = learn(cooking)
    assert learned["ingredient"].weight > learned["tested"].weight > learned["contest"].weight
    assert (learned["ingredient"].page_count, len(learned["ingredient"].examples)) == (6, 3)


def test_a_label_never_seen_is_linked_through_its_head_word(cooking):
    learn(cooking)
    assert Dictionary(entries_of(cooking.attributes.all())).match("Soup contest", [Kind.DATE]).key == "contest"


def test_edits_survive_rebuilding(cooking):
    learned = learn(cooking)
    kitchen, tested, time = learned["kitchen"], learned["tested"], cooking.attributes.get(kind="quantity")
    kitchen.title, kitchen.kind, tested.enabled, time.names = "Where", "text", False, "Cooking time"
    learned["contest"].kind = "text"
    save_edited(kitchen, tested, time, learned["contest"])
    merge(learned["ingredient"], [learned["contest"]])
    again = learn(cooking)
    assert (again["where"].key, again["where"].kind, again["tested"].enabled) == ("kitchen", "text", False)
    assert resolve(cooking, "contest") == learned["ingredient"]
    assert cooking.attributes.count() == len(learned)
    assert Dictionary(entries_of(cooking.attributes.all())).match("Total cooking time", [Kind.QUANTITY]) is None


def test_a_curators_name_wins_over_a_learned_one_of_any_kind(cooking):
    learn(cooking)
    save_edited(Attribute(theme=cooking, title="Trial", names="Tested"))
    assert Dictionary(entries_of(cooking.attributes.all())).match("Tested", list(Kind)).key == "trial"
    assert "tested" not in learn(cooking)
