"""Dates that name part of a month and no day: "mid-April", 5月下旬, "June 2027"."""

import math
import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import date
from typing import Any, Self

from extraction.page.words import fold
from extraction.values.date_grammar import MONTH_NAME, Day, era_year, find_dates, full_year, month_number
from extraction.values.dates import DateValue

_MONTH = re.compile(rf"(?i)\b({MONTH_NAME})\b|(?<!\d)(1[012]|0?[1-9])\s*月")
_YEAR = re.compile(r"((?:19|20)\d\d|(?<=')\d\d)|(令和|平成)\s*(元|\d\d?)")
_SECOND_HALF = re.compile(
    r"(?:[~-]|から|か| (?:to|or|until) )(?=.{0,60}?(?:旬|月|末|[A-Z][a-z][a-z]))(?<!mid-)(?<!Mid-)"
)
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
    found = _YEAR.search(words)
    year = found and (full_year(found[1]) if found[1] else era_year(found[2], found[3]))
    return Day(year or None, month_number(month[1] or month[2]), _days_meant(_SECOND_HALF.split(words)[0])[0])


def approximate_date(words: str, first: date) -> Approximate:
    """From `first` to the latest day that the words allow. They may be a range: "late April or early May"."""
    month = month_number("".join(_MONTH.findall(words)[-1]))
    year, day = first.year + (month < first.month), _days_meant(_SECOND_HALF.split(words)[-1])[1]
    return Approximate(first, max(first, date(year, month, min(day, monthrange(year, month)[1]))))


def read_approximate(text: str) -> Approximate | None:
    """The value of a text that stands alone, if it gives part of a month and its year."""
    text = fold(text)
    words = next((text[each.start : each.end] for each in find_dates(text) if each.is_rough), "")
    day = first_day_meant(words)
    return approximate_date(words, date(day.year, day.month, day.day)) if day and day.year else None


def _days_meant(words: str) -> tuple[int, int]:
    return next((days for part, days in _PARTS.items() if re.search(part, words)), (1, 31))
