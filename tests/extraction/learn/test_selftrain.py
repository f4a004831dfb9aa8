from extraction.learn.model import Model, features_of
from extraction.learn.selftrain import Aids, Example, train
from extraction.learn.units import find_units, text_key
from tests.support import reading_of

MAKERS = ["Aspen Works", "Birch Tools", "Cedar Forge", "Dogwood Mill", "Elm Foundry", "Fir Studio"]
LAYOUTS = {
    "one": "<h1>Kettle {n}</h1><table><tr><th>Maker<td><b>{maker}</b><tr><th>Seller<td>{word} Shop</table>",
    "two": "<h2>Pot {n}</h2><div class=a><i>{word} Depot</i></div><div class=b><i>{maker}</i></div>",
}


def example(site, number):
    page = LAYOUTS[site].format(n=number, maker=MAKERS[number], word="ABCDEF"[number] + "row")
    units = find_units(reading_of(page), site)
    answer = [index for index, unit in enumerate(units) if unit.key == text_key(MAKERS[number])]
    return Example(site, units, {"maker": answer} if site == "one" and number < 3 else {})


PAGES = [example(site, number) for site in LAYOUTS for number in range(6)]


def answers(aids, site):
    model = Model.from_json(train(PAGES, {"maker": ["Maker"]}, aids).to_json())
    found = []
    for page in (page for page in PAGES if page.site == site):
        chances = model.classifiers["maker"].chances(features_of(page.units, model.fixed_texts[site]))
        found.append(page.units[chances.argmax()].key if chances.max() > 0.3 else None)
    return found


def test_three_labelled_pages_teach_their_own_site():
    assert answers(Aids(rounds=0), "one") == list(map(text_key, MAKERS))


def test_shared_values_carry_the_lesson_to_a_site_with_no_labels():
    assert answers(Aids(), "two") == list(map(text_key, MAKERS))
    assert answers(Aids(rounds=0), "two") != list(map(text_key, MAKERS))
