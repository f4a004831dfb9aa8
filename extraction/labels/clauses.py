"""A page's amounts, each with the words that speak of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from extraction.page.document import Document, Span
from extraction.page.phrases import is_prose, paragraphs, sentences
from extraction.page.words import fold
from extraction.values.quantities import Amount, Quantity, find_free, find_worded_amounts

LONGEST_LABEL = 50
_MOST_AMOUNTS = 300
_BEFORE, _AFTER = 120, 45
# The comma of "1,200" ends no clause.
_CLAUSE_END = re.compile(r"[;、()]|,(?!\d)| (?:and|or|plus|with|from) ")
_OWN_ASIDE = re.compile(r"(?: ?\([^()\d]{1,30}\))?")


@dataclass(frozen=True)
class Clause:
    value: Quantity
    span: Span
    """The amount, with words such as "up to"."""
    words: str
    """Those between the neighbouring amounts that speak of this one, and then its unit, as in "<page>"."""
    sentence: Span
    is_first: bool
    heads: tuple[str, ...]
    """The words that open its row and its column, and the line above if it is the first of its sentence."""


@lru_cache(maxsize=1)
def amount_clauses(document: Document) -> list[Clause]:
    """The first few hundred, in page order, without those that are struck out or in a line that is all link."""
    text = document.unstruck_of(Span(0, len(document.text)))
    text = document.folded if text == document.text else fold(text)
    found = (
        clause
        for paragraph in paragraphs(document)
        for sentence in sentences(document, paragraph)
        if (amounts := find_worded_amounts(text, *sentence) + find_free(text, *sentence))
        and not document.is_linked(paragraph)
        for clause in _clauses(document, text, sentence, sorted(amounts, key=lambda amount: amount.start))
    )
    return list(islice(found, _MOST_AMOUNTS))


def _clauses(document: Document, text: str, sentence: Span, amounts: list[Amount]) -> Iterator[Clause]:
    earlier = 0
    for number, amount in enumerate(amounts, 1):
        start = max(earlier, sentence.start, amount.start - _BEFORE)
        end = min(amounts[number].start if number < len(amounts) else sentence.end, amount.end + _AFTER)
        # Between two amounts, the words up to the first comma speak of the earlier, and the rest of the later.
        lead = _CLAUSE_END.search(text, start, amount.start) if start > sentence.start else None
        aside = _OWN_ASIDE.match(text, amount.end, end)
        earlier = aside.end() if aside else amount.end
        stop = _CLAUSE_END.search(text, earlier, end)
        words = text[lead.end() if lead else start : stop.start() if stop else end]
        unit = "currency" if amount.is_money else amount.unit or "free"
        value, span = Quantity(amount.amount, amount.unit), Span(amount.start, amount.end)
        is_first = start == sentence.start
        around = [*_cell_heads(document, amount.start), line_above(document, sentence) if is_first else None]
        # A line with a number of its own is a neighbour, not a head.
        heads = tuple(head for each in around if each and not re.search(r"\d", head := document.folded_of(each)))
        yield Clause(value, span, f"{words} <{unit}>", sentence, is_first, heads)


def line_above(document: Document, sentence: Span) -> Span | None:
    """The short line over a sentence's paragraph, which may be its label however it is set."""
    index = document.block_at(sentence.start).index
    above = document.blocks[index - 1].span
    return above if index and above.length < LONGEST_LABEL and not is_prose(document.folded_of(above)) else None


def _cell_heads(document: Document, offset: int) -> list[Span]:
    """The short cells that open the row and the column of a table's cell."""
    cell = document.block_at(offset).node.closest("td", "th")
    if not (cell and cell.parent and (table := cell.closest("table"))) or cell.span.length > 2 * LONGEST_LABEL:
        return []
    row, top = cell.parent.children, document.block_at(table.start).node.closest("tr")
    # A row is short of its first cells where those above span it, so columns are counted from the right.
    column = row.index(cell) - len(row)
    heads = [row[0], *(top.children[column:][:1] if top and len(top.children) > 2 - (top is not cell.parent) else ())]
    return [head.span for head in heads if head is not cell and head.span.length < 2 * LONGEST_LABEL]
