"""robots.txt, the pace at each host, and Retry-After. All workers share these through the database."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from urllib.parse import urlsplit

from django.db import transaction

from portal.core import clock
from portal.core.addresses import is_loopback, origin_of
from portal.core.codes import Problem
from portal.core.problems import ProblemError, RetryLaterError
from portal.fetch.fetcher import PRODUCT, Reply, StatusError, fetch
from portal.fetch.robots import read_robots
from portal.jobs.handing import MOST_OF_A_HOST
from portal.jobs.models import Host
from portal.jobs.parsers import Parsers
from portal.jobs.work import NotYetError

SECONDS_BETWEEN = 1.0
MAX_CRAWL_DELAY = 60
LONGEST_WAIT = 30
ROBOTS_LIFE = timedelta(days=1)
_ROBOTS_CHARACTERS = 500 * 1024


def fetch_politely(
    url: str, parsers: Parsers, *, pasted: bool, headers: dict[str, str] | None = None, is_redirect: bool = False
) -> Reply:
    """Fetches in the host's turn, or raises NotYetError. robots.txt binds all but what a user pasted."""

    def obey(address: str) -> float:
        host = unbarred_host(address)
        text = host.robots if pasted else _robots(host)
        allowed, delay = parsers.run(read_robots, text, address, PRODUCT) if text else (True, 0)
        if not pasted and not allowed:
            raise ProblemError(Problem.ROBOTS_FORBID)
        return min(delay, MAX_CRAWL_DELAY)

    with heeding_retry_after():
        gap = max(obey(url), _least_gap(url))
        if gap and not is_redirect:
            take_turn(url, gap)
        return fetch(url, headers=headers, before_redirect=obey)


@contextmanager
def heeding_retry_after() -> Iterator[None]:
    """Bars the host that asked us to wait, which need not be the one that we asked."""
    try:
        yield
    except StatusError as error:
        if error.retry_after is None:
            raise
        until = clock.now() + timedelta(seconds=error.retry_after)
        Host.objects.update_or_create(origin=origin_of(error.url), defaults={"barred_until": until})
        if error.retry_after > LONGEST_WAIT:
            raise
        raise RetryLaterError(error.code, seconds=error.retry_after, status=error.status) from None


def unbarred_host(url: str) -> Host:
    host = Host.objects.get_or_create(origin=origin_of(url))[0]
    seconds = (host.barred_until - clock.now()).total_seconds() if host.barred_until else 0
    if seconds > LONGEST_WAIT:
        raise StatusError(url, 429, seconds)
    if seconds > 0:
        raise NotYetError(seconds)
    return host


def take_turn(url: str, gap: float) -> None:
    with transaction.atomic():
        host = Host.objects.select_for_update().get(origin=origin_of(url))
        wait = max((host.free_at - clock.now()).total_seconds(), 0)
        # A thread sleeps through its host's few turns; a longer wait is left to the engine.
        if wait > MOST_OF_A_HOST * SECONDS_BETWEEN:
            raise NotYetError(wait)
        host.free_at = clock.now() + timedelta(seconds=wait + gap)
        host.save(update_fields=["free_at"])
    time.sleep(wait)


def _least_gap(url: str) -> float:
    """Returns the seconds to leave between requests. This machine needs no sparing."""
    return 0 if is_loopback(urlsplit(url).hostname or "") else SECONDS_BETWEEN


def _robots(host: Host) -> str:
    if host.robots_at is None or clock.now() - host.robots_at > ROBOTS_LIFE:
        try:
            body = fetch(f"{host.origin}/robots.txt", before_redirect=unbarred_host).body
            host.robots = body.decode("utf-8-sig", "replace").replace("\0", "")[:_ROBOTS_CHARACTERS]
        except ProblemError as error:
            # RFC 9309: no file, or a loop of redirects, means no rules; a failing server means "keep out".
            is_absent = isinstance(error, StatusError) and error.status < 500 and error.status != 429
            if not is_absent and error.code != Problem.REDIRECT_LOOP:
                raise
            host.robots = ""
        host.robots_at = clock.now()
        host.save(update_fields=["robots", "robots_at"])
    return host.robots
