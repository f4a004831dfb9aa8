"""Ranks every record the slow and obvious way, to check what the index answers."""

import json
import math
import sqlite3
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing
from datetime import UTC, date, datetime, time, timedelta
from typing import Any
from urllib.request import urlopen

from geopy.distance import great_circle

from extraction.page.words import fold, nouns
from tests.processes import Portal

Distances = dict[int, float]


class Oracle:
    """Compares against record 1."""

    def __init__(self, portal: Portal) -> None:
        self.portal = portal

    def misranked_rows(self) -> int:
        wrong = 0
        for key, distances in {
            "paper_deadline": self._by_round("paper_deadline"),
            "venue": self._by_value("venue", _kilometres),
            "topics": self._by_words("topics"),
        }.items():
            with urlopen(f"{self.portal.url}/pages/1/{key}/?format=json&order=closeness") as response:
                shown = [distances[int(row["view"].split("/")[2])] for row in json.load(response)["rows"]]
            best = sorted(distance for record, distance in distances.items() if record != 1)[:25]
            wrong += sum(not math.isclose(one, other, abs_tol=1e-4) for one, other in zip(shown, best, strict=True))
        return wrong

    def _stored(self, key: str, column: str) -> list[tuple[int, Any]]:
        query = f'SELECT record_id, {column} FROM pages_field WHERE attribute = ? ORDER BY "order"'
        with closing(sqlite3.connect(self.portal.home / "portal.sqlite3")) as database:
            return database.execute(query, [key]).fetchall()

    def _values(self, key: str) -> dict[int, list[Any]]:
        values = defaultdict(list)
        for record, value in self._stored(key, "value"):
            if value:
                values[record].append(json.loads(value))
        return values

    def _by_round(self, key: str) -> Distances:
        days = {record: _last_day(_current(rounds)) for record, rounds in self._values(key).items()}
        return {record: abs((day - days[1]).days) for record, day in days.items()}

    def _by_value(self, key: str, distance: Callable[[Any, Any], float]) -> Distances:
        values = self._values(key)
        return {record: min(distance(values[1][0], value) for value in own) for record, own in values.items()}

    def _by_words(self, key: str) -> Distances:
        """Each of a record's fields counts alike."""
        sums: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for record, packed in self._stored(key, "text"):
            text = json.loads(zlib.decompress(packed))
            weights = {word: 1 + math.log(count) for word, count in Counter(nouns(fold(text))).items()}
            length = math.hypot(*weights.values())
            for word, weight in weights.items():
                sums[record][word] += weight / length
        frequency = Counter(word for own in sums.values() for word in own)
        asked = {word: weight * math.log((len(sums) + 2) / (frequency[word] + 1)) for word, weight in sums[1].items()}

        def likeness(own: dict[str, float]) -> float:
            return sum(asked[word] * own.get(word, 0) for word in asked) / math.hypot(*own.values())

        return {record: -likeness(own) for record, own in sums.items()}


def _current(rounds: list[Any]) -> Any:
    """The next open round, or else the last."""
    coming = [value for value in rounds if _end(value) > datetime.now(UTC)]
    return min(coming, key=_end) if coming else max(rounds, key=_end)


def _end(value: Any) -> datetime:
    if value["utc"]:
        return datetime.fromisoformat(value["utc"])
    return datetime.combine(_last_day(value) + timedelta(days=1), time(), UTC)


def _last_day(value: Any) -> date:
    return date.fromisoformat(value["end"] or value["start"])


def _kilometres(one: Any, other: Any) -> float:
    return great_circle((one["lat"], one["lon"]), (other["lat"], other["lon"])).km
