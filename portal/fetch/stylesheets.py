"""Gathers a page's stylesheets, from the web, a folder or an upload."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from extraction.page.markup import decode
from extraction.page.stylesheets import imported_urls
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.fetch.fetcher import MAX_BYTES, StatusError, fetch
from portal.jobs.parsers import Parsers
from portal.store import reader
from portal.store.reader import RawPage

MAX_SHEETS = 150
MAX_TOTAL_CHARACTERS = 20_000_000
SECONDS_A_SHEET = 8
SECONDS_FOR_ALL = 60
_CACHE_SECONDS = 600

Loader = Callable[[str], str | None]


def with_sheets(raw: RawPage, load: Loader, parsers: Parsers) -> RawPage:
    """Returns the page with its stylesheets. One that cannot be had is left out, as a browser would leave it."""
    lowered = raw.body.lower().replace(b"\0", b"")
    waiting = parsers.run(reader.sheet_urls, raw) if b"<link" in lowered or b"@import" in lowered else []
    sheets: dict[str, str] = {}
    for count, url in enumerate(waiting):
        if count == MAX_SHEETS or sum(map(len, sheets.values())) > MAX_TOTAL_CHARACTERS:
            raise ProblemError(Problem.TOO_MANY_STYLESHEETS)
        if css := load(url):
            sheets[url] = css
            imported = parsers.run(imported_urls, css, url) if "@import" in css.lower() else []
            waiting += [each for each in list(dict.fromkeys(imported))[: MAX_SHEETS + 1] if each not in waiting]
    return replace(raw, sheets=sheets)


def from_web(kept: dict[str, str]) -> Loader:
    """Returns a loader that falls back on the last snapshot's `kept` sheets, lest a failure unhide old dates."""
    deadline = time.monotonic() + SECONDS_FOR_ALL

    def load(url: str) -> str | None:
        if time.monotonic() > deadline:
            raise ProblemError(Problem.STYLESHEETS_TIMEOUT)
        try:
            return _fetched(url, int(time.monotonic() // _CACHE_SECONDS))
        except ProblemError:
            return kept.get(url)

    return load


def from_folder(folder: Path, site_folder: Path) -> Loader:
    def load(url: str) -> str | None:
        parts = urlsplit(url)
        if parts.scheme != "file" or "%00" in url:
            return None
        path = Path(url2pathname(parts.path))
        # "/css/site.css" means the site's root, and wget keeps a query in the file's name.
        for candidate in (path, site_folder / path.relative_to(path.anchor), Path(f"{path}?{parts.query}")):
            with suppress(OSError):
                real = candidate.resolve()
                is_css = path.suffix.lower() == ".css" and ".css" in real.name.lower()
                if is_css and real.is_relative_to(folder) and real.is_file() and real.stat().st_size <= MAX_BYTES:
                    return _read(real, real.stat().st_mtime_ns)
        return None

    return load


def from_upload(by_name: dict[str, str]) -> Loader:
    """Returns a loader that goes by file name, since browsers send names without folders."""
    return lambda url: by_name.get(unquote(urlsplit(url).path).rpartition("/")[2])


def css_text(data: bytes) -> str:
    return decode(data).replace("\0", "")


@lru_cache(maxsize=64)
def _fetched(url: str, _period: int) -> str | None:
    try:
        reply = fetch(url, headers={"Accept": "text/css,*/*;q=0.1"}, seconds=SECONDS_A_SHEET)
    except StatusError as error:
        if error.status in (404, 410):
            return None
        raise
    return None if reply.media_type == "text/html" else css_text(reply.body)


@lru_cache(maxsize=64)
def _read(path: Path, _modified: int) -> str:
    return css_text(path.read_bytes())
