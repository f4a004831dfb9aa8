"""Says which recorded tasks may go to the engine now. A task that has gone there has a ticket until it ends."""

import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery

from portal.core import clock
from portal.jobs.models import Job, Task
from portal.jobs.queue import LEASE, OPEN_STATES
from portal.jobs.registry import local_steps

MOST_OF_A_JOB = 200
MOST_OF_A_HOST = 2
# One more, since the others may be waiting for a bulk thread.
MOST_OF_A_HOST_IF_QUICK = MOST_OF_A_HOST + 1
# One address, the links followed from it, and the closing step.
SMALL_JOB = 10
_LONG_KINDS = (Job.Kind.SEARCH, Job.Kind.LEARN, Job.Kind.GROW, Job.Kind.MEANING, Job.Kind.READ)


class Handed(NamedTuple):
    task: int
    is_quick: bool
    priority: int
    delay: int


def hand_over(only: Job | None) -> Iterator[Handed]:
    """Yields the tasks that may start, the newest job's first. A busy host's others wait here, and hold no thread."""
    out = list(Task.objects.filter(ticket__isnull=False).order_by().values_list("job", "host"))
    by_job, by_host = Counter(job for job, _ in out), Counter(host for _, host in out if host)
    waiting = Task.objects.filter(state=Task.State.WAITING, ticket=None).exclude(step__in=[] if only else local_steps())
    for job, stage in _jobs_to_move(only, waiting.exclude(host__in=_full(by_host, MOST_OF_A_HOST_IF_QUICK))):
        if stage is None:
            _finish(job)
        elif by_job[job.pk] <= MOST_OF_A_JOB / 2:
            is_quick = _is_quick(job)
            limit = MOST_OF_A_HOST_IF_QUICK if is_quick else MOST_OF_A_HOST
            tasks = waiting.filter(job=job, stage=stage).exclude(host__in=_full(by_host, limit))
            if ids := _within_limit(tasks[: MOST_OF_A_JOB - by_job[job.pk]], by_host, limit):
                yield from _hand(job, stage, ids, is_quick)


def take_back_lost(in_engine: Callable[[], set[int]]) -> None:
    """huey forgets a task as it starts it, so one whose worker was killed must be handed over again."""
    overdue = Task.objects.filter(ticket__isnull=False, due_at__lt=clock.now()).order_by()
    if ids := set(overdue.values_list("pk", flat=True)):
        overdue.filter(state=Task.State.WAITING, pk__in=ids - in_engine()).update(ticket=None)
        overdue.filter(state=Task.State.RUNNING).update(
            ticket=None, state=Task.State.WAITING, interruptions=F("interruptions") + 1
        )


def _jobs_to_move(only: Job | None, ready: QuerySet[Task]) -> list[tuple[Job, int | None]]:
    """Those with a ready task in their first open stage, or with no open stage.

    In one statement, since a task that starts or ends between two would be missed.
    """

    def first_stage(tasks: QuerySet[Task]) -> Subquery:
        return Subquery(tasks.filter(job=OuterRef("pk")).order_by("stage").values("stage")[:1])

    stages = {state.value: first_stage(Task.objects.filter(state=state)) for state in OPEN_STATES}
    jobs = Job.objects.filter(finished_at=None, **{"pk": only.pk} if only else {})
    return [
        (job, job.ready)
        for job in jobs.annotate(**stages, ready=first_stage(ready))
        if job.ready == min((stage for state in stages if (stage := getattr(job, state)) is not None), default=None)
    ]


def _full(by_host: Counter[str], limit: int) -> list[str]:
    return [host for host, count in by_host.items() if count >= limit]


def _within_limit(tasks: QuerySet[Task], by_host: Counter[str], limit: int) -> list[int]:
    chosen = []
    for pk, host in tasks.values_list("pk", "host"):
        if by_host[host] < limit:
            by_host.update([host] if host else [])
            chosen.append(pk)
    return chosen


def _is_routine(job: Job) -> bool:
    return job.kind == Job.Kind.CHECK and not job.owner_id


def _is_quick(job: Job) -> bool:
    return not _is_routine(job) and job.kind not in _LONG_KINDS and not job.tasks.order_by()[SMALL_JOB:].exists()


def _open_under_lock(job: Job) -> QuerySet[Task]:
    """A retry takes the job's row too, so it cannot reopen a task between this look and what follows from it."""
    Job.objects.select_for_update(no_key=True).filter(pk=job.pk).first()
    return job.tasks.filter(state__in=OPEN_STATES)


@transaction.atomic
def _finish(job: Job) -> None:
    if not _open_under_lock(job).exists():
        Job.objects.filter(pk=job.pk, finished_at=None).update(finished_at=clock.now())


@transaction.atomic
def _hand(job: Job, stage: int, ids: list[int], is_quick: bool) -> list[Handed]:
    if _open_under_lock(job).filter(stage__lt=stage).exists():
        return []
    ticket, tasks = uuid.uuid4(), Task.objects.filter(pk__in=ids)
    tasks.filter(state=Task.State.WAITING, ticket=None).update(ticket=ticket, due_at=clock.now() + LEASE)
    # A task may be what kills its worker, so after a few times it comes ever more seldom.
    return [
        Handed(pk, is_quick, 0 if _is_routine(job) else job.pk, min(max(interruptions - 5, 0) ** 2, 3600))
        for pk, interruptions in tasks.filter(ticket=ticket).values_list("pk", "interruptions")
    ]
