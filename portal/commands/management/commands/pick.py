from argparse import ArgumentParser, Namespace

from attrdict.themes import known_theme
from portal.collect.lists.picked_lists import items_like
from portal.commands.base import PortalCommand
from portal.commands.console import add_theme_option, emit, say
from portal.commands.unstored import raw_pages
from portal.jobs.parsers import Parsers


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("source", metavar="SOURCE", help="an address or a file")
        parser.add_argument(
            "--example",
            action="append",
            required=True,
            metavar="TEXT",
            help="an item's text; repeat it to add another kind",
        )
        parser.add_argument(
            "--not", dest="counter_examples", action="append", default=[], metavar="TEXT", help="drop this item's kind"
        )
        parser.add_argument(
            "--method", choices=["records", "paper"], default="records", help="paper: tag paths within distance 3"
        )
        add_theme_option(parser)

    def run(self, options: Namespace) -> int:
        status, by_paper = 1, options.method == "paper"
        with Parsers(1) as parsers:
            for source, _, raw in raw_pages([options.source], parsers, known_theme(options.theme)):
                items = parsers.run(items_like, raw, options.example, options.counter_examples, by_paper)
                if isinstance(items, str):
                    say(f"{source}: no element has the text “{items}”. Copy one item's text from the page.")
                    continue
                status = 0
                for item in items:
                    emit(item._asdict())
        return status
