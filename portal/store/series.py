"""Which records are editions of one series, and what that says of the next. All of it is derived."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial
from itertools import count, product, starmap
from typing import Any, TypeVar

from django.db.models import Q

from attrdict.models import Theme
from extraction.fields.called_off import CalledOff
from extraction.labels.dictionary import Dictionary, Role
from extraction.values.approximate import Approximate
from extraction.values.dates import DateValue
from extraction.values.editions import Name, read_name
from extraction.values.kinds import Kind
from portal.core import clock
from portal.core.addresses import host_of
from portal.store import rules
from portal.store.estimates import EditionDates, basis_of, estimate_deadlines, estimates_in
from portal.store.event_ids import inherited_ids
from portal.store.facts import GivenBy
from portal.store.lending import lend
from portal.store.listings import Listings, take_details
from portal.store.models import Field, Record, Statement, ThemeCounter
from portal.store.signals import edition_announced

# Two meetings may share an acronym, but hardly a season too.
_SEASON_DAYS = 100
# Past this many, a name such as "Seminar" is no series, and comparing each pair would not pay.
_MOST_OF_ONE_NAME = 300
_BATCH = 300
_DAYS_BETWEEN_STEPS = 120
_WORKSHOP = re.compile(r"(?i)\bworkshops?\b|ワークショップ")
_AFTER_HOST = re.compile(r"(?i)\d\d ?(?:[a-z-]+ ){0,4}(?:workshop|併設)")
_OF_ANY_NAME = frozenset(["workshop", "ワークショップ", "international", "annual", "acm", "ieee", "call", "paper"])

T = TypeVar("T")


@dataclass(frozen=True)
class Steps:
    """The keys of a theme's dates, by what they are for."""

    deadlines: list[str]
    """In the order in which they fall due."""
    decision: str
    event: str


def steps_of(dictionary: Dictionary) -> Steps:
    """The decision is the main date that follows the deadlines in the theme's order."""
    deadlines = sorted(dictionary.deadline_keys, key=lambda key: dictionary.by_key[key].stage or 0)
    last = (deadlines and dictionary.by_key[deadlines[-1]].stage) or 0
    later = [(each.stage, each.key) for each in dictionary.with_role(Role.MAIN, Kind.DATE) if (each.stage or 0) > last]
    events = dictionary.with_role(Role.HEADLINE, Kind.DATE)
    return Steps(deadlines, min(later)[1] if later else "", events[0].key if events else "")


def in_rounds(deadlines: list[list[T]], day_of: Callable[[T], date]) -> list[list[T]]:
    """Sorts deadlines, given for each of `Steps.deadlines`, into rounds. Each of the last kind closes one."""
    rounds: list[list[T]] = []
    for kind in reversed(deadlines):
        closing = sorted(rounds, key=lambda own: day_of(own[-1]))
        for each in sorted(kind, key=day_of, reverse=True):
            own = next((own for own in closing if day_of(own[-1]) >= day_of(each)), None)
            if own and (len(closing) == 1 or (day_of(own[-1]) - day_of(each)).days < _DAYS_BETWEEN_STEPS):
                own.insert(0, each)
            else:
                rounds.append([each])
    return sorted((sorted(own, key=day_of) for own in rounds), key=lambda own: day_of(own[-1]))


