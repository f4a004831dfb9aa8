from argparse import ArgumentParser, Namespace

from attrdict.themes import open_theme
from portal.collect.discovery.search import start_search
from portal.collect.intake.sources import argument_tasks
from portal.commands.base import PortalCommand
from portal.commands.console import add_theme_option, parsers_for, report, say
from portal.jobs.models import Job
from portal.jobs.queue import start_job


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("sources", nargs="*", metavar="SOURCE", help="an address, a file or a folder")
        parser.add_argument(
            "--search",
            nargs="?",
            const="",
            metavar="WORDS",
            help="collect search results; with no words, for the theme's keywords",
        )
        parser.add_argument("--max", type=int, default=30, metavar="N", help="how many search results (default: 30)")
        add_theme_option(parser, may_start=True)

    def run(self, options: Namespace) -> int:
        if not options.sources and options.search is None:
            say("myportal collect: give a source, or --search.")
            return 2
        theme, statuses = open_theme(options.theme), []
        if options.sources:
            job = start_job(theme, Job.Kind.COLLECT, argument_tasks(options.sources))
            statuses.append(report(job, parsers_for(options.sources)))
        if options.search is not None:
            statuses.append(report(start_search(theme, [options.search] if options.search else [], options.max)))
        return min(statuses)
