"""What the page itself says about a place that someone pointed at."""

from dataclasses import dataclass
from typing import Any

from extraction.fields.dates import DateFinder
from extraction.labels.dictionary import Dictionary
from extraction.labels.reading import Reading
from extraction.page.document import Span
from extraction.page.phrases import is_prose, without_asides
from portal.store.reader import RawPage


@dataclass
class Pointed:
    label: str
    date: dict[str, Any] | None
    date_span: Span | None


def describe(raw: RawPage, span: Span, dictionary: Dictionary) -> Pointed:
    reading = Reading(raw.document())
    pairs = [pair for pair in reading.pairs if pair.mention.span.overlaps(span) and pair.mention.written.first]
    if pairs:
        pair = pairs[0]
        label = pair.own or next(iter(pair.near), None)
        # Finding the page's dates settles its event, from which a missing year is inferred.
        DateFinder(reading, dictionary)
        return Pointed(_name(reading, label), reading.calendar.value(pair, label), pair.mention.span)
    labels = [
        label
        for label in reading.outline.labels
        if label.value.holds(span.start) and span.start - label.value.start < 200
    ]
    return Pointed(_name(reading, labels[-1].span if labels else None), None, None)


def _name(reading: Reading, label: Span | None) -> str:
    text = without_asides(reading.document.folded_of(label)) if label else ""
    return "" if is_prose(text) else text