@dataclass(eq=False)
class _Member:
    record: Record
    fields: list[Field]
    steps: Steps

    @cached_property
    def name(self) -> Name:
        return read_name(self.record.name.partition(": ")[0] if self.record.series else self.record.name)

    @cached_property
    def held(self) -> EditionDates:
        days = defaultdict(list)
        for field in self.fields:
            if isinstance(field.value, DateValue):
                days[field.attribute].append(field.value.start if field.role == Role.HEADLINE else field.value.last_day)
            elif isinstance(field.value, Approximate) and field.role != Role.HEADLINE:
                days[field.attribute].append(field.value.end)
        return _held(self.name.year, self.name.number, days, next(iter(days[self.steps.event]), None), self.steps)

    @property
    def rounds(self) -> list[list[Field]]:
        dated = [field for field in self.fields if field.number]
        deadlines = [[field for field in dated if field.attribute == key] for key in self.steps.deadlines]
        return in_rounds(deadlines, lambda field: date.fromordinal(int(field.number or 1)))

    @property
    def listed_as(self) -> str:
        return self.record.listed_as

    @cached_property
    def is_workshop(self) -> bool:
        return bool(_WORKSHOP.search(self.record.name))

    @cached_property
    def about(self) -> frozenset[str]:
        """The words by which its whole name says what it is about."""
        whole = read_name(self.record.name)
        return whole.theme or whole.words - _OF_ANY_NAME - {self.name.short}

    @property
    def site(self) -> str:
        """Its host, with a shared host's first folder, and without years."""
        folder = self.record.site.partition("://")[2].split("/")[1:2] if ".github.io" in self.record.site else []
        return re.sub(r"\d+", "", "/".join([host_of(self.record.site), *folder]))

    @property
    def when(self) -> tuple[date, int, int]:
        held = self.held
        day = held.event or max(held.deadlines, default=date(held.year or 1, 12, 31))
        return day, held.number or 0, self.record.pk


def update_series(theme: Theme) -> None:
    """Works out again every series that has a record which changed."""
    rules.in_turns(theme, partial(_update_batch, theme, set()))


def _update_batch(theme: Theme, done: set[int], counter: ThemeCounter) -> bool:
    """Says whether more may wait. `done` holds the revisions that earlier batches saw or made."""
    dictionary = rules.published(theme).dictionary
    first = next(revision for revision in count(counter.series_revision + 1) if revision not in done)
    changed = theme.records.filter(revision__gte=first).order_by("revision")
    # A theme without deadlines has nothing to estimate.
    changed = changed if dictionary.deadline_keys else changed.exclude(first_edition=None)
    batch = dict(changed.values_list("revision", "pk")[:_BATCH])
    records = _with_relatives(theme, {pk for revision, pk in batch.items() if revision not in done})
    loans = Statement.objects.filter(record__in=records, origin=GivenBy.EARLIER_EDITION)
    listings, borrowers = Listings(theme), set(loans.values_list("record", flat=True))

    def remember(editions: list[Record], series: str) -> None:
        details = listings.details(series)
        # A curator's rank is the series' too, for the editions that have none of their own.
        given = [each.rank for each in editions if each.rank][-1:]
        for each in editions:
            take_details(each, details | {"listed_ranks": [*([] if each.rank else given), *details["listed_ranks"]]})
        if len(editions) > 1 or editions[0].pk in borrowers:
            lend(editions, dictionary)

    for group in _series_among(_members(list(records.values()), dictionary)):
        if members := [each for each in group if each.record.status == Record.Status.LISTED]:
            remember([each.record for each in members], max(each.listed_as for each in group))
            _describe(theme, members)
    for record in records.values():
        if record.status != Record.Status.LISTED or not dictionary.deadline_keys:
            remember([record], record.listed_as)
            _save(record, None, None)
    latest, is_full = rules.lock(theme).revision, len(batch) == _BATCH
    done.update((record.revision for record in records.values()), range(counter.revision + 1, latest + 1))
    ThemeCounter.objects.filter(theme=theme).update(series_revision=max(batch) if is_full else latest)
    return is_full


def _with_relatives(theme: Theme, ids: set[int]) -> dict[int, Record]:
    """They, and all that are or were of one series with them."""
    found: dict[int, Record] = {}
    asked = Q(pk__in=ids)
    # The two catalogues may have different titles for one series.
    catalogued = list(theme.records.filter(series__gt="").only("theme", "series"))
    while new := [each for each in theme.records.filter(asked).defer("terms", "last_told") if each.pk not in found]:
        found |= {each.pk: each for each in new}
        listed_as = {each.listed_as for each in new}
        asked = (
            Q(series_key__in={each.series_key for each in new} - {""})
            | Q(first_edition__in={each.first_edition for each in new} - {None})
            | Q(pk__in={each.previous_id for each in new} - {None})
            | Q(previous__in=new)
            | Q(pk__in=[each.pk for each in catalogued if each.listed_as in listed_as])
        )
    return found


