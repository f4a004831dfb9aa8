"""Sources that a command reads without storing them."""

import time
from collections.abc import Iterator

from portal.collect import loading
from portal.collect.files import SourceFile
from portal.collect.sources import argument_tasks
from portal.commands.console import say
from portal.core.addresses import site_of
from portal.core.problems import ProblemError
from portal.jobs.models import Task
from portal.jobs.parsers import Parsers
from portal.jobs.work import NotYetError
from portal.store.reader import RawPage


def raw_pages(sources: list[str], parsers: Parsers) -> Iterator[tuple[str, str, RawPage]]:
    """Each page's source, site and bytes. A bad source is reported, and the rest go on."""
    for task in argument_tasks(sources):
        try:
            if task.step == "file":
                file = SourceFile(*task.options["file"])
                yield file.path, file.site, loading.raw_from_file(file, parsers)
            elif task.step == "url":
                raw = _fetched(task, parsers)
                yield task.source, site_of(raw.url), raw
            else:
                say(f"{task.source}: {task.problem or 'This is a list, not a page. Use myportal import.'}")
        except ProblemError as problem:
            say(f"{task.source}: {problem}")


def _fetched(task: Task, parsers: Parsers) -> RawPage:
    while True:
        try:
            return loading.raw_from_web(loading.fetch_source(task.source, pasted=True), parsers)
        except NotYetError as turn:
            time.sleep(turn.seconds)
