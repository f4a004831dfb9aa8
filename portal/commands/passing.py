"""Sources that a command reads without storing them."""

import time
from collections.abc import Iterator

from portal.collect import arrivals
from portal.collect.addresses import site_of
from portal.collect.files import SourceFile
from portal.collect.sources import argument_tasks
from portal.commands.console import say
from portal.jobs.models import Task
from portal.jobs.queue import LOCAL_STEP
from portal.jobs.steps import NotYetError
from portal.pages.parsers import Parsers
from portal.pages.reader import Raw
from portal.problems import ProblemError, wording


def raw_pages(sources: list[str], parsers: Parsers) -> Iterator[tuple[str, str, Raw]]:
    """Each page's source, site and bytes. A bad source is reported, and the rest go on."""
    for task in argument_tasks(sources):
        try:
            if task.step == LOCAL_STEP:
                file = SourceFile(*task.options["file"])
                yield file.path, file.site, arrivals.raw_from_file(file, parsers)
            elif task.step == "url":
                raw = _fetched(task, parsers)
                yield task.source, site_of(raw.url), raw
            else:
                say(f"{task.source}: {wording(task.problem) or 'This is a list, not a page. Use myportal import.'}")
        except ProblemError as problem:
            say(f"{task.source}: {problem}")


def _fetched(task: Task, parsers: Parsers) -> Raw:
    while True:
        try:
            return arrivals.raw_from_web(arrivals.fetch_source(task.source, pasted=True), parsers)
        except NotYetError as turn:
            time.sleep(turn.seconds)
