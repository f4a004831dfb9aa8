"""How the database grows under daily checks. Half the sites send an ETag; the others stamp the day in their footer.

uv run python -m benchmarks.daily_checks [CALLS DAYS]
"""

import sys
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from typing import Any
from unittest.mock import patch

from django.db import connection
from django.utils import timezone

from benchmarks.corpus import show
from benchmarks.generated import call_of
from benchmarks.scratch import set_up

DAYS_TO_AN_EXTENSION = 365
day = 0


def page(number: int) -> Callable[[Any], tuple[int, dict[str, str], str]]:
    """Each call stays open, and is extended once a year."""

    def answer(request: Any) -> tuple[int, dict[str, str], str]:
        extensions = (day + number * 37 % DAYS_TO_AN_EXTENSION) // DAYS_TO_AN_EXTENSION
        html = call_of(number, date.today() + timedelta(400), extended_by=7 * extensions).html
        if number % 2:
            return 200, {}, f"<meta charset=utf-8>{html}<footer>Visitor {1000 + day}</footer>"
        tag = {"ETag": f'"{extensions}"'}
        return (
            (304, tag, "")
            if request.headers["If-None-Match"] == tag["ETag"]
            else (200, tag, f"<meta charset=utf-8>{html}")
        )

    return answer


def megabytes_in_use() -> float:
    pages, free, size = (
        next(connection.cursor().execute(f"PRAGMA {name}"))[0] for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size / 2**20


def simulate(calls: int, days: int, site: Any) -> None:
    from attrdict.themes import open_theme
    from portal.collect.sources import url_tasks
    from portal.jobs.background import keep_schedule
    from portal.jobs.models import Job, Task
    from portal.jobs.parsers import Parsers
    from portal.jobs.queue import start_job
    from portal.jobs.runner import Runner
    from portal.store.models import Snapshot

    global day
    start_job(open_theme("cfp"), Job.Kind.COLLECT, url_tasks([site.serve(f"/{n}/", page(n)) for n in range(calls)]))
    with Parsers() as parsers:
        for day in range(days + 1):
            keep_schedule()
            Runner(parsers).run(lambda: not Job.objects.filter(finished_at=None).exists())
            if day % 30 == 0 or day == days:
                figures = {"copies": Snapshot.objects.count(), "tasks": Task.objects.count(), "mb": megabytes_in_use()}
                show(day=day, requests=len(site.requests), **figures)


if __name__ == "__main__":
    size, length = map(int, sys.argv[1:] or (1000, 365))
    # A little over a day, so that every page is due again.
    later = patch.object(timezone, "now", lambda: datetime.now(UTC) + timedelta(days=1.01 * day))
    with set_up(), later:
        from tests.support import Site

        with Site() as server:
            simulate(size, length, server)
