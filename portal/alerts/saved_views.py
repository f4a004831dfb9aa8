"""A view that someone saved, by its address."""

import re
from urllib.parse import parse_qsl, unquote, urlencode

from django.contrib.auth.models import User
from django.core.exceptions import ObjectDoesNotExist
from django.db import transaction
from django.http import QueryDict
from django.urls import Resolver404, resolve
from django.utils import timezone

from portal.accounts.models import SavedView, Star
from portal.accounts.users import profile_of
from portal.ranking.selection import Selection, selection_at
from portal.store import rules
from portal.store.models import Record

# Filters that decide what enters a calendar, but not what stays: days pass, dates move, and so do stars.
_FOR_ENTERING = re.compile(r"due|starred|(?:from|to)\..+")
_WITH_ESTIMATES = "estimates=yes|state=estimated"


def selection_of(path: str, query: str, user: User) -> Selection | None:
    """Returns the view at an address, or None if it is not a view, or no longer one."""
    try:
        match = resolve(unquote(path))
        is_view = match.url_name in ("theme", "merged", "similar")
        return selection_at(QueryDict(query), user, **match.kwargs) if is_view else None
    except (Resolver404, ObjectDoesNotExist):
        return None


def calendar_of(view: SavedView, more: str = "") -> Selection | None:
    """Returns the view's records, with those that came earlier and have only closed or moved out of its dates since."""
    with timezone.override(profile_of(view.user).time_zone):
        selection = selection_of(view.path, f"{view.query}&{more}", view.user)
        if selection is None or not selection.is_valid:
            return None
        asked = parse_qsl(view.query)
        lasting = [(name, value) for name, value in asked if not _FOR_ENTERING.fullmatch(name)]
        wider = selection_of(view.path, urlencode(lasting), view.user) if lasting != asked else None
        selection.keep(view.seen, selection if wider is None else wider)
        return selection


def records_in(selection: Selection) -> set[int]:
    return {*selection.ids.tolist(), *([selection.pinned.pk] if selection.pinned else [])}


@transaction.atomic
def set_star(user: User, record: Record, *, is_starred: bool) -> None:
    """Sets or clears a star. What that brings into one's own views, or takes out, is no news."""
    rules.lock(record.theme)
    if is_starred:
        Star.objects.get_or_create(user=user, record=record)
    else:
        Star.objects.filter(user=user, record=record).delete()
    for view in SavedView.objects.filter(user=user, theme=record.theme_id, query__contains="starred"):
        view.seen = [pk for pk in view.seen if is_starred or pk != record.pk]
        if (selection := calendar_of(view)) is not None:
            view.seen = sorted({*view.seen, *records_in(selection) & {record.pk}})
            view.save(update_fields=["seen"])


def replace_estimates(record: Record, earlier: list[Record]) -> set[User]:
    """Puts a new edition into the calendars that held its estimate, whatever its dates. Returns their owners."""
    views = SavedView.objects.filter(theme=record.theme_id, user__is_active=True, query__regex=_WITH_ESTIMATES)
    holding = [view for view in views if {each.pk for each in earlier}.intersection(view.seen)]
    for view in holding:
        SavedView.objects.filter(pk=view.pk).update(seen=sorted({*view.seen, record.pk}))
    return {view.user for view in holding}


@transaction.atomic
def save_view(user: User, name: str, path: str, query: str, selection: Selection) -> SavedView:
    """Saves a view, or renames it if it is saved already. What it holds now is no news."""
    rules.lock(selection.theme)
    details = {"name": name, "theme": selection.theme, "seen": sorted(records_in(selection))}
    return SavedView.objects.update_or_create(
        user=user, path=path, query=query, defaults={"name": name}, create_defaults=details
    )[0]
