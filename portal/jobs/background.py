"""The long-running side. huey wakes workers and keeps the schedule; what to do is in our own tables."""

import json
import logging
import threading
import time
from datetime import timedelta
from functools import cache

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections, connection
from huey import Huey, PostgresHuey, SqliteHuey, crontab
from huey.api import TaskWrapper
from huey.consumer import Consumer
from huey.registry import Message
from huey.serializer import Serializer

from portal.core import clock, environment
from portal.jobs import queue, registry
from portal.jobs.models import Job
from portal.jobs.parsers import Parsers
from portal.jobs.runner import Runner
from portal.jobs.signals import work_added

KEEP_JOBS = timedelta(days=30)
_IDLE_SECONDS = 30

logger = logging.getLogger(__name__)
_stopping = threading.Event()
_working = threading.Lock()


def start_consumer() -> Consumer:
    """Call it in the main thread: it sets signal handlers."""
    huey, wake = _huey()
    consumer = huey.create_consumer(workers=2, worker_type="thread", max_delay=0.3, initial_delay=0.1)
    consumer.start()
    wake()
    return consumer


def stop_consumer(consumer: Consumer) -> None:
    _stopping.set()
    consumer.stop()
    # The runner hands its tasks back as it ends.
    if _working.acquire(timeout=5):
        _working.release()


def wake_workers_on_new_work() -> None:
    work_added.connect(_wake)


def keep_schedule() -> None:
    """Safe to run on many hosts at once: each piece of work is claimed in the database before it is queued."""
    queue.fail_orphans()
    for chore in registry.chores:
        try:
            chore()
        except Exception:
            logger.exception("a chore failed, and the others go on: %s", chore.__name__)
    Job.objects.filter(finished_at__lt=clock.now() - KEEP_JOBS).delete()


def _wake(**_: object) -> None:
    if not _working.locked():
        _huey()[1]()


class _Plain(Serializer):
    """huey would pickle, and whoever can write a row could then run code. A wake-up is only an id and a name."""

    def _serialize(self, data: Message) -> bytes:
        return json.dumps([data.id, data.name]).encode()

    def _deserialize(self, data: bytes) -> Message:
        task_id, name = json.loads(data)
        return Message(str(task_id), str(name), retries=0, retry_delay=0, args=(), kwargs={})


@cache
def _huey() -> tuple[Huey, TaskWrapper]:
    common = {"name": "wake-ups", "results": False, "serializer": _Plain()}
    if connection.vendor == "postgresql":
        huey = PostgresHuey(**common, dsn=environment.url_setting("DATABASE_URL"), blocking=False)
    else:
        file = environment.private_file(settings.DATA_FOLDER / "wake-ups.sqlite3")
        huey = SqliteHuey(**common, filename=str(file), timeout=30)
    wake = huey.task(name="work")(_work)
    huey.periodic_task(crontab(minute="*"), name="minute")(_every_minute)
    return huey, wake


def _every_minute() -> None:
    close_old_connections()
    keep_schedule()
    _work()


def _work() -> None:
    """Runs until no job has been open for a while. It outlasts a database that is away or full."""
    if not _working.acquire(blocking=False):
        return None
    busy_at = time.monotonic()

    def is_idle() -> bool:
        nonlocal busy_at
        if Job.objects.filter(finished_at=None).exists():
            busy_at = time.monotonic()
        return _stopping.is_set() or time.monotonic() - busy_at > _IDLE_SECONDS

    try:
        with Parsers() as parsers:
            while not _stopping.is_set():
                try:
                    close_old_connections()
                    return Runner(parsers).run(is_idle)
                except DatabaseError as error:
                    logger.warning("the database is not available; trying again: %s", error)
                    _stopping.wait(2)
    finally:
        _working.release()
