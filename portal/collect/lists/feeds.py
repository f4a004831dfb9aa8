"""Sources that are checked again for new links: RSS and Atom feeds, and lists that were picked on a page."""

import re

from attrdict.models import Theme
from extraction.page.markup import decode
from portal.collect.identity.finding import page_at
from portal.collect.ingest import loading
from portal.collect.lists.feed_links import feed_links
from portal.collect.lists.picked_lists import picked_links
from portal.collect.options import Address
from portal.core import clock
from portal.core.addresses import key_of_link
from portal.core.codes import Note, Problem
from portal.core.problems import Message
from portal.jobs.models import Task
from portal.jobs.work import Commit, Work
from portal.store.models import Feed

# A link that fails for any other cause is tried again at the next check.
LASTING_PROBLEMS = (
    Problem.SCAN,
    Problem.LOCKED_FILE,
    Problem.OLD_WORD,
    Problem.OUTLOOK,
    Problem.DOCUMENT_TOO_LONG,
    Problem.NOT_A_PAGE,
    Problem.MHTML,
    Problem.ROBOTS_FORBID,
    Problem.TOO_LARGE,
)
_FEED = re.compile(r"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE (?:rss|feed)[^>]*>\s*)*+<(?:rss|feed|rdf:RDF)\b", re.S)


def is_feed(body: bytes) -> bool:
    return bool(_FEED.match(decode(body[:2000])))


def feed_commit(work: Work, body: bytes, url: str) -> Commit:
    """`url` is empty for a file, which cannot be checked again."""
    links = work.parsers.run(feed_links, body, url)

    def commit() -> None:
        _queue_links(work, links, source_at(work.theme, url) if url else None)

    return commit


def source_at(theme: Theme, url: str) -> Feed:
    """The feed at that address, however it is spelled; made if it is new."""
    feeds = theme.feeds.filter(pattern__isnull=True)
    known = next((feed for feed in feeds if key_of_link(feed.url) == key_of_link(url)), None)
    return known or Feed.objects.create(theme=theme, url=url)


def check_feed(work: Work) -> Commit | None:
    feed = Feed.objects.filter(pk=Address.of(work.task).feed or 0).first()
    if feed is None:
        return None
    reply = loading.fetch_source(feed.url, work.parsers, pasted=True)
    if feed.pattern:
        loaded = loading.from_web(work.theme, feed.url, reply, work.parsers, pasted=True)
        links = work.parsers.run(picked_links, loaded.raw, feed.pattern)
    else:
        links = work.parsers.run(feed_links, reply.body, reply.url)

    def commit() -> None:
        if current := Feed.objects.filter(pk=feed.pk).first():
            _queue_links(work, links, current)

    return commit


def mark_seen(task: Task) -> None:
    """The task's link needs no other try. Call it under the theme's lock."""
    if (pk := Address.of(task).feed) and (feed := Feed.objects.filter(pk=pk).first()):
        feed.seen = sorted({*feed.seen, key_of_link(task.source)})
        feed.save(update_fields=["seen"])


def _queue_links(work: Work, links: list[str], feed: Feed | None) -> None:
    by_key = {key: link for link in links if (key := key_of_link(link))}
    seen = by_key.keys() & (feed.seen if feed else ())
    new = [link for key, link in by_key.items() if key not in seen and not page_at(work.theme, link)]
    work.add(*map((Address(feed=feed.pk, listed=bool(feed.pattern)) if feed else Address()).task, new))
    work.task.note = Message.of(Note.NEW_ADDRESSES, count=len(new))
    if feed:
        feed.seen, feed.checked_at = sorted(seen), clock.now()
        feed.save()
