from argparse import ArgumentParser, Namespace
from pathlib import Path

from portal.commands.base import PortalCommand
from portal.commands.console import emit, say
from portal.store.backups import write_backup


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a new .zip file")

    def run(self, options: Namespace) -> int:
        path = options.file.expanduser().resolve()
        if path.exists():
            say(f"myportal backup: {path} exists. Give a new name.")
            return 1
        try:
            write_backup(path)
        except OSError as error:
            say(f"myportal backup: {path} cannot be written ({error.strerror}).")
            return 1
        emit({"backup": str(path)})
        return 0
