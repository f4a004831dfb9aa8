"""Reminds people of the deadlines that they watch. Google Calendar ignores the alarms of a subscribed calendar."""

from collections import defaultdict
from datetime import date

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from attrdict.models import Theme
from extraction.fields.called_off import CalledOff
from portal.accounts.models import Notice, SavedView, Star, Step
from portal.accounts.users import profile_of, zone_named
from portal.core import clock
from portal.ranking.open_status import ends_at
from portal.store import rules
from portal.store.models import Field, Record

DAYS_AHEAD = (1, 7)
# A notice's `about` is the deadline's day times this, plus the days ahead.
_DAY = 100


def remind() -> None:
    for theme in Theme.objects.filter(is_sample=False):
        today, keys = clock.now().date().toordinal(), rules.published(theme).dictionary.deadline_keys
        near = Field.objects.filter(
            theme=theme, attribute__in=keys, number__range=(today - 1, today + max(DAYS_AHEAD) + 1)
        )
        near = near.filter(record__status=Record.Status.LISTED).exclude(record__called_off=CalledOff.CANCELLED)
        if keys and (fields := list(near.only("record", "number", "instant"))):
            _remind_of(theme, fields)


def reminded_day(notice: Notice) -> date:
    return date.fromordinal(notice.about // _DAY)


def _remind_of(theme: Theme, fields: list[Field]) -> None:
    watched, due = _watched(theme, {field.record_id for field in fields}), set()
    for user in User.objects.filter(pk__in=watched, is_active=True):
        with timezone.override(zone_named(profile_of(user).zone) or "UTC"):
            for field in (field for field in fields if field.record_id in watched[user.pk]):
                left = ((ends_at(field, clock.now()) or 0) - clock.now().timestamp()) / 86_400
                if ahead := next((days for days in DAYS_AHEAD if 0 < left <= days + 1), None):
                    due.add((user.pk, field.record_id, int(field.number or 0) * _DAY + ahead))
    told = Notice.objects.filter(kind=Notice.Kind.REMINDER, record__in=[field.record_id for field in fields])
    if due - set(told.values_list("user", "record", "about")):
        with transaction.atomic():
            rules.lock(theme)
            for user_id, record, about in sorted(due - set(told.values_list("user", "record", "about"))):
                Notice.objects.create(user_id=user_id, record_id=record, kind=Notice.Kind.REMINDER, about=about)


def _watched(theme: Theme, records: set[int]) -> dict[int, set[int]]:
    """By user, those of the records that they starred, have in a saved view, or plan to submit to."""
    watched: dict[int, set[int]] = defaultdict(set)
    steps = Step.objects.filter(state=Step.State.PLANNED, record__first_edition__isnull=False).exclude(
        plan__steps__state=Step.State.ACCEPTED
    )
    series = dict(Record.objects.filter(pk__in=records).values_list("pk", "first_edition"))
    for user, first in steps.filter(record__first_edition__in=series.values()).values_list(
        "plan__user", "record__first_edition"
    ):
        watched[user] |= {pk for pk in records if series[pk] == first}
    for user, record in Star.objects.filter(record__in=records).values_list("user", "record"):
        watched[user].add(record)
    for user, seen in SavedView.objects.filter(theme=theme).values_list("user", "seen"):
        watched[user] |= records.intersection(seen)
    return watched
