import sqlite3
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import Any

from portal.commands.base import PortalCommand
from portal.commands.console import emit, say
from portal.commands.subscriptions import UNKNOWN, Served, carrying_over, served
from portal.commands.upgrading import DataInUseError, prepare_database
from portal.store.backups import (
    back_up_before,
    can_be_set_aside,
    check_database,
    opened_backup,
    restore_backup,
    set_aside,
)
from portal.store.models import Record


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `myportal backup` wrote")

    def handle(self, *arguments: Any, **options: Any) -> None:
        with opened_backup(options["file"].expanduser()):
            pass
        try:
            salvaged = _keep_present_data()
        except (OSError, sqlite3.Error) as error:
            say(f"myportal restore: the present data cannot be kept ({error}), so nothing was changed.")
            sys.exit(1)
        super().handle(*arguments, **options, salvaged=salvaged)

    def run(self, options: Namespace) -> int:
        restore_backup(options.file.expanduser(), carrying_over(options.salvaged))
        prepare_database()
        if options.salvaged is UNKNOWN:
            say("Which addresses were revoked could not be read, so every calendar and feed has a new one.")
        say("Everyone is signed out. For a new sign-in link, run myportal invite.")
        emit({"restored": str(options.file), "records": Record.objects.count()})
        return 0


def _keep_present_data() -> Served | None:
    """Backs the present data up, or else sets it aside and returns what it had served. It says where it is kept.

    Damage shows in many ways, so the test is whether this release can back the data up.
    """
    try:
        check_database()
        prepare_database()
        say(f"What was here is kept in {back_up_before('restore')}.")
        return None
    except Exception as error:
        if isinstance(error, OSError | DataInUseError) or not can_be_set_aside(error):
            raise
        salvaged = UNKNOWN
        with suppress(Exception):
            salvaged = served()
        say(
            f"The database was damaged or too new ({error}), and is kept as {set_aside()}. "
            "If the portal is running, start it again."
        )
        return salvaged
