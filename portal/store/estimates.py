"""When a series is likely to fall due again, from when it did. docs/planning.md gives the method and its accuracy."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, NamedTuple

# Whole weeks, since deadlines keep their weekday.
YEAR = timedelta(days=364)
# After this many editions that never came, a series has ended.
CYCLES = 2
BASIS = 5
_LEAST_MARGIN, _MARGIN_WITH_NO_HISTORY, _MOST_MARGIN = 14, 30, 75
_MOVED_DAYS = 45
_SEVERAL_A_YEAR_DAYS = 250


@dataclass
class EditionDates:
    """One edition, past or announced."""

    year: int | None
    number: int | None
    deadlines: list[date]
    event: date | None = None
    days_to_decide: int | None = None
    lead: int = 0
    """The days from its last round's first step to that round's deadline."""


class Estimate(NamedTuple):
    start: date
    earliest: date
    latest: date
    lead: int = 0
    id: str = ""

    @property
    def first(self) -> date:
        """The day of its first step, such as an abstract."""
        return self.start - timedelta(days=self.lead)

    @property
    def first_id(self) -> str:
        return f"{self.id}/first"

    def to_json(self) -> dict[str, Any]:
        return {name: str(getattr(self, name)) for name in ("start", "earliest", "latest", "first")}


def estimate_deadlines(editions: list[EditionDates]) -> list[Estimate]:
    """The deadlines that would follow the last known one, in order. They do not depend on today."""
    dated = sorted((each for each in editions if each.deadlines), key=lambda each: each.deadlines[-1])
    if not dated:
        return []
    last = dated[-1]
    gaps = [
        (_when(later) - _when(earlier)).days / _steps(earlier, later) for earlier, later in pairwise(dated[-BASIS:])
    ]
    is_numbered = all(each.number for each in dated[-2:]) or len({each.year for each in dated[-2:]}) == 1
    if gaps and is_numbered and (gap := sum(gaps) / len(gaps)) < _SEVERAL_A_YEAR_DAYS:
        return _several_a_year(dated, gap) if gap >= 7 else []
    # One 第12回 says nothing of how often they meet.
    if len(dated) == 1 and not last.year:
        return []
    shifts = [YEAR * _years_between(editions) * cycle for cycle in range(1, CYCLES + 1)]
    coming = next((each for each in editions if not each.deadlines and each.event and each.event > _when(last)), None)
    if coming and coming.event and last.event and abs((coming.event - last.event - shifts[0]).days) > _MOVED_DAYS:
        shifts = [shift - shifts[0] + timedelta(weeks=round((coming.event - last.event).days / 7)) for shift in shifts]
    margin = _margin(dated)
    found = (_around(day + shift, margin + 7 * cycle) for cycle, shift in enumerate(shifts) for day in last.deadlines)
    return sorted(each for each in found if each.start > last.deadlines[-1])


def basis_of(editions: list[EditionDates]) -> list[date]:
    return sorted({day for each in editions for day in each.deadlines})[-BASIS:]


def current_estimate(outlook: dict[str, Any] | None, today: date) -> Estimate | None:
    """The first that lies wholly ahead, unless a real deadline does."""
    if not outlook or outlook["closes"] >= str(today):
        return None
    return next((each for each in estimates_in(outlook) if each.first >= today), None)


def is_edition_of(outlook: dict[str, Any] | None, estimate: Estimate) -> bool:
    """Whether the series' latest record is the very edition whose deadline this is, and not the one before."""
    return outlook is not None and str(estimate.start) < outlook["awaited_until"]


def estimates_in(outlook: dict[str, Any] | None, *, even_unsure: bool = False) -> list[Estimate]:
    """Those of a name that was seen only once are unsure: they are worth a look for the next call, and no more."""
    if not (outlook and (even_unsure or outlook.get("recurs", True))):
        return []
    lead, stem = outlook.get("lead", 0), outlook.get("id", outlook["latest"])
    days = (map(date.fromisoformat, each) for each in outlook["next"])
    return [Estimate(start, low, high, lead, f"{stem}/{number}") for number, (start, low, high) in enumerate(days, 1)]


def _when(edition: EditionDates) -> date:
    return edition.deadlines[-1]


def _steps(earlier: EditionDates, later: EditionDates) -> int:
    """How many editions on it is. Not all of them need have been collected."""
    return max(later.number - earlier.number, 1) if earlier.number and later.number else 1


def _years_between(editions: list[EditionDates]) -> int:
    """One gap of two years is more often a year that nobody listed, unless the editions' numbers rule that out."""
    known = sorted((each for each in editions if each.deadlines or each.year), key=_year_of)[-3:]
    gaps = [(_year_of(later) - _year_of(earlier)) / _steps(earlier, later) for earlier, later in pairwise(known)]
    is_sure = len(gaps) > 1 or all(each.number for each in known)
    return 2 if gaps and is_sure and all(gap >= 2 and gap % 2 == 0 for gap in gaps) else 1


def _year_of(edition: EditionDates) -> int:
    return edition.year or (edition.event or _when(edition)).year


def _margin(dated: list[EditionDates]) -> int:
    """From how far the series' own deadlines have strayed from a whole number of years."""
    days = [(later.deadlines[0] - earlier.deadlines[0]).days for earlier, later in pairwise(dated[-4:])]
    strays = [abs(each - YEAR.days * round(each / YEAR.days)) for each in days]
    if not strays:
        return _MARGIN_WITH_NO_HISTORY
    return min(_LEAST_MARGIN + round(0.75 * sum(strays) / len(strays)), _MOST_MARGIN)


def _several_a_year(dated: list[EditionDates], gap: float) -> list[Estimate]:
    """Last year's pattern where a whole year is known; else the usual gap."""
    last, margin = _when(dated[-1]), max(round(gap / 3), 3)
    year = [day for each in dated for day in each.deadlines if day + YEAR > last + timedelta(days=gap / 2)]
    if len(year) > 1 and len(year) >= round(YEAR.days / gap):
        return [_around(day + YEAR, min(margin, _MARGIN_WITH_NO_HISTORY)) for day in year]
    return [_around(last + timedelta(days=round(gap * step)), margin) for step in range(1, CYCLES + 2)]


def _around(day: date, margin: int) -> Estimate:
    return Estimate(day, day - timedelta(days=margin), day + timedelta(days=margin))
