"""How the database grows under daily checks. One page in fifty stamps the day in its footer; the rest send an ETag.

uv run python -m benchmarks.daily_checks [CALLS DAYS]
"""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, date, datetime, timedelta
from typing import Any
from unittest.mock import patch

from django.db import connection
from django.utils import timezone

from benchmarks.corpus import show
from benchmarks.generated import call_of
from benchmarks.scratch import set_up

DAYS_TO_AN_EXTENSION = 365
SITES = 50
day = 0


def page(number: int) -> Callable[[Any], tuple[int, dict[str, str], str]]:
    """Each call stays open, and is extended once a year."""
    due = date.today() + timedelta(400)

    def answer(request: Any) -> tuple[int, dict[str, str], str]:
        extensions = (day + number * 37 % DAYS_TO_AN_EXTENSION) // DAYS_TO_AN_EXTENSION
        tag = {"ETag": f'"{extensions}"'}
        if request.headers["If-None-Match"] == tag["ETag"]:
            return 304, tag, ""
        html = "<meta charset=utf-8>" + call_of(number, due, extended_by=7 * extensions).html
        return (200, tag, html) if number % 50 else (200, {}, f"{html}<footer>Visitor {1000 + day}</footer>")

    return answer


def megabytes_in_use() -> float:
    pages, free, size = (
        next(connection.cursor().execute(f"PRAGMA {name}"))[0] for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size / 2**20


def simulate(calls: int, days: int, sites: list[Any]) -> None:
    from attrdict.themes import open_theme
    from portal.collect.intake.sources import url_tasks
    from portal.jobs.background import keep_schedule
    from portal.jobs.models import Job, Task
    from portal.jobs.parsers import Parsers
    from portal.jobs.queue import start_job
    from portal.jobs.runner import Runner
    from portal.store.models import Change, Snapshot
    from portal.store.reader import collect_garbage_seldom

    global day
    collect_garbage_seldom()
    urls, requests = [sites[n % len(sites)].serve(f"/{n}/", page(n)) for n in range(calls)], 0
    start_job(open_theme("cfp"), Job.Kind.COLLECT, url_tasks(urls))
    with Parsers() as parsers:
        for day in range(days + 1):
            keep_schedule()
            Runner(parsers).run(lambda: not Job.objects.filter(finished_at=None).exists())
            for site in sites:
                requests += len(site.requests)
                site.requests.clear()
            if day % 30 == 0 or day == days:
                rows = {"copies": Snapshot, "changes": Change, "tasks": Task}
                counts = {name: model._default_manager.count() for name, model in rows.items()}
                show(day=day, requests=requests, **counts, mb=megabytes_in_use())


if __name__ == "__main__":
    size, length = map(int, sys.argv[1:] or (1000, 365))
    # A little over a day, so that every page is due again.
    later = patch.object(timezone, "now", lambda: datetime.now(UTC) + timedelta(days=1.01 * day))
    with set_up(), later, ExitStack() as opened:
        from tests.support import Site

        simulate(size, length, [opened.enter_context(Site(seconds_to_stop=0.5)) for _ in range(SITES)])
