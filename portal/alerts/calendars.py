"""A view as iCalendar."""

import logging
from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from icalendar import Alarm, Calendar, Event

from extraction.labels.dictionary import Entry, Role
from extraction.values.dates import DateValue
from extraction.values.places import Place
from portal.core import clock
from portal.core.text import one_line
from portal.ranking.selection import Selection
from portal.store.models import Field, Record

REMINDERS = (timedelta(days=-7), timedelta(days=-1))
_END = b"END:VCALENDAR\r\n"

logger = logging.getLogger(__name__)


def calendar_bytes(selection: Selection, records: Iterable[Record], name: str, base_url: str) -> Iterator[bytes]:
    calendar = Calendar()
    for key, value in (
        ("version", "2.0"),
        ("prodid", "-//My Portal Viewer//EN"),
        ("x-wr-calname", one_line(name)),
        ("x-published-ttl", "PT6H"),
    ):
        calendar.add(key, value)
    yield calendar.to_ical().removesuffix(_END)
    for record in records:
        try:
            yield b"".join(event.to_ical() for event in _events(selection, record, base_url))
        except (ValueError, OverflowError, KeyError, TypeError):
            logger.exception("record %s was left out of a calendar", record.pk)
    yield _END


def _events(selection: Selection, record: Record, base_url: str) -> Iterator[Event]:
    fields = list(record.fields.all())
    place = next(
        (
            f.text
            for f in fields
            if isinstance(f.value, Place)
            and selection.dictionary.by_key.get(f.attribute, Entry("")).role == Role.HEADLINE
        ),
        "",
    )
    for field in fields:
        entry = selection.dictionary.by_key.get(field.attribute)
        if (
            entry
            and field.attribute in selection.attributes
            and isinstance(field.value, DateValue)
            and (entry.role != Role.SIDE or entry.key == selection.key)
        ):
            title = field.label if entry.role == Role.SIDE and field.label else str(selection.attributes[entry.key])
            event = _event(record, field, entry, one_line(f"{title} {field.round_name}"), base_url)
            if place and entry.role == Role.HEADLINE:
                event.add("location", one_line(place)[:300])
            yield event


def _event(record: Record, field: Field, entry: Entry, title: str, base_url: str) -> Event:
    value, event = field.value, Event()
    assert isinstance(value, DateValue)
    summary = one_line(f"{record}: {title}")
    event.add("uid", f"{record.uid}/{entry.key}/{field.round}@my-portal-viewer")
    event.add("dtstamp", clock.now())
    # Calendar programs take a moved event only with a higher number; a record's revision never falls.
    event.add("sequence", record.revision % 2**31)
    event.add("summary", summary)
    event.add("description", f"{one_line(field.text)}\n{one_line(record.source)}")
    event.add("url", base_url + record.get_absolute_url())
    event.add("transp", "TRANSPARENT")
    last = value.last_day
    if value.utc and entry.role != Role.HEADLINE:
        start: date = value.utc
        end = start
    else:
        start, end = (last if entry.role == Role.MAIN else value.start), last + timedelta(days=1)
    event.add("dtstart", start)
    if end != start:
        event.add("dtend", end)
    for ahead in REMINDERS if entry.is_deadline else REMINDERS[-1:]:
        alarm = Alarm()
        for key, detail in (("action", "DISPLAY"), ("description", summary), ("trigger", ahead)):
            alarm.add(key, detail)
        event.add_component(alarm)
    return event
