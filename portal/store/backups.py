"""A backup is a zip of one JSON Lines file a table, with the migrations that shaped them. Either database reads it."""

import base64
import json
import os
import re
import sqlite3
import tempfile
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps.registry import Apps
from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from portal.core import clock
from portal.core.codes import Problem
from portal.core.environment import private_file
from portal.core.problems import ProblemError
from portal.store.models import ThemeCounter

FORMAT = 1
_MANIFEST = "manifest.json"
_BATCH = 500
# Ways in that a stolen backup must not open, and what is only a note about other sites.
_LEFT_OUT = ("django_session", "lab_signinlink", "lab_signinattempt", "jobs_host")
# These say nothing against the data.
_PASSING = (
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_FULL,
    # A full disk gives this one when the write-ahead log's index cannot be made.
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
)
_NUL = re.compile(rb"(?<!\\)((?:\\\\)*+)\\u0000")


def write_backup(path: Path) -> None:
    """It sees one moment of the database, and the file appears whole or not at all, readable by its owner only."""
    loader = MigrationExecutor(connection).loader
    applied = sorted(key for key in loader.applied_migrations if key in loader.graph.nodes)
    handle, draft = tempfile.mkstemp(dir=path.parent, suffix=".part")
    try:
        with (
            os.fdopen(handle, "wb") as file,
            zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            _one_moment(),
        ):
            archive.writestr(_MANIFEST, json.dumps({"format": FORMAT, "migrations": applied}))
            for model in _kept(_models(loader.project_state(applied).apps)):
                with archive.open(f"{model._meta.db_table}.jsonl", "w", force_zip64=True) as table:
                    for row in model._base_manager.order_by().values().iterator(chunk_size=_BATCH):
                        table.write(json.dumps(row, default=_as_json).encode() + b"\n")
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def back_up_before(event: str) -> Path:
    path = _in_backups(f"before-{event}-{clock.now():%Y%m%d-%H%M%S-%f}.zip")
    write_backup(path)
    return path


def restore_backup(path: Path, around: AbstractContextManager[None]) -> None:
    """Replaces all data in one transaction, so a server that is running sees the old data or the new.

    `around` is entered on the old data and left on the new, within that transaction.
    """
    with opened_backup(path) as (archive, applied):
        _load(archive, applied, around)


@contextmanager
def opened_backup(path: Path) -> Iterator[tuple[zipfile.ZipFile, list[tuple[str, str]]]]:
    """With its migrations, once it is known to be whole and not too new. That takes no database."""
    try:
        with zipfile.ZipFile(path) as archive:
            if damaged := archive.testzip():
                raise zipfile.BadZipFile(damaged)
            yield archive, _migrations_of(archive)
    except (OSError, zipfile.BadZipFile, KeyError, json.JSONDecodeError, zlib.error) as error:
        raise ProblemError(Problem.DAMAGED_BACKUP, cause=error) from None


def _migrations_of(archive: zipfile.ZipFile) -> list[tuple[str, str]]:
    loader = MigrationLoader(None)
    try:
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["format"] > FORMAT:
            raise ProblemError(Problem.NEWER_BACKUP)
        applied = [(app, name) for app, name in manifest["migrations"]]
    except (TypeError, ValueError):
        raise zipfile.BadZipFile(_MANIFEST) from None
    if any(key not in loader.graph.nodes for key in applied):
        raise ProblemError(Problem.NEWER_BACKUP)
    for model in _kept(_models(loader.project_state(applied).apps)):
        archive.getinfo(f"{model._meta.db_table}.jsonl")
    return applied


def check_database(file: Path | None = None) -> None:
    """Raises for a damaged SQLite file, by default the portal's, before anything is written to it."""
    if connection.vendor == "sqlite":
        with closing(sqlite3.connect(file or connection.settings_dict["NAME"], timeout=120)) as direct:
            if (verdict := direct.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(verdict)


def can_be_set_aside(error: Exception) -> bool:
    """After this failure to read the database. One that is merely busy, or on a full disk, stays."""
    code = getattr(error.__cause__ or error, "sqlite_errorcode", 0) & 0xFF
    return connection.vendor == "sqlite" and code not in _PASSING


def set_aside() -> Path:
    """Moves the SQLite file under backups/, and says where."""
    file = Path(connection.settings_dict["NAME"])
    connection.close()
    target = _in_backups(f"damaged-{clock.now():%Y%m%d-%H%M%S-%f}.sqlite3")
    for suffix in ("", "-wal", "-shm"):
        with suppress(FileNotFoundError):
            Path(f"{file}{suffix}").rename(f"{target}{suffix}")
    private_file(file)
    return target


def _in_backups(name: str) -> Path:
    (settings.DATA_FOLDER / "backups").mkdir(0o700, exist_ok=True)
    return settings.DATA_FOLDER / "backups" / name


def _load(archive: zipfile.ZipFile, applied: list[tuple[str, str]], around: AbstractContextManager[None]) -> None:
    executor = MigrationExecutor(connection)
    apps = executor.loader.migrated_apps
    # SQLite alters tables inside a transaction only with its checks off; each migration runs them itself.
    with connection.constraint_checks_disabled(), transaction.atomic(), around:
        _empty(_models(executor.loader.project_state().apps))
        # An older backup is loaded into its own schema, and then migrated like any data folder.
        executor.migrate([(app, max((name for other, name in applied if other == app), default=None)) for app in apps])
        _fill(archive, _models(executor.loader.project_state(applied).apps))
        connection.check_constraints()
        if connection.vendor == "postgresql":
            # It alters no table that has checks pending.
            connection.cursor().execute("SET CONSTRAINTS ALL IMMEDIATE")
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        # Servers must drop the indexes that they hold in memory.
        ThemeCounter.objects.update(token=uuid.uuid4())


def _empty(tables: list[type[models.Model]]) -> None:
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), [model._meta.db_table for model in tables]))


def _fill(archive: zipfile.ZipFile, tables: list[type[models.Model]]) -> None:
    _empty(tables)
    for model in _kept(tables):
        fields = {field.attname: field for field in model._meta.concrete_fields}
        with archive.open(f"{model._meta.db_table}.jsonl") as table:
            rows = (
                model(
                    **{name: _as_value(fields[name], cell) for name, cell in json.loads(_NUL.sub(rb"\1", line)).items()}
                )
                for line in table
            )
            while batch := list(islice(rows, _BATCH)):
                model._base_manager.bulk_create(batch)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


def _models(apps: Apps) -> list[type[models.Model]]:
    return [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]


def _kept(tables: list[type[models.Model]]) -> list[type[models.Model]]:
    return [model for model in tables if model._meta.db_table not in _LEFT_OUT]


def _as_json(cell: Any) -> Any:
    if hasattr(cell, "to_json"):
        return cell.to_json()
    return base64.b64encode(cell).decode() if isinstance(cell, bytes | memoryview) else str(cell)


def _as_value(field: "models.Field[Any, Any]", cell: Any) -> Any:
    """SQLite stores text past a column's length, which PostgreSQL would refuse."""
    if cell is None or isinstance(field, models.JSONField):
        return cell
    is_bounded = isinstance(field, models.CharField) and connection.vendor == "postgresql"
    return field.to_python(cell[: field.max_length] if is_bounded else cell)


@contextmanager
def _one_moment() -> Iterator[None]:
    """A read transaction. Django's own would take SQLite's write lock, and stop the portal."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
        return
    connection.cursor().execute("BEGIN DEFERRED")
    try:
        yield
    finally:
        connection.cursor().execute("ROLLBACK")
