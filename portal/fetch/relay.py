"""Answers a browser's requests from the fetcher, within one page's budget. Nothing here touches the database."""

import json
import threading
import time
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings

from portal.core.addresses import clean_url, origin_of
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.fetch.fetcher import Reply, StatusError, fetch
from portal.fetch.guard import allowed_addresses, is_public
from portal.fetch.proxies import proxy_for

MAX_REQUESTS = 300
MAX_TOTAL_BYTES = 40_000_000
SECONDS_A_REQUEST = 10
KINDS = ("document", "script", "stylesheet", "xhr", "fetch")
_PASSED_ON = ("accept", "x-requested-with")


class Answer(NamedTuple):
    """Never a redirect, which the browser would follow without asking us."""

    status: int
    content_type: str
    body: bytes


class Relay:
    def __init__(self, page: Reply, deadline: float) -> None:
        self.missed = ""
        self.exceeded = ""
        self._origin, self._deadline = origin_of(page.url), deadline
        self._pages = {_without_fragment(page.url): page}
        self._requests = self._bytes = 0
        self._lock = threading.Lock()

    def answer(self, url: str, kind: str, headers: dict[str, str]) -> Answer | None:
        """Returns what to give the browser, or None for a request that is refused or fails."""
        if not self._spend(requests=1):
            return None
        try:
            url = _without_fragment(clean_url(url))
            reply = self._pages.get(url) or self._fetch(url, headers)
        except ProblemError as problem:
            if kind != "stylesheet":
                self.missed = self.missed or f"{url[:200]} did not load"
            # An error page must not take the place of the page that led to it.
            if isinstance(problem, StatusError) and problem.status >= 400 and kind != "document":
                return Answer(problem.status, "text/plain", b"")
            return None
        if not self._spend(size=len(reply.body)):
            return None
        if kind == "document":
            if reply.media_type not in ("text/html", "application/xhtml+xml"):
                return None
            if _without_fragment(reply.url) != url:
                # The page must run at its own address, under its own origin.
                self._pages[_without_fragment(reply.url)] = reply
                return Answer(200, "text/html", f"<script>location.replace({json.dumps(reply.url)})</script>".encode())
        return Answer(200, _content_type(reply), reply.body)

    def _fetch(self, url: str, headers: dict[str, str]) -> Reply:
        self._refuse_private(url)
        own = {name.title(): value for name, value in headers.items() if name in _PASSED_ON and value.isascii()}
        seconds = min(SECONDS_A_REQUEST, max(self._deadline - time.monotonic(), 0.01))
        return fetch(url, headers=own, seconds=seconds, before_redirect=self._refuse_private)

    def _refuse_private(self, url: str) -> None:
        """Refuses any private host but the page's, even an allowed one: the page's script could read it and tell."""
        host = urlsplit(url).hostname or ""
        if origin_of(url) == self._origin:
            return
        addresses = allowed_addresses(host, 0, by_proxy=bool(proxy_for(url)))
        if not all(map(is_public, addresses)) or (not addresses and host in settings.FETCH_HOSTS):
            raise ProblemError(Problem.PRIVATE_HOST, host=host)

    def _spend(self, *, requests: int = 0, size: int = 0) -> bool:
        with self._lock:
            self._requests += requests
            self._bytes += size
            if self._requests > MAX_REQUESTS:
                self.exceeded = f"over {MAX_REQUESTS} requests"
            elif self._bytes > MAX_TOTAL_BYTES:
                self.exceeded = f"over {MAX_TOTAL_BYTES // 1_000_000} MB"
            return not self.exceeded


def _without_fragment(url: str) -> str:
    return url.partition("#")[0]


def _content_type(reply: Reply) -> str:
    """Returns the Content-Type, naming UTF-8 where the body is that: a browser guesses every other encoding."""
    encoding = reply.encoding
    if not encoding and not reply.body.isascii():
        with suppress(UnicodeDecodeError):
            reply.body.decode()
            encoding = "utf-8"
    return f"{reply.media_type}; charset={encoding}" if encoding else reply.media_type
