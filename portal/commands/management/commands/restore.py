from argparse import ArgumentParser, Namespace
from pathlib import Path

from portal.commands.base import PortalCommand
from portal.commands.console import emit, say
from portal.commands.upgrading import prepare_database
from portal.store.backups import back_up_before, restore_backup
from portal.store.models import Record


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `myportal backup` wrote")

    def run(self, options: Namespace) -> int:
        restore_backup(
            options.file.expanduser(),
            before_replacing=lambda: say(f"What was here is kept in {back_up_before('restore')}."),
        )
        prepare_database()
        emit({"restored": str(options.file), "records": Record.objects.count()})
        return 0
