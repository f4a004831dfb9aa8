import logging
import signal
import threading
from argparse import ArgumentParser, Namespace

from portal.commands.base import PortalCommand
from portal.commands.console import say
from portal.jobs import background


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.epilog = "Run any number, on any hosts that share MYPORTAL_DATABASE_URL."

    def run(self, options: Namespace) -> int:
        logging.getLogger("portal").setLevel(logging.INFO)
        stopped = threading.Event()
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, lambda *_: stopped.set())
        with background.working():
            say("Working. Stop with Ctrl-C.")
            # Windows delivers Ctrl-C only between waits.
            while not stopped.wait(1):
                pass
        return 0
