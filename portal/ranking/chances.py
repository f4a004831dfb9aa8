"""A series' chances to submit: each real round, and after those the estimated ones, with when each is decided."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from extraction.values.dates import DateValue
from portal.core import clock
from portal.ranking.index import fields_of
from portal.ranking.open_status import ends_at
from portal.store.estimates import Estimate, estimates_in
from portal.store.models import Field, Record
from portal.store.records import load_records
from portal.store.series import Steps

# Within this many days, a date is a step's own, moved or announced.
FOLLOWED_DAYS = 120
# The median in ai-deadlines, for a series that has never said how long it takes.
_USUAL_WAIT = timedelta(days=85)
_DAYS_BETWEEN_DEADLINES = 120


@dataclass(frozen=True)
class Chance:
    record: Record
    due: date
    """The round's last deadline."""
    first_due: date
    """The day by which one must first act, as to register an abstract."""
    decided: date
    fields: tuple[Field, ...] = ()
    """The round's real dates: its deadlines, and its decision if that is known."""
    estimate: Estimate | None = None
    is_decision_known: bool = False

    @property
    def deadlines(self) -> tuple[Field, ...]:
        return self.fields[:-1] if self.is_decision_known else self.fields

    @property
    def is_closed(self) -> bool:
        """At its instant, as in tables: an AoE deadline is open for most of Japan's next day."""
        return self.estimate.latest < clock.today() if self.estimate else all(map(_has_passed, self.deadlines))

    @property
    def is_partly_closed(self) -> bool:
        """As when abstracts had to be registered by now."""
        return self.is_closed or any(map(_has_passed, self.deadlines))

    @property
    def is_called_off(self) -> bool:
        return bool(self.record.called_off) and not self.estimate


def chances_of(records: list[Record], steps: Steps) -> dict[int, list[Chance]]:
    """For each record, those of its whole series, in order."""
    firsts = {record.first_edition for record in records} - {None}
    others = Record.objects.filter(first_edition__in=firsts).exclude(pk__in=[record.pk for record in records])
    series = defaultdict(list)
    for record in (*records, *load_records(others.values_list("pk", flat=True))):
        series[record.first_edition or -record.pk].append(record)
    found = {key: sorted(_of_series(each, steps), key=lambda chance: chance.due) for key, each in series.items()}
    return {record.pk: found[record.first_edition or -record.pk] for record in records}


def first_after(chances: Iterable[Chance], day: date) -> Chance | None:
    """The first that is still wholly open on the day. An estimate counts until its range is over, but only today."""

    def is_open(chance: Chance) -> bool:
        return not chance.is_partly_closed if day <= clock.today() else chance.first_due >= day

    return next((each for each in chances if is_open(each) and not each.is_called_off), None)


def _has_passed(field: Field) -> bool:
    now = clock.now()
    return (ends_at(field, now) or 0) <= now.timestamp()


def _of_series(records: list[Record], steps: Steps) -> Iterator[Chance]:
    outlook = next((record.outlook for record in records if record.outlook), None) or {}
    wait = timedelta(days=outlook.get("days_to_decide") or _USUAL_WAIT.days)
    for record in records:
        yield from rounds_of(record, steps, wait)
    latest = next((record for record in records if record.pk == outlook.get("latest")), records[0])
    last = max(rounds_of(latest, steps, wait), key=lambda chance: chance.due, default=None)
    lead = last.due - last.first_due if last else timedelta()
    # A meeting that is held soon after its deadline decides soon, too.
    wait = last.decided - last.due if last else wait
    for each in estimates_in(outlook):
        yield Chance(latest, each.start, each.start - lead, each.start + wait, estimate=each)


def rounds_of(record: Record, steps: Steps, wait: timedelta = _USUAL_WAIT) -> Iterator[Chance]:
    """The record's own rounds. `wait` is how long a decision is taken to need where no day is given."""

    def dated(key: str) -> list[tuple[date, Field]]:
        found = ((f.value.last_day, f) for f in fields_of(record, key) if isinstance(f.value, DateValue))
        return sorted(found, key=lambda pair: pair[0])

    *earlier, finals = [found for found in map(dated, steps.deadlines) if found] or [[]]
    decisions, event = dated(steps.decision), dated(steps.event)
    since = date.min
    for number, (due, field) in enumerate(finals):
        since = max(since, due - timedelta(days=_DAYS_BETWEEN_DEADLINES)) if len(finals) > 1 else since
        before = [pair for found in earlier for pair in found if since < pair[0] <= due]
        # A decision between a proposal and its manuscript is the one that counts.
        first_due = min(day for day, _ in (*before, (due, field)))
        later = [pair for pair in decisions if pair[0] > first_due]
        is_paired = len(decisions) == len(finals) and decisions[number] in later
        decision = decisions[number] if is_paired else later[-1] if later and number == len(finals) - 1 else None
        guess = min(due + wait, due + (event[0][0] - due) / 2) if event and event[0][0] > due else due + wait
        fields = tuple(each for _, each in (*before, (due, field), *([decision] if decision else [])))
        yield Chance(record, due, first_due, decision[0] if decision else guess, fields, None, bool(decision))
        since = due
