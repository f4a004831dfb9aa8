"""Queues the daily checks of open calls and of feeds."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction

from attrdict.models import Theme
from portal.core import clock
from portal.jobs.models import Job, Task
from portal.jobs.queue import start_job
from portal.ranking.index import index_of
from portal.ranking.open_status import open_status
from portal.store import rules
from portal.store.models import Page, Record, ThemeCounter

EVERY = timedelta(days=1)
LOOK_EVERY = timedelta(hours=1)
# A deadline is most often extended just after it has passed.
GRACE_DAYS = 14
UNDATED_FOR = timedelta(days=180)


def queue_due_checks() -> None:
    for theme in Theme.objects.filter(is_sample=False):
        with transaction.atomic():
            due = ThemeCounter.objects.filter(theme=theme, looked_at__lt=clock.now() - LOOK_EVERY)
            # Of all the workers that try, one moves the time.
            if due.update(looked_at=clock.now()) and (tasks := _due_tasks(theme)):
                start_job(theme, Job.Kind.CHECK, tasks)


def check_record(record: Record, owner: User) -> Job:
    tasks = [_check(pk, url) for pk, url in record.pages.exclude(fetch_url="").values_list("pk", "fetch_url")]
    if record.series and not record.pages.exists():
        tasks = [Task(step="url", source=record.source, options={"record": record.pk, "year": int(record.series[-4:])})]
    return start_job(record.theme, Job.Kind.CHECK, tasks, owner=owner)


def _due_tasks(theme: Theme) -> list[Task]:
    if theme.jobs.filter(kind=Job.Kind.CHECK, finished_at=None, owner=None).exists():
        return []
    before = clock.now() - EVERY
    pages = Page.objects.filter(theme=theme, checked_at__lt=before, record__status=Record.Status.LISTED).exclude(
        fetch_url=""
    )
    state = open_status(index_of(theme), rules.published(theme).dictionary, clock.now() - timedelta(days=GRACE_DAYS))
    tasks = [
        _check(pk, url)
        for pk, url, record, added in pages.values_list("pk", "fetch_url", "record", "record__added_at").iterator()
        if record < len(state.is_open)
        and (state.is_open[record] if state.is_dated[record] else clock.now() - added < UNDATED_FOR)
    ]
    feeds = list(theme.feeds.filter(checked_at__lt=before))
    theme.feeds.filter(pk__in=[feed.pk for feed in feeds]).update(checked_at=clock.now())
    return tasks + [Task(step="feed", source=feed.url, options={"feed": feed.pk}) for feed in feeds]


def _check(page_id: int, url: str) -> Task:
    return Task(step="check", source=url, options={"page": page_id})
