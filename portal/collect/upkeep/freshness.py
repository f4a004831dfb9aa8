"""Queues the checks of open calls and of feeds: daily, or when someone asks."""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from attrdict.models import Theme
from portal.collect.catalogues.importing import refresh_task
from portal.collect.discovery.following import look_task, sifting_tasks
from portal.collect.discovery.next_editions import seeking_tasks
from portal.collect.lists.rows import GRACE_DAYS
from portal.collect.options import Address, Check
from portal.core import clock
from portal.core.addresses import key_of_link
from portal.jobs.models import Job, Task
from portal.jobs.queue import start_job
from portal.ranking.deadlines import Deadlines
from portal.ranking.index import index_of
from portal.store import rules
from portal.store.models import Record, Subscription, ThemeCounter
from portal.store.series import steps_of

EVERY = timedelta(days=1)
LOOK_EVERY = timedelta(hours=1)
UNDATED_FOR = timedelta(days=180)
_CHECKED = (Record.Status.LISTED, Record.Status.LIST)


def queue_due_checks() -> None:
    for theme in Theme.objects.filter(is_sample=False):
        with transaction.atomic():
            due = ThemeCounter.objects.filter(theme=theme, looked_at__lt=clock.now() - LOOK_EVERY)
            is_busy = theme.jobs.filter(kind=Job.Kind.CHECK, finished_at=None, owner=None).exists()
            # Of all the workers that try, one moves the time.
            if (
                due.update(looked_at=clock.now())
                and not is_busy
                and (tasks := [*_tasks(theme, clock.now() - EVERY), *seeking_tasks(theme, however_lately=False)])
            ):
                start_job(theme, Job.Kind.CHECK, tasks)


def check_theme(theme: Theme, *, with_closed: bool) -> Job:
    """What the daily check would do, however lately it ran."""
    tasks = [*_tasks(theme, clock.now(), with_closed=with_closed), *seeking_tasks(theme, however_lately=True)]
    tasks += [refresh_task()] if Subscription.objects.filter(theme=theme).exists() else []
    return start_job(theme, Job.Kind.CHECK, tasks)


def check_record(record: Record, owner: User) -> Job:
    own = Q(record=record) | Q(pk__in=record.pages.values("listed_on"))
    pages = record.theme.pages.filter(own).exclude(fetch_url="").values_list("pk", "fetch_url")
    tasks = [*(Check(pk).task(url) for pk, url in pages), look_task(record)] if pages else []
    if record.series and not record.pages.exists():
        tasks = [_own_page_task(record)]
    return start_job(record.theme, Job.Kind.CHECK, tasks, owner=owner)


def _tasks(theme: Theme, before: datetime, *, with_closed: bool = False) -> list[Task]:
    steps = steps_of(rules.published(theme).dictionary)
    status = Deadlines(index_of(theme), steps, clock.now() - timedelta(days=GRACE_DAYS))

    def is_due(record: Record) -> bool:
        is_dated = record.pk < len(status.is_dated) and status.is_dated[record.pk]
        return with_closed or (status.is_ahead[record.pk] if is_dated else clock.now() - record.added_at < UNDATED_FOR)

    pages = theme.pages.filter(checked_at__lt=before, record__status__in=_CHECKED).exclude(fetch_url="")
    tasks, records = [], set()
    lists = set(theme.pages.exclude(listed_on=None).values_list("listed_on", flat=True).distinct())
    for page in pages.select_related("record").only("fetch_url", "theme", "record__added_at").iterator():
        if page.pk in lists or is_due(page.record):
            tasks.append(Check(page.pk).task(page.fetch_url))
            records.add(page.record_id)
    rows = theme.records.filter(status=Record.Status.LISTED, pages=None, link_problem__isnull=False)
    rows_due = [row for row in rows.exclude(checked_at__gte=before) if is_due(row) and key_of_link(row.source)]
    feeds = list(theme.feeds.filter(checked_at__lt=before))
    theme.feeds.filter(pk__in=[feed.pk for feed in feeds]).update(checked_at=clock.now())
    return [
        *tasks,
        *sifting_tasks(sorted(records)),
        *map(_own_page_task, rows_due),
        *(Address(feed=feed.pk).task(feed.url, step="feed") for feed in feeds),
    ]


def _own_page_task(record: Record) -> Task:
    """Returns the task that collects the page to which a catalogue's record links."""
    return Address(record=record.pk).task(record.source)
