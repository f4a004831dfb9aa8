from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from attrdict.themes import known_theme
from portal.collect.discovery.anchors import link_graph
from portal.commands.base import PortalCommand
from portal.commands.console import add_theme_option, emit


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        add_theme_option(parser)

    def run(self, options: Namespace) -> int:
        for link in link_graph(known_theme(options.theme)).judged():
            emit(asdict(link))
        return 0
