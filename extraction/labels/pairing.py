"""Pairs each date with the words that may name it, by the page's structure alone."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, takewhile

from extraction.labels.mentions import Mention, is_filler
from extraction.labels.outline import Form, Outline, tag_and_class
from extraction.page.document import Block, Node, Span
from extraction.page.phrases import is_prose, paragraphs, sentences, trimmed, without_asides
from extraction.values.zones import TIME, ZONE

MAX_CARD_LINES = 5
# In "2027/3/5 サイトを公開しました" no particle follows the date, so it is the day of posting.
_NEWS_AFTER_DATE = re.compile(r"[\s:\])】-]++(?![ぁ-ん(]|迄|締|〆|必着|正午|中)[^\x00-\x7f]|[:\]] *[A-Z]")
_NEWS_BEFORE_DATE = re.compile(r"しました[。.!]? ?\($")
_REMARK = re.compile("※|です[。!]?$")
_TRAILING_WORD = re.compile(r"(\()?(?P<word>[\u3400-\u9fff〆]{1,4}[ぁ-ん]{0,2})(?(1)\))(?=[、,]|$)")


@dataclass(frozen=True, slots=True, eq=False)
class Pair:
    mention: Mention
    own: Span | None = None
    """A label on the date's own line."""
    near: tuple[Span, ...] = ()
    """Labels in the same row, column, card or list entry, likeliest first."""
    above: tuple[Span, ...] = ()
    """The headings over the date, innermost first. A table's full-width row counts as one."""
    crossing: tuple[Span, Span] | None = None
    """The heads of its row and column, in a table with several dates a row."""
    trailing: Span | None = None
    """A word or two straight after the date, on a line that opens with a label."""
    clause: Span | None = None
    """If the date stands in a sentence: the part of it that is about this date."""
    sentence: Span | None = None
    lead_in: Span | None = None
    """A short sentence just before that one, which may hold its subject."""
    date_first: bool = False


@dataclass(slots=True, eq=False)
class _Draft:
    """A Pair whose labels are still being found."""

    mention: Mention
    own: Span | None = None
    near: list[Span] = field(default_factory=list)
    above: list[Span] = field(default_factory=list)
    crossing: tuple[Span, Span] | None = None
    trailing: Span | None = None
    clause: Span | None = None
    sentence: Span | None = None
    lead_in: Span | None = None
    date_first: bool = False

    def finished(self) -> Pair:
        return Pair(
            mention=self.mention,
            own=self.own,
            near=tuple(self.near),
            above=tuple(self.above),
            crossing=self.crossing,
            trailing=self.trailing,
            clause=self.clause,
            sentence=self.sentence,
            lead_in=self.lead_in,
            date_first=self.date_first,
        )


def pair_dates(outline: Outline, mentions: list[Mention]) -> tuple[Pair, ...]:
    return tuple(draft.finished() for draft in _Pairing(outline, mentions).pairs)


