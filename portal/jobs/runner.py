"""Runs tasks on the engine: its threads fetch, processes parse, and each result is stored with its task's end."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.db import Error as DatabaseError
from django.db import close_old_connections, connection, connections, transaction
from huey import RetryTask
from huey.consumer import Consumer

from portal.core.codes import Problem
from portal.core.problems import ProblemError, RetryLaterError
from portal.jobs import engine, handing, queue, registry
from portal.jobs.models import Job, Task
from portal.jobs.parsers import Parsers, rest_unused_parsers
from portal.jobs.work import Commit, NotYetError, StoppedError, Work
from portal.store import rules

RETRIES = 3
_LOOK_SECONDS = 0.25
_SECONDS_TO_REST = 5
_ENDING = ("record_id", "note", "problem", "state", "step", "body", "options")
_RENEW_SECONDS = queue.LEASE.total_seconds() / 8

logger = logging.getLogger(__name__)


def run_job(job: Job, *, on_progress: Callable[[], object] = lambda: None, parsers: Parsers | None = None) -> None:
    """Returns when the job is finished, whoever did its tasks."""

    def is_finished() -> bool:
        on_progress()
        return not Job.objects.filter(pk=job.pk, finished_at=None).exists()

    with parsers or Parsers() as started:
        Runner(started, only=job).run(is_finished)


class Runner:
    def __init__(self, parsers: Parsers, *, only: Job | None = None, queues: engine.Queues | None = None) -> None:
        self._parsers, self._only = parsers, only
        self._is_shared, self._queues = queues is not None, queues or engine.own_queues()
        self._calls = {
            huey: huey.task(name="task", context=True, retries=RETRIES)(self._execute) for huey in set(self._queues)
        }
        self._running: dict[UUID | None, Task] = {}
        self._jobs_touched: set[int] = set()
        self._renewed = float("-inf")
        self._task_ended, self._stopping = threading.Event(), threading.Event()
        # Writers that meet in SQLite sleep and try again, which is slower than waiting here.
        self._writing = threading.Lock()

    def run(self, should_stop: Callable[[], bool]) -> None:
        """On shared queues it outlasts a database that is away or full, and a damaged queue."""
        consumers: list[Consumer] = []
        is_connected, worked_at = False, time.monotonic()
        try:
            while True:
                self._task_ended.clear()
                started = time.thread_time()
                try:
                    if not is_connected:
                        engine.connect(self._queues)
                        is_connected = True
                    if not self._is_shared or self._running or Job.objects.filter(finished_at=None).exists():
                        consumers = consumers or [engine.start_threads(huey) for huey in set(self._queues)]
                        worked_at = time.monotonic()
                        self._keep_up()
                    elif time.monotonic() - worked_at > _SECONDS_TO_REST:
                        # The engine's threads poll, and the parsers are most of the memory.
                        while consumers:
                            consumers.pop().stop_flag.set()
                        rest_unused_parsers()
                except Exception as error:
                    if not self._is_shared:
                        raise
                    logger.warning("work cannot go on, and will be tried again: %r", error)
                    connections.close_all()
                    is_connected = False
                    time.sleep(2)
                if should_stop():
                    return
                # Looking must never take more than a small share of the process.
                time.sleep((10 if self._running else 0) * (time.thread_time() - started))
                self._task_ended.wait(_LOOK_SECONDS)
        finally:
            # Ctrl-C may come just as a transaction begins, and leave it open.
            connection.close()
            self._stopping.set()
            for consumer in consumers:
                consumer.stop_flag.set()
            with suppress(DatabaseError), self._writing:
                queue.give_back(
                    list(self._running.values()), set() if self._is_shared else engine.tasks_in(self._queues)
                )

    def _keep_up(self) -> None:
        if time.monotonic() - self._renewed > _RENEW_SECONDS:
            touched, self._jobs_touched = self._jobs_touched, set()
            queue.renew(list(self._running.values()), touched)
            handing.take_back_lost(lambda: engine.tasks_in(self._queues))
            self._renewed = time.monotonic()
        for each in handing.hand_over(self._only):
            huey = self._queues.quick if each.is_quick else self._queues.bulk
            huey.enqueue(self._calls[huey].s(each.task, priority=each.priority, delay=each.delay or None))

    def _execute(self, pk: int, task: Any) -> None:
        """`task` is huey's own. If even the failure cannot be recorded, the lease runs out and it comes again."""
        ours = None
        try:
            with self._writing:
                if self._stopping.is_set() or not (ours := queue.start(pk)):
                    return
                self._running[ours.ticket] = ours
                self._jobs_touched.add(ours.job_id)
            self._attempt(ours, task)
        except DatabaseError as error:
            logger.warning("task %s will be tried again: %s", pk, error)
        finally:
            self._running.pop(ours.ticket if ours else None, None)
            self._task_ended.set()
            self._release_connection()

    def _release_connection(self) -> None:
        """PostgreSQL has few connections to give, but a new one costs more than a page, so a busy thread keeps its."""
        close_old_connections()
        # Failing here would make huey run the task again, and the runner reconnects by itself.
        with suppress(Exception):
            if connection.vendor == "sqlite" or (self._is_shared and self._queues.bulk.pending_count()):
                return
        connections.close_all()

    def _attempt(self, task: Task, message: Any) -> None:
        try:
            self._store(task, registry.steps[task.step].prepare(Work(task, self._parsers)))
        except StoppedError:
            queue.give_back([task], set())
        except NotYetError as turn:
            _later(task, turn.seconds)
        except RetryLaterError as problem:
            _retry_or_fail(task, message, problem.seconds, problem)
        except ProblemError as problem:
            if task.body and problem.code != Problem.UPLOAD_IS_OTHER:
                # What was refused is not kept. With no step, it is not tried again either.
                queue.held(task).update(body=b"", step="")
            queue.fail(task, problem)
        except DatabaseError as error:
            logger.warning("job %s: the database refused %s: %s", task.job_id, task, error)
            connections.close_all()
            seconds = 2 * 3 ** (RETRIES - message.retries)
            _retry_or_fail(task, message, seconds, ProblemError(Problem.DATABASE_REFUSED, cause=error))
        except BrokenProcessPool:
            _retry_or_fail(task, message, 2, ProblemError(Problem.READER_DIED))
        except Exception as error:
            if not self._stopping.is_set():
                logger.exception("job %s: %s", task.job_id, task)
                queue.fail(task, ProblemError(Problem.UNEXPECTED, cause=repr(error)))

    def _store(self, task: Task, commit: Commit | None) -> None:
        task.problem = None
        with self._writing, transaction.atomic():
            if commit:
                # Before the task's row, as everyone who writes takes it first.
                rules.lock(task.job.theme)
                commit()
                # A commit may store something and still report a failure.
                if task.body and task.state != Task.State.ASKING:
                    task.body, task.step = b"", "" if task.problem else task.step
            if task.state != Task.State.ASKING:
                task.state = Task.State.FAILED if task.problem else Task.State.DONE
            ending = {name: getattr(task, name) for name in _ENDING}
            # It may have been cancelled, or taken over, and then nothing of it is stored.
            transaction.set_rollback(not queue.held(task).update(**ending, progress=1, ticket=None))


def _retry_or_fail(task: Task, message: Any, seconds: float, problem: ProblemError) -> None:
    if not message.retries:
        return queue.fail(task, problem)
    # RetryTask alone is never counted.
    message.retries -= 1
    return _later(task, seconds, problem)


def _later(task: Task, seconds: float, problem: ProblemError | None = None) -> None:
    if queue.mark_waiting(task, seconds, problem):
        raise RetryTask(delay=seconds)
