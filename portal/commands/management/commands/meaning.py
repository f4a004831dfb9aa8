from argparse import Namespace

from attrdict.models import DEFAULT_THEME, Theme
from attrdict.themes import open_theme
from portal.commands.base import PortalCommand
from portal.commands.console import run_with_progress, say
from portal.jobs.parsers import Parsers
from portal.meaning import language_model
from portal.meaning.jobs import start_fetching
from portal.meaning.models import Subject


class Command(PortalCommand):
    def run(self, options: Namespace) -> int:
        if language_model.is_turned_off():
            say("myportal: MYPORTAL_MODEL=none turns matching by meaning off.")
            return 1
        if language_model.can_be_fetched():
            say(f"Downloading {language_model.NAME} ({language_model.SIZE_MB} MB) to {language_model.folder()}")
        for theme in Theme.objects.all() or [open_theme(DEFAULT_THEME)]:
            job = start_fetching(theme, None)
            if run_with_progress(job, parsers=Parsers(1))["failed"]:
                return 1
        say(f"Records matched by meaning: {Subject.objects.filter(record__status='listed').count()}.")
        return 0
