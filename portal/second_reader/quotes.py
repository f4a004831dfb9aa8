"""What runs in the worker processes: a page as the reader sees it, and the reader's quotes read as values."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from extraction.fields.dates import DateFinder
from extraction.fields.field import Field, Origin, field_at
from extraction.fields.weighed import cued_choice
from extraction.labels.dictionary import Entry, Role
from extraction.labels.pairing import Pair
from extraction.labels.reading import Reading
from extraction.page.document import Block, Document, Span
from extraction.page.phrases import is_prose, trimmed
from extraction.page.quotes import occurrences
from extraction.page.words import fold
from extraction.values.dates import DateValue
from extraction.values.kinds import Kind, is_definite, read_value
from extraction.values.places import read_address
from portal.store.reader import RawPage, unpack_rules

_LONGEST_VALUE = 6000
_LONGEST_LABEL = 60
_NEAR_LABEL = 400
_WITHIN_NUMBER = re.compile(r"(?<=\d[.,])\d|(?<=\d)[.,]\d")


class Quote(NamedTuple):
    column: str
    label: str
    words: str
    last_words: str


def page_text(raw: RawPage, taken_on: date) -> tuple[str, str]:
    """Returns the text to send, and a digest that a counter, a clock or a new footer leaves as it is."""
    reading = Reading(raw.document())
    document = reading.document
    text = document.title + "".join(_line(document, block) for block in document.blocks)
    letters = [re.sub(r"\d", "", document.folded_of(block.span)) for block in document.blocks if not block.node.chrome]
    periods = (reading.date_context.period(pair) or document.folded_of(pair.mention.span) for pair in reading.pairs)
    dates = [each for each in periods if isinstance(each, str) or abs((each[1] - taken_on).days) > 1]
    return text.strip(), hashlib.sha256(ascii((letters, dates)).encode()).hexdigest()


def read_quotes(raw: RawPage, packed_rules: str, quotes: list[Quote]) -> list[Field | None]:
    """Returns a field for each quote, or None where the page has no such words. It may have no value."""
    dictionary = unpack_rules(packed_rules)[0]
    dates = DateFinder(Reading(raw.document()), dictionary)
    entries = [dictionary.by_key.get(dictionary.aliases.get(quote.column, quote.column)) for quote in quotes]
    fields = [_located(dates.document, e, quote) if e else None for e, quote in zip(entries, quotes, strict=True)]
    for entry in dictionary.with_role(Role.LIST):
        # A list may be quoted item by item.
        items = [each for each in fields if each and each.attribute == entry.key]
        spans = sorted(each.span for each in items if each.span)
        if spans and (whole := Span(spans[0].start, spans[-1].end)).length <= _LONGEST_VALUE:
            for item in items:
                item.span, item.text = whole, dates.document.words_of(whole)
    # The other dates take their year from the event.
    for field in sorted(filter(None, fields), key=lambda each: dictionary.by_key[each.attribute].role != Role.HEADLINE):
        entry = dictionary.by_key[field.attribute]
        _read(dates, entry, field)
        if entry.role == Role.HEADLINE and isinstance(field.value, DateValue):
            dates.context = replace(dates.context, event=(field.value.start, field.value.last_day))
    return fields


def _line(document: Document, block: Block) -> str:
    """Returns a block's words after a line break, or after a tab if it goes on a table's row."""
    row = block.node.closest("tr")
    is_in_row = row and row.start < block.start and row.span.length < 300
    parts, position = ["\t" if is_in_row else "\n"], block.start
    for run in (run for run in block.runs if run.style.struck):
        parts += [document.text[position : run.start], f"~~{document.text[run.start : run.end]}~~"]
        position = run.end
    return "".join([*parts, document.text[position : block.end]]).replace("~~~~", "")


def _located(document: Document, entry: Entry, quote: Quote) -> Field | None:
    """Returns a field at the occurrence of the words that is nearest to their label."""
    labels = occurrences(document.folded, fold(quote.label))

    def gap(label: Span, span: Span) -> int:
        return max(span.start - label.end, 0) if label.start <= span.start else 2 * (label.start - span.start)

    def distance(span: Span) -> tuple[int, bool]:
        nearest = min((gap(label, span) for label in labels), default=_NEAR_LABEL)
        return min(nearest, _NEAR_LABEL), bool(document.block_at(span.start).node.chrome)

    places = occurrences(document.folded, fold(quote.words))
    if entry.kind == Kind.QUANTITY:
        # "500 USD" is not in "1,500 USD".
        places = [each for each in places if not any(_WITHIN_NUMBER.match(document.folded, edge) for edge in each)]
    span = min(places, key=distance, default=None)
    if span and quote.last_words:
        ends = occurrences(document.folded[span.start : span.start + _LONGEST_VALUE], fold(quote.last_words))
        end = next((span.start + each.end for each in ends if span.start + each.end >= span.end), None)
        span = Span(span.start, end) if end else None
    if not span:
        return None
    label = min((each for each in labels if not each.overlaps(span)), key=lambda each: gap(each, span), default=None)
    if label and (gap(label, span) > _NEAR_LABEL or label.length > _LONGEST_LABEL or is_prose(quote.label)):
        label = None
    return field_at(document, entry.key, span, label and trimmed(document, label), origin=Origin.QUOTE, confidence=1)


def _read(dates: DateFinder, entry: Entry, field: Field) -> None:
    """Gives the field its value, by the portal's own grammar."""
    assert field.span
    document = dates.document
    words = document.unstruck_of(field.span)
    if entry.kind == Kind.DATE:
        _read_date(dates, entry, field, field.span)
    elif entry.kind == Kind.PLACE:
        line = document.folded_of(document.block_at(field.span.start).span)
        field.value = read_value(entry.kind, words)
        field.value = field.value if is_definite(field.value) else read_address(line[:300]) or field.value
    elif entry.kind == Kind.CHOICE:
        field.value = cued_choice(dates.reading, entry, fold(words)) or read_value(entry.kind, words, entry.choices)
    else:
        field.value = read_value(entry.kind, words, entry.choices)


def _read_date(dates: DateFinder, entry: Entry, field: Field, span: Span) -> None:
    """Reads the page's own mention there, so a piece of a date gives the whole, and a struck one the new."""
    label, is_event = next(iter(field.label_spans), None), entry.role == Role.HEADLINE
    pairs = list(_pairs_at(dates, span))
    values = [value for pair in pairs if (value := dates.context.value(pair, label, is_event=is_event))]
    # Of several dates, only an event's are one value.
    if not values or (len({each.last_day for each in values}) > 1 and not is_event):
        field.value = dates.context.approximate(pairs[0], is_event=is_event) if len(pairs) == 1 else None
        return
    value, words = values[-1], pairs[-1].mention.span
    if is_event and values[0].start < value.last_day:
        value, words = replace(values[0], end=value.last_day), Span(pairs[0].mention.span.start, words.end)
    if (value.last_day - value.start).days <= (entry.longest_days or 10_000):
        field.value, field.span, field.text = value, words, dates.document.words_of(words)
        field.round = dates.round_of(pairs[-1]) if entry.role == Role.MAIN else ""


def _pairs_at(dates: DateFinder, span: Span) -> Iterator[Pair]:
    return (dates.joined(pair) for pair in dates.reading.pairs if pair.mention.extent.overlaps(span))
