"""What the commands share: results to standard output, progress and messages to standard error."""

import json
import sys
import time
from argparse import ArgumentParser
from os.path import isdir
from typing import Any

from django.db.models import Sum
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from attrdict.models import DEFAULT_THEME
from portal.collect.intake.sources import LIST_SUFFIXES
from portal.core.text import one_line
from portal.jobs import queue
from portal.jobs.models import Job, Task
from portal.jobs.parsers import Parsers
from portal.jobs.runner import run_job
from portal.second_reader.jobs import open_job
from portal.store.reader import collect_garbage_seldom

_REDRAW_SECONDS = 0.5
# Some readers of JSON Lines take these for line ends.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def add_theme_option(parser: ArgumentParser, *, may_start: bool = False) -> None:
    about = "a new name starts a theme" if may_start else "an existing or built-in theme"
    parser.add_argument("--theme", default=DEFAULT_THEME, metavar="NAME", help=f"{about} (default: cfp)")


def parsers_for(sources: list[str]) -> Parsers:
    """A process for each source; a folder or a list may bring any number of pages."""
    # Unlike Path.is_dir, isdir takes an address that is too long for a path.
    is_bulk = any(isdir(each) or each.lower().endswith(LIST_SUFFIXES) for each in sources)  # noqa: PTH112
    return Parsers() if is_bulk else Parsers(len(sources))


def emit(result: dict[str, Any]) -> None:
    sys.stdout.buffer.write(json.dumps(result, ensure_ascii=False).translate(_LINE_BREAKS).encode() + b"\n")


def say(message: str) -> None:
    """A page's text must not drive the terminal."""
    print(one_line(message), file=sys.stderr)


def run_with_progress(job: Job, *, parsers: Parsers | None = None) -> dict[str, int]:
    """Ctrl-C cancels what is left. Failures are listed with their causes."""
    collect_garbage_seldom()
    console = Console(stderr=True)
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bar, drawn = progress.add_task(job.get_kind_display(), total=None), 0.0

        def draw() -> None:
            nonlocal drawn
            if console.is_terminal and time.monotonic() - drawn > _REDRAW_SECONDS:
                counts, drawn = queue.counts(job), time.monotonic()
                partly = job.tasks.filter(state=Task.State.RUNNING).aggregate(share=Sum("progress"))["share"] or 0
                progress.update(bar, completed=counts["ended"] + partly, total=counts["total"] + 1)

        try:
            run_job(job, on_progress=draw, parsers=parsers)
        except KeyboardInterrupt:
            queue.cancel(job)
            raise
    for source, step, problem in job.tasks.filter(state=Task.State.FAILED).values_list("source", "step", "problem"):
        say(f"{source or step}: {problem}")
    for source, note in job.tasks.exclude(note=None).values_list("source", "note"):
        say(f"{source}: {note}".removeprefix(": "))
    return queue.counts(job)


def report(job: Job, parsers: Parsers | None = None) -> int:
    """Runs the job, prints a line for each record that it touched, and gives the exit status."""
    counts = run_with_progress(job, parsers=parsers)
    if second_reading := open_job(job.theme):
        run_with_progress(second_reading)
    touched = job.theme.records.filter(pk__in=job.tasks.values("record")).order_by("pk")
    for record in touched.only("theme", "source", "name", "status").iterator():
        emit({"source": record.source, "name": record.name, "view": record.get_absolute_url(), "status": record.status})
    say(f"Records: {touched.count()}. Failures: {counts['failed']}.")
    return 0 if is_up_to_date(job) and not counts["wholly_failed"] else 1


def is_up_to_date(job: Job) -> bool:
    return job.tasks.filter(stage=queue.LAST_STAGE, state=Task.State.DONE).exists()
