"""robots.txt, the pace at each host, and Retry-After. All workers share these through the database."""

import time
from datetime import timedelta
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.db import transaction
from protego import Protego

from portal.core import clock
from portal.core.addresses import origin_of
from portal.core.codes import Problem
from portal.core.problems import ProblemError, RetryLaterError
from portal.fetch.fetcher import PRODUCT, Reply, StatusError, fetch
from portal.jobs.models import Host
from portal.jobs.work import NotYetError

SECONDS_BETWEEN = 1.0
MAX_CRAWL_DELAY = 60
LONGEST_WAIT = 30
ROBOTS_LIFE = timedelta(days=1)
_ROBOTS_CHARACTERS = 500 * 1024


def fetch_politely(
    url: str, *, pasted: bool, headers: dict[str, str] | None = None, is_redirect: bool = False
) -> Reply:
    """Raises NotYetError when other requests are ahead at the host. robots.txt binds all but what a user pasted."""

    def obey(address: str) -> None:
        if not pasted and not _robots(address).can_fetch(address, PRODUCT):
            raise ProblemError(Problem.ROBOTS_FORBID)

    _refuse_while_told_to_wait(url)
    obey(url)
    if not is_redirect:
        _take_turn(url)
    try:
        return fetch(url, headers=headers, before_redirect=obey)
    except StatusError as error:
        if error.retry_after is None:
            raise
        _host(url)
        Host.objects.filter(pk=origin_of(url)).update(barred_until=clock.now() + timedelta(seconds=error.retry_after))
        if error.retry_after > LONGEST_WAIT:
            raise
        raise RetryLaterError(error.code, seconds=error.retry_after, status=error.status) from None


def _host(url: str) -> Host:
    return Host.objects.get_or_create(origin=origin_of(url))[0]


def _refuse_while_told_to_wait(url: str) -> None:
    until = _host(url).barred_until
    seconds = (until - clock.now()).total_seconds() if until else 0
    if seconds > LONGEST_WAIT:
        raise StatusError(429, seconds)
    if seconds > 0:
        raise NotYetError(seconds)


def _take_turn(url: str) -> None:
    with transaction.atomic():
        host = Host.objects.select_for_update().get(origin=origin_of(url))
        wait = max((host.free_at - clock.now()).total_seconds(), 0)
        # A thread sleeps through one turn at most; the others are free for other hosts.
        if wait > SECONDS_BETWEEN:
            raise NotYetError(wait)
        asked = min(Protego.parse(host.robots).crawl_delay(PRODUCT) or 0, MAX_CRAWL_DELAY)
        host.free_at = clock.now() + timedelta(seconds=wait + max(asked, _least_gap(url)))
        host.save(update_fields=["free_at"])
    time.sleep(wait)


def _least_gap(url: str) -> float:
    """This machine needs no sparing."""
    try:
        return 0 if ip_address(urlsplit(url).hostname or "").is_loopback else SECONDS_BETWEEN
    except ValueError:
        return SECONDS_BETWEEN


def _robots(url: str) -> Protego:
    host = _host(url)
    if host.robots_at is None or clock.now() - host.robots_at > ROBOTS_LIFE:
        try:
            host.robots = (
                fetch(f"{host.origin}/robots.txt")
                .body.decode("utf-8-sig", "replace")
                .replace("\0", "")[:_ROBOTS_CHARACTERS]
            )
        except StatusError as error:
            # RFC 9309: no file means no rules, but a failing server means "keep out".
            if error.status >= 500 or error.status == 429:
                raise
            host.robots = ""
        host.robots_at = clock.now()
        host.save(update_fields=["robots", "robots_at"])
    return Protego.parse(host.robots)
