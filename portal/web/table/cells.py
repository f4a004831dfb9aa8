"""A record's fields as the table and the viewer show them."""

import dataclasses
import re
from collections.abc import Iterable
from urllib.parse import urlencode

from django.utils.text import Truncator
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from extraction.fields.field import Origin
from extraction.labels.dictionary import Dictionary, Role
from extraction.page.phrases import is_prose
from extraction.values.dates import DateValue
from extraction.values.places import Place
from portal.core import clock
from portal.ranking.chances import ends_at
from portal.ranking.index import fields_of
from portal.store import wording
from portal.store.facts import GivenBy, fact_of, same_fact
from portal.store.models import Change, Field, Record

MAX_TEXT = 160
MAX_IN_CELL = 3
_BULLET = re.compile(r"^\s*(?:[・•●○■◆]|[-*]\s)")


@dataclasses.dataclass
class Shown:
    field: Field
    main: str
    href: str
    title: str = ""
    words: str = ""
    """The page's own words, where they differ from `main`."""
    details: list[str] = dataclasses.field(default_factory=list)
    flags: list[str] = dataclasses.field(default_factory=list)
    countdown: str = ""
    local_time: str = ""
    """On the reader's clock, or as the page gives it where its zone is not known."""
    moved: str = ""
    """How it was moved, if it was. A value that was only announced has not moved."""
    warning: str = ""
    is_past: bool = False
    is_urgent: bool = False


def show(record: Record, item: Field, *, is_deadline: bool) -> Shown:
    lines = [_BULLET.sub("", line).strip() for line in item.text[: MAX_TEXT * 3].splitlines()]
    # "We welcome papers on:" would take the room of the first item. "Machine learning:" is a topic, and stays.
    if item.role == Role.LIST and len(lines) > 1 and lines[0].endswith((":", "：")) and is_prose(lines[0]):
        del lines[0]
    text = Truncator(" · ".join(filter(None, lines))).chars(MAX_TEXT)
    main = wording.value_in_words(item.value) or text
    # A deadline always shows the page's own words; a plain date or town would only say the same twice.
    says_more = text != main and (
        is_deadline or len(text) > len(main) + 12 or (not text.isascii() and isinstance(item.value, Place))
    )
    href = f"{record.get_absolute_url()}?{urlencode({'field': item.attribute, 'round': item.round})}"
    change = _last_change(record, item)
    news = wording.change_in_words(change) if change else ""
    moved = news if change and change.old and change.old.value else _replaced(item, is_deadline)
    shown = Shown(item, main, href, words=Truncator(text).chars(70) if says_more else "", moved=moved)
    shown.flags = [*filter(None, [moved or news]), *_origin_notes(item)]
    if item.origin in (GivenBy.CCF_DEADLINES, GivenBy.AI_DEADLINES):
        shown.details.append(_("from %(origin)s") % {"origin": item.origin})
    if item.origin == Origin.QUOTE:
        shown.details.append(_("found by the second reader"))
    if is_deadline and isinstance(item.value, DateValue) and (end := ends_at(item, clock.now())):
        left = end - clock.now().timestamp()
        shown.countdown = wording.countdown(end, has_zone=bool(item.value.utc))
        shown.is_past, shown.is_urgent = left <= 0, 0 < left < 7 * 86_400
        if not shown.is_past and (note := _clock_note(item, item.value)):
            shown.details.append(note)
        if not shown.is_past and item.value.utc:
            shown.local_time = wording.local_time(item.value.utc, with_year=False)
        elif not shown.is_past:
            shown.local_time = " ".join(filter(None, (item.value.time, item.value.zone)))
    return shown


def cell(record: Record, key: str, deadlines: list[str]) -> list[Shown]:
    fields = [item for item in fields_of(record, key) if item.text]
    is_prose = fields and not fields[0].value and fields[0].terms
    most = 1 if is_prose else None if key in deadlines else MAX_IN_CELL
    return [show(record, item, is_deadline=key in deadlines) for item in fields[:most]]


