"""What a page's scripts would have shown, had they run. The reader and the viewer share this view."""

import re
from itertools import chain, islice
from typing import cast

from lxml import etree

from extraction.page.markup import Element

_PANEL = re.compile(r"(?:^|[\s_-])(?:tab-?pane|tab-?panel|tab-?content|collapse|accordion|toggle-content)(?:$|[\s_-])")
_MENU = re.compile(r"nav|menu")
_OVERLAY = re.compile(r"nav|menu|modal|pop|dialog|lightbox|overlay|hide")
_TEXTS = etree.XPath("descendant::text()", smart_strings=False)
_SHARE_OF_PAGE = 0.6


def names_of(element: Element) -> str:
    return f"{element.get('class', '')} {element.get('id', '')}".lower()


def text_length(element: Element) -> int:
    """The number of characters in an element, without code and without the spaces around each text."""
    code = sum(len((each.text or "").strip()) for each in element.iter("script", "style"))
    return sum(map(len, map(str.strip, cast("list[str]", _TEXTS(element))))) - code


def is_revealed(element: Element, page_length: int, jumps: set[str]) -> bool:
    """Whether a hidden element is content that waits for a script: a tab, a fold, or the page itself.

    `jumps` are the ids that the page's own links lead to.
    """
    names = names_of(element)
    if element.get("role") == "tabpanel" or (_PANEL.search(names) and not _MENU.search(names)):
        return not _has_lost_its_tab(element, jumps)
    length, before = text_length(element), element.getprevious()
    is_tab = element.get("id", "#") in jumps and before is not None and before.get("id", "#") in jumps
    if is_tab and not _OVERLAY.search(names):
        return True
    if before is not None and length > 80 and _is_toggle(before) and not _MENU.search(names + names_of(before)):
        return True
    return length > _SHARE_OF_PAGE * page_length > 0


def _has_lost_its_tab(panel: Element, jumps: set[str]) -> bool:
    """Whether links open the panels beside this one, and none opens it. Such a panel is left over from a copy."""
    if panel.get("id") is None or panel.get("id") in jumps:
        return False
    siblings = chain(islice(panel.itersiblings(preceding=True), 8), islice(panel.itersiblings(), 8))
    return sum(other.get("id") in jumps for other in siblings) >= 2


def _is_toggle(element: Element) -> bool:
    is_control = element.tag == "button" or element.get("onclick") or element.get("aria-expanded")
    return (
        bool(is_control or re.search("collaps|accordion|toggle", names_of(element))) and 3 < text_length(element) < 100
    )
