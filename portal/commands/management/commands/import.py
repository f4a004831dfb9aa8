from argparse import ArgumentParser, Namespace

from attrdict.themes import open_theme
from portal.collect.intake.sources import argument_tasks
from portal.commands.base import PortalCommand
from portal.commands.console import add_theme_option, report
from portal.jobs.models import Job
from portal.jobs.queue import start_job


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("sources", nargs="+", metavar="SOURCE", help="a file, a folder of them, or an address")
        parser.add_argument(
            "--no-fetch", action="store_true", help="take a catalogue's or a sheet's values without fetching its links"
        )
        add_theme_option(parser, may_start=True)

    def run(self, options: Namespace) -> int:
        tasks = argument_tasks(options.sources, as_lists=True, fetch=not options.no_fetch)
        return report(start_job(open_theme(options.theme), Job.Kind.IMPORT, tasks))
