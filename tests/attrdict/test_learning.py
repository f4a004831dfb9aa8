import math

import numpy as np
import pytest

from attrdict.building import rebuild
from attrdict.editing import ensure_attribute, merge, resolve, save_edited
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


def learn_from(theme, pages, sites=None):
    """The theme's attributes by each of their names."""
    sighted = [(n, each) for n, html in enumerate(pages) for each in find_candidates(reading_of(html)) if each.layout]
    rebuild(theme, [(n, f"site {n % (sites or len(pages))}", each) for n, each in sighted])
    return {name: attribute for attribute in theme.attributes.all() for name in attribute.names.splitlines()}


def rows(*pairs):
    return "<meta charset=utf-8>" + "".join(f"<p><b>{label}:</b> {value}" for label, value in pairs)


def grant_pages():
    return [
        rows(
            (["募集期間", "応募期間", "申請期間"][n % 3], f"2027年3月1日～2027年4月{n + 1}日"),
            ("助成期間", f"2027年9月1日～2028年8月{n + 1}日"),
            ("報告締切", f"2028年10月{n + 1}日"),
            (["会場", "場所"][n % 2], ["金沢市", "仙台市", "松山市", "札幌市", "熊本市"][n % 5]),
        )
        for n in range(12)
    ]


def deadlines(theme):
    return Dictionary(entries_of(theme.attributes.all())).deadline_keys


def test_labels_that_stand_in_for_one_another_are_one_attribute(cooking):
    learned = learn_from(cooking, grant_pages())
    assert learned["募集期間"] == learned["応募期間"] == learned["申請期間"] != learned["助成期間"]
    assert learned["会場"] == learned["場所"]


def test_a_label_joins_the_one_that_is_its_unit(cooking):
    portions = [("Servings", "{}"), ("Serves", "{}"), ("Yield", "{} servings")]
    pages = [
        rows((portions[n % 3][0], portions[n % 3][1].format(n + 2)), (["Prep time", "Rest time"][n % 2], f"{n}5 min"))
        for n in range(12)
    ]
    learned = learn_from(cooking, pages)
    assert learned["Servings"] == learned["Serves"] == learned["Yield"]
    assert learned["Prep time"] != learned["Rest time"]


def test_two_sites_templates_are_no_evidence_of_synonyms(cooking):
    pages = [rows((["Member price", "Postage price"][n % 2], f"${n + 1}.50")) for n in range(12)]
    learned = learn_from(cooking, pages, sites=2)
    assert learned["Member price"] != learned["Postage price"]


@pytest.mark.parametrize(
    "signed",
    [
        "<div class='post-comment'><h4>Zorana</h4><p>{}</div>",
        "<h4 class='author-name'>Zorana</h4><p>{}",
        "<h4>Sarah</h4><p>{}",
        "<h4>Zorana says</h4><p>{}",
        "<h4>by Zorana Quill</h4><p>{}",
        "<h4>田中</h4><p>{}",
    ],
)
def test_writers_names_are_not_learned(cooking, signed):
    body = "<div class='has-comments'><h2>Method</h2><p>{} " + "Stir it well, and leave it to cool. " * 5 + "</div>"
    pages = [rows() + body.format(trade) + signed.format(f"{trade} was lovely") for trade in TRADES]
    assert set(learn_from(cooking, pages)) == {"Method"}


def test_a_theme_finds_its_deadline_and_not_the_later_step(cooking):
    learned = learn_from(cooking, grant_pages())
    assert deadlines(cooking) == [learned["募集期間"].key]


def test_each_language_has_its_deadline(cooking):
    english = [rows(("Closing date", f"{n + 1} May 2027"), ("Start date", f"{n + 1} July 2027")) for n in range(4)]
    learned = learn_from(cooking, grant_pages() + english)
    assert set(deadlines(cooking)) == {learned["募集期間"].key, learned["Closing date"].key}


def test_dates_that_close_nothing_give_no_deadline(cooking):
    draws = [rows(("Entry deadline", f"{n + 1} May 2027")) for n in range(2)]
    foods = [rows(("賞味期限", f"2027年5月{n + 1}日")) for n in range(4)]
    learned = learn_from(cooking, [*map(page, range(6))] * 3 + draws + foods)
    assert {"Entry deadline", "賞味期限"} <= set(learned)
    assert deadlines(cooking) == []


@pytest.mark.parametrize(("name", "marked"), [("報告締切", True), ("募集期間", False)])
def test_a_curators_choice_of_deadline_wins(cooking, name, marked):
    attribute = learn_from(cooking, grant_pages())[name]
    attribute.is_deadline = marked
    save_edited(attribute)
    chosen = [attribute.key] if marked else []
    assert deadlines(cooking) == chosen
    learn_from(cooking, grant_pages())
    assert deadlines(cooking) == chosen


def test_a_corrected_attribute_keeps_its_key_when_its_synonyms_turn_up(cooking):
    key = ensure_attribute(cooking, learn_from(cooking, grant_pages()[2::3])["申請期間"].key).key
    learned = learn_from(cooking, grant_pages())
    assert learned["申請期間"].key == key
    assert set(deadlines(cooking)) == {key, learned["募集期間"].key}


def test_an_unsure_merge_is_proposed(cooking):
    pages = [rows((["Member price", "Postage price"][n % 2], f"${n + 1}.50")) for n in range(12)]
    learned = learn_from(cooking, pages, sites=2)
    assert learned["Postage price"].maybe_same == learned["Member price"]


def test_meaning_joins_labels_with_no_word_in_common(cooking):
    pages = [
        rows((["Baker", "Cook"][n % 2], [f"Ann {TRADES[n]}", f"in the {TRADES[n].lower()} shop by the river"][n % 2]))
        for n in range(6)
    ]
    sighted = [(n, f"site {n}", each) for n, html in enumerate(pages) for each in find_candidates(reading_of(html))]
    rebuild(cooking, sighted)
    assert cooking.attributes.count() == 2
    rebuild(cooking, sighted, lambda texts: np.ones((len(texts), 1)))
    assert cooking.attributes.count() == 1
