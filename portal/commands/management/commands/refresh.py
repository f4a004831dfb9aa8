from argparse import ArgumentParser, Namespace

from attrdict.models import Theme
from attrdict.themes import known_theme
from portal.collect.upkeep.changes import changes_in_words
from portal.collect.upkeep.freshness import check_theme
from portal.commands.base import PortalCommand
from portal.commands.console import report, say


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--all", action="store_true", help="closed calls too")
        parser.add_argument("--theme", metavar="NAME", help="default: every theme")

    def run(self, options: Namespace) -> int:
        statuses = []
        for theme in [known_theme(options.theme)] if options.theme else Theme.objects.filter(is_sample=False):
            job = check_theme(theme, with_closed=options.all)
            status = report(job)
            statuses += [status] * (job.tasks.count() > 1)
            for record, sentence in changes_in_words(job):
                say(f"{record}: {sentence}")
        return min(statuses, default=0)
