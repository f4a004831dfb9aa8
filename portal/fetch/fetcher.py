"""The one place that makes HTTP requests. It turns every failure into a problem with a cause."""

import http.client
import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from email.utils import parsedate_to_datetime
from functools import cache
from importlib.metadata import version
from urllib.parse import quote, urlsplit

import certifi
import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection

from extraction.page.links import refresh_target, route_of
from extraction.page.markup import is_encoding, join_url
from portal.core import clock
from portal.core.addresses import clean_url
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.fetch.guard import allowed_addresses

PRODUCT = "MyPortalViewer"
USER_AGENT = f"Mozilla/5.0 (compatible; {PRODUCT}/{version('my-portal-viewer')})"
MAX_BYTES = 10_000_000
MAX_SECONDS = 30.0
MAX_REDIRECTS = 10
_CONNECT_SECONDS = 8
_DEFAULT_WAIT = 60


class UnreachableError(ProblemError):
    """No connection could be made."""


class StatusError(ProblemError):
    def __init__(self, status: int, retry_after: float | None = None) -> None:
        super().__init__(_status_problem(status), status=status, seconds=round(retry_after or 0))
        self.status, self.retry_after = status, retry_after


@dataclass
class Reply:
    url: str
    status: int
    body: bytes
    media_type: str
    encoding: str
    validators: dict[str, str]
    """The headers that ask whether it has changed since."""
    lasting_url: str
    """The address to ask next time: only permanent redirects change it."""


def fetch(
    url: str,
    *,
    headers: dict[str, str] | None = None,
    seconds: float | None = None,
    trusted: bool = False,
    before_redirect: Callable[[str], None] = lambda url: None,
) -> Reply:
    """A reply with status 2xx or 304. The time limit covers redirects, headers and body together."""
    seconds = min(seconds or MAX_SECONDS, MAX_SECONDS)
    deadline, url = time.monotonic() + seconds, clean_url(url)
    lasting_url, headers = url, headers or {}
    for redirects in range(MAX_REDIRECTS + 1):
        with _Exchange(url, deadline, seconds, trusted=trusted and not redirects) as exchange:
            response = exchange.request(headers)
            location = response.get_redirect_location() or _refresh(response, url)
            if not location:
                return exchange.reply(response, lasting_url)
        is_lasting = url == lasting_url and response.status in (301, 308)
        # The server never saw the route, so it goes along, as in a browser.
        location += "" if "#" in location else route_of(url)
        # Servers send raw UTF-8 here, which http.client has read as Latin-1.
        url = clean_url(join_url(url, quote(location.encode("latin-1"), safe="%/:?#[]@!$&'()*+,;=")))
        lasting_url = url if is_lasting else lasting_url
        # Another page's "not modified" would say nothing of ours.
        headers = {name: value for name, value in headers.items() if not name.startswith("If-")}
        before_redirect(url)
    raise ProblemError(Problem.REDIRECT_LOOP)


