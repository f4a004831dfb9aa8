"""One row of a list, written out as a page of its own."""

import re
from dataclasses import dataclass, field
from html import escape
from typing import NamedTuple

from extraction.fields.findings import NAME_META
from extraction.fields.names import MAX_LENGTH
from extraction.page.document import Document, Span
from extraction.page.formats.writing import page_of

MAX_ROWS = 5000
# No page's text holds these, so they can bracket the words that are struck out.
STRIKE, UNSTRIKE = "\x02", "\x03"
UNLABELLED = "?"
"""Stands for the label of a date until the list's headings have told what it is."""


@dataclass(frozen=True)
class Row:
    name: str
    html: str
    """It depends on this row and the heads above it alone, so it changes only when they do."""
    link: str
    """The absolute address of the row's own page, or ""."""


class Cell(NamedTuple):
    label: str
    text: str


@dataclass
class Draft:
    """A row as the list has it, before it is judged and written."""

    span: Span
    name: str = ""
    cells: list[Cell] = field(default_factory=list)
    link: str = ""
    headings: list[str] = field(default_factory=list)
    """What stands over it, innermost first."""
    name_head: str = ""
    is_unnamed: bool = False
    """Its table has no names, so it is called after the list and its month."""


def write_row(name: str, cells: list[Cell], link: str, notice: str = "") -> Row:
    name = plain(name)[:MAX_LENGTH]
    filled = [cell for cell in cells if plain(cell.text)]
    table = "".join(f"<tr><th>{escape(label)}<td>{_html(text)}" for label, text in filled if label)
    rest = "".join(f"<p>{_html(text)}</p>" for label, text in filled if not label)
    top = f"<h1>{escape(name)}</h1>" + (f"<p>{escape(notice)}</p>" if notice else "")
    return Row(name, page_of(f"{top}<table>{table}</table>{rest}", name, {NAME_META: name}), link)


def marked(document: Document, span: Span) -> str:
    """The span's words, with marks around those that are struck out."""
    parts, position = [], span.start
    for run in document.runs_in(span) if span.length > 0 else ():
        if run.style.struck:
            start, end = max(run.start, span.start), min(run.end, span.end)
            parts += [document.text[position:start], STRIKE, document.text[start:end], UNSTRIKE]
            position = end
    return "".join([*parts, document.text[position : span.end]]).replace(UNSTRIKE + STRIKE, "").strip()


def plain(text: str) -> str:
    """The text on one line, with no marks."""
    return " ".join(text.replace(STRIKE, "").replace(UNSTRIKE, "").split())


def unstruck(text: str) -> str:
    """The text on one line, without the words that are struck out."""
    return plain(re.sub(f"{STRIKE}[^{UNSTRIKE}]*", " ", text))


def _html(text: str) -> str:
    return escape(text.strip()).replace("\n", "<br>").replace(STRIKE, "<s>").replace(UNSTRIKE, "</s>")
