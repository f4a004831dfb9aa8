from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from portal.commands.base import PortalCommand
from portal.commands.console import emit, say
from portal.commands.upgrading import prepare_database
from portal.store.backups import back_up_before, opened_backup, restore_backup, set_aside_if_damaged
from portal.store.models import Record


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `myportal backup` wrote")

    def handle(self, *arguments: Any, **options: Any) -> None:
        with opened_backup(options["file"].expanduser()):
            pass
        if damaged := set_aside_if_damaged():
            say(f"The database was damaged, and is kept as {damaged}. If the portal is running, start it again.")
        super().handle(*arguments, **options)

    def run(self, options: Namespace) -> int:
        restore_backup(
            options.file.expanduser(),
            before_replacing=lambda: say(f"What was here is kept in {back_up_before('restore')}."),
        )
        prepare_database()
        say("Everyone is signed out. For a new sign-in link, run myportal invite.")
        emit({"restored": str(options.file), "records": Record.objects.count()})
        return 0
