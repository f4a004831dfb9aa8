"""Deletes the stylesheets that no copy and no unfinished upload uses."""

from django.db import transaction

from attrdict.models import Theme
from portal.accounts.models import Milestone
from portal.collect.options import Upload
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
    for task in Task.objects.filter(options__has_key="styles").exclude(state=Task.State.DONE).only("options"):
        unused -= set((Upload.of(task).styles or {}).values())
    for digest in unused:
        Stylesheet.objects.filter(pk=digest).delete()
