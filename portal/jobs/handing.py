"""Says which recorded tasks may go to the engine now. A task that has gone there has a ticket until it ends."""

import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from django.db.models import F, OuterRef, Subquery

from portal.core import clock
from portal.jobs.models import Job, Task
from portal.jobs.queue import LEASE, OPEN_STATES
from portal.jobs.registry import local_steps

MOST_OF_A_JOB = 200
MOST_OF_A_HOST = 2
MOST_JOBS = 50
# One address, the links followed from it, and the closing step.
SMALL_JOB = 10
_LONG_KINDS = (Job.Kind.SEARCH, Job.Kind.LEARN, Job.Kind.GROW, Job.Kind.MEANING)


class Handed(NamedTuple):
    task: int
    is_quick: bool
    priority: int
    delay: int


def hand_over(only: Job | None) -> Iterator[Handed]:
    """The newest job's first. A host's other tasks stay here, so they neither hold threads nor poll for a turn."""
    out = list(Task.objects.filter(ticket__isnull=False).order_by().values_list("job", "host"))
    by_job, by_host = Counter(job for job, _ in out), Counter(host for _, host in out if host)
    for job, stage in _open_stages(only):
        if stage is None:
            job_is_over = Job.objects.filter(pk=job.pk, finished_at=None).exclude(tasks__state__in=OPEN_STATES)
            job_is_over.update(finished_at=clock.now())
        elif by_job[job.pk] <= MOST_OF_A_JOB / 2:
            yield from _hand(job, _next_tasks(job, stage, MOST_OF_A_JOB - by_job[job.pk], by_host, only is not None))


def take_back_lost(in_engine: Callable[[], set[int]]) -> None:
    """huey forgets a task as it starts it, so one whose worker was killed must be handed over again."""
    overdue = Task.objects.filter(ticket__isnull=False, due_at__lt=clock.now()).order_by()
    if ids := set(overdue.values_list("pk", flat=True)):
        overdue.filter(state=Task.State.WAITING, pk__in=ids - in_engine()).update(ticket=None)
        overdue.filter(state=Task.State.RUNNING).update(
            ticket=None, state=Task.State.WAITING, interruptions=F("interruptions") + 1
        )


def _open_stages(only: Job | None) -> list[tuple[Job, int | None]]:
    """In one statement, since a task that starts or ends between two would be missed."""
    first = {
        state.value: Subquery(
            Task.objects.filter(job=OuterRef("pk"), state=state).order_by("stage").values("stage")[:1]
        )
        for state in OPEN_STATES
    }
    jobs = Job.objects.filter(finished_at=None, **{"pk": only.pk} if only else {}).annotate(**first)[:MOST_JOBS]
    return [(job, min((s for state in first if (s := getattr(job, state)) is not None), default=None)) for job in jobs]


def _next_tasks(job: Job, stage: int, most: int, by_host: Counter[str], with_local: bool) -> list[int]:
    full = [host for host, count in by_host.items() if count >= MOST_OF_A_HOST]
    waiting = job.tasks.filter(state=Task.State.WAITING, stage=stage, ticket=None).exclude(host__in=full)
    chosen = []
    for pk, host in waiting.exclude(step__in=[] if with_local else local_steps()).values_list("pk", "host")[:most]:
        if not host or by_host[host] < MOST_OF_A_HOST:
            by_host.update([host] if host else [])
            chosen.append(pk)
    return chosen


def _hand(job: Job, ids: list[int]) -> list[Handed]:
    ticket, tasks = uuid.uuid4(), Task.objects.filter(pk__in=ids)
    if not tasks.filter(state=Task.State.WAITING, ticket=None).update(ticket=ticket, due_at=clock.now() + LEASE):
        return []
    is_routine = job.kind == Job.Kind.CHECK and not job.owner_id
    is_quick = not is_routine and job.kind not in _LONG_KINDS and not job.tasks.order_by()[SMALL_JOB:].exists()
    # A task may be what kills its worker, so after a few times it comes ever more seldom.
    return [
        Handed(pk, is_quick, 0 if is_routine else job.pk, min(max(interruptions - 5, 0) ** 2, 3600))
        for pk, interruptions in tasks.filter(ticket=ticket).values_list("pk", "interruptions")
    ]
