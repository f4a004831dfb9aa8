"""Lists of addresses: text and CSV, RSS and Atom, and the YAML of ccf-deadlines."""

import io
import re
from urllib.parse import urlsplit

import feedparser

from attrdict.spreadsheets import read_rows
from extraction.page.markup import decode, join_url
from portal.collect import ccf, loading
from portal.collect.picked_lists import picked_links
from portal.core import clock
from portal.core.addresses import key_of_link, looks_like_url, split_pasted
from portal.core.codes import Note, Problem
from portal.core.problems import Message, ProblemError
from portal.jobs.models import Task
from portal.jobs.work import Commit, Work
from portal.store.models import Feed

MAX_ADDRESSES = 100_000
LIST_SUFFIXES = (".txt", ".csv", ".tsv", ".yml", ".yaml", ".xml", ".rss", ".atom", ".rdf")
_FEED = re.compile(r"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE (?:rss|feed)[^>]*>\s*)*+<(?:rss|feed|rdf:RDF)\b", re.S)
_SEEN_KEPT = 5000


def is_list(body: bytes, url: str) -> bool:
    """Whether a pasted address is a list. A .txt may be a call in plain text, so it counts only when imported."""
    return bool(_FEED.match(decode(body[:2000]))) or urlsplit(url).path.lower().endswith((".yml", ".yaml", ".csv"))


def import_step(work: Work) -> Commit:
    task = work.task
    if not task.options.get("is_url"):
        return list_commit(work, bytes(task.body), "")
    reply = loading.fetch_source(task.source, pasted=True)
    return list_commit(work, reply.body, reply.url)


def list_commit(work: Work, body: bytes, url: str) -> Commit:
    """`url` is empty for a file, which cannot be checked again."""
    if body.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ProblemError(Problem.EXCEL_FILE)
    text = decode(body)
    if _FEED.match(text):
        links = _feed_links(body, url)
        return lambda: queue_links(
            work, links, Feed.objects.get_or_create(theme=work.theme, url=url, pattern=None)[0] if url else None
        )
    if ccf.is_ccf(text):
        return ccf.import_commit(work, text)
    addresses = addresses_in(text)
    if not addresses:
        raise ProblemError(Problem.NO_ADDRESSES)
    if len(addresses) > MAX_ADDRESSES:
        raise ProblemError(Problem.TOO_MANY_ADDRESSES)
    return lambda: work.add(*(Task(step="url", source=address, options={"listed": True}) for address in addresses))


def addresses_in(text: str) -> list[str]:
    """Every cell that is an address, whatever the separator. Titles, headers and comments hold none."""
    lines = [line for line in text.replace("\0", "").splitlines() if not line.lstrip().startswith("#")]
    # A comma inside an address parts nothing in a list of one column.
    delimiter = max("\t;|,", key=lambda mark: sum(mark in line for line in lines))
    is_table = sum(delimiter in line for line in lines) > 0.5 * len(list(filter(str.strip, lines)))
    cells = [
        cell
        for line in lines
        if len(line) < 100_000
        for _, row in read_rows(line, delimiter if is_table else "\t")
        for cell in row
    ]
    found = [address for cell in cells for address in split_pasted(cell) if looks_like_url(address)]
    # Beside full addresses, "Node.js" in another column is a name.
    full = [address for address in found if re.match(r"(?i)https?://|www\.", address) or "/" in address]
    return list(dict.fromkeys(full if is_table and full else found))


def check_feed(work: Work) -> Commit | None:
    feed = Feed.objects.filter(pk=work.task.options["feed"]).first()
    if feed is None:
        return None
    reply = loading.fetch_source(feed.url, pasted=True)
    if feed.pattern:
        links = work.parsers.run(picked_links, loading.raw_from_web(reply, work.parsers), feed.pattern)
    else:
        links = _feed_links(reply.body, reply.url)
    return lambda: queue_links(work, links, feed)


def queue_links(work: Work, links: list[str], feed: Feed | None) -> None:
    """A feed's link is collected once, even if it then fails or is removed."""
    seen = set(feed.seen) if feed else set()
    new = {key: link for link in links if (key := key_of_link(link)) and key not in seen}
    work.add(*(Task(step="url", source=link, options={"listed": bool(feed and feed.pattern)}) for link in new.values()))
    work.task.note = Message.of(Note.NEW_ADDRESSES, count=len(new))
    if feed:
        feed.seen, feed.checked_at = [*feed.seen, *new][-max(_SEEN_KEPT, len(links)) :], clock.now()
        feed.save()


def _feed_links(body: bytes, url: str) -> list[str]:
    # Given bytes or text, feedparser may take them for a file name or an address, and open it.
    parsed = feedparser.parse(io.BytesIO(body), sanitize_html=False, resolve_relative_uris=False)
    if not parsed.get("version"):
        raise ProblemError(Problem.NOT_A_FEED)
    return [join_url(url, entry["link"]) for entry in parsed.entries if entry.get("link")]
