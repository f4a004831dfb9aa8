"""Fields from grown values and their trusted templates, for pages that give them no label."""

from collections.abc import Iterator
from typing import Any

from extraction.fields.field import Field, Origin, field_at
from extraction.labels.dictionary import Dictionary
from extraction.labels.reading import Reading
from extraction.learn.templates import Template, TemplateIndex, ValueIndex, value_words, words_at
from extraction.learn.tokens import is_tag, tokenise
from extraction.values.kinds import read_value

_MAX_VALUES = 5


class Vocabulary:
    """One attribute's accepted and rejected values, and its templates with their Prob."""

    def __init__(self, key: str, data: dict[str, Any]) -> None:
        self.accepted, self.rejected = (set(map(value_words, data[name])) for name in ("accepted", "rejected"))
        self.trust = {
            Template(key, tuple(left), tuple(right), tuple(header)): probability
            for left, right, header, probability in data["templates"]
        }
        self.values, self.templates = ValueIndex(self.accepted), TemplateIndex(self.trust, data["longest"])


def grown_fields(reading: Reading, dictionary: Dictionary, vocabularies: dict[str, Vocabulary]) -> Iterator[Field]:
    page = tokenise(reading)
    for key, vocabulary in vocabularies.items():
        if not (entry := dictionary.by_key.get(key)):
            continue
        found: dict[tuple[int, int], float] = {}
        for template, first, stop in vocabulary.templates.matches(page):
            text = words_at(page, first, stop)
            if text not in vocabulary.rejected:
                confidence = 0.5 + 0.2 * vocabulary.trust[template] + 0.1 * (text in vocabulary.accepted)
                found[first, stop] = max(found.get((first, stop), 0), confidence)
        for _, first, stop in vocabulary.values.occurrences(page) if not found else ():
            if not reading.document.block_at(page.starts[first]).node.chrome:
                found[first, stop] = 0.6 if is_tag(page.words[first - 1]) and is_tag(page.words[stop]) else 0.5
        for words, confidence in sorted(found.items(), key=lambda item: -item[1])[:_MAX_VALUES]:
            span = page.span(*words)
            value = read_value(entry.kind, reading.document.words_of(span), entry.choices)
            yield field_at(
                reading.document, key, span, value=value, origin=Origin.GROWN, confidence=round(confidence, 2)
            )
