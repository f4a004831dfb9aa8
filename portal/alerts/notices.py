"""Tells people, once, of each difference in the records that they starred or have in a calendar."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from attrdict.models import Attribute, Theme
from portal.accounts.models import Notice, SavedView, Star, Step
from portal.alerts.plans import planned_records
from portal.alerts.reminders import reminded_day
from portal.alerts.saved_views import calendar_of, records_in, replace_estimates, set_star
from portal.collect.identity.judging import is_later_edition
from portal.collect.identity.profiles import record_profile
from portal.core import clock
from portal.jobs.models import Job
from portal.ranking.chances import FOLLOWED_DAYS
from portal.store import rules, wording
from portal.store.changes import changes_since_told
from portal.store.models import Change, Correction, Record

_BATCH = 500
_DEPENDS_ON_TODAY = r"estimate|(due|(from|to)\.[^=]+)=[^&]"


@dataclass
class News:
    notice: Notice
    sentence: str


@dataclass
class _Interest:
    """Why one person is to hear of one record."""

    knew_it: bool = False
    side_keys: set[str] = field(default_factory=set)
    entered: str = ""
    """This and `left` are names of saved views."""
    left: str = ""


def tell_watchers(theme: Theme, **_details: object) -> None:
    rules.in_turns(theme, lambda _counter: _tell_batch(theme))


def tell_of_time() -> None:
    """Tells of the calls that entered a view only because days passed. A theme at work is left to its closing step."""
    busy = Job.objects.filter(finished_at=None, theme__isnull=False).values("theme")
    views = SavedView.objects.filter(user__is_active=True, query__regex=_DEPENDS_ON_TODAY)
    for theme in Theme.objects.filter(pk__in=views.values("theme")).exclude(pk__in=busy):
        if any(map(_has_drifted, views.filter(theme=theme))):
            tell_watchers(theme)


def _has_drifted(view: SavedView) -> bool:
    selection = calendar_of(view)
    return selection is not None and records_in(selection) != set(view.seen)


def _tell_batch(theme: Theme) -> bool:
    """Stores a batch of changes with their notices, and returns whether more wait. Watched records all go in one."""
    untold = theme.records.filter(last_told__isnull=False)
    ids = set(untold.values_list("pk", flat=True))
    if len(ids) > _BATCH and (unwatched := ids - _watched(theme)):
        _store_changes(theme, untold.filter(pk__in=sorted(unwatched)[:_BATCH]), set())
        return True
    _move_stars_of_removed(theme)
    interests = _interests(theme, ids)
    backfilled = set(untold.filter(change_cause=Change.Cause.BACKFILL).values_list("pk", flat=True))
    for interest in (each for (_user, record), each in interests.items() if record in backfilled):
        interest.entered = interest.left = ""
    changes = _store_changes(theme, untold, {record for (_user, record), each in interests.items() if each.knew_it})
    drafts = Notice.objects.filter(record__theme=theme, is_draft=True)
    begun = {(draft.user_id, draft.record_id): draft for draft in drafts}
    notices = []
    for (user, record), interest in sorted(interests.items()):
        notice = begun.get((user, record)) or Notice(user_id=user, record_id=record)
        _fill_notice(notice, interest, changes[record])
        if notice.pk:
            notice.save(update_fields=["about", "also_about", "view_name", "left_view"])
        elif notice.about or notice.view_name:
            notices.append(notice)
    Notice.objects.bulk_create(notices, batch_size=500)
    drafts.update(is_draft=False)
    _tell_of_removed_stars(theme)
    return False


def _tell_of_removed_stars(theme: Theme) -> None:
    """Tells of a starred call's removal, unless a view or a plan has told of it."""
    for user, record in _stars_of_removed(theme).filter(is_told=False).values_list("user", "record"):
        Notice.objects.create(user_id=user, record_id=record, kind=Notice.Kind.REMOVED)


def _move_stars_of_removed(theme: Theme) -> None:
    """Moves each to its call's next edition. A removed record is in no series, so `tell_of_edition` misses it."""
    for star in _stars_of_removed(theme).filter(is_told=True).select_related("user", "record__theme"):
        if later := _open_later_edition(star.record):
            is_known = Notice.objects.filter(user=star.user, record=later, kind=Notice.Kind.EDITION).exists()
            if not (is_known or later.stars.filter(user=star.user).exists()):
                Notice.objects.create(user=star.user, record=later, kind=Notice.Kind.EDITION, is_draft=True)
            set_star(star.user, later, is_starred=True)
            star.delete()


