"""Picking in a parsed page. It runs in worker processes too, so nothing here touches Django."""

from typing import Any, NamedTuple

from extraction.learn.wrapper import Wrapper, like_by_paper, node_with_text
from extraction.page.document import Document, Node
from extraction.page.markup import join_url
from portal.store.reader import RawPage


class Item(NamedTuple):
    text: str
    href: str | None


def item_of(document: Document, node: Node) -> Item:
    """Its link is the one around it, or else the first inside it."""
    anchor, inside = node.closest("a"), [node]
    while anchor is None and inside:
        anchor = next((each for each in inside if each.tag == "a" and "href" in each.attributes), None)
        inside = [child for each in inside for child in each.children]
    href = anchor.attributes.get("href") if anchor else None
    absolute = join_url(document.base_url, href) if href else None
    return Item(
        " ".join(document.words_of(node.span).split()), href if absolute and absolute.startswith("file:") else absolute
    )


def items_like(raw: RawPage, examples: list[str], counter_examples: list[str], by_paper: bool) -> list[Item] | str:
    """Or the text that no element has."""
    document = raw.document()
    nodes = {text: node_with_text(document, text) for text in (*examples, *counter_examples)}
    if missing := [text for text, node in nodes.items() if node is None]:
        return missing[0]
    wanted, unwanted = ([node for text in texts if (node := nodes[text])] for texts in (examples, counter_examples))
    picked = like_by_paper(document, wanted[0]) if by_paper else Wrapper(document).pick(wanted, unwanted)
    return [item_of(document, node) for node in picked]


def items_of_pattern(raw: RawPage, pattern: dict[str, Any]) -> list[Item]:
    document = raw.document()
    wrapper = Wrapper(document)
    wanted, unwanted = (
        [node for path in pattern[name] if (node := wrapper.find_saved(path))] for name in ("wanted", "unwanted")
    )
    return [item_of(document, node) for node in wrapper.pick(wanted, unwanted)]
