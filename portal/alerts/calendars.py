"""The events of a record's dates, and a view's calendar of them."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta

from django.utils.translation import gettext as _

from extraction.fields.called_off import CalledOff
from extraction.labels.dictionary import Role
from extraction.values.dates import DateValue
from extraction.values.places import Place
from portal.alerts.ical import Event, write_calendar
from portal.core import clock
from portal.core.addresses import without_folders
from portal.core.text import one_line
from portal.ranking.chances import Chance, own_chances
from portal.ranking.selection import Selection
from portal.store.changes import event_span
from portal.store.estimates import Estimate
from portal.store.event_ids import event_id
from portal.store.models import Field, Record
from portal.store.names import next_name
from portal.store.wording import called_off_in_words, marks_of, range_in_words

REMINDERS = (timedelta(days=-7), timedelta(days=-1))
KEPT_FOR = timedelta(days=90)

Alarms = tuple[timedelta, ...]


def calendar_bytes(selection: Selection, records: Iterable[Record], name: str, base_url: str) -> Iterator[bytes]:
    oldest = (clock.today() - KEPT_FOR).toordinal()
    groups = ((each for each in _events(selection, record) if each.last.toordinal() >= oldest) for record in records)
    return write_calendar(name, groups, base_url)


def chance_events(chance: Chance, titles: Mapping[str, object], alarms: Alarms) -> Iterator[Event]:
    """Yields an event for each of the round's deadlines, real or estimated. `titles` are by attribute."""
    if chance.estimate:
        yield from _estimate_events(chance.record, chance.estimate, alarms)
    yield from field_events(chance.record, chance.deadlines, titles, alarms)


def field_events(
    record: Record, fields: Iterable[Field], titles: Mapping[str, object], alarms: Alarms
) -> Iterator[Event]:
    """Yields an event for each of the fields that names a day. Those of a cancelled meeting have no alarms."""
    is_cancelled = record.called_off == CalledOff.CANCELLED
    places = (each.text for each in record.fields.all() if isinstance(each.value, Place) and each.role == Role.HEADLINE)
    place = next(places, "")
    for field in fields:
        if not isinstance(field.value, DateValue):
            continue
        title = (field.role == Role.SIDE and field.label) or titles.get(field.attribute, field.attribute)
        marks = [*filter(None, [called_off_in_words(record.called_off)]), *marks_of(field)]
        yield Event(
            record,
            event_id(record, field),
            # Some calendar programs show no status.
            "".join(f"[{mark}] " for mark in marks) + f"{record}: {title} {field.round_name}",
            *event_span(field.role, field.value),
            description=f"{one_line(field.text)}\n{one_line(without_folders(record.source))}".strip(),
            status="CANCELLED" if is_cancelled else "TENTATIVE" if marks else "",
            location=one_line(place)[:300] if field.role == Role.HEADLINE else "",
            alarms=() if is_cancelled else alarms,
        )


def _events(selection: Selection, record: Record) -> Iterator[Event]:
    """Yields the record's rounds, its other dates, and the estimate that its row shows."""
    rounds, titles = [each for each in own_chances(record, selection.steps) if not each.estimate], selection.attributes
    for chance in rounds:
        yield from chance_events(chance, titles, REMINDERS)
    others = (field for field in record.fields.all() if not any(field in chance.deadlines for chance in rounds))
    wanted = (field for field in others if field.role != Role.SIDE or field.attribute == selection.key)
    yield from field_events(record, wanted, titles, REMINDERS[-1:])
    if estimate := selection.estimate_of(record):
        yield from _estimate_events(record, estimate, ())


def _estimate_events(record: Record, estimate: Estimate, alarms: Alarms) -> Iterator[Event]:
    """Yields its first step, if it has one, and its deadline. The real dates take over their ids."""
    name = {"name": next_name(record, estimate)}
    details = _("Estimated from earlier editions. It is likely to fall within %(range)s.")
    steps = [(estimate.id, timedelta(), _("[estimate] %(name)s: deadline") % name)]
    if estimate.lead:
        steps.insert(0, (estimate.first_id, timedelta(estimate.lead), _("[estimate] %(name)s: first deadline") % name))
    for own_id, lead, summary in steps:
        own = Estimate(estimate.start - lead, estimate.earliest - lead, estimate.latest - lead)
        description = details % {"range": range_in_words(own)}
        yield Event(record, own_id, summary, own.start, own.start, description, status="TENTATIVE", alarms=alarms)
