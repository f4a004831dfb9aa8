"""A page's links and frames, with the words that stand for each."""

import re
from typing import NamedTuple

from extraction.page.markup import Element, Markup, join_url

MAX_TEXT = 200
# A longer wait is a session's time-out, not a move.
_LONGEST_REFRESH_SECONDS = 60
_REFRESH = re.compile(r"""(?i)\s*(\d{0,6})[\d.]*+\s*+[;,]?\s*+(?:url\s*+=\s*+)?['"]?([^'"]*)""")
_ROUTE = re.compile(r"#!?/+[^/?#][^#]*")


class Link(NamedTuple):
    url: str
    text: str
    element_id: int
    embedded: bool = False
    """A frame: part of this page, as its reader sees it."""


def find_links(markup: Markup) -> list[Link]:
    """The links that leave the page, and its frames. Those in closed menus count too: a reader can open them."""
    links = []
    for element_id, element in enumerate(markup.elements):
        if element.tag in ("a", "area") and _leaves_page(element.get("href", "#").strip()):
            links.append(Link(join_url(markup.base_url, element.get("href", "")), _words(element), element_id))
        elif element.tag in ("frame", "iframe") and element.get("src"):
            url = join_url(markup.base_url, element.get("src", ""))
            links.append(Link(url, element.get("name", ""), element_id, embedded=True))
    return [link for link in links if link.url.startswith(("http://", "https://", "file:"))]


def route_of(url: str) -> str:
    """The fragment if it names a page of a site that scripts build, as "#/cfp" does. "#dates" and "#/" name none."""
    match = _ROUTE.match(url, max(url.find("#"), 0))
    return match[0] if match else ""


def refresh_target(content: str, base_url: str) -> str:
    """Where a Refresh header or tag such as "0; url=new/" leads, or nothing."""
    match = _REFRESH.match(content)
    if not match or not match[2].strip() or int(match[1] or 0) > _LONGEST_REFRESH_SECONDS:
        return ""
    target = join_url(base_url, match[2]).partition("#")[0]
    return target if target.startswith(("http://", "https://")) and target != base_url else ""


def find_refresh(markup: Markup) -> str:
    tags = (tag for tag in markup.root.iter("meta") if tag.get("http-equiv", "").lower() == "refresh")
    return next((refresh_target(tag.get("content", ""), markup.base_url) for tag in tags), "")


def _leaves_page(href: str) -> bool:
    return not href.startswith("#") or bool(route_of(href))


def _words(anchor: Element) -> str:
    text = "".join(map(str, anchor.itertext())).strip()
    pictured = (image.get("alt", "") for image in anchor.iter("img", "area"))
    return " ".join((text or " ".join(pictured).strip() or anchor.get("title", "")).split())[:MAX_TEXT]
