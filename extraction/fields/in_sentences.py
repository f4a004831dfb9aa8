"""Amounts and proper names in running text, each given to the attribute whose sentence cues hold around it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from extraction.fields.field import Field, Origin, field_at
from extraction.labels.dictionary import Dictionary, Entry
from extraction.labels.reading import Reading
from extraction.page.document import Document, Span
from extraction.page.phrases import is_prose, paragraphs, sentences
from extraction.page.words import fold
from extraction.values.kinds import Kind
from extraction.values.proper_names import find_names
from extraction.values.quantities import Amount, Quantity, find_worded_amounts

_MOST_VALUES = 300
_BEFORE, _AFTER = 120, 45
_LONGEST_LABEL = 50
_OPENING = 600
# The comma of "1,200" ends no clause.
_CLAUSE_END = re.compile(r"[;、(]|,(?!\d)| (?:and|plus|with|from) ")


def with_sentence_fields(reading: Reading, dictionary: Dictionary, labelled: list[Field]) -> list[Field]:
    """The labelled fields, and the likeliest value from a sentence for each attribute that they leave blank.

    A labelled passage gives way to the amounts in it, since its first may be another attribute's.
    """
    entries = {entry.key: entry for entry in dictionary.entries if entry.is_read_in_sentences}
    passages = [f for f in labelled if f.attribute in entries and entries[f.attribute].kind == Kind.QUANTITY]
    has_amounts = any(entry.kind == Kind.QUANTITY for entry in entries.values())
    found = list(_amount_fields(reading, dictionary, passages)) if has_amounts else []
    found += (field for entry in entries.values() if entry.kind == Kind.TEXT for field in _name_fields(reading, entry))
    cut = [passage for passage in passages if any(_holds(passage, field.span) for field in found)]
    fields = [field for field in labelled if field not in cut]
    for field in sorted(found, key=lambda field: -field.confidence):
        if not any(each.attribute == field.attribute and _is_filled(each, entries) for each in fields):
            fields.append(field)
    return fields


def _is_filled(field: Field, entries: dict[str, Entry]) -> bool:
    return bool(field.text if entries[field.attribute].kind == Kind.TEXT else field.value)


def _holds(field: Field, span: Span | None) -> bool:
    return bool(field.span and span and field.span.overlaps(span))


def _amounts(document: Document, text: str) -> Iterator[tuple[Amount, Span, Span]]:
    """Each amount at its place on the page, with its sentence, and the part of that between its neighbours."""
    for paragraph in paragraphs(document):
        for sentence in sentences(document, paragraph) if not document.is_linked(paragraph) else ():
            found = find_worded_amounts(text, *sentence)
            starts, ends = [*(a.start for a in found[1:]), sentence.end], [sentence.start, *(a.end for a in found)]
            for amount, start, end in zip(found, ends, starts, strict=False):
                yield amount, sentence, Span(max(start, amount.start - _BEFORE), min(end, amount.end + _AFTER))


def _amount_fields(reading: Reading, dictionary: Dictionary, passages: list[Field]) -> Iterator[Field]:
    document = reading.document
    unstruck = fold(document.unstruck_of(Span(0, len(document.text))))
    for amount, sentence, around in islice(_amounts(document, unstruck), _MOST_VALUES):
        span = Span(amount.start, amount.end)
        passage = next((each for each in reversed(passages) if _holds(each, span)), None)
        label = passage.label_spans[0] if passage else _line_above(document, sentence)
        named = dictionary.match(document.folded_of(label), [Kind.QUANTITY], reading.lowered) if label else None
        # Between two amounts, the words up to the first comma speak of the earlier, and the rest of the later.
        stop = _CLAUSE_END.search(document.folded, span.end, around.end)
        lead = _CLAUSE_END.search(document.folded, around.start, span.start) if around.start > sentence.start else None
        words = document.folded[lead.end() if lead else around.start : stop.start() if stop else around.end]
        # A label says what the first amount after it is: "Total: up to $9,000 ($900 each)".
        if label and named and around.start == sentence.start and span.start - label.end < _LONGEST_LABEL:
            words = f"{document.folded_of(label)} {words}"
        unit = "currency" if amount.is_money else amount.unit
        entry = dictionary.match_sentence(f"{words} {unit}", Kind.QUANTITY, reading.lowered)
        if entry:
            value, is_named = Quantity(amount.amount, amount.unit), entry is named
            field = field_at(document, entry.key, span, label if is_named else None, value=value)
            yield field if is_named else replace(field, origin=Origin.SENTENCE, confidence=0.7)


def _line_above(document: Document, sentence: Span) -> Span | None:
    """The short line over a sentence's paragraph, which may be its label however it is set."""
    index = document.block_at(sentence.start).index
    above = document.blocks[index - 1].span
    return above if index and above.length < _LONGEST_LABEL and not is_prose(document.folded_of(above)) else None


def _name_fields(reading: Reading, entry: Entry) -> Iterator[Field]:
    """A name that a cue points at is likeliest, then one in the title, then one that opens the page or recurs."""
    document, alone = reading.document, Dictionary([entry])
    for start, end, has_word in islice(find_names(document.folded, entry.name_words), 10 * _MOST_VALUES):
        line, name = document.block_at(start), document.folded[start:end]
        before = document.folded[max(line.start, start - _AFTER) : start]
        # An abbreviation in brackets may stand between a name and its verb.
        after = re.sub(r"^ ?\([^()]*\)(?: (?![a-z]))?", "", document.folded[end : min(line.end, end + _AFTER)])
        words = f"{before.removesuffix('the ')}*{after}"
        # In Japanese, any foreign word has capitals.
        if (has_word or not document.japanese) and alone.match_sentence(words, Kind.TEXT, reading.lowered):
            confidence = 0.8 if has_word else 0.7
        elif has_word and line.node.chrome not in ("nav", "aside"):
            signs = min(document.folded.count(name), 4) + 2 * (start < _OPENING or line.node.chrome == "footer")
            confidence = 0.45 + 0.03 * signs
        else:
            continue
        yield field_at(document, entry.key, Span(start, end), origin=Origin.SENTENCE, confidence=confidence)
    for title in (document.title[:300], document.meta.get("og:site_name", "")[:300]):
        for start, end, has_word in find_names(fold(title), entry.name_words):
            if has_word:
                at = document.text.find(title[start:end])
                span = Span(at, at + end - start) if at >= 0 else None
                yield Field(entry.key, title[start:end], span=span, origin=Origin.TITLE, confidence=0.75)
