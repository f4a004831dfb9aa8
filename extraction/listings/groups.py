"""Where rows lie in a page's tree."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator

from extraction.listings.days import PERIOD
from extraction.page.document import Block, Document, Node, Span

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_NEVER_ROWS = ("td", "th", "dd", "tbody", "thead", "ul", "ol")
_OPENS_WITH_EDITION = re.compile(
    r"\W{0,3}(?:第 ?\d+ ?回|[A-Z](?>[\w&-]*?[A-Z])[\w&-]* ?(?:19|20)\d\d\b|\d+(?:st|nd|rd|th) [A-Z])"
)


def repeated(document: Document, dates: list[Span]) -> Iterator[list[Node]]:
    """Sets of like siblings, of which two or more hold a date or head one."""
    dated: dict[Node, None] = {}
    for date in dates:
        node: Node | None = document.block_at(date.start).node
        while node and node not in dated and not node.chrome:
            dated[node], node = None, node.parent
    # A list may be cut into short ones, by month or by year.
    items: dict[Node | None, list[Node]] = defaultdict(list)
    for node in dated:
        if node.tag == "li" and node.parent:
            items[node.parent.parent].append(node)
    yield from (nodes for nodes in items.values() if nodes[0].parent is not nodes[-1].parent)
    for parent in dict.fromkeys(node.parent for node in dated):
        kinds: dict[tuple[str, bool], dict[Node, None]] = defaultdict(dict)
        leads: dict[str, Node] = {}
        for child in parent.children if parent else ():
            if is_lead(document, child):
                leads[child.tag] = child
                if PERIOD.fullmatch(text := document.folded_of(child.span)) and not text.isdecimal():
                    del leads[child.tag]
            elif child in dated and child.tag not in _NEVER_ROWS:
                kinds[child.tag, False][child] = None
            for lead in leads.values() if child in dated else ():
                kinds[lead.tag, True][lead] = None
        yield from (list(nodes) for nodes in kinds.values() if len(nodes) > 1)


def runs_of_lines(document: Document, dates: list[Span]) -> Iterator[list[Node]]:
    """Rows that no element holds: each opens with a line that names an edition. Their nodes are outside the tree."""
    boxes: dict[Node | None, list[Node]] = defaultdict(list)
    starts = {date.start for date in dates}
    for block in document.blocks:
        if block.node.chrome or not (box := _box_of(block)):
            continue
        if block.start not in starts and _OPENS_WITH_EDITION.match(document.folded, block.start, block.end):
            boxes[box].append(Node(block.node.id, "br", {}, None, block.start, block.end))
        elif boxes[box] and boxes[box][-1].end >= document.blocks[block.index - 1].end:
            boxes[box][-1].end = block.end
    for rows in boxes.values():
        dated = [row for row in rows if bisect_left(dates, (row.start, 0)) < bisect_left(dates, (row.end, 0))]
        if len(dated) > 1:
            yield dated


def _box_of(block: Block) -> Node | None:
    """The element whose plain lines the block is one of."""
    if block.heading_level:
        return None
    return block.node.parent if block.node.tag == "p" else block.node


def is_lead(document: Document, node: Node) -> bool:
    """Whether it heads the siblings after it, as a heading, a term or a line in bold does."""
    if node.tag in (*_HEADINGS, "dt"):
        return True
    is_line = 0 < node.span.length < 150 and "\n" not in document.words_of(node.span)
    return is_line and node.tag in ("p", "div", "b", "strong") and document.is_bold(node.span)


def widened(nodes: list[Node]) -> list[Node]:
    """For each node, the largest element that holds no other of them; but no more than its list item or table row."""
    holders = Counter(each for node in nodes for each in node.lineage())
    rows = []
    for node in nodes:
        alone = [each for each in node.lineage() if holders[each] == 1] or [node]
        item = next((each for each in alone if each.tag in ("li", "tr", "dt", "article")), None)
        lone = next((each for each in alone if each.tag in (*_HEADINGS, "p", "div")), node)
        rows.append(item or (alone[-1] if len(nodes) > 1 else lone))
    return list(dict.fromkeys(rows))


def extents(document: Document, rows: list[Node], *, run_on: bool = False) -> list[Span]:
    """Each row's text. A lead's runs on over the siblings after it; with `run_on`, so does any single line's."""
    spans, members = {row: row.span for row in rows}, set(rows)
    for parent in {row.parent for row in rows if row.parent}:
        lead = None
        for child in parent.children:
            if child in members:
                is_line = run_on and child.tag not in ("li", "tr") and "\n" not in document.words_of(child.span)
                lead = child if is_line or is_lead(document, child) else None
            elif lead and child.tag in (*_HEADINGS, "dt") and (lead.tag not in _HEADINGS or child.tag <= lead.tag):
                lead = None
            elif lead and not child.chrome and child.end > child.start:
                spans[lead] = Span(lead.start, child.end)
    return [spans[row] for row in rows]


def holds(spans: list[Span], span: Span) -> bool:
    """Whether one of the spans, which are in order, overlaps this one."""
    index = bisect_right(spans, span.start, key=lambda each: each.end)
    return index < len(spans) and spans[index].overlaps(span)
