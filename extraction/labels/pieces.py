"""Short texts that no label names, each with its slot: its place in its site's template."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from string import ascii_lowercase
from typing import NamedTuple

from extraction.labels.outline import Form
from extraction.labels.reading import Reading
from extraction.page.document import Block, Document, Node, Span
from extraction.page.phrases import is_prose, stripped
from extraction.values.quantities import find_amounts

SLOT_MARK = "slotx"
"""Opens a slot. A slot is one word, so that pages are searched for it as for a label."""
_LIMIT_BEFORE = re.compile(
    r"(?i)\b(?:(?:deadline|due|clos(?:es?|ing))\b[^.\n]*|(?:by|until|before|later than) [^.\n]{0,16})$"
)
_LIMIT_AFTER = re.compile(r".{0,8}(?:まで|必着|締め?切)")
_LONGEST, _PATH_DEPTH = 160, 5
_BETWEEN = re.compile(
    r"\s[-/|·•]\s|\||(?<=[^\x00-\x7f])[,/] ?|,(?= ?[^\x00-\x7f]| \d[^\d,]*[^\x00-\x7f])|\s\s+| \(|\)$"
)


class Piece(NamedTuple):
    span: Span
    slot: str
    before: str = ""
    """The text just before it. If its site always has the same there, that is its label."""
    is_in_prose: bool = False


@lru_cache(maxsize=1)
def find_pieces(reading: Reading, site: str) -> list[Piece]:
    """The page's pieces. As in the wrapper paper, a slot is a path of tags; here with their classes and a count."""
    document, seen = reading.document, Counter[str]()
    found = [*_first_sum(document, site), *_first_due(reading, site)]
    dates: dict[Block, list[Span]] = defaultdict(list)
    for pair in (pair for pair in reading.pairs if pair.mention.written.first and not pair.clause):
        dates[document.block_at(pair.mention.span.start)].append(pair.mention.span)
    labelled = {
        block
        for label in reading.outline.labels
        if label.form in (Form.LEAD, Form.CELL) and label.value.length < _LONGEST
        for block in document.blocks_in(Span(label.span.start, max(label.value.end, label.span.end)))
    }
    before = ""
    for block in document.blocks:
        if block.node.chrome in ("nav", "footer") or block.span.length > 2 * _LONGEST or block in labelled:
            before = ""
            continue
        texts = [each for each in _texts(document, block) if not any(map(each[0].overlaps, dates[block]))]
        for span, node in sorted([*texts, *((span, None) for span in dates[block])], key=lambda each: each[0]):
            # Numbers are counted apart, so that a badge before a price does not take its slot.
            form = "date" if not node else bool(re.match(r"\W{0,2}\d", document.folded_of(span)))
            path = f"{form} {_path(node or block.node)}"
            seen[path] += 1
            if span.length < _LONGEST:
                found.append(Piece(span, _slot(f"{site} {path} {seen[path]}"), before))
            text = document.folded_of(span)
            before = "" if len(text) > 30 or re.search(r"\d", text) else text
    return found


def _first_sum(document: Document, site: str) -> Iterator[Piece]:
    """The page's first sum of money. Running text has no template, but that sum is mostly the one that matters."""
    for block in (block for block in document.blocks if not block.node.chrome and not document.is_linked(block.span)):
        for amount in (each for each in find_amounts(document.folded_of(block.span)[:2000]) if each.is_money):
            yield Piece(Span(block.start + amount.start, block.start + amount.end), _slot(f"{site} sum"), "", True)
            return


def _first_due(reading: Reading, site: str) -> Iterator[Piece]:
    """The first date that a sentence sets as a limit."""
    text = reading.document.folded
    for pair in (pair for pair in reading.pairs if pair.clause and pair.mention.written.first):
        start, end = pair.mention.span
        if _LIMIT_BEFORE.search(text, max(start - 60, 0), start) or _LIMIT_AFTER.match(text, end):
            label = "締切:" if reading.document.japanese else "Deadline:"
            yield Piece(pair.mention.span, _slot(f"{site} due"), label, is_in_prose=True)
            return


def _texts(document: Document, block: Block) -> Iterator[tuple[Span, Node]]:
    """Each element's own text, and its parts if it is a row of facts: "154 min - Crime - 1994"."""
    for run in block.runs:
        if run.style.struck or run.node.closest("button", "select", "label"):
            continue
        is_row = not is_prose(document.folded[run.start : run.end])
        cuts = _BETWEEN.finditer(document.folded, run.start, run.end) if is_row else ()
        edges = [run.start, *(edge for cut in cuts for edge in cut.span()), run.end]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            span = stripped(document, Span(start, end))
            if re.search(r"\w", document.folded_of(span)):
                yield span, run.node


def _path(node: Node) -> str:
    names = (f"{each.tag} {each.attributes.get('class', '').partition(' ')[0]}" for each in node.lineage())
    return re.sub(r"(?<!^h)\d+", "", "/".join(islice(names, _PATH_DEPTH)))


def _slot(path: str) -> str:
    number = zlib.crc32(path.encode())
    return SLOT_MARK + "".join(ascii_lowercase[number // 26**power % 26] for power in range(7)) + "x"
