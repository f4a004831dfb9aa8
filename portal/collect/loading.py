"""Turns an address, a file or an upload into a page that has been read. Nothing is stored here."""

import hashlib
import html
import re
from pathlib import Path

from attrdict.models import Theme
from extraction.page.error_pages import ErrorPage
from extraction.page.markup import decode
from portal.collect.files import SourceFile
from portal.collect.storing import LoadedPage
from portal.core.addresses import clean_url, has_scheme, page_key, site_of
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.fetch import stylesheets
from portal.fetch.fetcher import MAX_BYTES, Reply, UnreachableError, too_large
from portal.fetch.politeness import fetch_politely
from portal.jobs.parsers import Parsers
from portal.store import reader, rules
from portal.store.reader import RawPage

_ERROR_PAGES = {
    ErrorPage.BLOCKED: Problem.ROBOT_CHECK,
    ErrorPage.PARKED: Problem.PARKED,
    ErrorPage.GONE: Problem.SAYS_NOT_FOUND,
    ErrorPage.NEEDS_SCRIPTS: Problem.NEEDS_SCRIPTS,
    ErrorPage.EMPTY: Problem.NO_TEXT,
}
_NOT_PAGES = (b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"bplist")
_SAVED_FROM = re.compile(rb"<!-- saved from url=\(\d+\)(https?://[\w.-]+/[!-~]{0,500}) -->")


def fetch_source(source: str, *, pasted: bool, headers: dict[str, str] | None = None) -> Reply:
    url = clean_url(source)
    try:
        return fetch_politely(url, pasted=pasted, headers=headers)
    except UnreachableError:
        if has_scheme(source):
            raise
    return fetch_politely(url.replace("https:", "http:", 1), pasted=pasted, headers=headers)


def raw_from_web(reply: Reply, parsers: Parsers, kept_sheets: dict[str, str] | None = None) -> RawPage:
    _refuse_other_formats(reply.body, reply.media_type)
    raw = RawPage(reply.body, reply.url, reply.encoding)
    if reply.media_type == "text/plain" and b"<html" not in reply.body[:1000].lower():
        raw = RawPage(f"<pre>{html.escape(decode(reply.body))}</pre>".encode(), reply.url, "utf-8")
    return stylesheets.with_sheets(raw, stylesheets.from_web(kept_sheets or {}), parsers)


def raw_from_file(file: SourceFile, parsers: Parsers) -> RawPage:
    body = read_file(Path(file.path))
    _refuse_other_formats(body)
    return stylesheets.with_sheets(
        RawPage(body, Path(file.path).as_uri()),
        stylesheets.from_folder(Path(file.folder), Path(file.site_folder)),
        parsers,
    )


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            body = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ProblemError(Problem.UNREADABLE_FILE, cause=error.strerror) from None
    if len(body) > MAX_BYTES and not body.startswith(b"%PDF-"):
        raise too_large()
    return body


def from_web(
    theme: Theme, source: str, reply: Reply, parsers: Parsers, kept_sheets: dict[str, str] | None = None
) -> LoadedPage:
    raw = raw_from_web(reply, parsers, kept_sheets)
    loaded = _read(
        theme,
        source.strip() if has_scheme(source) else reply.url,
        page_key(reply.url),
        site_of(reply.url),
        raw,
        parsers,
    )
    loaded.fetch_url, loaded.validators = reply.url, reply.validators
    return loaded


def from_file(theme: Theme, file: SourceFile, parsers: Parsers) -> LoadedPage:
    """A file is what its owner chose to save, so it is stored even when it looks like an error page."""
    return _read(
        theme,
        file.path,
        page_key(Path(file.path).as_uri()),
        file.site,
        raw_from_file(file, parsers),
        parsers,
        strict=False,
    )


def from_upload(theme: Theme, name: str, body: bytes, url: str, styles: dict[str, str], parsers: Parsers) -> LoadedPage:
    """With the address that it was saved from, an upload stands for that page."""
    _refuse_other_formats(body)
    # A made-up address, under which no relative one can name a file of this machine.
    own = f"https://upload.invalid/{hashlib.sha256(body).hexdigest()[:24]}/"
    # Authors copy pages with this comment still in them, so it gives links a base but never replaces a stored page.
    saved_from = _SAVED_FROM.search(body[:2000])
    base = clean_url(url or (saved_from[1].decode() if saved_from else own))
    raw = stylesheets.with_sheets(RawPage(body, base), stylesheets.from_upload(styles), parsers)
    return _read(theme, base if url else name, page_key(base if url else own), site_of(base), raw, parsers)


def _read(
    theme: Theme, source: str, key: str, site: str, raw: RawPage, parsers: Parsers, *, strict: bool = True
) -> LoadedPage:
    known = rules.published(theme)
    parsed = parsers.run(reader.parse, raw, known.packed, site)
    has_values = any(field.value for field in parsed.findings.fields)
    if parsed.error_page and not has_values and (strict or not raw.body.strip()):
        raise ProblemError(_ERROR_PAGES[parsed.error_page])
    return LoadedPage(source, key, site, raw, parsed, known)


def _refuse_other_formats(body: bytes, media_type: str = "text/html") -> None:
    if body.lstrip().startswith(b"%PDF-") or media_type == "application/pdf":
        raise ProblemError(Problem.PDF)
    if re.match(rb"(?i)(?:From: <Saved by|MIME-Version:)", body):
        raise ProblemError(Problem.MHTML)
    if body.startswith(_NOT_PAGES) or not re.search("^text/|html|xml|octet-stream", media_type):
        raise ProblemError(Problem.NOT_A_PAGE)
