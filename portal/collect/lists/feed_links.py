"""The links of an RSS or Atom feed. Worker processes load it, so it uses no database."""

import io
import re

import feedparser
from feedparser.encodings import convert_to_utf8

from extraction.page.markup import join_url
from portal.core.codes import Problem
from portal.core.problems import ProblemError


def feed_links(body: bytes, url: str) -> list[str]:
    try:
        # Given bytes or text, it may take them for a file name or an address, and open it.
        parsed = feedparser.parse(io.BytesIO(_without_prolog(body)), sanitize_html=False, resolve_relative_uris=False)
    except MemoryError:
        raise
    # feedparser has no error of its own: a broken feed fails in a codec, a conversion or any lookup.
    except Exception as error:
        raise ProblemError(Problem.NOT_A_FEED) from error
    if not parsed.get("version"):
        raise ProblemError(Problem.NOT_A_FEED)
    return [join_url(url, entry["link"]) for entry in parsed.entries if entry.get("link")]


def _without_prolog(body: bytes) -> bytes:
    """The feed in UTF-8, from its first element on. Entities are declared before it, and could stand for gigabytes."""
    decoded: bytes = convert_to_utf8({}, body, {})
    first = re.search(rb"<\w", decoded)
    return decoded[first.start() :] if first else b""
