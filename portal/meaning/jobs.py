"""Starting the model's jobs: when a person asks, and by themselves as records change."""

from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from attrdict.models import Theme
from portal.core import clock
from portal.core.problems import ProblemError
from portal.jobs.models import Job, Task
from portal.jobs.queue import OPEN_STATES, add_tasks, start_job
from portal.meaning import language_model
from portal.meaning.embedding import EMBED, outdated
from portal.meaning.models import Subject
from portal.store import rules
from portal.store.models import Record

DOWNLOAD = "download model"
REST_AFTER_STOP = timedelta(hours=1)


@transaction.atomic
def start_fetching(theme: Theme, owner: User | None) -> Job:
    """A job that downloads the model if it is missing, and embeds the theme's records. A second click gets the same."""
    rules.lock(theme)
    if own := _embedding_tasks(theme).filter(job__owner=owner, state__in=OPEN_STATES).first():
        return own.job
    download = [Task(step=DOWNLOAD, source=language_model.NAME)] if language_model.can_be_fetched() else []
    return start_job(theme, Job.Kind.MEANING, [*download, Task(step=EMBED, stage=1)], owner=owner)


def waiting_count(theme: Theme) -> int:
    """How many listed records still rank by words, though the model is there."""
    if not language_model.is_ready():
        return 0
    listed = theme.records.filter(status=Record.Status.LISTED)
    with suppress(ProblemError):
        embedded = Subject.objects.filter(theme=theme, model=language_model.fingerprint())
        listed = listed.exclude(pk__in=embedded.values("record"))
    return listed.count()


def follow_changes(theme: Theme, **_: object) -> None:
    """Queues a job of its own, so that the job that brought the changes ends without waiting for the model."""
    # An unreadable model must not fail that job; `myportal meaning` says what is wrong.
    with suppress(ProblemError):
        if language_model.is_ready() and outdated(theme).exists():
            _queue(theme)


def follow_all() -> None:
    """Embeds what changed with no job: by a correction, a restored backup or another model."""
    for theme in Theme.objects.all():
        follow_changes(theme)


@transaction.atomic
def _queue(theme: Theme) -> None:
    rules.lock(theme)
    tasks = _embedding_tasks(theme)
    last = tasks.last()
    was_stopped = last and last.state != Task.State.DONE and last.job.touched_at > clock.now() - REST_AFTER_STOP
    if not was_stopped and not tasks.filter(state__in=OPEN_STATES).exists():
        job = Job.objects.create(theme=theme, kind=Job.Kind.MEANING)
        add_tasks(job, [Task(step=EMBED, options={"gives_way": True})])


def _embedding_tasks(theme: Theme) -> QuerySet[Task]:
    return Task.objects.filter(job__theme=theme, job__kind=Job.Kind.MEANING, step=EMBED)