class _Pairing:
    def __init__(self, outline: Outline, mentions: list[Mention]) -> None:
        self.outline, self.document = outline, outline.document
        self.pairs = [_Draft(mention) for mention in mentions]
        self._starts = [mention.extent.start for mention in mentions]
        self._dated = {block for mention in mentions for block in self.document.blocks_in(mention.extent)}
        self._sentences = [
            s for span in paragraphs(self.document) if self._dates_in(span) for s in sentences(self.document, span)
        ]
        self._sentence_starts = [sentence.start for sentence in self._sentences]
        for block, pairs in groupby(self.pairs, lambda pair: self.document.block_at(pair.mention.extent.start)):
            self._pair_on_line(block, list(pairs))
        stacked = [pair for pair in self.pairs if not self._pair_in_table(pair) and not self._pair_in_card(pair)]
        for group in self._groups([pair for pair in stacked if not pair.clause and (pair.date_first or not pair.own)]):
            self._pair_stacked(group)
        for pair in self.pairs:
            headings = outline.headings_over(pair.mention.span.start)
            pair.above += [
                heading.span
                for heading in headings
                if heading.span not in pair.near and (heading.span.length > 40 or not self._dates_in(heading.span))
            ]

    def _dates_in(self, span: Span) -> int:
        return bisect_left(self._starts, span.end) - bisect_left(self._starts, span.start)

    def _as_label(self, span: Span) -> Span | None:
        """The span as a label, unless it is only a remark such as "(extended)" or a time."""
        span = trimmed(self.document, span)
        text = without_asides(self.document.folded_of(span))
        return None if is_filler(TIME.sub("", ZONE.sub("", text))) or TIME.match(text) else span

    def _pair_on_line(self, block: Block, pairs: list[_Draft]) -> None:
        end = self.document.block_at(pairs[-1].mention.extent.end - 1).end
        edges = [block.start, *(edge for pair in pairs for edge in pair.mention.extent), end]
        gaps = [Span(edges[index], max(edges[index : index + 2])) for index in range(0, len(edges), 2)]
        date_first = self._as_label(gaps[0]) is None
        for index, pair in enumerate(pairs):
            sentence = self._sentences[max(bisect_right(self._sentence_starts, pair.mention.extent.start) - 1, 0)]
            before = Span(max(gaps[index].start, sentence.start), gaps[index].end)
            if sentence.start < block.start and not index and not self._dates_in(Span(sentence.start, block.start)):
                before = Span(sentence.start, before.end)
            after = Span(
                gaps[index + 1].start, sentence.end if pair is pairs[-1] else min(gaps[index + 1].end, sentence.end)
            )
            remark = _REMARK.search(self.document.folded, after.start + 3, min(after.end, after.start + 60))
            if remark and date_first and self.document.text[after.start].isspace():
                after = Span(after.start, remark.start())
            lead, trail = self.document.folded_of(before), self.document.folded_of(after)
            trail = "" if is_filler(trail) else trail
            has_colon = lead.rstrip().endswith(":")
            date_first = date_first or (index == 0 and before.length == 0)
            if date_first and not is_prose(trail) and not is_prose(lead):
                pair.own, pair.date_first = self._as_label(Span(after.start, min(after.end, gaps[index + 1].end))), True
            elif (date_first and not index and _NEWS_AFTER_DATE.match(trail)) or (
                _NEWS_BEFORE_DATE.search(lead[-8:])
                and ":" not in lead
                and self.document.folded.startswith(")", after.start)
            ):
                pair.date_first = True
            elif is_prose(lead) or (
                is_prose(trail) and not has_colon and not trail.lstrip().startswith(("(", "→", "-"))
            ):
                pair.sentence = sentence
                pair.lead_in = self._lead_in(sentence)
                pair.clause = Span(
                    before.start, after.end if self.document.japanese or pair is pairs[-1] else before.end
                )
                pair.own = self._as_label(self._after_last_colon(before)) if has_colon else None
            else:
                pair.own = self._as_label(self._after_remark(before) if index else before)
                # "Deadline: 3 May (first round), 10 June (second round)"
                if index and pair.own is None:
                    pair.own = pairs[index - 1].own
                # "Submission: opens 1 May, closes 9 June"
                elif index and (opening := self.document.folded_of(gaps[0]).partition(":"))[2].strip():
                    pair.near += self._as_labels([Span(block.start, block.start + len(opening[0]))])
                if word := _TRAILING_WORD.match(trail):
                    pair.trailing = Span(after.start + word.start("word"), after.start + word.end("word"))
                elif 0 < after.length <= 10 and pair is pairs[-1]:
                    pair.trailing = self._as_label(after)

    def _lead_in(self, sentence: Span) -> Span | None:
        line = self.document.block_at(max(sentence.start - 2, 0))
        earlier = sentences(self.document, Span(max(line.start, sentence.start - 200), min(line.end, sentence.start)))
        return next((span for span in earlier[-1:] if span.length < 80 and not self._dates_in(span)), None)

    def _after_remark(self, span: Span) -> Span:
        """In "3 May (AoE); Full papers: 10 May", the second label starts after the semicolon."""
        text = self.document.folded_of(span).rstrip(" ,;|")
        return Span(span.start + max(text.rfind(mark) for mark in ";|、•") + 1, span.end)

    def _after_last_colon(self, span: Span) -> Span:
        text = self.document.folded_of(span).rstrip(" :")
        return Span(span.start + max(text.rfind(mark) for mark in "(:;【") + 1, span.end)

    def _pair_in_table(self, pair: _Draft) -> bool:
        document = self.document
        block = document.block_at(pair.mention.span.start)
        cell = block.node.closest("td", "th")
        grid = self.outline.grids.of(cell) if cell else None
        if not cell or not grid or cell.span.length > 400:
            return False
        lines = document.blocks_in(cell.span)
        if not pair.own and any(line not in self._dated and self._as_label(line.span) for line in lines[:1]):
            return False
        undated = [other for other in (*grid.left_of(cell), *grid.right_of(cell)) if not self._dates_in(other.span)]
        for other in undated:
            beside = document.blocks_in(other.span) if other.span.length < 400 else []
            # Two cells of as many lines are two columns made with <br>.
            aligned = len(beside) == len(lines) > 1 and self._dates_in(cell.span) == len(lines)
            if beside and (name := self._as_label(beside[lines.index(block)].span if aligned else other.span)):
                pair.near.append(name)
        heads = self._as_labels(head.span for head in grid.column_heads(cell) if not self._dates_in(head.span))
        if pair.near and heads and len(undated) < len(grid.left_of(cell)) + len(grid.right_of(cell)):
            pair.crossing = pair.near[0], heads[0]
        pair.near += heads
        if (band := grid.band_above(cell)) and not self._dates_in(band.span) and band.span.length < 100:
            pair.above += self._as_labels([band.span])
        return bool(pair.near)

    def _as_labels(self, spans: Iterable[Span]) -> list[Span]:
        return [name for span in spans if span.length < 200 and (name := self._as_label(span))]

    def _pair_in_card(self, pair: _Draft) -> bool:
        """Whether labels were found in the date's card: a small element that holds one date and a few lines."""
        document = self.document
        block = document.block_at(pair.mention.span.start)
        if pair.clause or (pair.own and not pair.date_first):
            return False
        for node in block.node.lineage():
            lines = document.blocks_in(node.span) if node.span.length < 600 else []
            if self._dates_in(node.span) > 1 or not 0 < len(lines) <= MAX_CARD_LINES:
                return False
            # Under the page's title, a heading below the date opens the next section.
            if lines[0].heading_level == 1:
                lines = list(takewhile(lambda line: line.index <= block.index or not line.heading_level, lines))
            others = sorted(
                (line for line in lines if line not in self._dated), key=lambda line: abs(line.index - block.index)
            )
            if names := self._as_labels([line.span for line in others if not self._has_own_value(line)]):
                pair.near += names
                return True
        return False

    def _groups(self, pairs: list[_Draft]) -> Iterator[list[_Draft]]:
        group: list[_Draft] = []
        for pair in pairs:
            if group and self._lines(pair)[0].index - self._lines(group[-1])[1].index > 3:
                yield group
                group = []
            group.append(pair)
        if group:
            yield group

    def _lines(self, pair: _Draft) -> tuple[Block, Block]:
        return self.document.block_at(pair.mention.extent.start), self.document.block_at(pair.mention.extent.end - 1)

    def _neighbour(self, pair: _Draft, step: int) -> Block | None:
        """The line above (-1) or below (1) the date, if it could be its label."""
        index = self._lines(pair)[step > 0].index + step
        block = self.document.blocks[index] if 0 <= index < len(self.document.blocks) else None
        is_free = block and block not in self._dated and not self._has_own_value(block) and self._as_label(block.span)
        return block if is_free else None

    def _has_own_value(self, block: Block) -> bool:
        """Whether the line has a value of its own, as "Doors open: 9:30" has."""
        text = without_asides(self.document.folded_of(block.span))
        return not block.heading_level and bool(re.search(r"\D:\s*[^\s:]", text))

    def _pair_stacked(self, group: list[_Draft]) -> None:
        """Pair dates with the lines above them or below them. One choice for the whole list avoids an off-by-one."""
        step = self._direction([pair for pair in group if not pair.own] or group)
        for pair in group:
            block = self._lines(pair)[0]
            if detail := block.node.closest("dd"):
                pair.near += self._as_labels([term.span] if (term := self._term_before(block, detail)) else [])
            elif (neighbour := self._neighbour(pair, step)) and not (pair.own and step > 0):
                pair.near += self._as_labels([neighbour.span])

    def _term_before(self, block: Block, detail: Node) -> Node | None:
        for earlier in reversed(self.document.blocks[max(block.index - 8, 0) : block.index]):
            if (term := earlier.node.closest("dt")) and term.parent is detail.parent:
                return None if self._dates_in(term.span) else term
        return None

    def _direction(self, group: list[_Draft]) -> int:
        """-1 if the dates' labels stand above them, and 1 if below."""
        head, tail = self._neighbour(group[0], -1), self._neighbour(group[-1], 1)
        if self._lines(group[0])[0].node.closest("dt"):
            return 1
        if not tail or (head and self.document.folded[head.end - 1] == ":" and len(group) == 1):
            return -1
        inner = [block for pair in group[:-1] if (block := self._neighbour(pair, 1))]
        if not inner:
            return -1 if head else 1
        if not head:
            return 1
        looks = {self._appearance(block) for block in inner}
        if (self._appearance(head) in looks) != (self._appearance(tail) in looks):
            return -1 if self._appearance(head) in looks else 1
        return 1 if self._is_heading(head) and not any(map(self._is_heading, inner)) else -1

    def _appearance(self, block: Block) -> tuple[object, ...]:
        style = block.runs[0].style
        holder = block.node.parent
        has_colon = self.document.folded[block.end - 1] == ":"
        return *tag_and_class(block.node), holder and holder.tag, style.size, style.bold, has_colon

    def _is_heading(self, block: Block) -> bool:
        headings = self.outline.headings_over(block.end + 1)
        return any(heading.form == Form.HEADING and block.span.holds(heading.span.start) for heading in headings)
