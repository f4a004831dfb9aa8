import pytest
from django.utils import translation
from lxml import html

from extraction.values.places import Place
from portal.store.wording import value_in_words
from tests.support import call_page


@pytest.mark.parametrize(
    ("place", "words"),
    [
        (Place("Taipei", "TW", 25.05, 121.53), "台北（台湾）"),
        (Place("São Paulo", "BR", -23.55, -46.64), "サンパウロ（ブラジル）"),
        (Place("Singapore", "SG", 1.29, 103.85), "シンガポール"),
        (Place("Kobe", "JP", 34.69, 135.18), "兵庫県神戸市"),
        (Place("Lille", "FR", 50.63, 3.06), "Lille, France"),
        (Place("Paris", "US", 33.66, -95.56), "Paris, United States"),
        (Place(None, "FR", None, None), "フランス"),
        (Place(None, None, None, None, online=True), "オンライン"),
    ],
)
def test_a_place_is_written_in_one_script(place, words):
    with translation.override("ja"):
        assert value_in_words(place) == words


def test_an_international_abstract_deadline_is_not_named_as_a_japanese_meetings(client, call):
    record = call(call_page(abstract="26 February 2027"))
    for address in ("/", record.get_absolute_url()):
        shown = html.fromstring(client.get(address, headers={"Accept-Language": "ja"}).text).text_content()
        assert ("概要・申込締切" in shown, "発表申込締切" in shown) == (True, False)