def too_large() -> ProblemError:
    return ProblemError(Problem.TOO_LARGE, limit=MAX_BYTES // 1_000_000)


class _Exchange:
    """One request. A timer shuts the socket at the deadline, so that a dripping server cannot hold a thread."""

    def __init__(self, url: str, deadline: float, seconds: float, *, trusted: bool) -> None:
        self.url, self.deadline, self.seconds, self.trusted = url, deadline, seconds, trusted
        self.parts = urlsplit(url)
        self.host = self.parts.hostname or ""
        is_secure = self.parts.scheme == "https"
        self.port = self.parts.port or (443 if is_secure else 80)
        self.connection = (
            HTTPSConnection(self.host, self.port, ssl_context=_tls(), timeout=seconds)
            if is_secure
            else HTTPConnection(self.host, self.port, timeout=seconds)
        )
        self.connection._new_conn = self._connect  # type: ignore[method-assign]
        self._handle: socket.socket | None = None
        self._timer = threading.Timer(deadline - time.monotonic(), self._cut)

    def __enter__(self) -> "_Exchange":
        self._timer.daemon = True
        self._timer.start()
        return self

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self._timer.cancel()
        self._cut()
        self.connection.close()
        if self._handle:
            self._handle.close()
        if time.monotonic() >= self.deadline:
            raise ProblemError(
                Problem.FETCH_TIMEOUT,
                host=self.host,
                seconds=round(self.seconds),
            ) from None
        if isinstance(error, ssl.SSLCertVerificationError):
            raise UnreachableError(
                Problem.BAD_CERTIFICATE,
                host=self.host,
                cause=error.verify_message,
            ) from None
        if isinstance(error, OSError | urllib3.exceptions.HTTPError | http.client.HTTPException):
            cause = getattr(error, "strerror", None) or type(error).__name__
            raise UnreachableError(
                Problem.CONNECTION_FAILED,
                host=self.host,
                cause=cause,
            ) from None

    def request(self, headers: dict[str, str]) -> urllib3.BaseHTTPResponse:
        target = self.parts.path + (f"?{self.parts.query}" if self.parts.query else "")
        own = {
            "User-Agent": USER_AGENT,
            "Accept": "text/html,*/*;q=0.8",
            "Accept-Encoding": "gzip, deflate",
            "Accept-Language": "ja, en;q=0.9",
        }
        self.connection.request("GET", target, headers=own | headers, preload_content=False)
        return self.connection.getresponse()

    def reply(self, response: urllib3.BaseHTTPResponse, lasting_url: str) -> Reply:
        if not 200 <= response.status < 300 and response.status != 304:
            raise StatusError(response.status, _retry_after(response))
        kind = Message()
        kind["Content-Type"] = response.headers.get("Content-Type", "text/html")
        body = bytearray()
        for chunk in response.stream(65_536, decode_content=True):
            body += chunk
            if len(body) > MAX_BYTES:
                raise too_large()
        asked_by = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
        validators = {
            ask: response.headers[name]
            for ask, name in asked_by.items()
            if response.headers.get(name, "\n").isprintable()
        }
        encoding = kind.get_content_charset() or ""
        return Reply(
            self.url,
            response.status,
            bytes(body),
            kind.get_content_type(),
            encoding if is_encoding(encoding) else "",
            validators if lasting_url == self.url else {},
            lasting_url,
        )

    def _connect(self) -> socket.socket:
        *others, last = allowed_addresses(self.host, self.port, trusted=self.trusted)[:4]
        for address in others:
            with suppress(OSError):
                return self._open(address)
        return self._open(last)

    def _open(self, address: str) -> socket.socket:
        remaining = max(self.deadline - time.monotonic(), 0.01)
        opened = socket.create_connection((address, self.port), min(remaining, _CONNECT_SECONDS))
        opened.settimeout(remaining)
        # TLS takes the socket over; a duplicate can still shut it.
        self._handle = opened.dup()
        return opened

    def _cut(self) -> None:
        if self._handle:
            with suppress(OSError):
                self._handle.shutdown(socket.SHUT_RDWR)


@cache
def _tls() -> ssl.SSLContext:
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def _refresh(response: urllib3.BaseHTTPResponse, url: str) -> str:
    return refresh_target(response.headers.get("Refresh", ""), url) if response.status == 200 else ""


def _retry_after(response: urllib3.BaseHTTPResponse) -> float | None:
    header = response.headers.get("Retry-After", "").strip()
    if response.status not in (429, 503) or (response.status == 503 and not header):
        return None
    try:
        seconds = (
            float(int(header)) if header.isdecimal() else (parsedate_to_datetime(header) - clock.now()).total_seconds()
        )
    except (ValueError, TypeError, OverflowError):
        seconds = _DEFAULT_WAIT
    return min(max(seconds, 1), 7 * 24 * 3600)


def _status_problem(status: int) -> Problem:
    if status in (404, 410):
        return Problem.HTTP_NOT_FOUND
    if status in (401, 403, 406, 451):
        return Problem.HTTP_FORBIDDEN
    if status == 429:
        return Problem.HTTP_TOO_FAST
    return Problem.HTTP_ERROR
