"""Dates that name part of a month and no day: "mid-April", 5月下旬, "June 2027"."""

import math
import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

from extraction.values.date_grammar import MONTHS, Day
from extraction.values.dates import DateValue

_MONTH = re.compile(rf"(?i)\b({'|'.join(month[:3] for month in MONTHS)})|(?<!\d)(1[012]|0?[1-9])\s*月")
_PARTS = {"(?i)early|beginning|[上初]旬": (1, 10), "(?i)mid|中旬": (11, 20), "(?i)late|end of|下旬|末": (21, 31)}


@dataclass(frozen=True, slots=True)
class Approximate:
    """The days between which a date lies. It is no DateValue, so calendars and reminders pass it over."""

    start: date
    end: date

    def distance(self, other: object) -> float:
        """Days between the two last days; infinite for anything but a date."""
        last = other.end or other.start if isinstance(other, Approximate | DateValue) else None
        return abs((self.end - last).days) if last else math.inf

    def agrees(self, other: object) -> bool:
        return self == other

    def to_json(self) -> dict[str, Any]:
        return DateValue(self.start, self.end).to_json() | {"approximate": True}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(date.fromisoformat(data["start"]), date.fromisoformat(data["end"]))


def first_day_meant(words: str) -> Day | None:
    """The earliest day that the words allow, with their year if they give one. None for "TBA"."""
    if not (month := _MONTH.search(words)):
        return None
    year = re.search(r"(?:19|20)\d\d", words)
    number = int(month[2]) if month[2] else [name[:3] for name in MONTHS].index(month[1].lower()) + 1
    return Day(int(year[0]) if year else None, number, _days_meant(words)[0])


def approximate_date(words: str, first: date) -> Approximate:
    return Approximate(first, first.replace(day=min(_days_meant(words)[1], monthrange(first.year, first.month)[1])))


def _days_meant(words: str) -> tuple[int, int]:
    return next((days for part, days in _PARTS.items() if re.search(part, words)), (1, 31))
