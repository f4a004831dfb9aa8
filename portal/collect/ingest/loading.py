"""Turns an address, a file or an upload into a page that has been read. Nothing is stored here."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from attrdict.models import Theme
from extraction.page.error_pages import ErrorPage
from extraction.page.formats import Format, RefusedError, format_of
from portal.collect.identity.profiles import Profile, page_profile
from portal.collect.ingest import rendering
from portal.collect.ingest.files import PAGE_SUFFIXES, SourceFile, first_name, media_type_of
from portal.collect.options import Upload
from portal.core import clock
from portal.core.addresses import clean_url, has_scheme, key_of_link, page_key, site_of
from portal.core.codes import Problem
from portal.core.problems import Message, ProblemError
from portal.fetch import browser, stylesheets
from portal.fetch.connection import UnreachableError
from portal.fetch.fetcher import MAX_BYTES, Reply, too_large
from portal.fetch.politeness import fetch_politely
from portal.jobs.parsers import Parsers, refusal
from portal.store import reader, rules
from portal.store.models import Page
from portal.store.reader import ParsedPage, RawPage
from portal.store.rules import Rules
from portal.store.snapshots import raw_of, stored_sheet

_ERROR_PAGES = {
    ErrorPage.BLOCKED: Problem.ROBOT_CHECK,
    ErrorPage.SIGN_IN: Problem.SIGN_IN_PAGE,
    ErrorPage.PARKED: Problem.PARKED,
    ErrorPage.GONE: Problem.SAYS_NOT_FOUND,
    ErrorPage.MAINTENANCE: Problem.MAINTENANCE,
    ErrorPage.NEEDS_SCRIPTS: Problem.NEEDS_SCRIPTS,
    ErrorPage.EMPTY: Problem.NO_TEXT,
}
MAX_REFRESHES = 3
_SAVED_FROM = re.compile(rb"<!-- saved from url=\(\d+\)(https?://[\w.-]+/[!-~]{0,500}) -->")


@dataclass(frozen=True)
class LoadedPage:
    """A source with everything needed to store it."""

    theme: Theme
    source: str
    key: str
    site: str
    raw: RawPage
    parsed: ParsedPage
    read_with: Rules
    asked_url: str = ""
    """The address that was asked for, or that an upload was given."""
    fetch_url: str = ""
    """The address to check from now on."""
    validators: dict[str, str] = field(default_factory=dict)
    saved_from: str = ""
    pasted: bool = False
    is_public: bool = False
    is_saved: bool = False
    """Someone saved it from its address, and nobody knows when."""
    stays_apart: bool = False
    """HTML files that someone collected side by side are one record each."""
    unrendered: Message | None = None
    """Why a page that seems to load more by script was read as it came."""
    at: datetime = field(default_factory=clock.now)

    @cached_property
    def profile(self) -> Profile:
        is_handed = not self.fetch_url and self.raw.format not in (Format.HTML, Format.SHEET)
        text = f"{self.parsed.findings.title}\n{self.parsed.text}" if is_handed else ""
        return page_profile(self.parsed.findings, self.read_with.dictionary, self.parsed.terms, text)

    @property
    def shown_name(self) -> str:
        return self.parsed.findings.name or self.parsed.findings.title or self.raw.url

    @property
    def sites(self) -> list[str]:
        return [self.site, *(site_of(url) for url in (self.asked_url, self.saved_from) if url)]


def load_address(theme: Theme, address: str, parsers: Parsers, *, pasted: bool) -> LoadedPage:
    return from_web(theme, address, fetch_source(address, parsers, pasted=pasted), parsers, pasted=pasted)


def fetch_source(source: str, parsers: Parsers, *, pasted: bool, headers: dict[str, str] | None = None) -> Reply:
    url = clean_url(source)
    try:
        return fetch_politely(url, parsers, pasted=pasted, headers=headers)
    except UnreachableError:
        if has_scheme(source):
            raise
    return fetch_politely(url.replace("https:", "http:", 1), parsers, pasted=pasted, headers=headers)


def raw_from_web(reply: Reply, parsers: Parsers, kept_sheets: dict[str, str] | None = None) -> RawPage:
    raw = RawPage(reply.body, reply.url, reply.encoding)
    return prepared(raw, reply.media_type, stylesheets.from_web(kept_sheets or {}), parsers)


def raw_from_file(file: SourceFile, parsers: Parsers) -> RawPage:
    raw = RawPage(read_file(Path(file.path)), Path(file.path).as_uri())
    sheets = stylesheets.from_folder(Path(file.folder), Path(file.site_folder))
    return prepared(raw, media_type_of(file.path), sheets, parsers)


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            body = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ProblemError(Problem.UNREADABLE_FILE, cause=error.strerror) from None
    if len(body) > MAX_BYTES:
        raise too_large()
    return body


def from_web(
    theme: Theme,
    source: str,
    reply: Reply,
    parsers: Parsers,
    *,
    pasted: bool,
    kept_sheets: dict[str, str] | None = None,
) -> LoadedPage:
    """A refresh tag is followed as a temporary redirect is."""
    first, seen = reply, {reply.url}
    while True:
        loaded = parse(theme, raw_from_web(reply, parsers, kept_sheets), site_of(reply.url), parsers)
        target = loaded.parsed.refresh and clean_url(loaded.parsed.refresh)
        if not target or target in seen or len(seen) > MAX_REFRESHES:
            break
        reply = fetch_politely(target, parsers, pasted=pasted, is_redirect=True)
        seen |= {target, reply.url}
    loaded = replace(loaded, validators=reply.validators if reply is first else {})
    if rendering.has_scripts(loaded.raw):
        loaded = with_scripts_run(theme, loaded, reply, parsers, rendering.rendered_page(theme, source, reply.url))
    _refuse_error_page(loaded)
    return replace(
        loaded,
        source=source.strip() if has_scheme(source) else first.lasting_url,
        asked_url=clean_url(source),
        fetch_url=first.lasting_url,
        pasted=pasted,
        is_public=loaded.raw.format not in (Format.MAIL, Format.SHEET),
    )


def with_scripts_run(
    theme: Theme, plain: LoadedPage, reply: Reply, parsers: Parsers, stored: Page | None = None
) -> LoadedPage:
    """The page as a browser shows it, if that tells more. A failure never costs the `stored` rendered copy."""
    error = error_of(plain)
    is_shell = error is Problem.NEEDS_SCRIPTS
    is_lacking = bool(stored) or rendering.lacks_leading_values(plain.parsed, plain.read_with.dictionary)
    if not is_shell and (error or not rendering.may_show_more(plain.raw, parsers, is_lacking=is_lacking)):
        return plain
    # The shell's "not modified" would say nothing of its data.
    plain = replace(plain, validators={})
    try:
        shown = browser.render(reply)
        sheets = stylesheets.from_web(raw_of(stored).sheets if stored else plain.raw.sheets)
        raw = stylesheets.with_sheets(RawPage(shown.body, shown.url, "utf-8"), sheets, parsers)
        rendered = parse(theme, raw, site_of(raw.url), parsers)
        _refuse_error_rendering(rendered, shown.missed)
    except ProblemError as problem:
        if is_shell or stored:
            raise
        return replace(plain, unrendered=problem.message)
    best = rendered if is_shell or rendering.tells_more(rendered.parsed, plain.parsed) else plain
    if stored and (shown.missed or best is plain) and rendering.loses_values(stored.found, best.parsed):
        raise ProblemError(Problem.RENDERING_FAILED, cause=shown.missed or "its scripts added nothing")
    return best


def from_file(theme: Theme, file: SourceFile, parsers: Parsers) -> LoadedPage:
    """A file is what its owner chose to save, so it is stored even when it looks like an error page."""
    loaded = parse(theme, raw_from_file(file, parsers), file.site, parsers)
    if not loaded.raw.body.strip():
        raise ProblemError(Problem.NO_TEXT)
    # A mail is itself under any name, while another file is edited in its place.
    keys = {Format.MAIL: _key_of_bytes(loaded.raw.body), Format.SHEET: page_key(Path(first_name(file.path)).as_uri())}
    loaded = _as_file(loaded, file.path, keys.get(loaded.raw.format, loaded.key))
    return replace(loaded, stays_apart=loaded.raw.format is Format.HTML)


def from_upload(theme: Theme, name: str, body: bytes, how: Upload, owner: int | None, parsers: Parsers) -> LoadedPage:
    """With the address that it was saved from, an upload stands for that page."""
    raw = RawPage(body, clean_url(how.url) if how.url else _saved_from(body))
    if _format(body, media_type_of(name)) is Format.HTML:
        # A made-up address, under which no relative one can name a file of this machine.
        raw = replace(raw, url=raw.url or _own_address(body))
    raw = prepared(raw, media_type_of(name), _uploaded(how.styles or {}), parsers)
    loaded = parse(theme, raw, site_of(raw.url) if raw.url else _key_of_bytes(body), parsers)
    _refuse_error_page(loaded)
    # A sheet is edited and sent again under its name.
    key = page_key(f"sheet {owner} {first_name(name)}") if raw.format is Format.SHEET else _key_of_bytes(body)
    file = _as_file(loaded, name, key)
    is_public = file.is_public and not how.is_live
    return replace(loaded, asked_url=raw.url, is_public=is_public, is_saved=not how.is_live) if how.url else file


def parse(theme: Theme, raw: RawPage, site: str, parsers: Parsers) -> LoadedPage:
    known = rules.published(theme)
    parsed = parsers.run(reader.parse, raw, known.packed, site)
    return LoadedPage(
        theme, raw.url, page_key(raw.url), site, replace(raw, body=parsed.body or raw.body), parsed, known
    )


def error_of(loaded: LoadedPage) -> Problem | None:
    """A parked page has a price and a notice has a date, so only a deadline outweighs the signs of an error page."""
    deadlines = loaded.read_with.dictionary.deadline_keys
    has_deadline = any(each.value and each.attribute in deadlines for each in loaded.parsed.findings.fields)
    return _ERROR_PAGES[loaded.parsed.error_page] if loaded.parsed.error_page and not has_deadline else None


def _refuse_error_page(loaded: LoadedPage) -> None:
    if problem := error_of(loaded):
        raise ProblemError(problem)


def _refuse_error_rendering(rendered: LoadedPage, missed: str) -> None:
    """A script may say "not found" only because its data did not come."""
    problem = error_of(rendered)
    if problem and missed:
        raise ProblemError(Problem.RENDERING_FAILED, cause=missed)
    if problem in (Problem.NEEDS_SCRIPTS, Problem.NO_TEXT):
        raise ProblemError(Problem.EMPTY_WHEN_RENDERED)
    _refuse_error_page(rendered)


def _uploaded(styles: dict[str, str]) -> stylesheets.Loader:
    """`styles` has each stored sheet's digest, by its file's name."""
    digest_at = stylesheets.from_upload(styles)
    return lambda url: (digest := digest_at(url)) and stored_sheet(digest)


def _as_file(loaded: LoadedPage, name: str, key: str) -> LoadedPage:
    """Authors copy pages with "saved from" still in them, so that is only a hint, and replaces no stored page."""
    is_public = loaded.raw.format is Format.HTML and name.lower().endswith(PAGE_SUFFIXES)
    return replace(loaded, source=name, key=key, saved_from=_saved_from(loaded.raw.body), is_public=is_public)


def _own_address(body: bytes) -> str:
    return f"https://upload.invalid/{hashlib.sha256(body).hexdigest()[:24]}/"


def _key_of_bytes(body: bytes) -> str:
    return page_key(_own_address(body))


def _saved_from(body: bytes) -> str:
    match = _SAVED_FROM.search(body[:2000])
    return clean_url(match[1].decode()) if match and key_of_link(match[1].decode()) else ""


def prepared(raw: RawPage, media_type: str, load_sheet: stylesheets.Loader, parsers: Parsers) -> RawPage:
    """With its format, and a page with its stylesheets."""
    form = _format(raw.body, media_type)
    return stylesheets.with_sheets(raw, load_sheet, parsers) if form is Format.HTML else replace(raw, format=form)


def _format(body: bytes, media_type: str) -> Format:
    try:
        return format_of(body, media_type)
    except RefusedError as error:
        raise refusal(error) from None
