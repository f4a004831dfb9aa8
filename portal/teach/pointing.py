"""What the page itself says about words that someone pointed at. It runs in a worker process."""

from dataclasses import dataclass

from extraction.fields.dates import date_in_context
from extraction.labels.reading import Reading
from extraction.page.document import Span
from extraction.page.phrases import is_prose, without_asides
from extraction.values.dates import DateValue
from portal.store.reader import RawPage, unpack_rules


@dataclass
class Pointed:
    label: str
    date: DateValue | None
    date_span: Span | None
    has_several_dates: bool = False
    """Nothing says which of them is meant."""


def describe(raw: RawPage, span: Span, packed_rules: str, at: int | None = None) -> Pointed:
    """Returns the label of the words in the span, and their date if they have one. `at` is where a click fell."""
    reading = Reading(raw.document())
    pairs = [pair for pair in reading.pairs if pair.mention.span.overlaps(span) and pair.mention.written.first]
    if pairs:
        click = at or 0
        pair = min(pairs, key=lambda pair: max(pair.mention.extent.start - click, click - pair.mention.extent.end, 0))
        label = pair.own or next(iter(pair.near), None)
        dictionary = unpack_rules(packed_rules)[0]
        value, words = date_in_context(reading, dictionary, pair, label)
        return Pointed(_name(reading, label), value, words, at is None and len(pairs) > 1)
    labels = [each for each in reading.outline.labels if each.value.holds(span.start)]
    labels = [each for each in labels if span.start - each.value.start < 200]
    return Pointed(_name(reading, labels[-1].span if labels else None), None, None)


def _name(reading: Reading, label: Span | None) -> str:
    text = without_asides(reading.document.folded_of(label)) if label else ""
    return "" if is_prose(text) else text
