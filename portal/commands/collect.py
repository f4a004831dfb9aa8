from argparse import ArgumentParser, Namespace

from attrdict.themes import open_theme
from portal.collect.search import start_search
from portal.collect.sources import argument_tasks
from portal.commands.console import add_theme_option, emit, parsers_for, run_with_progress, say
from portal.jobs.models import Job, Task
from portal.jobs.parsers import Parsers
from portal.jobs.queue import UPDATE_STEP, start_job


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help="an address, an HTML file or a folder")
    parser.add_argument(
        "--search",
        nargs="?",
        const="",
        metavar="WORDS",
        help="collect search results; with no words, for the theme's keywords",
    )
    parser.add_argument("--max", type=int, default=30, metavar="N", help="how many search results (default: 30)")
    add_theme_option(parser)


def run(options: Namespace) -> int:
    if not options.sources and options.search is None:
        say("myportal collect: give a source, or --search.")
        return 2
    theme, statuses = open_theme(options.theme), []
    if options.sources:
        job = start_job(theme, Job.Kind.COLLECT, argument_tasks(options.sources))
        statuses.append(report(job, parsers_for(options.sources)))
    if options.search is not None:
        statuses.append(report(start_search(theme, [options.search] if options.search else [], options.max)))
    return min(statuses)


def report(job: Job, parsers: Parsers | None = None) -> int:
    """Runs the job, prints a line for each record that it touched, and gives the exit status."""
    counts = run_with_progress(job, parsers=parsers)
    touched = (
        job.theme.records.filter(pk__in=job.tasks.values("record")).only("source", "name", "status").order_by("pk")
    )
    for record in touched.iterator():
        emit({"source": record.source, "name": record.name, "view": record.get_absolute_url(), "status": record.status})
    say(f"Records: {touched.count()}. Failures: {counts['failed']}.")
    is_up_to_date = job.tasks.filter(step=UPDATE_STEP, state=Task.State.DONE).exists()
    return 0 if is_up_to_date and (touched.exists() or not counts["failed"]) else 1
