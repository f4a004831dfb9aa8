import gc
import sys
from argparse import Namespace
from typing import Any

from django.core.management import BaseCommand

from portal.commands.upgrading import prepare_database
from portal.commands.usage import SUMMARIES


class PortalCommand(BaseCommand):
    """It sets up or upgrades the data folder first, and exits with the status that `run` returns."""

    # The checks load every view, which would slow each start.
    requires_system_checks = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def __init__(self) -> None:
        super().__init__()
        self.help = SUMMARIES[self.__module__.rpartition(".")[2]]

    def run(self, options: Namespace) -> int:
        raise NotImplementedError

    def handle(self, *arguments: Any, **options: Any) -> None:
        prepare_database()
        status = self.run(Namespace(**options))
        # Python would otherwise walk every cached object as it exits.
        gc.freeze()
        if status:
            sys.exit(status)
