"""The long-running side: works on every job, and does the chores each minute."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import connections

from portal.core import clock
from portal.jobs import engine, queue, registry
from portal.jobs.models import Job
from portal.jobs.parsers import Parsers
from portal.jobs.runner import Runner

KEEP_JOBS = timedelta(days=30)
_CHORE_SECONDS = 60

logger = logging.getLogger(__name__)


@contextmanager
def working() -> Iterator[None]:
    queues, stopping = engine.shared_queues(), threading.Event()
    with Parsers() as parsers:
        thread = threading.Thread(target=Runner(parsers, queues=queues).run, args=[stopping.is_set], daemon=True)
        thread.start()
        threading.Thread(target=_do_chores, args=[stopping], daemon=True).start()
        try:
            yield
        finally:
            # The runner gives its tasks back as it ends.
            stopping.set()
            thread.join(5)


def _do_chores(stopping: threading.Event) -> None:
    """Not on the engine, where slow rounds would pile up on its threads, and any worker might take this one's."""
    while not stopping.is_set():
        try:
            keep_schedule()
        except Exception as error:
            logger.warning("the chores cannot go on, and will be tried again: %r", error)
        connections.close_all()
        stopping.wait(_CHORE_SECONDS)


def keep_schedule() -> None:
    """Safe to run on many hosts at once: each piece of work is claimed in the database before it is queued."""
    queue.fail_orphans()
    for chore in registry.chores:
        try:
            chore()
        except Exception:
            logger.exception("a chore failed, and the others go on: %s", chore.__name__)
    Job.objects.filter(finished_at__lt=clock.now() - KEEP_JOBS).delete()
