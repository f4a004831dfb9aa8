"""Tells people of new matches and changed values, once each."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from attrdict.models import Attribute, Theme
from portal.accounts.models import Notice, SavedView, Star
from portal.accounts.users import profile_of, zone_named
from portal.alerts.saved_views import selection_of
from portal.store import wording
from portal.store.models import Change, Correction


@dataclass
class News:
    notice: Notice
    sentence: str


def tell_watchers(theme: Theme, **_details: object) -> None:
    changes = list(Change.objects.filter(record__theme=theme, announced=False))
    changed = {change.record_id for change in changes}
    watchers = set(
        Star.objects.filter(
            record__changes__in=Change.objects.filter(record__theme=theme, announced=False)
        ).values_list("user", "record")
    )
    for view in SavedView.objects.filter(theme=theme, user__is_active=True).select_related("user"):
        with timezone.override(zone_named(profile_of(view.user).zone) or "UTC"):
            selection = selection_of(view.path, view.query, view.user)
            if selection is None:
                continue
            matches = set(selection.ids.tolist())
        # A call whose new date takes it out of the view is news to its watcher too.
        watchers |= {(view.user_id, record) for record in changed & set(view.seen)}
        if new := matches - set(view.seen):
            with transaction.atomic():
                if not selection.query.get("starred"):
                    _tell(
                        Notice(user=view.user, record_id=record, kind=Notice.Kind.MATCH, view_name=view.name)
                        for record in sorted(new)
                    )
                SavedView.objects.filter(pk=view.pk).update(seen=sorted({*view.seen, *new}))
    with transaction.atomic():
        _tell(
            Notice(user_id=user, record_id=record, kind=Notice.Kind.CHANGE, about=change.pk)
            for change in changes
            for user, record in watchers
            if record == change.record_id
        )
        Change.objects.filter(
            record__theme=theme, announced=False, pk__lte=max((change.pk for change in changes), default=0)
        ).update(announced=True)


def tell_corrector(correction: Correction, **_details: object) -> None:
    if correction.author_id:
        _tell(
            [
                Notice(
                    user_id=correction.author_id,
                    record=correction.record,
                    kind=Notice.Kind.OVERTAKEN,
                    about=correction.pk,
                )
            ]
        )


def in_words(notices: Iterable[Notice]) -> list[News]:
    return [News(notice, _sentence(notice)) for notice in notices]


def _tell(notices: Iterable[Notice]) -> None:
    Notice.objects.bulk_create(notices, ignore_conflicts=True, batch_size=500)


def _sentence(notice: Notice) -> str:
    if notice.kind == Notice.Kind.MATCH:
        return _("New in “%(name)s”") % {"name": notice.view_name}
    if notice.kind == Notice.Kind.OVERTAKEN:
        key = Correction.objects.get(pk=notice.about).attribute
        return _("The page has changed since you corrected “%(title)s”. Check that your correction still holds.") % {
            "title": _title(notice, key)
        }
    change = Change.objects.get(pk=notice.about)
    return wording.change_in_full(change, _title(notice, change.attribute))


def _title(notice: Notice, key: str) -> str:
    return str(Attribute.objects.filter(theme=notice.record.theme_id, key=key).first() or key)
