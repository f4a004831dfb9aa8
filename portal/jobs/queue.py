"""The record of what was asked and done: jobs and their tasks."""

import hashlib
import logging
import uuid
from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, F, Max, Min, QuerySet

from attrdict.models import Theme
from portal.core import clock
from portal.core.addresses import host_of
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.jobs.models import Job, Task
from portal.jobs.registry import closing_steps, fetching_steps, local_steps
from portal.store import rules

LEASE = timedelta(seconds=20)
DOUBLE_CLICK = timedelta(seconds=5)
OPEN_STATES = (Task.State.WAITING, Task.State.RUNNING)
# The stage of the closing steps, which wait for all others.
LAST_STAGE = 1000

logger = logging.getLogger(__name__)


@transaction.atomic
def start_job(theme: Theme, kind: Job.Kind, tasks: Iterable[Task], *, owner: User | None = None, **update: Any) -> Job:
    """Returns a new job, or the same one to a person who asks twice. `update` has its closing step's options."""
    now, tasks = clock.now(), list(tasks)
    if owner:
        rules.lock(theme)
        update["asked"] = _digest_of(tasks, update)
        twins = theme.jobs.filter(kind=kind, owner=owner, finished_at=None, cancelled=False)
        twin = twins.filter(tasks__stage=LAST_STAGE, tasks__options__asked=update["asked"]).first()
        # One that began a while ago may have read what has changed since.
        begun = Task.objects.filter(job=twin, state__in=(Task.State.RUNNING, Task.State.DONE))
        if twin and (now - twin.started_at < DOUBLE_CLICK or not begun.exists()):
            return twin
    job = Job.objects.create(theme=theme, kind=kind, owner=owner, started_at=now, touched_at=now)
    add_tasks(job, [*tasks, *(Task(step=name, stage=LAST_STAGE, options=update) for name in closing_steps())])
    return job


def _digest_of(tasks: list[Task], update: dict[str, Any]) -> str:
    """Tells one request from another. The tasks cannot, since they drop their bodies as they end."""
    parts = [(task.step, task.source, task.options, hashlib.sha256(task.body).digest()) for task in tasks]
    return hashlib.sha256(ascii((parts, update)).encode()).hexdigest()


def add_tasks(job: Job, tasks: Iterable[Task]) -> None:
    tasks, fetching = list(tasks), fetching_steps()
    cancelled = tasks and Job.objects.filter(pk=job.pk, cancelled=True).exists()
    for task in tasks:
        task.job, task.state = job, Task.State.CANCELLED if cancelled else task.state
        task.host = host_of(task.source.lower())[:300] if task.step in fetching else ""
    Task.objects.bulk_create(tasks, batch_size=500)


@transaction.atomic
def request_update(theme: Theme, **options: Any) -> Job:
    """A job of closing steps alone. One that still waits serves again, and starts after the caller commits."""
    waiting = Task.objects.filter(
        job__theme=theme, job__kind=Job.Kind.UPDATE, job__finished_at=None, state=Task.State.WAITING
    )
    task = next((task for task in waiting.select_for_update(of=["self"]) if task.options == options), None)
    return task.job if task else start_job(theme, Job.Kind.UPDATE, [], **options)


def failed_task(source: str, problem: ProblemError) -> Task:
    return Task(step="", source=source.replace("\0", "")[:2000], state=Task.State.FAILED, problem=problem.message)


def start(pk: int) -> Task | None:
    """Marks the task as running, and returns it. None if it was cancelled, or the engine has brought it twice."""
    ticket, waiting = uuid.uuid4(), Task.objects.filter(pk=pk, state=Task.State.WAITING, ticket__isnull=False)
    if not waiting.update(state=Task.State.RUNNING, ticket=ticket, due_at=clock.now() + LEASE):
        return None
    return Task.objects.select_related("job__theme").filter(pk=pk, ticket=ticket).first()


def held(task: Task) -> QuerySet[Task]:
    """Returns the task if it is still this worker's: not cancelled, and not taken over."""
    return Task.objects.filter(pk=task.pk, state=Task.State.RUNNING, ticket=task.ticket)


