"""Ranks every record the slow and obvious way, to check what the index answers."""

import json
import math
import sqlite3
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from datetime import date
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
            "paper_deadline": self._by_value("paper_deadline", _days),
            "venue": self._by_value("venue", _kilometres),
            "topics": self._by_words("topics"),
        }.items():
            with urlopen(f"{self.portal.url}/pages/1/{key}/?format=json&order=closeness") as response:
                shown = [distances[int(row["view"].split("/")[2])] for row in json.load(response)["rows"]]
            best = sorted(distance for record, distance in distances.items() if record != 1)[:25]
            wrong += sum(not math.isclose(one, other, abs_tol=1e-4) for one, other in zip(shown, best, strict=True))
        return wrong

    def _stored(self, key: str, column: str) -> dict[int, str]:
        with closing(sqlite3.connect(self.portal.home / "portal.sqlite3")) as database:
            return dict(database.execute(f"SELECT record_id, {column} FROM pages_field WHERE attribute = ?", [key]))

    def _by_value(self, key: str, distance: Callable[[Any, Any], float]) -> Distances:
        values = {record: json.loads(value) for record, value in self._stored(key, "value").items() if value}
        return {record: distance(values[1], value) for record, value in values.items()}

    def _by_words(self, key: str) -> Distances:
        counts = {record: Counter(nouns(fold(text))) for record, text in self._stored(key, "text").items()}
        frequency = Counter(word for own in counts.values() for word in own)
        asked = {
            word: (1 + math.log(count)) * math.log((len(counts) + 2) / (frequency[word] + 1))
            for word, count in counts[1].items()
        }

        def likeness(own: Counter[str]) -> float:
            weights = {word: 1 + math.log(count) for word, count in own.items()}
            return sum(asked[word] * weights.get(word, 0) for word in asked) / math.hypot(*weights.values())

        return {record: -likeness(own) for record, own in counts.items()}


def _days(one: Any, other: Any) -> float:
    return abs((date.fromisoformat(one["start"]) - date.fromisoformat(other["start"])).days)


def _kilometres(one: Any, other: Any) -> float:
    return great_circle((one["lat"], one["lon"]), (other["lat"], other["lon"])).km
