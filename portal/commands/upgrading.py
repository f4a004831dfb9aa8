"""Sets the database up, or brings it up to date after a backup."""

import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from attrdict.themes import refresh_starter
from portal.accounts.models import Milestone
from portal.accounts.users import curators
from portal.commands.recovery import judge_old_copies
from portal.jobs.parsers import Parsers
from portal.jobs.queue import request_update
from portal.store import reader, schema
from portal.store.backups import back_up_before
from portal.store.models import Snapshot, ThemeRules

_POSTGRESQL_LOCK = 0x6D79706F
# A command that was started together with this one needs a moment to begin waiting for its turn.
_SECONDS_TO_LEAVE = 5
_OTHER_SESSIONS = """
    SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND usename = session_user AND pid <> pg_backend_pid()
    AND application_name = current_setting('application_name')
    AND backend_type = 'client backend' AND wait_event IS DISTINCT FROM 'advisory'
"""


class DataInUseError(ImproperlyConfigured):
    """Migrating would break a program that is running."""


def prepare_database() -> None:
    if _lacks_migrations() or not _is_finished():
        with _migration_lock():
            _migrate()
    _read_again_if_reader_changed()
    if Snapshot.objects.filter(state=Snapshot.State.UNJUDGED).exists():
        with Parsers() as parsers:
            judge_old_copies(parsers)


def _lacks_migrations() -> bool:
    unknown, missing = schema.differences()
    if unknown:
        raise ImproperlyConfigured(f"The data was written by a newer release ({unknown[0]}). Upgrade my-portal-viewer.")
    return bool(missing)


def _migrate() -> None:
    is_pending = _lacks_migrations()
    if not is_pending and _is_finished():
        return
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA journal_mode=WAL")
    if is_pending and "pages_record" in connection.introspection.table_names():
        _refuse_if_in_use()
        print(f"Upgrading. The data as it was is kept in {back_up_before('upgrade')}.", file=sys.stderr)
    if not connection.introspection.table_names():
        _create_tables()
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    curators()
    Milestone.objects.get_or_create(name=_finish_mark())


def _refuse_if_in_use() -> None:
    """Raises DataInUseError if another program has the data open, which must then be of an older release."""
    deadline = time.monotonic() + _SECONDS_TO_LEAVE
    while _is_in_use():
        if time.monotonic() > deadline:
            raise DataInUseError(
                "The data must be upgraded, but another program has it open, such as a server or worker of an "
                "older release. Nothing was changed. Stop that program, and run this again."
            )
        time.sleep(0.2)


def _is_in_use() -> bool:
    """Asks the database itself: a server or a worker keeps a connection open, and a killed one leaves none."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(_OTHER_SESSIONS)
            return cursor.fetchone() is not None
    connection.close()
    try:
        with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0)) as direct:
            # Under WAL, even an idle connection stands in the way of this.
            direct.executescript("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK")
    except sqlite3.OperationalError as error:
        # Any other fault shows in the backup that follows.
        return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
    return False


def _create_tables() -> None:
    """An empty database gets today's tables at once, which is several times faster than replaying their history."""
    recorder = MigrationRecorder(connection)
    with connection.schema_editor() as editor:
        recorder.ensure_schema()
        for model in apps.get_models():
            editor.create_model(model)
        for key in sorted(schema.known_migrations()):
            recorder.record_applied(*key)


def _is_finished() -> bool:
    """Whether setting up ran to its end. Django makes the permissions last, so a kill can leave them out."""
    return Milestone.objects.filter(name=_finish_mark()).exists()


def _finish_mark() -> str:
    return f"set up to migration {len(schema.known_migrations())}"


def _read_again_if_reader_changed() -> None:
    for stored in ThemeRules.objects.exclude(reader_version=reader.VERSION).select_related("theme").only("theme"):
        with transaction.atomic():
            refresh_starter(stored.theme)
            # With no validators, the next check looks at each page anew: it may list meetings, or need rendering.
            stored.theme.pages.update(stale=True, validators={})
            ThemeRules.objects.filter(pk=stored.pk).update(reader_version=reader.VERSION)
            request_update(stored.theme)


@contextmanager
def _migration_lock() -> Iterator[None]:
    """Holds a lock, since commands that were started together must not both migrate."""
    if connection.vendor == "sqlite":
        from filelock import FileLock  # noqa: PLC0415 (slow to load)

        # One that waits here must not look like a running server.
        connection.close()
        with FileLock(settings.DATA_FOLDER / "migrating.lock"):
            yield
        return
    connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_POSTGRESQL_LOCK])
    try:
        yield
    finally:
        connection.cursor().execute("SELECT pg_advisory_unlock(%s)", [_POSTGRESQL_LOCK])
