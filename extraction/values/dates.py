"""Written dates to calendar days, and how close two are. Nothing here knows today's date."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta
from typing import Any, Self

from extraction.page.words import fold, has_japanese
from extraction.values.date_grammar import Day, WrittenDate, find_dates
from extraction.values.zones import Zone, instant

Period = tuple[date, date]
LONGEST_RANGE = timedelta(days=366)
# A deadline that moves further than this was not merely extended.
EXTENSION_DAYS = 60


@dataclass(frozen=True, slots=True)
class DateValue:
    """A day or a range of days."""

    start: date
    end: date | None = None
    """None for a single day."""
    time: str | None = None
    """The clock time as written, such as "23:59". It is kept even when no zone is known."""
    zone: str | None = None
    utc: datetime | None = None
    """The instant on the last day; None without an unambiguous zone."""
    replaces: tuple[date, ...] = ()
    """The days that the page struck out or extended, earliest first."""
    tentative: bool = False
    """The page calls the date provisional."""

    @property
    def last_day(self) -> date:
        return self.end or self.start

    def distance(self, other: object) -> float:
        """Days between the two last days; infinite for anything but a date."""
        return abs((self.last_day - other.last_day).days) if isinstance(other, DateValue) else math.inf

    def agrees(self, other: object) -> bool:
        """Whether both have the same days, and the same instant if both have one."""
        if not isinstance(other, DateValue) or (self.start, self.end) != (other.start, other.end):
            return False
        return self.utc is None or other.utc is None or self.utc == other.utc

    def to_json(self) -> dict[str, Any]:
        return {
            "start": self.start.isoformat(),
            "end": self.end.isoformat() if self.end else None,
            "time": self.time,
            "zone": self.zone,
            "utc": self.utc.astimezone(UTC).strftime("%Y-%m-%dT%H:%MZ") if self.utc else None,
            "replaces": [day.isoformat() for day in self.replaces],
        } | ({"tentative": True} if self.tentative else {})

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            start=date.fromisoformat(data["start"]),
            end=date.fromisoformat(data["end"]) if data.get("end") else None,
            time=data.get("time"),
            zone=data.get("zone"),
            utc=datetime.fromisoformat(data["utc"]) if data.get("utc") else None,
            replaces=tuple(map(date.fromisoformat, data.get("replaces") or ())),
            tentative=data.get("tentative", False),
        )


def period_of(written: WrittenDate, *, near: date | None = None, day_first: bool | None = None) -> Period | None:
    """The first and last day. A missing year is the one closest to `near` that fits the weekday."""
    if written.first is None:
        return None
    first, last = _ordered(written.first, day_first), _ordered(written.last or written.first, day_first)
    if first is None or last is None:
        return None
    wraps = (last.month, last.day) < (first.month, first.day)
    year = first.year or (last.year and last.year - wraps) or _nearest_year(first, near)
    # In "28 December - 2 January 2027" the end's year may have been put on both days; the start is a year earlier.
    if year and wraps and first.year == last.year and last.month < first.month and first.month - last.month > 6:
        year -= bool(last.year)
    start, end = (day_in_year(first, year), day_in_year(last, last.year or year + wraps)) if year else (None, None)
    return (start, end) if start and end and timedelta(0) <= end - start <= LONGEST_RANGE else None


def has_year(written: WrittenDate) -> bool:
    return any(day and day.year for day in (written.first, written.last))


def date_value(period: Period, minutes: int | None, zone: Zone | None, replaces: Iterable[date] = ()) -> DateValue:
    """The value of a period whose last day has the time `minutes` after midnight in `zone`."""
    start, end = period
    return DateValue(
        start=start,
        end=end if end != start else None,
        time=None if minutes is None else f"{minutes // 60:02}:{minutes % 60:02}",
        zone=zone.name if zone else None,
        utc=instant(end, minutes, zone) if zone else None,
        replaces=tuple(sorted(set(replaces) - {end})),
    )


def read_date(text: str, *, near: date | None = None) -> DateValue | None:
    """The first date of a text that stands alone, such as a typed correction."""
    for written in find_dates(fold(text), japanese=has_japanese(text)):
        if period := period_of(written, near=near):
            return replace(date_value(period, written.minutes, written.zone), tentative=written.tentative)
    return None


def is_undecided(text: str) -> bool:
    """Whether the text has a date with no day yet, such as "TBA" or "late October"."""
    return any(written.first is None for written in find_dates(fold(text)))


def _ordered(day: Day, day_first: bool | None) -> Day | None:
    if not day.either_order:
        return day
    swapped = replace(day, month=day.day, day=day.month)
    fitting = [
        each for each in (day, swapped) if (found := day_in_year(each, each.year)) and found.weekday() == day.weekday
    ]
    if len(fitting) == 1:
        return fitting[0]
    return None if day_first is None else swapped if day_first else day


def _nearest_year(day: Day, near: date | None) -> int | None:
    if near is None:
        return None
    days = [found for year in range(near.year - 1, near.year + 2) if (found := day_in_year(day, year))]
    fitting = [found for found in days if found.weekday() == day.weekday and abs((found - near).days) < 400]
    best = min(days if day.weekday is None else fitting, key=lambda found: abs(found - near), default=None)
    return best.year if best else None


def day_in_year(day: Day, year: int | None) -> date | None:
    try:
        return date(year or 0, day.month, day.day)
    except ValueError:
        return None
