"""Reminds people of the deadlines that they watch. Google Calendar ignores the alarms of a subscribed calendar."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from attrdict.models import Theme
from extraction.fields.called_off import CalledOff
from portal.accounts.models import Notice, Plan, SavedView, Star, Step
from portal.accounts.users import profile_of
from portal.alerts.plans import steps_in
from portal.core import clock
from portal.ranking.chances import ends_at
from portal.store import rules
from portal.store.models import Field, Record

DAYS_AHEAD = (1, 7)
# A notice's `about` is the deadline's day times this, plus the days ahead.
_DAY = 100


def remind() -> None:
    for theme in Theme.objects.filter(is_sample=False):
        today = clock.now().date().toordinal()
        if fields := list(_deadlines(theme).filter(number__range=(today - 1, today + max(DAYS_AHEAD) + 1))):
            _remind_of(theme, fields)


def without_stale_reminders(user: User, notices: list[Notice]) -> list[Notice]:
    """For mail that had to wait: one reminder of each deadline, and none of one that has passed or moved."""
    kept, told = [], set()
    with timezone.override(profile_of(user).time_zone):
        for notice in notices:
            if notice.kind == Notice.Kind.REMINDER:
                day = reminded_day(notice).toordinal()
                fields = _deadlines(notice.record.theme).filter(record=notice.record, number=day)
                if (notice.record_id, day) in told or not any(_days_left(field) > 0 for field in fields):
                    continue
                told.add((notice.record_id, day))
            kept.append(notice)
    return kept


def reminded_day(notice: Notice) -> date:
    return date.fromordinal(notice.about // _DAY)


def _deadlines(theme: Theme) -> QuerySet[Field]:
    keys = rules.published(theme).dictionary.deadline_keys
    fields = Field.objects.filter(theme=theme, attribute__in=keys, record__status=Record.Status.LISTED)
    return fields.exclude(record__called_off=CalledOff.CANCELLED).only("record", "number", "instant")


def _days_left(field: Field) -> float:
    return ((ends_at(field, clock.now()) or 0) - clock.now().timestamp()) / 86_400


def _remind_of(theme: Theme, fields: list[Field]) -> None:
    records, due = {field.record_id for field in fields}, set()
    watched, plans = _watched(theme, records), _plans(records)
    for user in User.objects.filter(pk__in={*watched, *plans}, is_active=True):
        with timezone.override(profile_of(user).time_zone):
            planned = {field.pk for plan in plans[user.pk] for field in _planned_deadlines(plan)}
            for field in (field for field in fields if field.record_id in watched[user.pk] or field.pk in planned):
                if ahead := next((days for days in DAYS_AHEAD if 0 < _days_left(field) <= days + 1), None):
                    due.add((user.pk, field.record_id, int(field.number or 0) * _DAY + ahead))
    told = Notice.objects.filter(kind=Notice.Kind.REMINDER, record__in=[field.record_id for field in fields])
    if due - set(told.values_list("user", "record", "about")):
        with transaction.atomic():
            rules.lock(theme)
            for user_id, record, about in sorted(due - set(told.values_list("user", "record", "about"))):
                Notice.objects.create(user_id=user_id, record_id=record, kind=Notice.Kind.REMINDER, about=about)


def _watched(theme: Theme, records: set[int]) -> dict[int, set[int]]:
    """By user, those of the records that they starred or have in a saved view."""
    watched: dict[int, set[int]] = defaultdict(set)
    for user, record in Star.objects.filter(record__in=records).values_list("user", "record"):
        watched[user].add(record)
    for user, seen in SavedView.objects.filter(theme=theme).values_list("user", "seen"):
        watched[user] |= records.intersection(seen)
    return watched


def _plans(records: set[int]) -> dict[int, list[Plan]]:
    """By user, the plans with a step in one of the records' series."""
    series = Record.objects.filter(pk__in=records).values("first_edition")
    plans = defaultdict(list)
    for plan in Plan.objects.filter(steps__record__first_edition__in=series).distinct():
        plans[plan.user_id].append(plan)
    return plans


def _planned_deadlines(plan: Plan) -> Iterator[Field]:
    """Those of the rounds that the plan shows, and not of the series' other rounds."""
    for each in steps_in(plan):
        if each.chance and each.step.state == Step.State.PLANNED and not each.is_needless:
            yield from (field for field in each.chance.deadlines if field in each.chance.fields)
