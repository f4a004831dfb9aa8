"""Label candidates: words set as the name of what follows them. No dictionary is used here."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import pairwise

from extraction.labels.mentions import date_filling
from extraction.page.document import Block, Document, Node, Span
from extraction.page.phrases import is_prose, stripped, trimmed, without_asides
from extraction.page.tables import Grids
from extraction.page.words import has_japanese, width
from extraction.values.date_grammar import find_dates
from extraction.values.quantities import find_amounts

MAX_WIDTH = 64
_LONGEST_PAIRED = 120

_COLON = re.compile(r"(?<!\d):|:(?!\d)")
_NEXT_PAIR = re.compile(
    r"(?:\s[|/•·]\s|;\s|(?<!\s)\s\s)\s*+(?=[^\W\d][^:|;/\d]{1,24}:\s?\S)"
    # After an amount a space is enough: "Prep: 15 min Cook: 30 min".
    r"|(?<=[^\WA-Z]) (?=(?:[A-Z][a-z]++(?: [A-Za-z]++)?|[^\x00-\x7f]{2,8}+): ?\W?\d)"
)
_BRACKETED = re.compile(r"[^\w【\[]*[【\[<《〈]([^】\]>》〉]{2,30})[】\]>》〉]")
_SPACED = re.compile(r"[\W\d]*?((?:[\u3400-\u9fff][ \u3000]+){1,3}[\u3400-\u9fff]|[^\s\d]{2,14})(?:\u3000|  )\s*(?=\S)")
_TWO_LETTERS = re.compile(r"[^\W\d]\s*[^\W\d]")
_ADDRESS_OR_STOP = re.compile(r"://|@|[a-z]{3}\. \w")
_MARKED = re.compile(r"[■□◆◇●○◎★☆▼▽#=]|\d\d?\.\s?\D")
_COUNTED = re.compile(r"([A-Z][A-Za-z]{3,9}) \d{1,2}(?:(?:-| to )\d{1,2})?")


class Form(StrEnum):
    HEADING = "heading"
    PLAIN_LINE = "plain line"
    """A short line with nothing to mark it out; only a known name makes it a label."""
    UNMARKED = "unmarked"
    """Opens a line with no colon or bold type: "Venue - Graz"."""
    LEAD = "lead"
    """Opens a line, and is marked as a label: "Venue: Kobe"."""
    CELL = "cell"


@dataclass(frozen=True, slots=True)
class Label:
    span: Span
    value: Span
    form: Form
    fallback: Span | None = None
    """For a heading with an empty section: the next heading and its section."""
    rank: float = 0
    """A heading governs the text up to the next of its rank or higher."""


@dataclass(frozen=True, eq=False)
class Outline:
    """A page's labels in page order, and which headings govern each offset."""

    document: Document
    grids: Grids
    labels: tuple[Label, ...]
    _headings: tuple[Label, ...]
    _starts: tuple[int, ...]
    _parents: tuple[int, ...]
    """For each heading, the index of the heading over it, or -1."""

    def headings_over(self, offset: int) -> list[Label]:
        """Innermost first."""
        found = []
        index = bisect_right(self._starts, offset) - 1
        while index >= 0:
            if self._headings[index].value.holds(offset):
                found.append(self._headings[index])
            index = self._parents[index]
        return found


def find_outline(document: Document) -> Outline:
    return _OutlineBuilder(document).build()


