"""The BootCross paper's comparison, from ten seeds an attribute, and time against pages.

    uv run python -m benchmarks.growing CORPUS

A record is a page on which a grown value was found.
"""

import json
import re
import sys
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from benchmarks.corpus import Row, key_of, reading_of, rows_of, show
from benchmarks.generated import WORDS
from extraction.labels.reading import Reading
from extraction.learn.bootcross import Seeds, Settings, grow
from extraction.learn.tokens import tokenise
from extraction.page.layout import lay_out
from extraction.page.markup import Markup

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


def ingredients(corpus: Path) -> Subject:
    """A value is right if it stands in the page's labelled list."""
    values = ["salt", "sugar", "garlic", "olive oil", "butter", "eggs", "onion", "water", "milk", "black pepper"]

    def is_right(_key: str, text: str, row: Row) -> bool:
        return any(key_of(text) in key_of(line) for line in row["ingredients"])

    return Subject("ingredients", rows_of(corpus, "recipes"), {"item": Seeds(["Ingredients"], values)}, is_right)


def affiliations(corpus: Path) -> Subject:
    """With no labels for these, a value counts as right if it is worded as an institution."""
    rows = [row for file in ("labels.jsonl", "unlabelled.jsonl") for row in rows_of(corpus, "cfp", file)]
    names = ("東京", "京都", "大阪", "筑波", "東北", "名古屋", "九州", "北海道", "早稲田", "明治")
    institution = re.compile("(?:大学?|大学院|研|研究所|機構|高専|学校|センター|株式会社)$|^株式会社")
    return Subject(
        "affiliations in Japanese calls",
        [row for row in rows if row.get("lang", "ja") == "ja"],
        {"affiliation": Seeds(["所属", "委員"], [f"{name}大学" for name in names])},
        lambda _key, text, _row: bool(institution.search(text)),
    )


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
    few, many = seconds_for(300), seconds_for(3000)
    show(seconds_for_300=few, seconds_for_3000=many, ratio=many / few)
    for build in (books, ingredients, affiliations):
        compare(build(Path(sys.argv[1])))
