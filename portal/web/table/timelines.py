"""A timeline from today on, as numbers for its template. A bar runs from a round's deadline to its decision."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from django.utils.translation import gettext as _

from extraction.labels.dictionary import Role
from extraction.values.approximate import Approximate
from extraction.values.dates import DateValue
from extraction.values.kinds import Kind
from portal.alerts.plans import PlannedStep
from portal.core import clock
from portal.ranking.chances import Chance, own_chances, safe_day
from portal.ranking.index import fields_of
from portal.ranking.selection import Selection
from portal.store import names, wording
from portal.store.estimates import Estimate
from portal.store.models import Field, Record

_LONGEST = timedelta(days=730)
_SHORTEST = timedelta(days=120)
_DATES_WITHOUT_ROLES = 5
# As many months' names as fit on a laptop, and on a phone.
_MOST_TICKS, _MOST_NARROW_TICKS = 13, 5
# Points this near, in percent, cover each other on a phone, so each one's tip names them all.
_NEAR = 4


@dataclass
class _Mark:
    """A point, or a bar if it has an end."""

    start: date
    shape: str
    label: str = ""
    end: date | None = None


@dataclass
class _Lane:
    record: Record
    name: str
    marks: list[_Mark]
    is_expected: bool = False
    """It stands for the record's next edition, which is not called off with it."""


def timeline(selection: Selection, records: list[Record]) -> dict[str, Any]:
    dictionary, steps = selection.dictionary, selection.steps
    entries = [each for each in dictionary.entries if each.kind == Kind.DATE and each.key in selection.attributes]
    entries = [each for each in entries if each.key in (*dictionary.leading_keys, *steps.deadlines)] or entries[
        :_DATES_WITHOUT_ROLES
    ]

    def lane(record: Record) -> _Lane:
        if estimate := selection.estimate_of(record):
            return _Lane(record, names.next_name(record, estimate), list(_estimated(estimate)), is_expected=True)
        bars = [
            _bar(chance)
            for chance in own_chances(record, steps)
            if not chance.estimate and (chance.decision or chance.is_open(selection.now))
        ]
        fields = ((entry, field) for entry in entries for field in fields_of(record, entry.key))
        points = [_point(f, str(selection.attributes[e.key]), is_deadline=e.is_deadline) for e, f in fields]
        bars = [bar for bar in bars if steps.decision]
        return _Lane(record, names.short_name(record), [*bars, *filter(None, points)])

    return _drawn(list(map(lane, records)))


def plan_timeline(steps: list[PlannedStep]) -> dict[str, Any]:
    def lane(step: PlannedStep, chance: Chance) -> _Lane:
        about = "" if chance.decision else " guess"
        decision = _Mark(chance.decided, f"step{about}", f"{_('Decision')}: {wording.day_in_words(chance.decided)}")
        decision.label += f" ({_('estimate')})" if about else ""
        if chance.estimate:
            return _Lane(
                step.record,
                names.next_name(step.record, chance.estimate),
                [_bar(chance), *_estimated(chance.estimate), decision],
                is_expected=True,
            )
        deadline = _Mark(chance.due, "deadline", f"{_('Submit by')}: {wording.day_in_words(chance.due)}")
        return _Lane(step.record, names.short_name(step.record), [_bar(chance), deadline, decision])

    return _drawn(
        [lane(each, each.chance) for each in steps if each.chance and not each.is_needless and not each.step.decided_on]
    )


def _bar(chance: Chance) -> _Mark:
    return _Mark(chance.first_due, "review" if chance.decision else "review guess", end=chance.decided)


def _estimated(estimate: Estimate) -> Iterator[_Mark]:
    yield _Mark(estimate.earliest, "range", end=estimate.latest)
    label = f"{_('estimate')}: {wording.estimate_in_words(estimate)} ({wording.range_in_words(estimate)})"
    yield _Mark(estimate.start, "deadline guess", label)
    if estimate.lead:
        label = _("first step by %(day)s") % {"day": wording.about_in_words(estimate.first)}
        yield _Mark(estimate.first, "deadline guess", label)


def _point(field: Field, title: str, *, is_deadline: bool) -> _Mark | None:
    if not isinstance(field.value, DateValue | Approximate):
        return None
    is_event = field.role == Role.HEADLINE
    shape = ("event" if is_event else "deadline" if is_deadline else "step") + " doubt" * field.is_doubtful
    title = f"{title} {field.round_name}".strip()
    day = field.value.start if is_event else safe_day(field)
    if isinstance(field.value, Approximate):
        # It stays in sight until its last day.
        day, shape = max(day, min(clock.today(), field.value.end)), f"{shape} guess"
    return _Mark(day, shape, f"{title}: {wording.field_in_words(field)}")


def _drawn(lanes: list[_Lane]) -> dict[str, Any]:
    """Returns the lanes in percent of the width. They start today, unless no date is near."""
    days = [mark.end or mark.start for lane in lanes for mark in lane.marks]
    if not days:
        return {"rows": []}
    today = clock.today()
    if ahead := [day for day in days if day >= today]:
        first = today if min(ahead) <= today + _LONGEST else min(ahead) - timedelta(days=30)
    else:
        first = max(min(days), max(days) - _LONGEST)
    last = min(max(max(days), first + _SHORTEST), first + _LONGEST) + timedelta(days=15)

    def percent(day: date) -> float:
        return 100 * (min(max(day, first), last) - first) / (last - first)

    def drawn(mark: _Mark, marks: list[_Mark]) -> dict[str, Any]:
        left = percent(mark.start)
        near = [each for each in marks if not each.end and abs(percent(each.start) - left) < _NEAR]
        return {
            "left": f"{left:.2f}",
            "width": mark.end and f"{percent(mark.end) - left:.2f}",
            "shape": mark.shape,
            "label": mark.label,
            "tip": "\n".join(each.label for each in sorted(near, key=lambda each: each.start)),
        }

    rows = [
        {
            "record": lane.record,
            "name": lane.name,
            "marks": [drawn(mark, marks) for mark in marks],
            "called_off": "" if lane.is_expected else lane.record.called_off,
        }
        for lane in lanes
        if (marks := [mark for mark in lane.marks if (mark.end or mark.start) >= first and mark.start <= last])
    ]
    months = [day for number in range((last - first).days) if (day := first + timedelta(days=number)).day == 1]
    # A month's name near the right edge would be cut.
    wide = [day for day in _thinned(months, _MOST_TICKS) if percent(day) < 93]
    narrow = [day for day in _thinned(months, _MOST_NARROW_TICKS) if day in wide and percent(day) < 82]
    # The year stands at each January, and at the first month if a phone shows no January.
    with_year = [day for day in wide if day.month == 1] + ([] if any(day.month == 1 for day in narrow) else narrow[:1])
    ticks = [
        {
            "left": f"{percent(day):.2f}",
            "month": wording.month_in_words(day, with_year=day in with_year),
            "is_minor": day not in narrow,
        }
        for day in wide
    ]
    return {"rows": rows, "ticks": ticks, "is_from_today": first == today, "left_out": len(lanes) - len(rows)}


def _thinned(months: list[date], most: int) -> list[date]:
    """Returns every month, or every third or sixth from January on, so that there are at most `most`."""
    choices = ([day for day in months if (day.month - 1) % step == 0] for step in (1, 3, 6))
    return next(each for each in choices if len(each) <= most)
