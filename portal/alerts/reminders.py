"""Reminds people of the deadlines that they watch. Google Calendar ignores the alarms of a subscribed calendar."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from attrdict.models import Theme
from portal.accounts.models import Notice, Plan, SavedView, Star, Step
from portal.accounts.users import profile_of
from portal.alerts.plans import steps_in
from portal.core import clock
from portal.ranking.chances import Chance, ends_at, own_chances, safe_day
from portal.store import rules
from portal.store.models import Field, Record
from portal.store.records import load_records
from portal.store.series import steps_of

DAYS_AHEAD = (1, 7)
# A notice's `about` is the deadline's day times this, plus the days ahead.
_DAY = 100
_AT_ONCE = timedelta(minutes=5)


def remind() -> None:
    today = clock.now().date().toordinal()
    for theme in Theme.objects.filter(is_sample=False):
        keys, days = rules.published(theme).dictionary.deadline_keys, (today - 1, today + max(DAYS_AHEAD) + 1)
        near = Field.objects.filter(theme=theme, attribute__in=keys, number__range=days)
        if records := set(near.values_list("record", flat=True)):
            _remind_of(theme, records)


def without_stale_reminders(user: User, notices: list[Notice]) -> list[Notice]:
    """Returns the notices with one reminder of each deadline, and none of one that passed or moved as mail waited."""
    kept, told = [], set()
    with timezone.override(profile_of(user).time_zone):
        for notice in notices:
            if notice.kind == Notice.Kind.REMINDER:
                day = reminded_day(notice)
                coming = (
                    own for _record, own, _ahead in _near_deadlines(_chances(notice.record.theme, {notice.record_id}))
                )
                if (notice.record_id, day) in told or day not in coming:
                    continue
                told.add((notice.record_id, day))
            kept.append(notice)
    return kept


def reminded_day(notice: Notice) -> date:
    return date.fromordinal(notice.about // _DAY)


def _chances(theme: Theme, records: set[int]) -> list[Chance]:
    steps = steps_of(rules.published(theme).dictionary)
    return [chance for record in load_records(records) for chance in own_chances(record, steps)]


def _near_deadlines(chances: Iterable[Chance]) -> Iterator[tuple[int, date, int]]:
    """Yields the record, day and `DAYS_AHEAD` of each deadline that is near, unless it is estimated or vague."""
    now = clock.now()
    for chance in (each for each in chances if each.is_open(now) and each.record.status == Record.Status.LISTED):
        for field in (each for each in chance.deadlines if each in chance.fields):
            left = (ends_at(field, now) - now.timestamp()) / 86_400
            if ahead := next((days for days in DAYS_AHEAD if 0 < left <= days + 1), None):
                yield chance.record.pk, safe_day(field), ahead


def _remind_of(theme: Theme, records: set[int]) -> None:
    watched, plans, due = _watched(theme, records), _plans(records), set()
    chances = _chances(theme, set().union(*watched.values()))
    for user in User.objects.filter(pk__in={*watched, *plans}, is_active=True):
        with timezone.override(profile_of(user).time_zone):
            own = [each for each in chances if each.record.pk in watched[user.pk]]
            own += [each for plan in plans[user.pk] for each in _planned_chances(plan)]
            due |= {(user.pk, record, day.toordinal() * _DAY + ahead) for record, day, ahead in _near_deadlines(own)}
    told = Notice.objects.filter(kind=Notice.Kind.REMINDER, record__in={record for _user, record, _about in due})
    if due - set(told.values_list("user", "record", "about")):
        with transaction.atomic():
            rules.lock(theme)
            for user_id, record, about in sorted(due - set(told.values_list("user", "record", "about"))):
                _save_reminder(user_id, record, about)


def _save_reminder(user_id: int, record: int, about: int) -> None:
    """Makes the reminder. Where the call has just entered a view, that notice becomes it, and says both."""
    fresh = Notice.objects.filter(user=user_id, record=record, read=False, mailed=False, at__gt=clock.now() - _AT_ONCE)
    entered = fresh.filter(kind=Notice.Kind.MATCH, about=0, left_view="")
    if not entered.update(kind=Notice.Kind.REMINDER, about=about):
        Notice.objects.create(user_id=user_id, record_id=record, kind=Notice.Kind.REMINDER, about=about)


def _watched(theme: Theme, records: set[int]) -> dict[int, set[int]]:
    """Returns by user those of the records that they starred or have in a saved view."""
    watched: dict[int, set[int]] = defaultdict(set)
    for user, record in Star.objects.filter(record__in=records).values_list("user", "record"):
        watched[user].add(record)
    for user, seen in SavedView.objects.filter(theme=theme).values_list("user", "seen"):
        watched[user] |= records.intersection(seen)
    return watched


def _plans(records: set[int]) -> dict[int, list[Plan]]:
    """Returns by user the plans with a step in one of the records' series."""
    series = Record.objects.filter(pk__in=records).values("first_edition")
    plans = defaultdict(list)
    for plan in Plan.objects.filter(steps__record__first_edition__in=series).distinct():
        plans[plan.user_id].append(plan)
    return plans


def _planned_chances(plan: Plan) -> Iterator[Chance]:
    """Yields the rounds that the plan still means to enter, and not their series' other rounds."""
    for each in steps_in(plan):
        if each.chance and each.step.state == Step.State.PLANNED and not each.is_needless:
            yield each.chance
