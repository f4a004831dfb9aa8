"""Picking in a parsed page. It runs in worker processes too, so nothing here touches the database."""

from typing import Any, NamedTuple

from extraction.learn.wrapper import Wrapper, like_by_paper, node_with_text, rows_of
from extraction.page.document import Document, Node
from extraction.page.markup import join_url
from portal.core.addresses import key_of_link
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.store.reader import RawPage

Clicks = tuple[list[int], list[int]]
"""One column's wanted and unwanted element ids."""


class Item(NamedTuple):
    text: str
    href: str | None


class Pick(NamedTuple):
    columns: list[list[int]]
    """Each column's element ids."""
    rows: list[list[list[Item]]]
    patterns: list[dict[str, Any]]
    """What finds each column again in a later copy of the page."""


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


def web_links(items: list[Item]) -> list[str]:
    hrefs = (
        item.href
        for item in items
        if item.href and item.href.startswith(("http://", "https://")) and "//upload.invalid/" not in item.href
    )
    return list({key: href for href in hrefs if (key := key_of_link(href))}.values())


def picked_links(raw: RawPage, pattern: dict[str, Any]) -> list[str]:
    if not (links := web_links(items_of_pattern(raw, pattern))):
        raise ProblemError(Problem.LIST_GONE)
    return links


def pick_columns(raw: RawPage, picks: list[Clicks]) -> Pick:
    document = raw.document()
    wrapper, nodes = Wrapper(document), {node.id: node for node in document.nodes}
    clicks = [[[nodes[number] for number in ids if number in nodes] for ids in column] for column in picks]
    columns = [wrapper.pick(wanted, unwanted) for wanted, unwanted in clicks]
    return Pick(
        columns=[[node.id for node in column] for column in columns],
        rows=[[[item_of(document, node) for node in cell] for cell in row] for row in rows_of(columns)],
        patterns=[
            {"wanted": list(map(wrapper.save, wanted)), "unwanted": list(map(wrapper.save, unwanted))}
            for wanted, unwanted in clicks
        ],
    )
