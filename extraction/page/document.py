"""A page as a reader sees it: one text, cut into blocks (lines) of styled runs, over a tree of nodes."""

from __future__ import annotations

import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from extraction.page.style import DEFAULT_SIZE, Style
from extraction.page.words import fold, is_japanese

_LETTER = re.compile(r"\w")


class Span(NamedTuple):
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(slots=True, eq=False)
class Node:
    """A shown element, and the part of the text that it holds."""

    id: int
    tag: str
    attributes: dict[str, str]
    parent: Node | None = field(repr=False)
    start: int
    end: int = 0
    chrome: str = ""
    """The site furniture that the element lies in: "nav", "footer", "aside", or "" for the content."""
    heading_level: int = 0
    """That of the innermost of <h1> to <h6> that it is or lies in."""
    children: list[Node] = field(default_factory=list, repr=False)

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    def lineage(self) -> Iterator[Node]:
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def closest(self, *tags: str) -> Node | None:
        node: Node | None = self
        while node and node.tag not in tags:
            node = node.parent
        return node


class SourcePosition(NamedTuple):
    """Where a run's characters start in the element tree."""

    element_id: int
    in_tail: bool
    offset: int


@dataclass(slots=True)
class Run:
    start: int
    end: int
    style: Style
    node: Node
    linked: bool
    origin: SourcePosition


@dataclass(slots=True, eq=False)
class Block:
    """A paragraph, a cell or a line that <br> or <pre> cuts."""

    index: int
    start: int
    end: int
    node: Node
    runs: list[Run]
    after_gap: bool
    """A blank line or the start of an element lies before it."""
    span: Span = field(init=False)
    heading_level: int = field(init=False)

    def __post_init__(self) -> None:
        self.span = Span(self.start, self.end)
        self.heading_level = self.runs[0].node.heading_level


@dataclass(slots=True)
class _Look:
    """What the runs that give a span its letters have in common."""

    runs: list[Run]
    size: float
    bold: bool
    linked: bool


@dataclass(frozen=True, eq=False)
class Document:
    text: str
    blocks: list[Block]
    nodes: list[Node]
    title: str
    meta: dict[str, str]
    json_ld: list[Any]
    base_url: str

    @cached_property
    def folded(self) -> str:
        """The text with one spelling for digits, dashes and spaces. Offsets are the same."""
        return fold(self.text)

    @cached_property
    def unlinked(self) -> str:
        """The text with spaces for the lines that are all link: those name other pages, such as past editions."""
        parts, position = [], 0
        for block in self.blocks:
            if block.runs[0].linked and not block.heading_level and self.is_linked(block.span):
                parts += [self.text[position : block.start], " " * block.span.length]
                position = block.end
        return "".join([*parts, self.text[position:]])

    @cached_property
    def japanese(self) -> bool:
        return is_japanese(self.text)

    @cached_property
    def runs(self) -> list[Run]:
        return [run for block in self.blocks for run in block.runs]

    @cached_property
    def body_size(self) -> float:
        """The size in which most of the text is set."""
        sizes: Counter[float] = Counter()
        for run in self.runs:
            sizes[run.style.size] += run.end - run.start
        return max(sizes.most_common(1)[0][0], 1.0) if sizes else DEFAULT_SIZE

    @cached_property
    def _has_strikes(self) -> bool:
        return any(run.style.struck for run in self.runs)

    @cached_property
    def _block_starts(self) -> list[int]:
        return [block.start for block in self.blocks]

    @cached_property
    def _run_starts(self) -> list[int]:
        return [run.start for run in self.runs]

    @cached_property
    def _looks(self) -> dict[Span, _Look]:
        return {}

    def block_at(self, offset: int) -> Block:
        return self.blocks[bisect_right(self._block_starts, offset, 1) - 1]

    def blocks_in(self, span: Span) -> list[Block]:
        if span.length <= 0 or not self.blocks:
            return []
        found = self.blocks[self.block_at(span.start).index : self.block_at(span.end - 1).index + 1]
        return found[1:] if found[0].end <= span.start else found

    def runs_in(self, span: Span) -> list[Run]:
        first = bisect_right(self._run_starts, span.start, 1) - 1
        runs = self.runs[first : bisect_right(self._run_starts, span.end - 1)]
        return runs[1:] if runs and runs[0].end <= span.start else runs

    def words_of(self, span: Span) -> str:
        """The span as the page words it."""
        return self.text[span.start : span.end]

    def folded_of(self, span: Span) -> str:
        return self.folded[span.start : span.end]

    def unstruck_of(self, span: Span) -> str:
        """The span as the page words it, with spaces where it is struck out in part."""
        struck = [run for run in self.runs_in(span) if run.style.struck] if self._has_strikes else []
        if not struck or all(run.style.struck for run in self.lettered_runs(span)):
            return self.words_of(span)
        letters = list(self.words_of(span))
        for run in struck:
            start, end = max(run.start, span.start) - span.start, min(run.end, span.end) - span.start
            letters[start:end] = " " * (end - start)
        return "".join(letters)

    def lettered_runs(self, span: Span) -> list[Run]:
        """The runs that give the span a letter or a digit; a colon is often styled apart from its label."""
        return (self._looks.get(span) or self._look_of(span)).runs

    def relative_size(self, span: Span) -> float:
        return (self._looks.get(span) or self._look_of(span)).size

    def is_bold(self, span: Span) -> bool:
        return (self._looks.get(span) or self._look_of(span)).bold

    def is_linked(self, span: Span) -> bool:
        return (self._looks.get(span) or self._look_of(span)).linked

    def _look_of(self, span: Span) -> _Look:
        runs, size, bold, linked = [], math.inf, True, True
        for run in self.runs_in(span):
            if _LETTER.search(self.text, max(run.start, span.start), min(run.end, span.end)):
                runs.append(run)
                size, bold, linked = min(size, run.style.size), bold and run.style.bold, linked and run.linked
        look = _Look(runs, size / self.body_size, bold, linked) if runs else _Look(runs, 0.0, False, False)
        return self._looks.setdefault(span, look)
