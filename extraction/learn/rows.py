"""Joins picked columns into rows. Items share a row only if the page puts them in one record."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence

from extraction.page.document import Node

Row = list[list[Node]]
"""Its items, column by column."""


def rows_of(columns: list[list[Node]]) -> list[Row]:
    """Returns the rows in page order. The column with most records makes them; an item in none gets its own."""
    rows: dict[Node, Row] = {}
    for number in sorted(range(len(columns)), key=lambda number: -_count_records(columns[number])):
        partners = _partners(columns[number], sorted(rows, key=lambda node: node.id))
        for item in columns[number]:
            rows.setdefault(partners.get(item, item), [[] for _ in columns])[number].append(item)
    return [rows[node] for node in sorted(rows, key=lambda node: node.id)]


def dropped_parts(column: Sequence[Node], unwanted: Sequence[Node]) -> set[Node]:
    """For each unwanted element, the largest part of the page around it in which nothing is picked."""
    holders = {each for item in column for each in item.lineage()}
    return {each for node in unwanted for each in node.lineage() if each not in holders and each.parent in holders}


def _count_records(items: list[Node]) -> int:
    parents = len({item.parent for item in items})
    return parents if parents > 1 else len(items)


def _partners(items: list[Node], anchors: list[Node]) -> dict[Node, Node]:
    """The anchor in whose record each item lies."""
    held: dict[Node, list[Node]] = defaultdict(list)
    for anchor in anchors:
        for each in anchor.lineage():
            held[each].append(anchor)
    if not held:
        return {}
    around = {item: next(each for each in item.lineage() if each in held) for item in items}
    enclosed = {item: held[around[item]][0] for item in items if len(held[around[item]]) == 1}
    enclosed = {item: anchor for item, anchor in enclosed.items() if not _in_two_tables(item, anchor)}
    if 2 * len(enclosed) < min(len(items), len(anchors)):
        return _by_order(around, held) | enclosed
    # A list of one item holds no other for a long way up, so only the nearest items are its own.
    nearest: dict[Node, int] = {}
    for item, anchor in enclosed.items():
        nearest[anchor] = max(nearest.get(anchor, 0), around[item].id)
    return {item: anchor for item, anchor in enclosed.items() if around[item].id == nearest[anchor]}


def _by_order(around: dict[Node, Node], held: dict[Node, list[Node]]) -> dict[Node, Node]:
    """Returns the anchor beside each item, for where no element is around a record, as in a definition list."""
    holders = Counter(each for item in around for each in item.lineage())
    leads: dict[Node, bool] = {}
    partners = {}
    for item, parent in around.items():
        anchors = held[parent]
        leads.setdefault(parent, item.id < anchors[0].id)
        number = bisect_left(anchors, item.id, key=lambda node: node.id) - (not leads[parent])
        if item is parent or not 0 <= number < len(anchors):
            continue
        ours, theirs = (
            next((each for each in node.lineage() if each.parent is parent), node) for node in (item, anchors[number])
        )
        are_two_lists = holders[ours] > 1 and len(held[theirs]) > 1
        if not are_two_lists and not _in_two_tables(item, anchors[number]):
            partners[item] = anchors[number]
    return partners


def _in_two_tables(first: Node, second: Node) -> bool:
    ours, theirs = first.closest("table"), second.closest("table")
    if ours is None or theirs is None:
        return False
    return ours not in second.lineage() and theirs not in first.lineage()
