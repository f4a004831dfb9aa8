"""Adding, claiming and finishing tasks. Every change here is one transaction."""

import logging
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, F, QuerySet

from attrdict.models import Theme
from portal.core import clock
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.jobs.models import Job, Task
from portal.jobs.registry import closing_steps, local_steps
from portal.jobs.signals import work_added

LEASE = timedelta(seconds=20)
MAX_ATTEMPTS = 5
OPEN_STATES = (Task.State.WAITING, Task.State.RUNNING)
# The stage of the closing steps, which wait for all others.
LAST_STAGE = 1000

logger = logging.getLogger(__name__)


@transaction.atomic
def start_job(theme: Theme, kind: Job.Kind, tasks: Iterable[Task], *, owner: User | None = None, **update: Any) -> Job:
    """`update` holds options for the closing step, which every job has."""
    job = Job.objects.create(theme=theme, kind=kind, owner=owner)
    add_tasks(job, [*tasks, *(Task(step=name, stage=LAST_STAGE, options=update) for name in closing_steps())])
    return job


def add_tasks(job: Job, tasks: Iterable[Task]) -> None:
    tasks = list(tasks)
    cancelled = Job.objects.filter(pk=job.pk, cancelled=True).exists()
    for task in tasks:
        task.job, task.state = job, Task.State.CANCELLED if cancelled else task.state
    Task.objects.bulk_create(tasks, batch_size=500)
    transaction.on_commit(lambda: work_added.send(Job), robust=True)


def request_update(theme: Theme, **options: Any) -> Job:
    """A job of closing steps alone. One that is still waiting serves again."""
    waiting = Task.objects.filter(
        job__theme=theme, job__kind=Job.Kind.UPDATE, job__finished_at=None, state=Task.State.WAITING
    )
    task = next((task for task in waiting if task.options == options), None)
    return task.job if task else start_job(theme, Job.Kind.UPDATE, [], **options)


def failed_task(source: str, problem: ProblemError) -> Task:
    return Task(step="", source=source.replace("\0", "")[:2000], state=Task.State.FAILED, problem=problem.message)


def claim(holder: str, most: int, only: Job | None) -> list[Task]:
    """Tasks that are due, the newest job's first, so that one pasted address does not wait for a bulk import."""
    claimed: list[Task] = []
    for job in [only] if only else Job.objects.filter(finished_at=None).select_related("theme")[:50]:
        if len(claimed) < most:
            claimed += _claim_from(job, holder, most - len(claimed), with_local=only is not None)
    return claimed


def _claim_from(job: Job, holder: str, most: int, *, with_local: bool) -> list[Task]:
    stages = [
        job.tasks.filter(state=state).order_by("stage").values_list("stage", flat=True).first() for state in OPEN_STATES
    ]
    if stages == [None, None]:
        Job.objects.filter(pk=job.pk, finished_at=None).exclude(tasks__state__in=OPEN_STATES).update(
            finished_at=clock.now()
        )
        return []
    stage = min(stage for stage in stages if stage is not None)
    tasks: list[Task] = []
    # A running task is due when its lease has run out: its worker died.
    for state in reversed(OPEN_STATES):
        due = job.tasks.filter(state=state, stage=stage, due_at__lte=clock.now()).order_by("due_at", "pk")
        due = due if with_local else due.exclude(step__in=local_steps())
        if len(tasks) < most and (ids := list(due.values_list("pk", flat=True)[: most - len(tasks)])):
            tasks += _take(job.tasks.filter(pk__in=ids, state=state, due_at__lte=clock.now()), holder)
    for task in tasks:
        task.job = job
    return tasks


@transaction.atomic
def _take(due: QuerySet[Task], holder: str) -> list[Task]:
    tasks = list(due.select_for_update(skip_locked=True))
    taken = Task.objects.filter(pk__in=[task.pk for task in tasks])
    taken.update(state=Task.State.RUNNING, holder=holder, due_at=clock.now() + LEASE, attempts=F("attempts") + 1)
    for task in tasks:
        task.holder, task.attempts = holder, task.attempts + 1
    return tasks


def held(task: Task) -> QuerySet[Task]:
    """The task, if it is still this worker's: not cancelled, and not taken over."""
    return Task.objects.filter(pk=task.pk, state=Task.State.RUNNING, holder=task.holder, attempts=task.attempts)


def renew(tasks: list[Task]) -> None:
    running = Task.objects.filter(pk__in=[task.pk for task in tasks], state=Task.State.RUNNING, holder=tasks[0].holder)
    running.update(due_at=clock.now() + LEASE)
    Job.objects.filter(pk__in={task.job_id for task in tasks}).update(touched_at=clock.now())


def fail(task: Task, problem: ProblemError) -> None:
    logger.info("job %s: %s failed: %s", task.job_id, task, problem)
    held(task).update(state=Task.State.FAILED, problem=problem.message)


def postpone(task: Task, seconds: float, problem: ProblemError | None = None) -> None:
    """Waiting for a host's turn, which has no problem, is not an attempt."""
    changes = {"problem": problem.message} if problem else {"attempts": task.attempts - 1}
    held(task).update(state=Task.State.WAITING, due_at=clock.now() + timedelta(seconds=seconds), **changes)


@transaction.atomic
def cancel(job: Job) -> None:
    """What was stored stays, and the closing step still brings it up to date."""
    Job.objects.filter(pk=job.pk).update(cancelled=True)
    job.tasks.filter(state__in=OPEN_STATES).exclude(stage=LAST_STAGE).update(state=Task.State.CANCELLED)


def retriable(job: Job) -> QuerySet[Task]:
    return job.tasks.filter(state__in=(Task.State.FAILED, Task.State.CANCELLED)).exclude(step__in=("", *local_steps()))


def retry(job: Job) -> None:
    _reopen(job, retriable(job))


@transaction.atomic
def retry_task(task: Task, options: dict[str, Any]) -> None:
    failed = (retriable(task.job) | task.job.tasks.filter(state=Task.State.ASKING)).filter(pk=task.pk)
    if failed.update(options=options):
        _reopen(task.job, failed)


@transaction.atomic
def _reopen(job: Job, tasks: QuerySet[Task]) -> None:
    Job.objects.filter(pk=job.pk).update(cancelled=False, finished_at=None)
    (tasks | job.tasks.filter(stage=LAST_STAGE)).update(
        state=Task.State.WAITING, attempts=0, problem=None, due_at=clock.now()
    )
    add_tasks(job, [])


def fail_orphans() -> None:
    """Fails the local tasks of a command that was killed, which no one else may run."""
    silent = Job.objects.filter(finished_at=None, touched_at__lt=clock.now() - 6 * LEASE)
    problem = ProblemError(Problem.COMMAND_STOPPED)
    Task.objects.filter(job__in=silent, step__in=local_steps(), state__in=OPEN_STATES).update(
        state=Task.State.FAILED, problem=problem.message
    )


def counts(job: Job) -> dict[str, int]:
    """Tasks by state, without the closing step. A job has wholly failed when it has failures and no record to show."""
    rows = job.tasks.exclude(stage=LAST_STAGE).order_by().values_list("state").annotate(Count("pk"))
    by_state = dict.fromkeys(Task.State.values, 0) | dict(rows)
    total = sum(by_state.values())
    has_result = job.tasks.filter(state=Task.State.DONE, record__isnull=False).exists
    wholly_failed = bool(by_state[Task.State.FAILED]) and not has_result()
    return by_state | {
        "wholly_failed": wholly_failed,
        "total": total,
        "ended": total - sum(by_state[state] for state in OPEN_STATES),
    }