def renew(running: list[Task], jobs: set[int]) -> None:
    if running:
        Task.objects.filter(ticket__in=[task.ticket for task in running]).update(due_at=clock.now() + LEASE)
    Job.objects.filter(pk__in=jobs | {task.job_id for task in running}).update(touched_at=clock.now())


def give_back(running: list[Task], queued: set[int]) -> None:
    for task in running:
        held(task).update(state=Task.State.WAITING, ticket=None)
    Task.objects.filter(pk__in=queued, state=Task.State.WAITING).update(ticket=None)


def fail(task: Task, problem: ProblemError) -> None:
    logger.info("job %s: %s failed: %s", task.job_id, task, problem)
    held(task).update(state=Task.State.FAILED, problem=problem.message, ticket=None)


def mark_waiting(task: Task, seconds: float, problem: ProblemError | None) -> bool:
    """The engine will bring it again, so it keeps its ticket."""
    due_at = clock.now() + timedelta(seconds=seconds) + LEASE
    return bool(held(task).update(state=Task.State.WAITING, due_at=due_at, problem=problem and problem.message))


@transaction.atomic
def cancel(job: Job) -> None:
    """What was stored stays, and the closing step still brings it up to date."""
    Job.objects.filter(pk=job.pk, finished_at=None).update(cancelled=True)
    job.tasks.filter(state__in=OPEN_STATES).exclude(stage=LAST_STAGE).update(state=Task.State.CANCELLED, ticket=None)


def discard(task: Task) -> None:
    """A task that asks gets a no. Its file is dropped, so it cannot be tried again."""
    asking = Task.objects.filter(pk=task.pk, state=Task.State.ASKING)
    asking.update(state=Task.State.CANCELLED, step="", body=b"", options={})


def retriable(job: Job) -> QuerySet[Task]:
    return job.tasks.filter(state__in=(Task.State.FAILED, Task.State.CANCELLED)).exclude(step__in=("", *local_steps()))


def retry(job: Job) -> None:
    _reopen(job, retriable(job))


def retry_task(task: Task, options: dict[str, Any]) -> None:
    failed = (retriable(task.job) | task.job.tasks.filter(state=Task.State.ASKING)).filter(pk=task.pk)
    _reopen(task.job, failed, options=options)


@transaction.atomic
def _reopen(job: Job, tasks: QuerySet[Task], **changes: Any) -> None:
    """Does nothing if there are no such tasks, as at a second click. A job's row is locked before its tasks'."""
    Job.objects.select_for_update(no_key=True).filter(pk=job.pk).first()
    waiting = {"state": Task.State.WAITING, "interruptions": 0, "problem": None, "ticket": None}
    if tasks.update(**waiting, **changes):
        job.tasks.filter(stage=LAST_STAGE).update(**waiting)
        Job.objects.filter(pk=job.pk).update(cancelled=False, finished_at=None, touched_at=clock.now())


def fail_orphans() -> None:
    """Fails the local tasks of a command that was killed, which no one else may run."""
    silent = Job.objects.filter(finished_at=None, touched_at__lt=clock.now() - 6 * LEASE)
    problem = ProblemError(Problem.COMMAND_STOPPED)
    Task.objects.filter(job__in=silent, step__in=local_steps(), state__in=OPEN_STATES).update(
        state=Task.State.FAILED, problem=problem.message, ticket=None
    )


def idle_seconds() -> int:
    """How long there have been open jobs and no sign of a worker. A task that waits for its host's turn is one."""
    asked = Job.objects.filter(finished_at=None).aggregate(at=Min("touched_at"))["at"]
    if not asked or Task.objects.filter(ticket__isnull=False, due_at__gt=clock.now()).exists():
        return 0
    worked = Job.objects.filter(touched_at__gt=F("started_at")).aggregate(at=Max("touched_at"))["at"]
    return round((clock.now() - max(asked, worked or asked)).total_seconds())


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
