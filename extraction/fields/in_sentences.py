"""Amounts and proper names in running text, each given to the attribute whose sentence cues hold around it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from extraction.fields.field import Field, Origin, field_at
from extraction.labels.clauses import LONGEST_LABEL, amount_clauses, line_above
from extraction.labels.dictionary import Dictionary, Entry
from extraction.labels.reading import Reading
from extraction.page.document import Span
from extraction.page.words import fold
from extraction.values.kinds import Kind
from extraction.values.proper_names import find_names

_MOST_NAMES = 3000
_AFTER = 45
_OPENING = 600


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


def _amount_fields(reading: Reading, dictionary: Dictionary, passages: list[Field]) -> Iterator[Field]:
    document = reading.document
    for clause in amount_clauses(document):
        span, words = clause.span, clause.words
        passage = next((each for each in reversed(passages) if _holds(each, span)), None)
        label = passage.label_spans[0] if passage else line_above(document, clause.sentence)
        named = dictionary.match(document.folded_of(label), [Kind.QUANTITY], reading.lowered) if label else None
        # A label says what the first amount after it is: "Total: up to $9,000 ($900 each)".
        if label and named and clause.is_first and span.start - label.end < LONGEST_LABEL:
            words = f"{document.folded_of(label)} {words}"
        if entry := dictionary.match_sentence(words, Kind.QUANTITY, reading.lowered):
            is_named = entry is named
            field = field_at(document, entry.key, span, label if is_named else None, value=clause.value)
            yield field if is_named else replace(field, origin=Origin.SENTENCE, confidence=0.7)


def _name_fields(reading: Reading, entry: Entry) -> Iterator[Field]:
    """A name that a cue points at is likeliest, then one in the title, then one that opens the page or recurs."""
    document, alone = reading.document, Dictionary([entry])
    for start, end, has_word in islice(find_names(document.folded, entry.name_words), _MOST_NAMES):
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
