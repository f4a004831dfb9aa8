from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from attrdict.themes import open_theme
from portal.commands.console import add_theme_option, emit
from portal.pages.anchors import web_of


def configure(parser: ArgumentParser) -> None:
    add_theme_option(parser)


def run(options: Namespace) -> int:
    for link in web_of(open_theme(options.theme)).judged():
        emit(asdict(link))
    return 0
