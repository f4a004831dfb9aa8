"""Pages with their right dates and places: the corpus's calls, its cases, and this project's invented ones."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from benchmarks.corpus import Row, reading_of, rows_of
from extraction.labels.reading import Reading
from extraction.page.formats import format_of, to_html
from extraction.page.layout import lay_out
from extraction.page.markup import Markup
from extraction.values.places import Place, kilometres
from tools.schedules import schedules

DEADLINES = ("abstract_deadline", "paper_deadline", "notification", "camera_ready")
EVENT, VENUE = "event_dates", "venue"
ROOT = Path(__file__).parent.parent
_NEAR_KM = 40
_SCHEDULES = {"ja": 350, "en": 350}


@dataclass(eq=False)
class Example:
    name: str
    """Empty for a generated page."""
    reading: Reading
    right: dict[str, list[Any]]
    """For each attribute that is known: last days, (first, last) of the event, or a place."""
    row: Row = field(default_factory=dict)
    """Its labels, if it is a real page."""
    share: float = 1
    """Less for one of a site's many pages, which repeat each other."""

    @property
    def site(self) -> str:
        return self.row.get("site", "")

    def is_right(self, key: str, value: Any) -> bool:
        if key == VENUE:
            return any(_is_near(value, place) for place in self.right[key])
        if key == EVENT:
            return any(value.start == first and last in (None, value.last_day) for first, last in self.right[key])
        return value.last_day in self.right[key]


def examples_of(corpus: Path) -> list[Example]:
    own = {row["id"]: row for row in map(json.loads, (ROOT / "tools/labels.jsonl").read_bytes().splitlines())}
    more = [
        row | own[row["id"]] | {"split": "own"}
        for row in rows_of(corpus, "cfp", "unlabelled.jsonl")
        if row["id"] in own
    ]
    real = [_real(row, reading_of(row)) for row in (*rows_of(corpus, "cfp"), *more)]
    for row in rows_of(corpus, "documents"):
        if (path := Path(row["file"]).with_suffix(".txt")).exists():
            body = path.read_bytes()
            real.append(_real(row | {"split": "text"}, _read(to_html(body, format_of(body, "text/plain")))))
    sizes = Counter(example.site for example in real)
    for example in real:
        example.share = sizes[example.site] ** -0.5
    rounds = (page for path in sorted((ROOT / "tools/written").glob("round*.jsonl")) for page in written(path))
    made = (page for language, count in _SCHEDULES.items() for page in schedules(language, count))
    return [
        *real,
        *rounds,
        *_cases(corpus),
        *_wordings(),
        *(Example("", _read(markup), right) for markup, right in made),
    ]


def written(path: Path) -> list[Example]:
    """Invented calls of many fields, model-written and model-labelled. They have no site, and so no fold."""
    return [_real(row, _read(row["html"])) for row in map(json.loads, path.read_bytes().splitlines())]


def _read(markup: str) -> Reading:
    return Reading(lay_out(Markup(markup.encode(), url="https://site.example/", encoding="utf-8"), None))


def _real(row: Row, reading: Reading) -> Example:
    day = date.fromisoformat
    right: dict[str, list[Any]] = {key: list(map(day, row.get(key, ()))) for key in DEADLINES}
    start = row.get("event_start")
    right[EVENT] = [(day(start), day(row.get("event_end") or start))] if start else []
    right[VENUE] = [row] if row.get("city") else []
    skipped = {{"event_start": EVENT, "city": VENUE}.get(name, name) for name in row.get("skip", ())}
    return Example(row["id"], reading, {key: each for key, each in right.items() if key not in skipped}, row)


def _cases(corpus: Path) -> Iterator[Example]:
    day = date.fromisoformat
    for row in rows_of(corpus, "cases"):
        dated = {key: values for key, values in row["expect"].items() if all("start" in value for value in values)}
        right: dict[str, list[Any]] = {
            key: [day(value.get("end") or value["start"]) for value in dated[key]] for key in DEADLINES if key in dated
        }
        if EVENT in dated:
            right[EVENT] = [(day(value["start"]), value.get("end") and day(value["end"])) for value in dated[EVENT]]
        yield Example(row["id"], _read(row["html"]), right)


def _wordings() -> Iterator[Example]:
    from tests.extraction.test_wordings import WORDINGS, page_of, right_answers

    def day(text: str) -> date:
        return date.fromisoformat(text if len(text) > 5 else f"2027-{text}")

    for line, language in WORDINGS:
        right: dict[str, list[Any]] = {}
        for key, answer in right_answers(line).items():
            values = [] if answer == "-" else answer.split(",")
            if key == VENUE:
                right[key] = [{"city": value.replace("_", " ")} for value in values]
            elif key == EVENT:
                right[key] = [(day(value.split("~")[0]), day(value.split("~")[-1])) for value in values]
            elif key in DEADLINES:
                right[key] = list(map(day, values))
        yield Example(line, _read(page_of(line.rsplit(" ⇒ ", 1)[0], language)), right)


def _is_near(place: Place, right: Row) -> bool:
    if right["city"] == "online" or not place.has_point:
        return right["city"] == "online" and place.online and not place.has_point
    if right.get("lat") is None:
        return place.city == right["city"]
    return bool(kilometres(place.lat, place.lon, right["lat"], right["lon"]) <= _NEAR_KM)
