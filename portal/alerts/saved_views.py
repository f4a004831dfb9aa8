"""A view that someone saved, by its address."""

from django.contrib.auth.models import User
from django.core.exceptions import ObjectDoesNotExist
from django.http import QueryDict
from django.urls import Resolver404, resolve

from portal.accounts.models import SavedView
from portal.ranking.selection import Selection, selection_at


def selection_of(path: str, query: str, user: User) -> Selection | None:
    """None for an address that is not a view, or no longer one."""
    try:
        match = resolve(path)
        is_view = match.url_name in ("theme", "merged", "similar")
        return selection_at(QueryDict(query), user, **match.kwargs) if is_view else None
    except (Resolver404, ObjectDoesNotExist):
        return None


def save_view(user: User, name: str, path: str, query: str, selection: Selection) -> SavedView:
    """Saving it again only renames it. What it holds now is no news."""
    details = {"name": name, "theme": selection.theme, "seen": selection.ids.tolist()}
    return SavedView.objects.update_or_create(
        user=user, path=path, query=query, defaults={"name": name}, create_defaults=details
    )[0]
