"""Sources that a command reads without storing them."""

import time
from collections.abc import Iterator

from attrdict.models import Theme
from portal.collect.ingest import loading, rendering
from portal.collect.ingest.files import SourceFile
from portal.collect.intake.sources import argument_tasks
from portal.collect.options import File
from portal.commands.console import say
from portal.core.addresses import site_of
from portal.core.problems import ProblemError
from portal.fetch.fetcher import Reply
from portal.jobs.models import Task
from portal.jobs.parsers import Parsers
from portal.jobs.work import NotYetError
from portal.store.reader import RawPage


def raw_pages(sources: list[str], parsers: Parsers, theme: Theme) -> Iterator[tuple[str, str, RawPage]]:
    """Each page's source, site and bytes. A bad source is reported, and the rest go on.

    The theme says which values a page must lack to be rendered.
    """
    for task in argument_tasks(sources):
        try:
            if task.step == "file":
                file = SourceFile(*File.of(task).file)
                yield file.path, file.site, loading.raw_from_file(file, parsers)
            elif task.step == "url":
                raw = _loaded(task, parsers, theme)
                yield task.source, site_of(raw.url), raw
            else:
                say(f"{task.source}: {task.problem or 'This is a list, not a page. Use myportal import.'}")
        except ProblemError as problem:
            say(f"{task.source}: {problem}")


def _loaded(task: Task, parsers: Parsers, theme: Theme) -> RawPage:
    reply = _fetched(task, parsers)
    raw = loading.raw_from_web(reply, parsers)
    if not rendering.has_scripts(raw):
        return raw
    loaded = loading.with_scripts_run(theme, loading.parse(theme, raw, site_of(raw.url), parsers), reply, parsers)
    if loaded.unrendered:
        say(f"{task.source}: {loaded.unrendered}")
    return loaded.raw


def _fetched(task: Task, parsers: Parsers) -> Reply:
    """Returns the reply, after sleeping until the host's turn."""
    while True:
        try:
            return loading.fetch_source(task.source, parsers, pasted=True)
        except NotYetError as turn:
            time.sleep(turn.seconds)