def _stars_of_removed(theme: Theme) -> QuerySet[Any]:
    """Returns the stars on removed records. `is_told` says whether the owner has heard of the removal."""
    kinds = (Notice.Kind.LEFT, Notice.Kind.REMOVED)
    told = Notice.objects.filter(user=OuterRef("user"), record=OuterRef("record"), kind__in=kinds)
    stars = Star.objects.filter(record__theme=theme, record__status=Record.Status.REMOVED, user__is_active=True)
    return stars.annotate(is_told=Exists(told))


def _open_later_edition(record: Record) -> Record | None:
    dictionary, today = rules.published(record.theme).dictionary, clock.today().toordinal()
    namesakes = record.theme.records.filter(status=Record.Status.LISTED, series_key=record.series_key)
    ahead = namesakes.filter(fields__attribute__in=dictionary.deadline_keys, fields__number__gte=today)
    for other in ahead.order_by("fields__number") if record.series_key else ():
        # Two series of a catalogue may share a name.
        is_one_series = len({record.listed_as, other.listed_as} - {""}) < 2
        if is_one_series and is_later_edition(record_profile(record), record_profile(other), dictionary):
            return other
    return None


def _watched(theme: Theme) -> set[int]:
    seen = SavedView.objects.filter(theme=theme).values_list("seen", flat=True)
    planned = {record for _user, record in planned_records(theme)}
    return set(Star.objects.filter(record__theme=theme).values_list("record", flat=True)).union(*seen, planned)


def _store_changes(theme: Theme, untold: QuerySet[Record], watched: set[int]) -> dict[int, list[tuple[Change, bool]]]:
    """Saves the changes, and returns them by record, each with whether it is of a side attribute."""
    dictionary, changes = rules.published(theme).dictionary, defaultdict(list)
    for record in untold.prefetch_related("fields", "corrections").iterator(chunk_size=200):
        for change, is_side in changes_since_told(record, dictionary):
            # What the call itself changed is its history; the rest is kept only to be told.
            if record.pk in watched or (change.cause == Change.Cause.SOURCE and not is_side):
                change.save()
                changes[record.pk].append((change, is_side))
    untold.update(last_told=None, change_cause="")
    return changes


def tell_corrector(correction: Correction, **_details: object) -> None:
    if correction.author_id:
        Notice.objects.create(
            user_id=correction.author_id, record=correction.record, kind=Notice.Kind.OVERTAKEN, about=correction.pk
        )


def tell_of_edition(record: Record, deadlines: list[date], earlier: list[Record], **_details: object) -> None:
    """Tells the real date to all who waited for it: by a star, which moves to the new edition, a plan or a view."""
    if deadlines[-1] < clock.today():
        return
    starring = User.objects.filter(is_active=True, star__record__in=earlier).exclude(star__record=record)
    steps = Step.objects.filter(
        record__in=earlier, state=Step.State.PLANNED, due__gt=deadlines[0] - timedelta(days=FOLLOWED_DAYS)
    )
    starred = set(starring)
    planning = User.objects.filter(is_active=True, plan__steps__in=steps)
    for user in {*starred, *planning, *replace_estimates(record, earlier)}:
        Notice.objects.create(user=user, record=record, kind=Notice.Kind.EDITION, is_draft=True)
    for user in starred:
        set_star(user, record, is_starred=True)
    # Not through `set_star`: a calendar keeps the earlier edition, which may be still to be held.
    Star.objects.filter(record__in=earlier, user__is_active=True).delete()


def in_words(notices: Iterable[Notice]) -> list[News]:
    return [News(notice, _sentence(notice)) for notice in notices]


