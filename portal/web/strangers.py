"""Which addresses need no sign-in. `store.privacy` says what they then show."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.db.models import Q
from django.http.response import HttpResponseBase

from portal.store.models import Page, Record
from portal.store.privacy import VISIBLE_PAGES, VISIBLE_RECORDS

_View = TypeVar("_View", bound=Callable[..., HttpResponseBase])


def open_to_strangers(view: _View) -> _View:
    """Marks a view that redacts what it shows. Every other view needs sign-in."""
    view.is_open_to_strangers = True  # type: ignore[attr-defined]
    return view


def may_open(view: Any, named: dict[str, Any]) -> bool:
    """Whether a stranger may open the view, with the record or page that its address names."""
    if not getattr(view, "is_open_to_strangers", False):
        return False
    visible = Record.objects.filter(VISIBLE_RECORDS)
    if "page" in named:
        return not Page.objects.filter(pk=named["page"]).exclude(VISIBLE_PAGES, record__in=visible).exists()
    return "record" not in named or not (
        Record.objects.filter(pk=named["record"]).exclude(VISIBLE_RECORDS | Q(joined__in=visible)).exists()
    )
