"""huey, which queues, orders, delays and retries the tasks, and runs them on its threads."""

import json
import logging
import os
import sqlite3
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from django.conf import settings
from django.db import connection
from huey import Huey, MemoryHuey, PostgresHuey, SqliteHuey
from huey.consumer import Consumer
from huey.registry import Message
from huey.serializer import Serializer
from huey.storage import BaseSqlStorage, SqliteStorage

from portal.core import environment
from portal.store.backups import can_be_set_aside, check_database

THREADS = max(16, 2 * (os.cpu_count() or 1))

logger = logging.getLogger(__name__)


class Queues(NamedTuple):
    """Each has threads of its own, so that slow servers in a long list cannot hold up what a person waits for."""

    quick: Huey
    bulk: Huey


def shared_queues() -> Queues:
    """Those of every server and worker on this database. They work after `connect`."""
    options = _options() | {"create_tables": False}

    def named(name: str) -> Huey:
        if connection.vendor == "postgresql":
            return PostgresHuey(name, **options, dsn=environment.url_setting("DATABASE_URL"), blocking=False)
        file = environment.private_file(settings.DATA_FOLDER / "queue.sqlite3")
        return SqliteHuey(name, **options, filename=str(file), timeout=30)

    return Queues(named("quick"), named("bulk"))


def connect(queues: Queues) -> None:
    """Afresh, making what is missing. A damaged file is replaced: what it held is handed over again."""
    if isinstance(queues.quick.storage, SqliteStorage) and _is_damaged(file := Path(queues.quick.storage.filename)):
        logger.warning("%s is damaged, and is made anew", file)
        for suffix in ("", "-wal", "-shm"):
            Path(f"{file}{suffix}").unlink(missing_ok=True)
        environment.private_file(file)
    for storage in (huey.storage for huey in queues if isinstance(huey.storage, BaseSqlStorage)):
        storage.close()
        storage.initialize_schema()


def _is_damaged(file: Path) -> bool:
    try:
        check_database(file)
    except sqlite3.DatabaseError as error:
        return can_be_set_aside(error)
    return False


def own_queues() -> Queues:
    """For a command, which works on its own job while its user waits."""
    huey = MemoryHuey("own", **_options())
    return Queues(huey, huey)


def start_threads(huey: Huey) -> Consumer:
    """As `Consumer.start`, but the signals stay ours."""
    consumer = huey.create_consumer(workers=THREADS, periodic=False, initial_delay=0.01, backoff=1.5, max_delay=0.4)
    for thread in (consumer.scheduler, *(thread for _, thread in consumer.worker_threads)):
        thread.start()
    return consumer


def tasks_in(queues: Queues) -> set[int]:
    return {pk for huey in set(queues) for message in (*huey.scheduled(), *huey.pending()) for pk in message.args}


def _options() -> dict[str, Any]:
    return {"results": False, "serializer": _Json()}


class _Json(Serializer):
    """huey would pickle, and whoever can write a row could then run code."""

    def _serialize(self, data: Message) -> bytes:
        return json.dumps(data, default=datetime.isoformat).encode()

    def _deserialize(self, data: bytes) -> Message:
        message = Message(*json.loads(data))
        return message._replace(args=tuple(message.args), eta=message.eta and datetime.fromisoformat(message.eta))
