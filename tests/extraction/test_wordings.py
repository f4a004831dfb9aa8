"""Ways that calls word their facts. A line of wordings/*.txt is markup, then ⇒ and what must be read from it.

`{prose}` stands for an opening paragraph, which ends the banner. Days are those of 2027, and `-` is a blank.

The lines about dates and places are also training data. They guard against a relapse, and measure nothing.
"""

from pathlib import Path

import pytest

from extraction.fields.names import find_name
from extraction.values.places import is_located
from tests.support import find_fields, reading_of, starter

DEADLINES = ("abstract_deadline", "paper_deadline", "notification", "camera_ready")
JAPANESE = (
    "地図研究会2027",
    "この集まりは、地図に関心を持つ人が互いの成果を持ち寄り、自由に議論することを目的としています。",
)
ENGLISH = "MapConf 2027", "Our community studies maps of every kind, and meets every year to talk about them freely. "


def lines(pattern):
    files = sorted((Path(__file__).parent / "wordings").glob(f"{pattern}.txt"))
    assert files
    return [line for file in files for line in file.read_text("utf-8").splitlines()]


WORDINGS = [*((line, JAPANESE) for line in lines("*_ja")), *((line, ENGLISH) for line in lines("*_en"))]


def page_of(markup, language):
    title, sentence = language
    head = "" if "<title>" in markup else f"<title>{title}</title><h1>{title}</h1>"
    return head + markup.replace("{prose}", f"<p>{sentence * 4}</p>")


def fields_of(markup, language):
    return find_fields(reading_of(page_of(markup, language)), starter())


def right_answers(line):
    right = dict(pair.split("=") for pair in line.rsplit(" ⇒ ", 1)[1].split())
    return dict.fromkeys(DEADLINES, "-") | right if right.keys() & DEADLINES else right


def short(field):
    if field.attribute == "venue":
        return (field.value.city or "online").replace(" ", "_") if is_located(field.value) else ""
    if field.attribute == "event_dates":
        return "~".join(str(day) for day in (field.value.start, field.value.end) if day).replace("2027-", "")
    return field.value.last_day.isoformat().removeprefix("2027-")


@pytest.mark.parametrize(("line", "language"), WORDINGS)
def test_dates_and_places(line, language):
    markup, right = line.rsplit(" ⇒ ", 1)[0], right_answers(line)
    valued = [field for field in fields_of(markup, language) if field.value]
    assert {key: ",".join(short(f) for f in valued if f.attribute == key) or "-" for key in right} == right


@pytest.mark.parametrize("line", lines("names"))
def test_names(line):
    markup, name = line.split(" ⇒ ")
    assert find_name(reading_of(markup.replace("{prose}", f"<p>{JAPANESE[1] * 4}</p>")), starter()) == name


@pytest.mark.parametrize("markup", lines("topics"))
def test_topics_are_the_three_items_and_no_more(markup):
    words = ("Maps", "Routes", "Atlases", "Extra") if markup.isascii() else ("地図", "経路", "測量", "余計")
    fields = fields_of(markup, ENGLISH if markup.isascii() else JAPANESE)
    text = " ".join(field.text for field in fields if field.attribute == "topics")
    assert [word in text for word in words] == [True, True, True, False]
