"""Picking in a parsed page. It runs in worker processes too, so nothing here touches the database."""

from typing import NamedTuple

from extraction.labels.reading import Reading
from extraction.learn.rows import dropped_parts, rows_of
from extraction.learn.saved_picks import Pattern, SavedPicks
from extraction.learn.wrapper import Wrapper, like_by_paper, node_with_text
from extraction.listings.finding import rows_at, rows_named
from extraction.listings.rows import Row
from extraction.page.document import Document, Node
from extraction.page.markup import join_url
from portal.core.addresses import key_of_link
from portal.core.codes import Problem
from portal.core.problems import ProblemError
from portal.store.reader import RawPage, unpack_rules

Clicks = tuple[list[int], list[int]]
"""One column's wanted and unwanted element ids."""


class Item(NamedTuple):
    text: str
    href: str | None


class Pick(NamedTuple):
    columns: list[list[int]]
    """Each column's element ids."""
    rows: list[list[list[Item]]]


class Source(NamedTuple):
    pattern: Pattern
    """What finds a column again in a later copy of the page."""
    replaces: list[int]
    """The saved sources that are picks of the same list."""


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


def web_links(items: list[Item]) -> list[str]:
    hrefs = (
        item.href
        for item in items
        if item.href and item.href.startswith(("http://", "https://")) and "//upload.invalid/" not in item.href
    )
    return list({key: href for href in hrefs if (key := key_of_link(href))}.values())


def picked_links(raw: RawPage, pattern: Pattern) -> list[str]:
    document = raw.document()
    if not (links := _links_of(document, SavedPicks(Wrapper(document)).find(pattern))):
        raise ProblemError(Problem.LIST_GONE)
    return links


def picked_rows(raw: RawPage, packed_rules: str, pattern: Pattern) -> list[Row]:
    document = raw.document()
    return rows_at(Reading(document), unpack_rules(packed_rules)[0], SavedPicks(Wrapper(document)).find(pattern))


def remaining_rows(raw: RawPage, packed_rules: str, names: set[str]) -> list[Row]:
    return rows_named(Reading(raw.document()), unpack_rules(packed_rules)[0], names)


def pick_columns(raw: RawPage, picks: list[Clicks]) -> Pick:
    document = raw.document()
    wrapper = Wrapper(document)
    columns = [wrapper.pick(*clicks) for clicks in _clicked(wrapper, picks)]
    return Pick(
        columns=[[node.id for node in column] for column in columns],
        rows=[[[item_of(document, node) for node in cell] for cell in row] for row in rows_of(columns)],
    )


def source_of(raw: RawPage, picks: list[Clicks], column: int, saved: dict[int, Pattern]) -> Source:
    """`saved` holds the patterns of the page's sources. Other clicks may mean the same list, so links are compared."""
    document = raw.document()
    wrapper = Wrapper(document)
    clicks, finder = _clicked(wrapper, picks)[column], SavedPicks(wrapper)
    links = set(_links_of(document, wrapper.pick(*clicks)))
    found = {key: set(_links_of(document, finder.find(pattern))) for key, pattern in saved.items()}
    same = [key for key, theirs in found.items() if 2 * len(links & theirs) > min(len(links), len(theirs))]
    return Source(finder.save(*clicks), same)


def _clicked(wrapper: Wrapper, picks: list[Clicks]) -> list[tuple[list[Node], list[Node]]]:
    """Each column's wanted and unwanted elements. A part of the page that one column drops, later ones drop too."""
    nodes = {node.id: node for node in wrapper.shapes.document.nodes}
    clicks = []
    dropped: set[Node] = set()
    for column in picks:
        wanted, unwanted = ([nodes[number] for number in ids if number in nodes] for ids in column)
        if parts := dropped.difference(*(node.lineage() for node in wanted)):
            inside = {part: item for item in wrapper.pick(wanted) for part in parts.intersection(item.lineage())}
            unwanted += inside.values()
        if unwanted:
            dropped |= dropped_parts(wrapper.pick(wanted, unwanted), unwanted)
        clicks.append((wanted, unwanted))
    return clicks


def _links_of(document: Document, nodes: list[Node]) -> list[str]:
    return web_links([item_of(document, node) for node in nodes])
