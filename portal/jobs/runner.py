"""Works through due tasks: threads fetch, processes parse, and this thread runs the commits that they return."""

import logging
import os
import time
import uuid
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress

from django.db import Error as DatabaseError
from django.db import close_old_connections, connection, connections, transaction

from portal.core.codes import Problem
from portal.core.problems import ProblemError, RetryLaterError
from portal.jobs import queue, registry
from portal.jobs.models import Job, Task
from portal.jobs.parsers import Parsers
from portal.jobs.work import Commit, NotYetError, StoppedError, Work

THREADS = max(8, 2 * (os.cpu_count() or 1))
MAX_WAITS = 3
_POLL_SECONDS = 0.2
_RENEW_SECONDS = queue.LEASE.total_seconds() / 4

logger = logging.getLogger(__name__)


def run_job(job: Job, *, on_progress: Callable[[], object] = lambda: None, parsers: Parsers | None = None) -> None:
    """Returns when the job is finished, whoever did its tasks."""

    def is_finished() -> bool:
        on_progress()
        return not Job.objects.filter(pk=job.pk, finished_at=None).exists()

    with parsers or Parsers() as started:
        Runner(started, only=job).run(is_finished)


class Runner:
    def __init__(self, parsers: Parsers, *, only: Job | None = None) -> None:
        self.parsers, self.only = parsers, only
        self._name = uuid.uuid4().hex
        self._running: dict[Future[Commit | None], Task] = {}
        self._renewed = time.monotonic()

    def run(self, should_stop: Callable[[], bool]) -> None:
        threads = ThreadPoolExecutor(THREADS, thread_name_prefix="task")
        try:
            while True:
                self._start_more(threads)
                if should_stop():
                    return
                if self._running:
                    self._finish_some()
                else:
                    time.sleep(_POLL_SECONDS)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            with suppress(DatabaseError):
                for task in self._running.values():
                    queue.postpone(task, 0)

    def _start_more(self, threads: ThreadPoolExecutor) -> None:
        if self._running and time.monotonic() - self._renewed > _RENEW_SECONDS:
            queue.renew(list(self._running.values()))
            self._renewed = time.monotonic()
        # Claiming costs several queries, so it waits until there is room for a batch.
        if len(self._running) < THREADS:
            for task in queue.claim(self._name, 2 * THREADS - len(self._running), self.only):
                self._running[threads.submit(self._prepare, task)] = task

    def _prepare(self, task: Task) -> Commit | None:
        if task.attempts > queue.MAX_ATTEMPTS:
            raise ProblemError(Problem.INTERRUPTED)
        try:
            return registry.steps[task.step].prepare(Work(task, self.parsers))
        finally:
            # A thread's connection would otherwise outlive it; opening one again is cheap only for SQLite.
            if connection.vendor == "sqlite":
                close_old_connections()
            else:
                connections.close_all()

    def _finish_some(self) -> None:
        for future in wait(self._running, timeout=_POLL_SECONDS, return_when=FIRST_COMPLETED).done:
            self._finish(self._running.pop(future), future)

    def _finish(self, task: Task, future: Future[Commit | None]) -> None:
        try:
            commit, task.problem = future.result(), None
            with transaction.atomic():
                if queue.held(task).update(state=Task.State.DONE, problem=None, progress=1) and commit:
                    commit()
                    # A commit may store something and still report a failure.
                    if task.state != Task.State.ASKING:
                        task.state = Task.State.FAILED if task.problem else Task.State.DONE
                    task.body = b"" if task.state == Task.State.DONE else task.body
                    task.save(update_fields=["record", "note", "problem", "state", "body", "options"])
        except StoppedError:
            queue.postpone(task, 0)
        except NotYetError as turn:
            queue.postpone(task, turn.seconds)
        except RetryLaterError as problem:
            if task.attempts < MAX_WAITS:
                queue.postpone(task, problem.seconds, problem)
            else:
                queue.fail(task, problem)
        except ProblemError as problem:
            queue.fail(task, problem)
        except DatabaseError as error:
            # A full disk or a restarting server: the result was not stored, so the task is tried again.
            logger.warning("job %s: the database refused %s: %s", task.job_id, task, error)
            close_old_connections()
            refused = ProblemError(Problem.DATABASE_REFUSED, cause=error)
            if task.attempts < queue.MAX_ATTEMPTS:
                queue.postpone(task, 2**task.attempts, refused)
            else:
                queue.fail(task, refused)
        except Exception as error:
            logger.exception("job %s: %s", task.job_id, task)
            queue.fail(task, ProblemError(Problem.UNEXPECTED, cause=repr(error)))