class _OutlineBuilder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.grids = Grids()

    def build(self) -> Outline:
        document = self.document
        found = [label for block in document.blocks if block.node.chrome != "nav" for label in self._labels_in(block)]
        headings, parents = self._close_sections([label for label in found if label.rank])
        closed = iter(headings)
        marked = {document.block_at(label.span.start) for label in found if label.form != Form.PLAIN_LINE}
        labels = tuple(next(closed) if label.rank else self._extend_lead(label, marked) for label in found)
        starts = tuple(heading.span.start for heading in headings)
        return Outline(document, self.grids, labels, tuple(headings), starts, tuple(parents))

    def _labels_in(self, block: Block) -> Iterator[Label]:
        document = self.document
        whole = trimmed(document, block.span)
        may_be_link = not block.heading_level and (len(block.runs) > 1 or block.runs[0].linked)
        is_control = block.node.tag == "button" or (may_be_link and document.is_linked(whole))
        # A control that folds a section away is that section's heading.
        if not whole.length or (is_control and "collapse" not in " ".join(block.runs[0].node.attributes.values())):
            return
        if paired := self._paired(block):
            yield paired
            return
        # A head cell is one label, whatever spaces it has.
        headed = block.node.tag == "th" and ":" not in document.folded_of(whole) and self._cell_value(block)
        leads = [] if headed else list(self._leads(block, whole))
        yield from leads
        # A heading's second line, often a subtitle or a row of buttons, opens no section of its own.
        if (
            block.heading_level
            and (tagged := block.node.closest("h1", "h2", "h3", "h4", "h5", "h6"))
            and tagged.start < block.start
            and tagged.span.length < 120
        ):
            return
        if leads and not block.heading_level:
            return
        if not (block.heading_level and whole.length < 200) and not _can_be_label(document.folded_of(whole)):
            return
        if not leads and (value := headed or self._cell_value(block)):
            yield Label(whole, value, Form.CELL)
        elif rank := self._rank(block, whole):
            yield Label(whole, Span(block.end, block.end), Form.HEADING if rank > 0.1 else Form.PLAIN_LINE, rank=rank)

    def _paired(self, block: Block) -> Label | None:
        """A label and its value as the two halves of an element, beside others that are built alike."""
        first = block.runs[0].node
        while first.parent and first.parent.start == first.start and first.parent.end == first.end:
            first = first.parent
        holder = first.parent
        if not holder or not holder.parent or first.tag in ("td", "th", "dt") or not _is_pair(holder, first):
            return None
        alike = (each for each in holder.parent.children[:60] if each is not holder and each.children)
        if not any(
            _is_pair(each, each.children[0]) and tag_and_class(each.children[0]) == tag_and_class(first)
            for each in alike
        ):
            return None
        name, value = trimmed(self.document, first.span), stripped(self.document, Span(first.end, holder.end))
        is_label = _can_be_label(text := self.document.folded_of(name)) and not find_dates(text)
        return Label(name, value, Form.CELL) if is_label and not self.document.is_linked(name) else None

    def _leads(self, block: Block, whole: Span) -> Iterator[Label]:
        """Labels that open a line, as in "Venue: Kobe", and any more pairs on that line."""
        document = self.document
        has_colon = document.folded.find(":", whole.start, block.end) >= 0
        parts = [block.span]
        for cut in _NEXT_PAIR.finditer(document.folded, whole.start, block.end) if has_colon else ():
            if ":" in document.folded[max(block.start, cut.start() - 200) : cut.start()]:
                parts[-1:] = Span(parts[-1].start, cut.start()), Span(cut.end(), block.end)
        for part in parts:
            if end := self._lead_end(block, part):
                name, value = trimmed(document, Span(part.start, end)), stripped(document, Span(end, part.end))
                if re.search(r"\w", document.folded_of(value)) and _can_be_label(document.folded_of(name)):
                    yield Label(name, value, Form.LEAD)

    def _lead_end(self, block: Block, part: Span) -> int | None:
        document = self.document
        text = document.folded_of(part)[:200]
        if bracketed := _BRACKETED.match(text):
            return part.start + bracketed.end(1)
        colons = _COLON.finditer(text) if ":" in text else ()
        colon = next((c for c in colons if text.count("(", 0, c.end()) <= text.count(")", 0, c.end())), None)
        if colon and not text.startswith("//", colon.end()) and _can_be_label(text[: colon.start()]):
            return part.start + colon.start()
        if has_japanese(text[:8]) and (spaced := _SPACED.match(document.words_of(part)[:60])):
            return part.start + spaced.end(1) if len(text.split()) > len(spaced[1].split()) else None
        runs = document.lettered_runs(part) if len(block.runs) > 1 else []
        plain = next((run for run in runs if not run.style.bold), None)
        if plain and runs[0].style.bold and not re.match(r"\s*[a-z,(ぁ-ん]", document.folded[plain.start : plain.end]):
            return plain.start
        if (
            len(text) < 40
            and not text.replace(" ", "").isalpha()
            and (amounts := find_amounts(text))
            and re.fullmatch(r"[^\d(【\[]{4,}", text[: amounts[0].start])
        ):
            return part.start + amounts[0].start if amounts[-1].end > len(text) - 6 else None
        counted = _COUNTED.fullmatch(text)
        return part.start + counted.end(1) if counted else None

    def _cell_value(self, block: Block) -> Span | None:
        """The value of a term or a table's head cell."""
        holder = block.node.closest("dt", "td", "th")
        # A head cell may break its label into lines, of which the first will do.
        is_head = holder and holder.tag == "th" and holder.start == block.start and holder.span.length < MAX_WIDTH
        if holder is None or (holder.span.length > block.span.length + 1 and not is_head):
            return None
        if holder.tag == "dt":
            end = holder.end
            for following in self.document.blocks[block.index + 1 : block.index + 60]:
                if not (detail := following.node.closest("dd")) or detail.parent is not holder.parent:
                    break
                end = max(end, detail.end)
            return stripped(self.document, Span(holder.end, end)) if end > holder.end else None
        grid = self.grids.of(holder)
        if grid is None:
            return None
        right = grid.right_of(holder)
        in_head_row = holder.tag == "th" and all(cell.tag == "th" for cell in right) and (right or grid.left_of(holder))
        if in_head_row and (below := grid.below(holder)):
            return below.span
        opens_pair = not grid.left_of(holder) or holder.tag == "th" or self.document.folded[block.end - 1] == ":"
        if right and opens_pair and right[0].start > holder.start:
            cells = right[:1] if any(cell.tag == "th" for cell in right) else right
            return stripped(self.document, Span(cells[0].start, max(cell.end for cell in cells)))
        return None

    def _rank(self, block: Block, whole: Span) -> float:
        """How much the line stands out as a heading: 0 for not at all, 0.1 for a plain short line, up to 10."""
        document = self.document
        text, size = document.folded_of(block.span), document.relative_size(whole)
        if level := block.heading_level:
            return 10 - level + min(size, 4) / 100
        in_item = block.node.tag == "li" and block.node.span.length <= block.span.length + 1
        # "3 cups of flour" and "9 May" are values, however they are set.
        if re.match(r"\d+[ :/]\S* ?[a-z\d(]", text) or date_filling(text):
            return 0
        if size >= 1.15:
            return 5.5 + min(size, 2.5)
        following = document.blocks[block.index + 1] if block.index + 1 < len(document.blocks) else None
        underlined = following and re.fullmatch(r"[-=*~_]{4,}", document.folded_of(following.span))
        all_capitals = text.isupper() and len(text) > 5 and not has_japanese(text)
        if not in_item and (
            underlined or all_capitals or _BRACKETED.fullmatch(text) or (has_japanese(text) and _MARKED.match(text))
        ):
            return 3 + document.is_bold(whole) / 2
        if document.is_bold(whole):
            return 1.5 if in_item else 3 - text.endswith(":") / 2
        if text.endswith(":") or block.node.tag in ("summary", "legend", "caption"):
            return 1
        return 0.1 if not in_item and width(text) <= 36 and following else 0

    def _close_sections(self, headings: list[Label]) -> tuple[list[Label], list[int]]:
        """The headings with their sections as values, and the index of each one's parent."""
        document = self.document
        ends = [len(document.text)] * len(headings)
        open_sections: list[int] = []
        parents = []
        for index, heading in enumerate(headings):
            block = document.block_at(heading.span.start)
            while open_sections and headings[open_sections[-1]].rank <= heading.rank + 0.004:
                closing = open_sections.pop()
                ends[closing] = min(ends[closing], block.start)
            parents.append(open_sections[-1] if open_sections else -1)
            earlier = next((h for h in reversed(headings[max(index - 40, 0) : index]) if h.rank >= heading.rank), None)
            ends[index] = self._container_end(block, earlier)
            open_sections.append(index)
        closed = []
        for heading, end in zip(headings, ends, strict=True):
            start = document.block_at(heading.span.start).end
            section = stripped(document, Span(start, max(self._end_before_footer(Span(start, end)), start)))
            closed.append(Label(heading.span, section, heading.form, rank=heading.rank))
        # The paper's rule: an attribute with an empty instance takes the next attribute with its instance.
        for index, (heading, following) in enumerate(list(pairwise(closed))):
            if (
                not heading.value.length
                and following.value.length
                and heading.form == following.form == Form.HEADING
                and document.block_at(following.span.start).index == document.block_at(heading.span.start).index + 1
            ):
                closed[index] = replace(heading, fallback=Span(following.span.start, following.value.end))
        return closed, parents

    def _container_end(self, block: Block, earlier: Label | None) -> int:
        """The furthest that a heading's section may reach: the end of the element that holds heading and content."""
        for node in block.node.lineage():
            if node.end <= block.end + 1:
                continue
            is_whole = node.tag in ("section", "article", "li", "td", "dd", "details", "fieldset", "aside", "main")
            if is_whole or (earlier and node.start <= earlier.span.start) or _has_list_after(node, block.end):
                return node.end
        return len(self.document.text)

    def _end_before_footer(self, span: Span) -> int:
        """Where a section runs out into the footer. Only its last lines are looked at."""
        if span.length <= 0:
            return span.end
        own = self.document.block_at(span.start).node.chrome
        block = self.document.block_at(span.end - 1)
        while block.start > span.start and block.node.chrome not in (own, ""):
            block = self.document.blocks[block.index - 1]
        return min(span.end, block.end)

    def _extend_lead(self, label: Label, marked: set[Block]) -> Label:
        """The label with its value run on over the next lines of its paragraph, up to the next label."""
        block, end = self.document.block_at(label.span.start), label.value.end
        if label.form == Form.LEAD and end >= block.end:
            for following in self.document.blocks[block.index + 1 : block.index + 30]:
                inside = block.node.tag == "li" and following.end <= block.node.end
                if not inside and (following.after_gap or following in marked):
                    break
                end = following.end
        return label if end == label.value.end else replace(label, value=Span(label.value.start, end))


def _is_pair(holder: Node, first: Node) -> bool:
    """Whether the element is made of two short halves, of which `first` is the first."""
    if holder.start != first.start or first.end - first.start >= 40 or not 0 < holder.end - first.end < _LONGEST_PAIRED:
        return False
    halves = [child for child in holder.children[:4] if child.end > child.start]
    return len(halves) == 2 and halves[1].end == holder.end and halves[0] is first


def tag_and_class(node: Node) -> tuple[str, str]:
    return node.tag, node.attributes.get("class", "")


def _can_be_label(text: str) -> bool:
    if len(text) > 4 * MAX_WIDTH:
        return False
    bare = without_asides(text)
    has_word = len(bare) <= MAX_WIDTH and width(bare) <= MAX_WIDTH and bool(_TWO_LETTERS.search(bare))
    return has_word and not is_prose(text) and not _ADDRESS_OR_STOP.search(bare)


def _has_list_after(node: Node, offset: int) -> bool:
    pending = [child for child in node.children[-40:] if child.start > offset]
    for _ in range(200):
        if not pending:
            break
        child = pending.pop()
        if child.tag in ("ul", "ol") and len(child.children) > 2 and child.span.length > 60:
            return True
        pending += child.children[:20]
    return False
