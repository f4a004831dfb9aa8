"""The one place that makes HTTP requests. It turns every failure into a problem with a cause."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from email.utils import parsedate_to_datetime
from http.cookiejar import CookieJar
from importlib.metadata import version
from urllib.parse import quote, urlsplit
from urllib.request import Request

import urllib3

from extraction.page.links import refresh_target, route_of
from extraction.page.markup import is_encoding, join_url
from portal.core import clock
from portal.core.addresses import clean_url, is_loopback
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.fetch.connection import Connection

PRODUCT = "MyPortalViewer"
USER_AGENT = f"Mozilla/5.0 (compatible; {PRODUCT}/{version('my-portal-viewer')})"
MAX_BYTES = 10_000_000
MAX_SECONDS = 30.0
MAX_REDIRECTS = 10
_OWN_HEADERS = {
    "User-Agent": USER_AGENT,
    "Accept": "text/html,*/*;q=0.8",
    "Accept-Encoding": "gzip, deflate",
    "Accept-Language": "ja, en;q=0.9",
}
_DEFAULT_WAIT = 60


class StatusError(ProblemError):
    """`url` is the address that answered so, after any redirects."""

    def __init__(self, url: str, status: int, retry_after: float | None = None) -> None:
        super().__init__(_status_problem(status), status=status, seconds=round(retry_after or 0))
        self.url, self.status, self.retry_after = url, status, retry_after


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
    before_redirect: Callable[[str], object] = lambda url: None,
) -> Reply:
    """A reply with status 2xx or 304. The time limit covers redirects, headers and body together."""
    seconds = min(seconds or MAX_SECONDS, MAX_SECONDS)
    deadline, url = time.monotonic() + seconds, clean_url(url)
    lasting_url, headers, cookies = url, headers or {}, CookieJar()
    for redirects in range(MAX_REDIRECTS + 1):
        cookies.add_cookie_header(asked := Request(url))
        with Connection(url, deadline, seconds, trusted=trusted and not redirects) as connection:
            response = connection.send(_OWN_HEADERS | headers | asked.unredirected_hdrs)
            location = response.get_redirect_location() or _refresh(response, url)
            if not location:
                return _reply(response, url, lasting_url)
        # Some sites set a cookie and send the reader back to the same address.
        cookies.extract_cookies(response, asked)  # type: ignore[arg-type]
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


def post_json(url: str, data: object, headers: dict[str, str], seconds: float) -> tuple[int, bytes, float | None]:
    """Returns the status, the body and any Retry-After, from a server that the settings name.

    It follows no redirect, and takes no proxy to this machine, so that what is sent goes nowhere else.
    """
    headers = {"User-Agent": USER_AGENT, "Content-Type": "application/json"} | headers
    is_direct = is_loopback(urlsplit(url).hostname or "")
    with Connection(url, time.monotonic() + seconds, seconds, trusted=True, is_direct=is_direct) as connection:
        response = connection.send(headers, json.dumps(data).encode())
        return response.status, _body(response), _retry_after(response)


def too_large() -> ProblemError:
    return ProblemError(Problem.TOO_LARGE, limit=MAX_BYTES // 1_000_000)


def _reply(response: urllib3.BaseHTTPResponse, url: str, lasting_url: str) -> Reply:
    if not 200 <= response.status < 300 and response.status != 304:
        raise StatusError(url, response.status, _retry_after(response))
    kind = Message()
    kind["Content-Type"] = response.headers.get("Content-Type", "text/html")
    asked_by = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
    validators = {
        ask: response.headers[name] for ask, name in asked_by.items() if response.headers.get(name, "\n").isprintable()
    }
    encoding = kind.get_content_charset() or ""
    return Reply(
        url,
        response.status,
        _body(response),
        kind.get_content_type(),
        encoding if is_encoding(encoding) else "",
        validators if lasting_url == url else {},
        lasting_url,
    )


def _body(response: urllib3.BaseHTTPResponse) -> bytes:
    body = bytearray()
    for chunk in response.stream(65_536, decode_content=True):
        body += chunk
        if len(body) > MAX_BYTES:
            raise too_large()
    return bytes(body)


def _refresh(response: urllib3.BaseHTTPResponse, url: str) -> str:
    return refresh_target(response.headers.get("Refresh", ""), url) if response.status == 200 else ""


def _retry_after(response: urllib3.BaseHTTPResponse) -> float | None:
    header = response.headers.get("Retry-After", "").strip()
    if response.status not in (429, 503) or (response.status == 503 and not header):
        return None
    try:
        seconds = int(header) if header.isdecimal() else (parsedate_to_datetime(header) - clock.now()).total_seconds()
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
