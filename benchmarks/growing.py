"""The BootCross paper's comparison, from ten seeds an attribute, and time against pages.

    uv run python -m benchmarks.growing CORPUS

A record is a page on which a grown value was found.
"""

import json
import sys
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.corpus import Row, key_of, reading_of, rows_of, show
from benchmarks.generated import WORDS
from extraction.layout import lay_out
from extraction.learn.bootcross import Seeds, Settings, grow
from extraction.learn.tokens import tokenise
from extraction.markup import Markup
from extraction.reading import Reading
from extraction.values.places import kilometres, read_place

STRICT = Settings(headers=False, crossover=False, short_sides=False, by_agreement=False)
VARIANTS = {
    "strict": STRICT,
    "loose": replace(STRICT, window=3, threshold=500),
    "headers": replace(STRICT, headers=True),
    "crossover": replace(STRICT, crossover=True),
    "both": replace(STRICT, headers=True, crossover=True),
    "ours": Settings(),
}
SEEDS = 10


@dataclass
class Subject:
    name: str
    rows: list[Row]
    seeds: dict[str, Seeds]
    is_right: Callable[[str, str, Row], bool]
    """For an attribute's value on a page."""


def books(corpus: Path) -> Subject:
    rows = sorted(rows_of(corpus, "books"), key=lambda row: row["id"][-4:])
    vocabulary = json.loads((corpus / "books" / "vocabulary.json").read_bytes())
    known = {key: set(map(key_of, values)) for key, values in vocabulary.items()}
    seeds = {
        key: Seeds([key], list(dict.fromkeys(value for row in rows for value in row["fields"][key]))[:SEEDS])
        for key in ("title", "author", "publisher")
    }
    return Subject("books", rows, seeds, lambda key, text, _row: key_of(text) in known[key])


def recipes(corpus: Path) -> Subject:
    rows = rows_of(corpus, "recipes")
    seeds = {"title": Seeds(["Title", "Recipe"], [row["title"] for row in rows[::13][:SEEDS]])}
    titles = {key_of(row["title"]) for row in rows}
    return Subject("recipe titles", rows, seeds, lambda _key, text, _row: key_of(text) in titles)


def japanese_venues(corpus: Path) -> Subject:
    """Seeds are the labelled venues that the built-in dictionary reads. A value is right if it lies at the meeting."""
    from extraction.fields import find_fields
    from tests.support import starter

    def is_right(_key: str, text: str, row: Row) -> bool:
        place = read_place(text)
        if not place or place["lat"] is None or row.get("lat") is None:
            return bool(place and place["online"] and row["city"] == "online")
        return bool(kilometres(place["lat"], place["lon"], row["lat"], row["lon"]) < 40)

    rows = [row for row in rows_of(corpus, "cfp") if row["lang"] == "ja"]
    venues = (
        field.text
        for row in rows
        for field in find_fields(reading_of(row), starter())
        if field.attribute == "venue" and field.label and len(field.text) < 30 and is_right("", field.text, row)
    )
    seeds = {"venue": Seeds(["会場", "場所", "開催地"], list(dict.fromkeys(venues))[:SEEDS])}
    return Subject("Japanese venues", rows, seeds, is_right)


def compare(subject: Subject) -> None:
    pages = [tokenise(reading_of(row)) for row in subject.rows]
    for name, settings in VARIANTS.items():
        values, records = [], []
        for key, grown in grow(pages, subject.seeds, settings).values.items():
            for value in grown.values():
                numbers = {number for number, *_ in value.places}
                marks = [subject.is_right(key, value.text, subject.rows[number]) for number in numbers]
                values.append(any(marks))
                records += marks
        counts = {"values": len(values), "right_values": sum(values)}
        show(subject=subject.name, templates=name, **counts, records=len(records), right_records=sum(records))


def seconds_for(count: int) -> float:
    """Invented shops, ten pages each, so that templates and values both grow with the pages."""
    pages = []
    for number in range(count):
        prose = " ".join(WORDS[(number * 31 + step * step) % len(WORDS)] for step in range(200))
        maker = f"<p>Made at <b class=maker>{WORDS[number]} works</b> in {WORDS[-1 - number // 10]}</p>"
        pages.append(tokenise(Reading(lay_out(Markup(f"<h1>Item</h1><p>{prose}</p>{maker}".encode())))))
    seeds = {"maker": Seeds(["Made"], [f"{word} works" for word in WORDS[:SEEDS]])}
    assert len(grow(pages, seeds).values["maker"]) == count - SEEDS
    return min(timeit.repeat(lambda: grow(pages, seeds), timer=time.process_time, number=1))


if __name__ == "__main__":
    from benchmarks.scratch import set_up

    few, many = seconds_for(300), seconds_for(3000)
    show(seconds_for_300=few, seconds_for_3000=many, ratio=many / few)
    with set_up():
        for build in (books, recipes, japanese_venues):
            compare(build(Path(sys.argv[1])))
