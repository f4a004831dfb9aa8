"""Words that open a line or a row with little to mark them out. Only a known name makes them a label."""

import re
from collections.abc import Iterator

from extraction.labels.outline import Form, Label, Outline
from extraction.page.document import Block, Document, Span
from extraction.page.phrases import stripped

# "会場 金沢大学", "Venue - Graz", "(会場)金沢大学", "◆会場◆ 金沢大学"
_OPENING = re.compile(
    r"[\W\d]{0,4}+(?:(?P<japanese>[\u3041-\u9fff]{2,8}+)(?:[ …‥/|;=)〕■◆●★☆◇]|\.\.)"
    r"|(?P<latin>[A-Z][a-z]++(?: [A-Za-z]++)?) (?:[|/·•»>]|-+) )\W*+(?=\w)"
)
_LONGEST_NAME = 20


def unmarked_labels(outline: Outline) -> Iterator[Label]:
    document = outline.document
    marked = {document.block_at(label.span.start) for label in outline.labels if not label.rank}
    for block in document.blocks:
        is_open = block not in marked and not block.node.chrome and block.end - block.start < 200
        found = (_on_line(document, block) or _before_next(outline, block)) if is_open else None
        if found and not document.is_linked(found[0]):
            yield Label(*found, Form.UNMARKED)


def _on_line(document: Document, block: Block) -> tuple[Span, Span] | None:
    if match := _OPENING.match(document.folded, block.start, block.end):
        return Span(*match.span(match.lastgroup or 0)), Span(match.end(), block.end)
    # A badge: an element of its own, with a class that sets it apart.
    badge = block.runs[0].node
    is_short = badge.end < min(block.end, block.start + _LONGEST_NAME)
    if is_short and badge is not block.node and "class" in badge.attributes:
        rest = stripped(document, Span(badge.end, block.end))
        if not re.match("[a-zぁ-ん,.]", document.folded[rest.start]):
            return stripped(document, Span(block.start, badge.end)), rest
    return None


def _before_next(outline: Outline, block: Block) -> tuple[Span, Span] | None:
    """A cell in the middle of its row, or an item with a list set after it."""
    document, node = outline.document, block.node
    if node.tag not in ("td", "li") or node.span.length > _LONGEST_NAME:
        return None
    for following in document.blocks[block.index + 1 : block.index + 3]:
        if following.span.length > 1:
            outer = following.node.parent
            is_next = outer and (outer if node.tag == "td" else outer.parent) is node.parent
            return (block.span, following.span) if is_next else None
    return None
