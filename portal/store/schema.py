"""Whether the database's tables are this release's."""

from functools import cache

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder


def differences() -> tuple[list[str], list[str]]:
    """Returns the migrations that only the database has, and those that it lacks."""
    known, applied = known_migrations(), set(MigrationRecorder(connection).applied_migrations())
    apps = {app for app, _ in known}
    unknown = (key for key in applied - known if key[0] in apps)
    return sorted(map(".".join, unknown)), sorted(map(".".join, known - applied))


@cache
def known_migrations() -> frozenset[tuple[str, str]]:
    """Read once, at the start: an upgrade replaces the files under a running server."""
    return frozenset(MigrationLoader(None).disk_migrations)
