import math

import pytest

from extraction.learn.bootcross import (
    DEFAULTS,
    Seeds,
    Settings,
    cross,
    grow,
    similarity,
    template_score,
    value_confidence,
    word_score,
)
from extraction.learn.templates import Template
from extraction.learn.tokens import tokenise
from tests.support import reading_of

HALLS = [f"{tree} Hall" for tree in ("Aspen", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine")]
DISHES = [
    f"{fruit} tart" for fruit in ("apple", "cherry", "fig", "lemon", "mango", "peach", "pear", "plum", "quince", "lime")
]


def pages_of(template):
    return [
        tokenise(reading_of(template.format(hall=hall, dish=dish))) for hall, dish in zip(HALLS, DISHES, strict=True)
    ]


PAGES = pages_of(
    "<div><p class=where>We meet in <b>{hall}</b> at noon.</p><p class=menu>Lunch is <i>{dish}</i> today.</p></div>"
)


def grown(pages, values, settings=DEFAULTS, rejected=()):
    growth = grow(pages, {"hall": Seeds(["Hall", "会場"], values, list(rejected))}, settings)
    return sorted(value.text for value in growth.values["hall"].values())


def test_the_papers_formulas():
    assert word_score(100, 20, 3, 10) == pytest.approx(math.log(100) * 0.2 * 3 * 10)
    first = Template("film", ("noun film", "mark 『"), ("mark 』", "noun opens"), ("title",))
    second = Template("film", ("noun film", "mark 「"), ("mark 」", "noun shown"), ("title",))
    scores = {"noun film": 5, "noun opens": 2, "noun title": 7}
    assert template_score(first, scores) == 5 + 2 + 7
    assert similarity(first, second, scores) == 5 + 7
    assert value_confidence([0.5, 0.6]) == pytest.approx(0.8)


def test_crossover_swaps_only_tokens_of_one_position_and_part_of_speech():
    first, second = Template("a", ("noun film",), ("noun opens",)), Template("a", ("tag <b>",), ("noun shown",))
    assert set(cross(first, second)) == {first._replace(right=second.right), second._replace(right=first.right)}


def test_three_seeds_give_the_rest():
    assert grown(PAGES, HALLS[:3]) == HALLS[3:]


def test_one_wrong_seed_does_not_run_away_with_the_vocabulary():
    assert grown(PAGES, [*HALLS[:3], DISHES[0]]) == HALLS[3:]


def test_rejections_count_against_their_template():
    assert grown(PAGES, HALLS[:3], rejected=HALLS[3:6]) == []


def test_a_column_head_tells_like_cells_apart():
    pages = pages_of("<table><tr><th>会場</th><th>昼食</th></tr><tr><td>{hall}</td><td>{dish}</td></tr></table>")
    growth = grow(pages, {"hall": Seeds(["会場"], HALLS[:3])})
    assert sorted(value.text for value in growth.values["hall"].values()) == HALLS[3:]
    assert {template.header for template in growth.templates} == {("会場",)}


def test_japanese_prose():
    names = ["あおば", "みなも", "こはる", "いずみ", "さくら", "もみじ"]
    pages = [tokenise(reading_of(f"<p>今年の研究会の会場は「{name}会館」に決まりました。")) for name in names]
    assert grown(pages, [f"{name}会館" for name in names[:3]]) == sorted(f"{name}会館" for name in names[3:])


def test_seeds_that_occur_once_grow_in_a_collection_whose_threshold_no_template_reaches():
    assert grown(PAGES, HALLS[:5], Settings(threshold=1e9)) == sorted(HALLS[5:]) != []
    assert grown(PAGES, HALLS[:5], Settings(threshold=1e9, by_agreement=False)) == []