def in_order(dictionary: Dictionary, keys: Iterable[str]) -> list[str]:
    """Returns the keys with deadlines first, then the other leading dates as they fall, the place, and the rest."""

    def position(key: str) -> tuple[bool, bool, int, bool, int]:
        entry = dictionary.by_key[key]
        is_minor, number = key not in dictionary.leading_keys, dictionary.entries.index(entry)
        return not entry.is_deadline, is_minor, entry.stage or 99, entry.role != Role.LIST, number

    return sorted(keys, key=position)


def _clock_note(item: Field, value: DateValue) -> str:
    """Returns the deadline on the reader's clock, or why it cannot be given. A Japanese call needs no warning."""
    if not value.zone and not f"{item.label}{item.text}".isascii():
        return ""
    if value.utc:
        return _("%(time)s your time") % {"time": wording.local_time(value.utc)}
    return _("“%(zone)s” is more than one time zone") % {"zone": value.zone} if value.zone else _("no time zone stated")


def _last_change(record: Record, item: Field) -> Change | None:
    """Returns the change of its source that led to the value, if there was one."""
    slot = item.attribute, item.round, Change.Cause.SOURCE
    changes = [each for each in record.changes.all() if (each.attribute, each.round, each.cause) == slot]
    is_current = changes and same_fact(changes[-1].new, fact_of(item)) and item.origin != GivenBy.CORRECTION
    return changes[-1] if is_current else None


def _replaced(item: Field, is_deadline: bool) -> str:
    """Returns the words for an earlier date that the page itself says was replaced."""
    if isinstance(item.value, DateValue) and item.value.replaces:
        old = item.value.replaces[-1]
        template = (
            _("extended from %(old)s") if is_deadline and old < item.value.last_day else _("changed from %(old)s")
        )
        return template % {"old": wording.day_in_words(old)}
    return ""


def _origin_notes(item: Field) -> list[str]:
    """Returns where an unusual value came from, and what another source says against it."""
    if item.origin == GivenBy.DERIVED and item.value and item.beside and isinstance(item.beside.value, DateValue):
        source = item.beside.value
        days = int(source.distance(item.value))
        note = ngettext("counted %(days)s day back from %(date)s", "counted %(days)s days back from %(date)s", days)
        return [note % {"days": days, "date": wording.day_in_words(source.last_day)}]
    other = wording.fact_in_words(item.beside)
    if item.beside and item.beside.value and other == wording.value_in_words(item.value):
        # They differ only in their time or zone.
        other = wording.value_with_time(item.beside.value)
    if item.origin == GivenBy.CORRECTION:
        is_overtaken = item.confidence < 1
        return [
            _("corrected, but the page has changed: %(new)s") % {"new": other or "—"}
            if is_overtaken
            else _("corrected")
        ]
    flags = []
    if item.origin in (Origin.LEARNER, Origin.GROWN):
        flags.append(_("learned, %(percent)s%% sure") % {"percent": round(item.confidence * 100)})
    elif item.is_kept:
        flags.append(_("no longer on the page"))
    elif item.origin == GivenBy.HAND:
        flags.append(_("typed in"))
    elif item.origin == GivenBy.EARLIER_EDITION:
        flags.append(_("from the last edition"))
    if item.beside:
        is_quote = item.origin == Origin.QUOTE
        templates: dict[str, str] = {
            GivenBy.PAGE: _("another of its pages says %(other)s"),
            GivenBy.HAND: _("typed in as %(other)s"),
            GivenBy.OTHER_READING: _("the portal itself reads %(other)s")
            if is_quote
            else _("the second reader reads %(other)s"),
        }
        template = templates.get(item.beside.origin, _("%(origin)s says %(other)s"))
        flags.append(template % {"origin": item.beside.origin, "other": other})
    return flags
