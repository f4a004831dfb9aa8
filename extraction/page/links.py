"""A page's links and frames, with the words that stand for each."""

import re
from typing import NamedTuple

from extraction.page.document import Document
from extraction.page.markup import Element, Markup, join_url

MAX_TEXT = 200


class Link(NamedTuple):
    url: str
    text: str
    element_id: int
    embedded: bool = False
    """A frame or a refresh: part of this page, as its reader sees it."""


def find_links(markup: Markup, document: Document) -> list[Link]:
    """Links in closed menus count too: a reader can open those."""
    links = []
    for element_id, element in enumerate(markup.elements):
        if element.tag in ("a", "area") and not element.get("href", "#").strip().startswith("#"):
            links.append(Link(join_url(markup.base_url, element.get("href", "")), _words(element), element_id))
        elif element.tag in ("frame", "iframe") and element.get("src"):
            links.append(
                Link(join_url(markup.base_url, element.get("src", "")), element.get("name", ""), element_id, True)
            )
        elif element.get("http-equiv", "").lower() == "refresh" and len(document.text) < 500:
            target = re.search(r"""(?i)url\s*=\s*['"]?([^'"]+)""", element.get("content", ""))
            links += [Link(join_url(markup.base_url, target[1]), "", element_id, True)] if target else []
    return [link for link in links if link.url.startswith(("http://", "https://", "file:"))]


def _words(anchor: Element) -> str:
    text = "".join(map(str, anchor.itertext())).strip()
    pictured = (image.get("alt", "") for image in anchor.iter("img", "area"))
    return " ".join((text or " ".join(pictured).strip() or anchor.get("title", "")).split())[:MAX_TEXT]
