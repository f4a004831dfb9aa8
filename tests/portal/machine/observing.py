"""What users see before and after a step, and what the notices must then be."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from html import unescape
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.test import Client
from icalendar import Calendar
from lxml import etree

from extraction.values.places import Place
from portal.accounts.models import Notice, Profile, SavedView, Star
from portal.store.models import Field, Record

# These tell a person of their own correction, whatever the calendars do.
PERSONAL = ("overtaken", "proposal")
# The reader's, and the pages' own.
_ZONES = (UTC, ZoneInfo("Asia/Tokyo"))
_ATOM = {"": "http://www.w3.org/2005/Atom"}


class Event(NamedTuple):
    start: object
    end: object
    status: str

    def __repr__(self):
        return f"{self.start} {self.status}".strip()


class Meeting(NamedTuple):
    user: str
    record: int
    kind: str
    sentence: str


@dataclass
class Sight:
    """A calendar is {record: {uid: Event}}, or None where it answers 404."""

    views: dict
    """Calendars by (user, name)."""
    everything: dict
    """The calendar of all listed records, which explains the notices of starred calls and of those that enter a view."""
    venues: dict
    stars: set
    last_notice: int


def body_of(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


def look(client):
    views = {
        (user, name): _calendar(Client().get(f"/feeds/{token}/view.ics"))
        for user, name, token in SavedView.objects.values_list("user__username", "name", "token")
    }
    venues = defaultdict(list)
    for field in Field.objects.filter(role="headline"):
        if field.attribute == "venue" or isinstance(field.value, Place):
            venues[field.record_id].append((field.text, field.value))
    return Sight(
        views,
        _calendar(client.get("/themes/cfp/?state=all&format=ics")),
        venues,
        set(Star.objects.values_list("user__username", "record")),
        max(Notice.objects.values_list("pk", flat=True), default=0),
    )


def _calendar(response):
    if response.status_code != 200:
        return None
    records = defaultdict(dict)
    for event in Calendar.from_ical(body_of(response)).walk("VEVENT"):
        record = int(re.search(r"/pages/(\d+)/", event["url"])[1])
        start, end = event.decoded("dtstart"), event.decoded("dtend", None)
        # A mark of doubt is no news.
        status = "" if event["summary"].startswith("[doubtful]") else str(event.get("status", ""))
        records[record][str(event["uid"])] = Event(start, end, status)
    return dict(records)


def told_since(last_notice):
    """The new notices, in the words of each user's feed."""
    rows = list(Notice.objects.filter(pk__gt=last_notice).values_list("pk", "user__username", "record", "kind"))
    sentences = {}
    for profile in Profile.objects.filter(user__username__in={row[1] for row in rows}):
        feed = etree.fromstring(Client().get(f"/feeds/{profile.news_token}/news.atom").content)
        for entry in feed.iterfind("entry", _ATOM):
            number = int(entry.findtext("id", namespaces=_ATOM).rpartition("#")[2])
            sentences[number] = unescape(entry.findtext("summary", namespaces=_ATOM))
    return [Meeting(user, record, kind, sentences[pk]) for pk, user, record, kind in rows]


def notice_faults(before, after, told, *, is_own_doing=False):
    """Yields (fault, details). With `is_own_doing`, the step only starred a call or saved a view."""
    if is_own_doing:
        yield from (("a star or a saved view was told as news", each) for each in told)
        return
    for each, count in Counter(told).items():
        if count > 1:
            yield "one sentence was told twice", each
    # A record that was merged away lives on in the other, and may be told of under either.
    joined = dict(Record.objects.exclude(joined=None).values_list("pk", "joined"))
    calls = defaultdict(list)
    for record in Record.objects.values_list("pk", flat=True):
        calls[joined.get(record, record)].append(record)
    for user in Profile.objects.values_list("user__username", flat=True):
        for records in calls.values():
            news = [e.sentence for e in told if e.user == user and e.record in records and e.kind not in PERSONAL]
            differences = [_Differences(before, after, user, record) for record in records]
            for fault in _judge(differences, news):
                yield fault, f"to {user}: {news}, of {[each.shown or each.anywhere for each in differences]}"


def _judge(differences, news):
    shown = [pair for each in differences for pair in each.shown.values()]
    if shown and not news:
        yield f"untold: {_what_happened(differences, shown)}"
    if len(news) > sum(each.most_notices for each in differences):
        yield "more notices than differences"
    both = [(old, new) for each in differences for old, new in each.anywhere.values() if old and new]
    if any("extended" in sentence for sentence in news) and not any(old[:2] != new[:2] for old, new in both):
        yield "told as extended, though no shown date moved"
    stayed = [pair for each in differences if not each.crossings for pair in each.shown.values()]
    for _, new in (pair for pair in stayed if news and _is_new_time(*pair)):
        if not any(f"{new.start.astimezone(zone):%H:%M}".lstrip("0") in " ".join(news) for zone in _ZONES):
            yield "a new time was told without the time"


def _is_new_time(old, new):
    if not (old and new and isinstance(new.start, datetime)):
        return False
    return old.start != new.start and old.start.timetuple()[:3] == new.start.timetuple()[:3]


def _what_happened(differences, shown):
    old, new = shown[0]
    if old and new:
        return "an event moved" if old.status == new.status else "an event's status changed"
    if any(each.crossings for each in differences):
        return "a call entered a view" if new else "a call left a view"
    return "an event came" if new else "an event went"


class _Differences:
    """How one record changed for one user."""

    def __init__(self, before, after, user, record):
        self.shown, self.crossings, within, unseen = {}, 0, {}, 0
        own = [view for view in after.views if view[0] == user]
        for view in own:
            if before.views.get(view) is None or after.views[view] is None:
                unseen += 1
                continue
            old, new = before.views[view].get(record, {}), after.views[view].get(record, {})
            self.shown |= _differing(old, new)
            self.crossings += bool(old) != bool(new)
            within |= _differing(old, new) if old and new else {}
        old, new = before.everything.get(record, {}), after.everything.get(record, {})
        self.anywhere = _differing(old, new) | within
        changes = _count(self.anywhere if old else within) + (before.venues[record] != after.venues[record])
        # A call with no event at all can enter or leave a view, and no calendar shows it.
        if not (old and new):
            unseen = len(own) - self.crossings + ((user, record) in before.stars | after.stars)
        self.most_notices = max(changes, self.crossings + unseen)


def _differing(old, new):
    return {uid: (old.get(uid), new.get(uid)) for uid in old | new if old.get(uid) != new.get(uid)}


def _count(differing):
    """A cancellation is one difference, however many events it marks."""
    both = [(old, new) for old, new in differing.values() if old and new]
    came_or_went = len(differing) - len(both)
    return came_or_went + sum(old[:2] != new[:2] for old, new in both) + any(old[2] != new[2] for old, new in both)


def resolved_fields():
    return {
        (field.record_id, field.attribute, field.round): (
            field.text,
            field.value,
            str(field.origin),
            field.label,
            field.round_name,
            field.page_id,
            field.confidence,
            field.is_kept,
            field.beside,
        )
        for field in Field.objects.all()
    }