def _interests(theme: Theme, changed: set[int]) -> dict[tuple[int, int], _Interest]:
    """Returns who is to hear of what, by user and record. It also brings each view's `seen` up to date."""
    interests: dict[tuple[int, int], _Interest] = defaultdict(_Interest)
    stars = Star.objects.filter(record__theme=theme, record__last_told__isnull=False, user__is_active=True)
    for star in stars.values_list("user", "record"):
        interests[star].knew_it = True
    for planned in (pair for pair in planned_records(theme) if pair[1] in changed):
        interests[planned].knew_it = True
    for view in SavedView.objects.filter(theme=theme, user__is_active=True).select_related("user"):
        selection, seen = calendar_of(view), set(view.seen)
        now = seen if selection is None else records_in(selection)
        key = "" if selection is None else selection.key or ""
        for record in seen & changed | seen - now:
            interests[view.user_id, record].knew_it = True
            interests[view.user_id, record].side_keys.add(key)
        for record in now - seen:
            interests[view.user_id, record].entered = view.name
        for record in Record.objects.filter(pk__in=seen - now).values_list("pk", flat=True):
            interests[view.user_id, record].left = view.name
        if now != seen:
            SavedView.objects.filter(pk=view.pk).update(seen=sorted(now))
    return interests


def _fill_notice(notice: Notice, interest: _Interest, changes: list[tuple[Change, bool]]) -> None:
    """Puts all that happened to a record into one notice: its changes, and the views that it entered and left."""
    if notice.kind == Notice.Kind.REMOVED:
        return
    is_edition = notice.kind == Notice.Kind.EDITION
    told = [
        change.pk
        for change, is_side in changes
        if interest.knew_it and (not is_side or change.attribute in interest.side_keys)
        # An announcement gives the deadlines itself.
        if not (is_edition and change.is_deadline)
    ]
    notice.about, *notice.also_about = told or [0]
    if interest.entered or is_edition:
        notice.kind = notice.kind or Notice.Kind.MATCH
        notice.view_name, notice.left_view = interest.entered, interest.left
    else:
        notice.kind, notice.view_name = Notice.Kind.LEFT if interest.left else Notice.Kind.CHANGE, interest.left


def _sentence(notice: Notice) -> str:
    if notice.kind == Notice.Kind.REMINDER:
        day, keys = reminded_day(notice), rules.published(notice.record.theme).dictionary.deadline_keys
        field = notice.record.fields.filter(attribute__in=keys, number=day.toordinal()).first()
        if field is None or field.value is None:
            template = _("A reminder of the deadline of %(day)s, which has since changed")
            return template % {"day": wording.day_in_words(day)}
        marks = filter(None, [*wording.marks_of(field), wording.called_off_in_words(notice.record.called_off)])
        when = " ".join([wording.value_with_time(field.value), *(f"({mark})" for mark in marks)])
        due = _("Due soon: %(title)s, %(when)s") % {"title": _title(notice, field.attribute), "when": when}
        return " · ".join([due, _("New in “%(name)s”") % {"name": notice.view_name}]) if notice.view_name else due
    if notice.kind == Notice.Kind.REMOVED and not notice.view_name:
        return _("It was removed from the portal")
    if notice.kind == Notice.Kind.REMOVED:
        return _("It was removed from the portal, and is in your plan “%(name)s”") % {"name": notice.view_name}
    if notice.kind in (Notice.Kind.OVERTAKEN, Notice.Kind.PROPOSAL):
        template = (
            _("The page has changed since you corrected “%(title)s”. Check that your correction still holds.")
            if notice.kind == Notice.Kind.OVERTAKEN
            else _("A member proposes another value for “%(title)s”, which you corrected.")
        )
        return template % {"title": _title(notice, Correction.objects.get(pk=notice.about).attribute)}
    changes = Change.objects.filter(pk__in=[notice.about, *notice.also_about])
    parts = [_edition_in_words(notice)] if notice.kind == Notice.Kind.EDITION else []
    parts += [wording.change_in_full(change, _title(notice, change.attribute)) for change in changes]
    if notice.view_name:
        template = _("No longer in “%(name)s”") if notice.kind == Notice.Kind.LEFT else _("New in “%(name)s”")
        parts.append(template % {"name": notice.view_name})
    if notice.left_view:
        parts.append(_("No longer in “%(name)s”") % {"name": notice.left_view})
    return " · ".join(parts)


def _edition_in_words(notice: Notice) -> str:
    keys = rules.published(notice.record.theme).dictionary.deadline_keys
    fields = notice.record.fields.filter(attribute__in=keys, number__isnull=False).order_by("number")
    dates = ", ".join(f"{_title(notice, field.attribute)} {wording.field_in_words(field)}" for field in fields)
    return _("The next edition is announced: %(dates)s") % {"dates": dates}


def _title(notice: Notice, key: str) -> str:
    return str(Attribute.objects.filter(theme=notice.record.theme_id, key=key).first() or key)
