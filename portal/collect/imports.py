"""Lists of addresses, feeds and catalogues, each recognised by its content."""

from extraction.page.formats import Format, RefusedError, format_of, is_workbook
from extraction.page.markup import decode
from portal.collect.catalogues.importing import import_commit
from portal.collect.catalogues.reading import is_catalogue
from portal.collect.intake.address_lists import find_addresses, is_address_list
from portal.collect.intake.sources import MAX_REPORTED_ROWS, skipped_rows
from portal.collect.lists import feeds
from portal.collect.options import Address, Upload
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.jobs.parsers import refusal
from portal.jobs.work import Commit, Work
from portal.store import reader, rules
from portal.store.reader import RawPage

MAX_ADDRESSES = 100_000


def list_commit_if_list(work: Work, body: bytes, media_type: str, url: str = "") -> Commit | None:
    if body.startswith(b"PK") and is_catalogue(body):
        return import_commit(work, body)
    form = _format_of(body, media_type)
    if feeds.is_feed(body) or form is Format.SHEET:
        return list_commit(work, body, media_type, url)
    if form not in (Format.TEXT, Format.HTML, None) or decode(body[:2000]).lstrip().startswith("<"):
        return None
    text = decode(body)
    is_list = is_catalogue(body) or (work.parsers.run(is_address_list, text) and not Upload.of(work.task).is_pasted)
    return list_commit(work, body, media_type, url) if is_list else None


def list_commit(work: Work, body: bytes, media_type: str, url: str = "") -> Commit | None:
    """None for a sheet whose rows are calls."""
    if feeds.is_feed(body):
        return feeds.feed_commit(work, body, url)
    if is_catalogue(body):
        return import_commit(work, body)
    text = decode(body)
    if _format_of(body, media_type) is Format.SHEET:
        try:
            raw = RawPage(body, url, format=Format.SHEET)
            lines = work.parsers.run(reader.addresses_in_sheet, raw, rules.published(work.theme).packed)
        except ProblemError:
            # A list of addresses may be far longer than a sheet of calls.
            if is_workbook(body) or not work.parsers.run(is_address_list, text):
                raise
            lines = text
        if lines is None:
            return None
        text = lines if is_workbook(body) else text
    found, skipped = work.parsers.run(find_addresses, text)
    if not found or len(skipped) > MAX_REPORTED_ROWS:
        raise ProblemError(Problem.TOO_MANY_BAD_ROWS if found else Problem.NO_ADDRESSES)
    if len(found) > MAX_ADDRESSES:
        raise ProblemError(Problem.TOO_MANY_ADDRESSES)
    return lambda: work.add(*map(Address(listed=True).task, found), *skipped_rows(skipped))


def _format_of(body: bytes, media_type: str) -> Format | None:
    """None for a type that no page has, such as YAML's. Other files are refused by name when they are loaded."""
    try:
        return format_of(body, media_type)
    except RefusedError as error:
        if is_workbook(body):
            raise refusal(error) from None
        return None
