import pytest

from extraction.fields.names import find_name
from extraction.labels.dictionary import Dictionary, Entry
from tests.support import document_of, fields_in, reading_of, starter

SUPPLIES = Dictionary([Entry("supplies", names=("Supplies",))])
ITEMS = "<ul><li>2 planks<li>8 nails<li>Glue<li>Paint</ul>"
PROSE = f"<p>{'Good wood makes all the difference to a shelf. ' * 5}</p>"


@pytest.mark.parametrize(
    "markup",
    [
        "<title>Salt Roads by Ann Weir (Paperback)</title><h1>Salt Roads</h1><h2>by Ann Weir</h2>",
        "<title>Salt Roads | Corner Shop</title><h1>Corner Shop</h1><h2>Salt Roads</h2>",
        "<title>Corner Shop - Salt Roads</title><meta property=og:site_name content='Corner Shop'><h1>Salt Roads</h1>",
    ],
)
def test_a_page_is_not_named_by_its_author_or_site(markup):
    assert find_name(reading_of(markup), SUPPLIES) == "Salt Roads"


def test_counters_are_not_topics():
    (field,) = fields_in("<h2>Topics</h2><p>01<p>Maps<p>02<p>Routes<p>03<p>3D atlases", "topics")
    assert field.text.splitlines() == ["Maps", "Routes", "3D atlases"]


@pytest.mark.parametrize(
    "body",
    [
        f"<h2>Supplies</h2>{PROSE}<h2>Supplies</h2>{ITEMS}",
        f"<h2>Supplies</h2>{'<p><a href=x>Wood</a>' * 5}<h2>Supplies</h2>{ITEMS}",
        f"<h2>Supplies</h2>{ITEMS}<h3>Method</h3>{PROSE}",
    ],
)
def test_the_first_value_is_the_list(body):
    assert fields_in(body, "supplies", dictionary=SUPPLIES)[0].text == "2 planks\n8 nails\nGlue\nPaint"


def test_a_panel_that_no_tab_opens_stays_hidden():
    panels = "".join(f"<div class=tab-pane id={name} hidden>{name}</div>" for name in ("about", "dates", "old"))
    text = document_of(f"<a href=#about>1</a><button href=#dates>2</button>{panels}{PROSE}").text
    assert ("dates" in text, "old" in text) == (True, False)


@pytest.mark.parametrize(
    ("markup", "name"),
    [
        ("<title>Call for Papers</title><img alt='Cartography 2027 Logo'><p>Welcome", "Cartography 2027"),
        ("<title>地図研究会</title><h1>地図研究会</h1><p><a href=3/>第3回 地図研究会</a>", "地図研究会"),
    ],
)
def test_a_name_takes_no_word_for_its_picture_and_none_from_a_link(markup, name):
    assert find_name(reading_of(markup), starter()) == name
