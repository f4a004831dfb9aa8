"""Wraps stretches of a Document's text in elements of our own, in the tree that it came from."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice, pairwise

from lxml import etree

from extraction.page.document import Document, Run, Span
from extraction.page.markup import Element, Markup
from extraction.page.words import UNSEEN

_LETTER = re.compile(rf"[^\s{UNSEEN}]")


@dataclass(eq=False)
class Mark:
    span: Span
    tag: str
    attributes: dict[str, str] = field(default_factory=dict)
    opening: dict[str, str] = field(default_factory=dict)
    """For its first piece only. A name that spans tags is several pieces, but one stop for the keyboard."""


def apply_marks(markup: Markup, document: Document, marks: list[Mark]) -> None:
    """Where marks overlap, the earlier in the list is outside."""
    by_text: dict[tuple[int, bool], list[tuple[Span, Mark]]] = defaultdict(list)
    pictures: list[tuple[Element, Mark]] = []
    for mark in marks:
        for run in document.runs_in(mark.span) if mark.span.length > 0 else ():
            element = markup.elements[run.origin.element_id]
            if element.tag == "img" and not run.origin.in_tail:
                pictures.append((element, mark))
            elif piece := _in_source(markup, document, run, mark.span):
                by_text[run.origin.element_id, run.origin.in_tail].append((piece, mark))
    for (element_id, in_tail), pieces in by_text.items():
        _wrap(markup.elements[element_id], in_tail, pieces)
    for picture, mark in pictures:
        wrapper = _nested([mark], "")
        picture.addprevious(wrapper)
        wrapper.tail, picture.tail = picture.tail, None
        wrapper.append(picture)


def _in_source(markup: Markup, document: Document, run: Run, span: Span) -> Span | None:
    """Returns where the span lies in its element's own text. Layout changes only spacing, so letters are counted."""
    start, end = max(span.start, run.start), min(span.end, run.end)
    skipped, taken = (len(_LETTER.findall(document.text, *part)) for part in ((run.start, start), (start, end)))
    element = markup.elements[run.origin.element_id]
    source = (element.tail if run.origin.in_tail else element.text) or ""
    letters = [match.start() for match in islice(_LETTER.finditer(source, run.origin.offset), skipped, skipped + taken)]
    return Span(letters[0], letters[-1] + 1) if letters else None


def _wrap(element: Element, in_tail: bool, pieces: list[tuple[Span, Mark]]) -> None:
    source = (element.tail if in_tail else element.text) or ""
    cuts = sorted({0, len(source), *(edge for piece, _ in pieces for edge in piece)})
    opening_at = defaultdict(list)
    for order, (piece, mark) in enumerate(pieces):
        opening_at[piece.start].append((order, piece, mark))
    leading, wrappers = "", []
    active: list[tuple[int, Span, Mark]] = []
    for start, end in pairwise(cuts):
        active = sorted([each for each in active if each[1].end > start] + opening_at[start], key=lambda each: each[0])
        if active:
            wrappers.append(_nested([mark for *_, mark in active], source[start:end]))
        elif wrappers:
            wrappers[-1].tail = source[start:end]
        else:
            leading = source[start:end]
    if in_tail:
        element.tail = None
        for wrapper in reversed(wrappers):
            element.addnext(wrapper)
        element.tail = leading
    else:
        element.text = leading
        element[:0] = wrappers


def _nested(marks: list[Mark], text: str) -> Element:
    elements = [etree.Element(mark.tag, mark.attributes | mark.opening) for mark in marks]
    for mark in marks:
        mark.opening = {}
    for outer, inner in pairwise(elements):
        outer.append(inner)
    elements[-1].text = text
    return elements[0]