def _members(records: list[Record], dictionary: Dictionary) -> list[_Member]:
    """A catalogue's record that was removed is among them, since it still says which series its like belong to."""
    steps, fields = steps_of(dictionary), defaultdict(list)
    listed = [each for each in records if steps.deadlines and not each.joined_id]
    listed = [each for each in listed if each.status == Record.Status.LISTED or each.series]
    keys = [*steps.deadlines, steps.decision, steps.event]
    for field in Field.objects.filter(record__in=listed, attribute__in=keys).only(
        "record", "attribute", "round", "role", "value", "number"
    ):
        fields[field.record_id].append(field)
    return [_Member(record, fields[record.pk], steps) for record in sorted(listed, key=lambda each: each.pk)]


def _series_among(members: list[_Member]) -> Iterator[list[_Member]]:
    groups = {member.record.pk: [member] for member in members}

    def join(first: int | None, second: int) -> None:
        one, other = groups.get(first or 0), groups[second]
        # Two series of a catalogue stay two, whatever lies between them.
        if one and one is not other and len({each.listed_as for each in (*one, *other)} - {""}) < 2:
            one += other
            groups.update({each.record.pk: one for each in other})

    by_name = defaultdict(list)
    first_listed: dict[str, int] = {}
    for member in (each for each in members if each.listed_as):
        join(first_listed.setdefault(member.listed_as, member.record.pk), member.record.pk)
    # Workshops come last, so that a bare acronym goes with the host.
    for member in sorted(members, key=lambda each: each.is_workshop):
        join(member.record.previous_id, member.record.pk)
        by_name[member.record.series_key or member.record.pk].append(member)
    for namesakes in (each for each in by_name.values() if len(each) <= _MOST_OF_ONE_NAME):
        for number, member in enumerate(namesakes):
            for other in namesakes[:number]:
                one, own = groups[other.record.pk], groups[member.record.pk]
                if one is not own and _is_one_series(other, member) and not any(starmap(_is_guest, product(own, one))):
                    join(other.record.pk, member.record.pk)
    yield from (sorted(group, key=lambda each: each.when) for group in {id(g): g for g in groups.values()}.values())


def _is_one_series(first: _Member, second: _Member) -> bool:
    """Of two records whose names agree but for the edition."""
    if first.listed_as and second.listed_as:
        return first.listed_as == second.listed_as
    if not (first.name.has_edition and second.name.has_edition):
        return False
    if first.site and first.site == second.site:
        return True
    if not first.name.short:
        # 研究会 alone is everyone's.
        return len(first.name.words) > 1 or bool(first.listed_as or second.listed_as)
    # Two meetings may share their initials.
    is_spelled_out = min(len(first.about), len(second.about)) > 1 and first.name.is_japanese == second.name.is_japanese
    if is_spelled_out and not first.about & second.about:
        return False
    apart = (first.held.event - second.held.event).days % 365 if first.held.event and second.held.event else 0
    return min(apart, 365 - apart) <= _SEASON_DAYS


def _is_guest(first: _Member, second: _Member) -> bool:
    """Whether either is a workshop that only bears its host's acronym, as "MAP 2027 Workshop on Clay" does."""
    other, workshop = sorted((first, second), key=lambda each: each.is_workshop)
    if not (workshop.is_workshop and workshop.name.short):
        return False
    shared = workshop.about & other.about
    if other.about and not other.is_workshop:
        # A workshop may have grown into a conference.
        return len(shared) < 0.7 * len(workshop.about | other.about)
    follows_host = any(_AFTER_HOST.search(each.record.name) and each.about for each in (first, second))
    return follows_host and not shared and bool(other.about or not other.is_workshop)


