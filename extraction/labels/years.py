"""The year of a date that states none. Whatever the page says of time votes for a window of days."""

from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from extraction.values.date_grammar import Day
from extraction.values.dates import day_in_year

# Votes fade over this many days beyond their window, so that a weekday can still pick a year next to it.
_FADING_DAYS = 250
_LEAST_LEAD = 0.05


class Vote(NamedTuple):
    first: date
    last: date
    weight: float

    @classmethod
    def around(cls, day: date, before: int, after: int, weight: float) -> "Vote":
        return cls(day - timedelta(days=before), day + timedelta(days=after), weight)

    def support(self, day: date) -> float:
        beyond = max((self.first - day).days, (day - self.last).days)
        return self.weight * (1 if beyond <= 0 else max(1 - beyond / _FADING_DAYS, 0) / 4)


def likeliest(day: Day, votes: Iterable[Vote]) -> date | None:
    """The day in the year with most support, of those that fit its weekday. None if no year leads."""
    votes = list(votes)
    years = {year for vote in votes for year in range(vote.first.year - 1, vote.last.year + 2)}
    days = (found for year in years if (found := day_in_year(day, year)) and day.weekday in (None, found.weekday()))
    scored = sorted(((sum(vote.support(each) for vote in votes), each) for each in days), reverse=True)
    scores = [*(score for score, _ in scored), 0, 0]
    return scored[0][1] if scores[0] - scores[1] > _LEAST_LEAD else None
