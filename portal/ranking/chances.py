"""A chance is one round, real or estimated. Tables, calendars and plans all read their dates from these."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from django.utils import timezone

from extraction.fields.called_off import CalledOff
from extraction.values.approximate import Approximate
from extraction.values.kinds import Kind
from portal.core import clock
from portal.ranking.index import valued_fields
from portal.store.estimates import Estimate, estimates_in
from portal.store.event_ids import event_id
from portal.store.models import Field, Record
from portal.store.names import next_name
from portal.store.records import load_records
from portal.store.series import Steps, in_rounds

# Within this many days, a date is a step's own, moved or announced.
FOLLOWED_DAYS = 120
# The median in ai-deadlines, for a series that has never said how long it takes.
_USUAL_WAIT = timedelta(days=85)
_DAY = 86_400


@dataclass(frozen=True)
class Chance:
    id: str
    """That of its deadline's event. It outlasts a move, the loss of an earlier round, and an estimate's coming true."""
    record: Record
    """For an estimate, the series' latest."""
    due: date
    """The round's last deadline."""
    first_due: date
    """The day by which one must first act, as to register an abstract."""
    decided: date
    deadlines: tuple[Field, ...] = ()
    """In the order in which they fall due. An estimate has none."""
    decision: Field | None = None
    """Without one, `decided` is a guess."""
    estimate: Estimate | None = None

    @property
    def name(self) -> str:
        return next_name(self.record, self.estimate) if self.estimate else str(self.record)

    @property
    def fields(self) -> tuple[Field, ...]:
        """Its deadlines and decision, without those that are only approximate."""
        return tuple(each for each in (*self.deadlines, self.decision) if each and not _is_approximate(each))

    @property
    def is_approximate(self) -> bool:
        """Whether a deadline is like "mid-April": due on its earliest day, and closed only after its latest."""
        return any(map(_is_approximate, self.deadlines))

    @property
    def is_called_off(self) -> bool:
        return self.record.called_off == CalledOff.CANCELLED and not self.estimate

    def next_step(self, now: datetime) -> Field | None:
        """The first of its deadlines that has not passed."""
        return next((each for each in self.deadlines if ends_at(each, now) > now.timestamp()), None)

    def is_open(self, now: datetime) -> bool:
        """Whether it still takes something. An AoE deadline is open for most of Japan's next day."""
        if self.estimate:
            return self.first_due >= timezone.localdate(now)
        return bool(self.next_step(now)) and not self.is_called_off

    def can_be_entered(self, now: datetime) -> bool:
        """Whether it is open to someone who has done nothing yet, and so has registered no abstract."""
        return self.is_open(now) and all(ends_at(each, now) > now.timestamp() for each in self.deadlines)


def chances_of(records: list[Record], steps: Steps, at: datetime | None = None) -> dict[int, list[Chance]]:
    """Returns for each record its whole series' chances in order: all of them, or those that are open `at` a time."""
    firsts = {record.first_edition for record in records} - {None}
    others = Record.objects.filter(first_edition__in=firsts).exclude(pk__in=[record.pk for record in records])
    series = defaultdict(list)
    for record in (*records, *load_records(others.values_list("pk", flat=True))):
        series[series_id(record)].append(record)
    found = {}
    for key, editions in series.items():
        chances = (each for record in editions for each in own_chances(record, steps))
        found[key] = sorted((each for each in chances if at is None or each.is_open(at)), key=lambda each: each.due)
    return {record.pk: found[series_id(record)] for record in records}


def series_id(record: Record) -> int:
    """Returns a number that its series' editions share. A record that is in no series has one of its own."""
    return record.first_edition or -record.pk


def own_chances(record: Record, steps: Steps) -> list[Chance]:
    """Returns the record's rounds, and then the estimates if it is its series' latest. It makes no query."""
    outlook = record.outlook or {}
    wait = timedelta(days=outlook.get("days_to_decide") or _USUAL_WAIT.days)
    real = list(_real_chances(record, steps, wait))
    # A meeting that is held soon after its deadline decides soon, too.
    wait = real[-1].decided - real[-1].due if real else wait
    estimates = estimates_in(outlook) if outlook.get("latest") == record.pk else []
    return [*real, *(Chance(e.id, record, e.start, e.first, e.start + wait, estimate=e) for e in estimates)]


def first_after(chances: Iterable[Chance], day: date) -> Chance | None:
    """Returns the first chance that can be entered now, and still can on the day."""
    now, today = clock.now(), clock.today()
    return next(
        (each for each in chances if each.can_be_entered(now) and (day <= today or each.first_due >= day)), None
    )


def ends_at(field: Field, now: datetime) -> float:
    """When a date field ends, as a timestamp; 0 for one with no date."""
    return field.instant or (end_of_day(field.number, now) if field.number else 0)


def end_of_day(ordinal: Any, now: datetime) -> Any:
    """The reader's midnight, at which a day with no zone ends. It takes an array too."""
    today = timezone.localdate(now)
    midnight = datetime.combine(today + timedelta(days=1), time(), timezone.get_current_timezone())
    return midnight.timestamp() + (ordinal - today.toordinal()) * _DAY


def safe_day(field: Field) -> date:
    """The day by which to meet a deadline: a period's last, or the earliest that an approximate one may mean."""
    return date.fromordinal(int((field.second_number if _is_approximate(field) else field.number) or 1))


def _is_approximate(field: Field) -> bool:
    return isinstance(field.value, Approximate)


def _last_day(field: Field) -> date:
    return date.fromordinal(int(field.number or 1))


def _real_chances(record: Record, steps: Steps, wait: timedelta) -> Iterator[Chance]:
    """Yields the record's announced rounds. `wait` is how long a decision is taken to need where no day is given."""
    rounds = in_rounds([valued_fields(record, key, Kind.DATE) for key in steps.deadlines], _last_day)
    decisions = sorted(valued_fields(record, steps.decision, Kind.DATE), key=_last_day)
    event = min(map(_last_day, valued_fields(record, steps.event, Kind.DATE)), default=date.min)
    for number, deadlines in enumerate(rounds):
        due, first_due = safe_day(deadlines[-1]), min(map(safe_day, deadlines))
        # A decision between a proposal and its manuscript is the one that counts.
        later = [each for each in decisions if _last_day(each) > first_due]
        is_paired = len(decisions) == len(rounds) and decisions[number] in later
        decision = decisions[number] if is_paired else later[-1] if later and number == len(rounds) - 1 else None
        guess = min(due + wait, due + (event - due) / 2) if event > due else due + wait
        decided = _last_day(decision) if decision else guess
        yield Chance(event_id(record, deadlines[-1]), record, due, first_due, decided, tuple(deadlines), decision)
