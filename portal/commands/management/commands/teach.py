import html
import json
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from django.db import transaction

from attrdict.editing import ensure_attribute
from attrdict.models import Theme
from attrdict.themes import known_theme
from extraction.page.markup import decode
from portal.collect.ingest.loading import read_file
from portal.commands.base import PortalCommand
from portal.commands.console import add_theme_option, run_with_progress, say
from portal.core.addresses import clean_url, looks_like_url, page_key
from portal.core.problems import ProblemError
from portal.core.text import one_line
from portal.jobs.models import Job, Task
from portal.jobs.queue import start_job
from portal.store.models import Page
from portal.teach.corrections import state_values

_SHAPE = 'a line must look like {"source": "...", "fields": {"author": ["A. Writer"]}}'


class Command(PortalCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help=f"JSON Lines; {_SHAPE}")
        add_theme_option(parser)

    def run(self, options: Namespace) -> int:
        theme, taught = known_theme(options.theme), 0
        for number, line in enumerate(re.split(r"\r\n?|\n", decode(read_file(options.file))), 1):
            try:
                if line.strip():
                    _teach(theme, json.loads(line), options.file.parent)
                    taught += 1
            except (ValueError, RecursionError, ProblemError) as error:
                say(f"{options.file}, line {number}: {error}")
        if not taught:
            say("myportal teach: no line could be used.")
            return 1
        return run_with_progress(start_job(theme, Job.Kind.LEARN, [Task(step="learn")]))["failed"]


@transaction.atomic
def _teach(theme: Theme, lesson: Any, folder: Path) -> None:
    source, fields = map(lesson.get, ("source", "fields")) if isinstance(lesson, dict) else (None, None)
    if not (isinstance(source, str) and isinstance(fields, dict)):
        raise ValueError(_SHAPE)
    page = _stored_page(theme, source, folder)
    for name, given in fields.items():
        values = given if isinstance(given, list) else [] if given is None else [given]
        if not name.strip() or not all(isinstance(value, str | int | float) for value in values):
            raise ValueError(_SHAPE)
        texts = [one_line(html.unescape(str(value))) for value in values]
        state_values(page, ensure_attribute(theme, one_line(name)[:100]), list(dict.fromkeys(filter(None, texts))))


def _stored_page(theme: Theme, source: str, folder: Path) -> Page:
    addresses = [(base / Path(source).expanduser()).resolve().as_uri() for base in (Path(), folder)]
    addresses += [clean_url(source)] if looks_like_url(source) else []
    page = theme.pages.filter(key__in=map(page_key, addresses)).last() or theme.pages.filter(source=source).last()
    if page is None:
        raise ValueError(f"{source} is not stored in the theme {theme.name}. Collect it first.")
    return page
