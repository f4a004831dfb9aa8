"""How a view that writes gets its rows: the theme's lock first, and only then the row. Call these in a transaction."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet
from django.shortcuts import get_object_or_404

from attrdict.models import Theme
from portal.store import rules
from portal.store.models import Record

_Row = TypeVar("_Row", bound=Model)


def lock_themes(**lookup: Any) -> None:
    """Locks the themes that match. With no lookup it locks all, which guards what belongs to none, such as accounts."""
    for theme in Theme.objects.filter(**lookup).order_by("pk"):
        counter = rules.lock(theme)
        # If the theme was deleted while we waited, the lock has just made it a counter that cannot be committed.
        if not Theme.objects.filter(pk=theme.pk).exists():
            counter.delete()


def lock_theme_of(rows: QuerySet[Any], theme: str = "theme") -> bool:
    """Locks the rows' themes, and returns whether any row is still there. `theme` is the path to a row's theme."""
    lock_themes(pk__in=rows.values(theme))
    return rows.exists()


def locked(model: type[_Row], theme: str = "theme", **lookup: Any) -> _Row:
    """Returns the row as it is once its theme is locked. Raises Http404."""
    lock_theme_of(model._default_manager.filter(**lookup), theme)
    return get_object_or_404(model, **lookup)


def locked_record(pk: int) -> Record:
    """Returns the record, or the one that it was merged into, once its theme is locked. Raises Http404."""
    return survivor(locked(Record, pk=pk))


def survivor(record: Record) -> Record:
    """Returns the record, or the one that it was merged into."""
    while record.joined:
        record = record.joined
    return record