def _describe(theme: Theme, members: list[_Member]) -> None:
    latest = members[-1]
    editions = _history(theme, members)
    estimates = estimate_deadlines(editions) if latest.name.has_edition or len(members) > 1 else []
    waits = [each.days_to_decide for each in sorted(editions, key=lambda each: each.deadlines) if each.days_to_decide]
    last = max(editions, key=lambda each: each.deadlines[-1:])
    dated = [each for each in members if each.held.deadlines]
    standing = [each for each in dated if each.record.called_off != CalledOff.CANCELLED]
    former = estimates_in(next((each.record.outlook for each in members if each.record.outlook), None))
    outlook: dict[str, Any] = {
        "next": [list(map(str, each[:3])) for each in estimates],
        # One sighting of a name does not show that it recurs. A catalogue lists only what does.
        "recurs": len(members) > 1 or bool(latest.listed_as),
        "lead": last.lead,
        "id": f"{dated[-1].record.uid}/next" if dated else f"{members[0].record.uid}/awaited",
        "basis": list(map(str, basis_of(editions))),
        "closes": str(max((day for each in standing for day in each.held.deadlines), default=date.min)),
        "days_to_decide": waits[-1] if waits else None,
        "latest": latest.record.pk,
        "awaited_until": str(_awaited_until(latest.held)),
    }
    for number, member in enumerate(members):
        _save(member.record, min(each.record.pk for each in members), outlook if estimates else None)
        # A new site may still show last year's dates.
        if not member.record.is_announced and any(day >= clock.today() for day in member.held.deadlines):
            # Estimates that were made from its own dates are of the editions after it.
            awaited = [each for each in former if not each.id.startswith(f"{member.record.uid}/next")]
            ids = inherited_ids(member.rounds, awaited)
            former = [each for each in former if each.id not in ids.values()]
            Record.objects.filter(pk=member.record.pk).update(
                is_announced=True, event_ids=member.record.event_ids | ids
            )
            # While an earlier edition is open, a later one is not what its watchers wait for.
            is_open = any(each.held.deadlines[-1] >= clock.today() for each in members[:number] if each in standing)
            if number and not is_open:
                earlier = [each.record for each in members[:number]]
                edition_announced.send(Record, record=member.record, deadlines=member.held.deadlines, earlier=earlier)


def _awaited_until(latest: EditionDates) -> date:
    """An estimate before this day is of the latest record itself, which has no deadline yet."""
    return date.min if latest.deadlines else latest.event or date(latest.year or 1, 12, 31)


def _history(theme: Theme, members: list[_Member]) -> list[EditionDates]:
    """The records' own dates, and for the other years the fullest that a catalogue has."""
    steps = members[0].steps
    listed: dict[int, EditionDates] = {}
    ids = {each.listed_as for each in members} - {""}
    for edition in theme.editions.filter(series__in=ids).order_by("-origin") if ids else ():
        days = {key: list(map(date.fromisoformat, each)) for key, each in edition.days.items()}
        held = _held(edition.year, None, days, edition.event, steps)
        other = listed.setdefault(edition.year, held)
        other.days_to_decide = other.days_to_decide or held.days_to_decide
        other.lead = other.lead or held.lead
        other.deadlines = max(other.deadlines, held.deadlines, key=len)
    own = {(each.held.year, each.held.number, each.held.event or each.record.pk): each.held for each in members}
    years = {each.year for each in own.values()}
    return [*own.values(), *(each for year, each in listed.items() if year not in years)]


def _held(
    year: int | None, number: int | None, days: dict[str, list[date]], event: date | None, steps: Steps
) -> EditionDates:
    """By its last kind of deadline: the paper's, or the proposal's where nothing more is asked."""
    deadlines = next((sorted(days[key]) for key in reversed(steps.deadlines) if days.get(key)), [])
    decisions = sorted(days.get(steps.decision, ()))
    wait = (decisions[-1] - deadlines[-1]).days if deadlines and len(decisions) == len(deadlines) else 0
    rounds = in_rounds([days.get(key, []) for key in steps.deadlines], lambda day: day)
    lead = next(((own[-1] - own[0]).days for own in rounds if own[-1] == deadlines[-1]), 0)
    return EditionDates(year, number, deadlines, event, wait if wait > 0 else None, lead)


def _save(record: Record, first_edition: int | None, outlook: dict[str, Any] | None) -> None:
    if (record.first_edition, record.outlook) != (first_edition, outlook):
        details: dict[str, Any] = {"first_edition": first_edition, "outlook": outlook}
        if record.outlook != outlook:
            details["changed_at"] = clock.now()
            # The index reloads by revision.
            details["revision"] = rules.next_revision(record.theme)
        Record.objects.filter(pk=record.pk).update(**details)
