"""The links of an RSS or Atom feed. Worker processes load it, so it uses no database."""

import io
import re

from extraction.page.markup import join_url
from portal.core.codes import Problem
from portal.core.problems import ProblemError


def feed_links(body: bytes, url: str) -> list[str]:
    import feedparser  # noqa: PLC0415 (slow to load)

    # feedparser expands entities, so a small feed could stand for gigabytes. No link needs one.
    body = re.sub(rb"<!ENTITY[^>]*+>", b"", body)
    # Given bytes or text, it may take them for a file name or an address, and open it.
    parsed = feedparser.parse(io.BytesIO(body), sanitize_html=False, resolve_relative_uris=False)
    if not parsed.get("version"):
        raise ProblemError(Problem.NOT_A_FEED)
    return [join_url(url, entry["link"]) for entry in parsed.entries if entry.get("link")]
