"""A view as iCalendar."""

import logging
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta

from django.utils.translation import gettext as _
from icalendar import Alarm, Calendar, Event, vDuration

from extraction.fields.called_off import CalledOff
from extraction.labels.dictionary import Role
from extraction.values.dates import DateValue
from extraction.values.places import Place
from portal.core import clock
from portal.core.addresses import without_folders
from portal.core.text import one_line
from portal.ranking.selection import Selection
from portal.store.changes import event_span
from portal.store.estimates import Estimate
from portal.store.event_ids import event_id
from portal.store.models import Field, Record
from portal.store.names import next_name
from portal.store.wording import called_off_in_words, marks_of, range_in_words

REMINDERS = (timedelta(days=-7), timedelta(days=-1))
KEPT_FOR = timedelta(days=90)
_REFRESH = vDuration(timedelta(hours=6))
_UTC = (
    b"BEGIN:VTIMEZONE\r\nTZID:UTC\r\nBEGIN:STANDARD\r\nDTSTART:19700101T000000\r\n"
    b"TZOFFSETFROM:+0000\r\nTZOFFSETTO:+0000\r\nEND:STANDARD\r\nEND:VTIMEZONE\r\n"
)
_END = b"END:VCALENDAR\r\n"

logger = logging.getLogger(__name__)


def calendar_bytes(selection: Selection, records: Iterable[Record], name: str, base_url: str) -> Iterator[bytes]:
    def events(record: Record) -> Iterator[Event]:
        yield from _events(selection, record, base_url)
        if estimate := selection.estimate_of(record):
            yield from estimate_events(record, estimate, base_url)

    return calendar_of_events(name, map(events, records))


def estimate_events(record: Record, estimate: Estimate, base_url: str) -> Iterator[Event]:
    """Its deadline, after its first step if it has one. The real dates take over their ids."""
    name = {"name": next_name(record, estimate)}
    details = _("Estimated from earlier editions. It is likely to fall within %(range)s.")
    steps = [(estimate.id, timedelta(), _("[estimate] %(name)s: deadline") % name)]
    if estimate.lead:
        steps.insert(0, (estimate.first_id, timedelta(estimate.lead), _("[estimate] %(name)s: first deadline") % name))
    for own_id, lead, summary in steps:
        own = Estimate(estimate.start - lead, estimate.earliest - lead, estimate.latest - lead)
        event = day_event(record, own_id, summary, own.start, base_url)
        event.add("description", details % {"range": range_in_words(own)})
        event.add("status", "TENTATIVE")
        yield event


def day_event(record: Record, own_id: str, summary: str, day: date, base_url: str) -> Event:
    event = _new_event(record, own_id, summary, base_url)
    event.add("dtstart", day)
    event.add("dtend", day + timedelta(days=1))
    return event


def with_alarms(event: Event, reminders: Iterable[timedelta]) -> Event:
    for ahead in reminders:
        alarm = Alarm()
        for key, detail in (("action", "DISPLAY"), ("description", event["summary"]), ("trigger", ahead)):
            alarm.add(key, detail)
        event.add_component(alarm)
    return event


def calendar_of_events(name: str, groups: Iterable[Iterable[Event]]) -> Iterator[bytes]:
    calendar = Calendar()
    for key, value in (
        ("version", "2.0"),
        ("prodid", "-//My Portal Viewer//EN"),
        ("name", one_line(name)),
        # What programs read in place of RFC 7986's NAME and REFRESH-INTERVAL.
        ("x-wr-calname", one_line(name)),
        ("x-published-ttl", _REFRESH.to_ical().decode()),
    ):
        calendar.add(key, value)
    calendar.add("refresh-interval", _REFRESH, parameters={"VALUE": "DURATION"})
    yield calendar.to_ical().removesuffix(_END)
    is_empty = True
    for events in groups:
        try:
            yield (written := b"".join(event.to_ical() for event in events))
            is_empty &= not written
        except (ValueError, OverflowError, KeyError, TypeError):
            logger.exception("a record was left out of the calendar %s", name)
    # A calendar must have some component (RFC 5545, 3.6), and a zone shows nothing.
    yield _UTC * is_empty + _END


def _events(selection: Selection, record: Record, base_url: str) -> Iterator[Event]:
    """From the resolved fields alone, as notices are."""
    fields = list(record.fields.all())
    place = next((f.text for f in fields if isinstance(f.value, Place) and f.role == Role.HEADLINE), "")
    for field in fields:
        is_recent = isinstance(field.value, DateValue) and field.value.last_day >= clock.today() - KEPT_FOR
        if (
            isinstance(field.value, DateValue)
            and is_recent
            and (field.role != Role.SIDE or field.attribute == selection.key)
        ):
            attribute = selection.attributes.get(field.attribute, field.attribute)
            title = field.label if field.role == Role.SIDE and field.label else attribute
            event = field_event(record, field, field.value, one_line(f"{title} {field.round_name}"), base_url)
            if place and field.role == Role.HEADLINE:
                event.add("location", one_line(place)[:300])
            reminders = REMINDERS if field.attribute in selection.dictionary.deadline_keys else REMINDERS[-1:]
            yield with_alarms(event, () if record.called_off == CalledOff.CANCELLED else reminders)


def field_event(record: Record, field: Field, value: DateValue, title: str, base_url: str) -> Event:
    marks = [called_off_in_words(record.called_off)] if record.called_off else []
    marks += marks_of(field)
    # Some calendar programs show no status.
    summary = "".join(f"[{mark}] " for mark in marks) + f"{record}: {title}"
    event = _new_event(record, event_id(record, field), summary, base_url)
    event.add("description", f"{one_line(field.text)}\n{one_line(without_folders(record.source))}".strip())
    if marks:
        event.add("status", "CANCELLED" if record.called_off == CalledOff.CANCELLED else "TENTATIVE")
    first, last = event_span(field.role, value)
    event.add("dtstart", first)
    if not isinstance(first, datetime):
        event.add("dtend", last + timedelta(days=1))
    return event


def _new_event(record: Record, own_id: str, summary: str, base_url: str) -> Event:
    event = Event()
    event.add("uid", f"{own_id}@my-portal-viewer")
    # With no METHOD, it is the time of the last revision (RFC 5545, 3.8.7.2).
    event.add("dtstamp", record.changed_at)
    # Calendar programs take a moved event only with a higher number; a record's revision never falls.
    event.add("sequence", record.revision % 2**31)
    event.add("summary", one_line(summary))
    event.add("url", base_url + record.get_absolute_url())
    event.add("transp", "TRANSPARENT")
    return event
