"""Sets the database up, or brings it up to date after a backup."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from django.apps import apps
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from attrdict.themes import refresh_starter
from portal.accounts.models import Milestone
from portal.accounts.users import curators
from portal.jobs.queue import request_update
from portal.store import reader
from portal.store.backups import back_up_before
from portal.store.models import ThemeRules

_POSTGRESQL_LOCK = 0x6D79706F


def prepare_database() -> None:
    if _pending(executor := MigrationExecutor(connection)) or not _is_finished(executor):
        with _alone():
            _migrate()
    _read_again_if_reader_changed()


def _pending(executor: MigrationExecutor) -> bool:
    loader = executor.loader
    if unknown := [
        key for key in loader.applied_migrations if key[0] in loader.migrated_apps and key not in loader.disk_migrations
    ]:
        raise ImproperlyConfigured(
            f"The data was written by a newer release ({'.'.join(unknown[0])}). Upgrade my-portal-viewer."
        )
    return bool(executor.migration_plan(loader.graph.leaf_nodes()))


def _migrate() -> None:
    executor = MigrationExecutor(connection)
    is_pending = _pending(executor)
    if not is_pending and _is_finished(executor):
        return
    if connection.vendor == "sqlite":
        connection.cursor().execute("PRAGMA journal_mode=WAL")
    if is_pending and "pages_record" in connection.introspection.table_names():
        print(f"Upgrading. The data as it was is kept in {back_up_before('upgrade')}.", file=sys.stderr)
    if not connection.introspection.table_names():
        _create_tables(executor)
    call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    curators()
    Milestone.objects.get_or_create(name=_finish_mark(executor))


def _create_tables(executor: MigrationExecutor) -> None:
    """An empty database gets today's tables at once, which is several times faster than replaying their history."""
    with connection.schema_editor() as editor:
        executor.recorder.ensure_schema()
        for model in apps.get_models():
            editor.create_model(model)
        for key in executor.loader.graph.nodes:
            executor.recorder.record_applied(*key)


def _is_finished(executor: MigrationExecutor) -> bool:
    """Django makes the permissions after the last migration, so a kill can come between the two."""
    return Milestone.objects.filter(name=_finish_mark(executor)).exists()


def _finish_mark(executor: MigrationExecutor) -> str:
    return f"set up to migration {len(executor.loader.graph.nodes)}"


def _read_again_if_reader_changed() -> None:
    for stored in ThemeRules.objects.exclude(reader_version=reader.VERSION).select_related("theme").only("theme"):
        with transaction.atomic():
            refresh_starter(stored.theme)
            # With no validators, the next check looks at each page anew: it may list meetings, or need rendering.
            stored.theme.pages.update(stale=True, validators={})
            ThemeRules.objects.filter(pk=stored.pk).update(reader_version=reader.VERSION)
            request_update(stored.theme)


@contextmanager
def _alone() -> Iterator[None]:
    """Commands started together must not both migrate."""
    if connection.vendor == "sqlite":
        with FileLock(settings.DATA_FOLDER / "migrating.lock"):
            yield
        return
    connection.cursor().execute("SELECT pg_advisory_lock(%s)", [_POSTGRESQL_LOCK])
    try:
        yield
    finally:
        connection.cursor().execute("SELECT pg_advisory_unlock(%s)", [_POSTGRESQL_LOCK])
