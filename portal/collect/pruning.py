"""Deletes the stylesheets that no copy and no unfinished upload uses."""

from django.db import transaction

from attrdict.models import Theme
from portal.accounts.models import Milestone
from portal.core import clock
from portal.jobs.models import Task
from portal.store import rules
from portal.store.models import Snapshot, Stylesheet

_MARK = "pruned on "


def prune_daily() -> None:
    if not Milestone.objects.filter(name=f"{_MARK}{clock.now().date()}").exists():
        prune_stylesheets()


@transaction.atomic
def prune_stylesheets() -> None:
    for theme in Theme.objects.order_by("pk"):
        rules.lock(theme)
    Milestone.objects.filter(name__startswith=_MARK).delete()
    Milestone.objects.get_or_create(name=f"{_MARK}{clock.now().date()}")
    unused = set(Stylesheet.objects.values_list("pk", flat=True))
    for sheets in Snapshot.objects.exclude(sheets={}).values_list("sheets", flat=True).iterator() if unused else ():
        unused -= set(sheets.values())
    for options in Task.objects.filter(step="upload").exclude(state=Task.State.DONE).values_list("options", flat=True):
        unused -= set(options.get("styles", {}).values())
    for digest in unused:
        Stylesheet.objects.filter(pk=digest).delete()
