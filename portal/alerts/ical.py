"""Writes events as iCalendar (RFC 5545)."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from portal.core.text import one_line
from portal.store.models import Record

_REFRESH = timedelta(hours=6)
_UTC = (
    b"BEGIN:VTIMEZONE\r\nTZID:UTC\r\nBEGIN:STANDARD\r\nDTSTART:19700101T000000\r\n"
    b"TZOFFSETFROM:+0000\r\nTZOFFSETTO:+0000\r\nEND:STANDARD\r\nEND:VTIMEZONE\r\n"
)
_END = b"END:VCALENDAR\r\n"

logger = logging.getLogger(__name__)


@dataclass
class Event:
    record: Record
    id: str
    summary: str
    first: date
    """A day, or an instant."""
    last: date
    description: str = ""
    status: str = ""
    location: str = ""
    alarms: tuple[timedelta, ...] = ()
    own_revisions: int = 0
    """How often it has changed while its record has not. `changed_at` is when it last did."""
    changed_at: datetime | None = None


def write_calendar(name: str, groups: Iterable[Iterable[Event]], base_url: str) -> Iterator[bytes]:
    """Yields the calendar in pieces. A group that cannot be written is left out, so that the others still arrive."""
    from icalendar import Calendar, vDuration  # noqa: PLC0415 (slow to load)

    calendar = Calendar(version="2.0", prodid="-//My Portal Viewer//EN", name=one_line(name))
    calendar.add("refresh-interval", vDuration(_REFRESH), parameters={"VALUE": "DURATION"})
    # What programs read in place of RFC 7986's NAME and REFRESH-INTERVAL.
    calendar.add("x-wr-calname", one_line(name))
    calendar.add("x-published-ttl", vDuration(_REFRESH).to_ical().decode())
    yield calendar.to_ical().removesuffix(_END)
    is_empty = True
    for events in groups:
        try:
            yield (written := b"".join(_event_bytes(event, base_url) for event in events))
            is_empty &= not written
        except (ValueError, OverflowError, KeyError, TypeError):
            logger.exception("a record was left out of the calendar %s", name)
    # A calendar must have some component (3.6), and a zone shows nothing.
    yield _UTC * is_empty + _END


def _event_bytes(event: Event, base_url: str) -> bytes:
    import icalendar  # noqa: PLC0415 (slow to load)

    record, summary, written = event.record, one_line(event.summary), icalendar.Event()
    properties = {
        "uid": f"{event.id}@my-portal-viewer",
        # With no METHOD, it is the time of the last revision (3.8.7.2).
        "dtstamp": max(record.changed_at, event.changed_at or record.changed_at),
        # Calendar programs take a moved event only with a higher number; a record's revision never falls.
        "sequence": (record.revision + event.own_revisions) % 2**31,
        "summary": summary,
        "url": base_url + record.get_absolute_url(),
        "transp": "TRANSPARENT",
        "dtstart": event.first,
        "dtend": "" if isinstance(event.first, datetime) else event.last + timedelta(days=1),
        "description": event.description,
        "status": event.status,
        "location": event.location,
    }
    for key, value in properties.items():
        if value != "":
            written.add(key, value)
    for ahead in event.alarms:
        alarm = icalendar.Alarm(action="DISPLAY", description=summary)
        alarm.add("trigger", ahead)
        written.add_component(alarm)
    return written.to_ical()
