"""A page with everything that is known of it before any dictionary, and the field that finders propose."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from extraction.labels.date_context import Calendar
from extraction.labels.mentions import find_mentions
from extraction.labels.outline import Outline
from extraction.labels.pairing import Pair, pair_dates
from extraction.labels.unmarked import unmarked_labels
from extraction.page.document import Document, Span
from extraction.page.phrases import trimmed


@dataclass(slots=True)
class Field:
    attribute: str
    text: str
    value: dict[str, Any] | None = None
    span: Span | None = None
    """Where the text stands; None for a title or schema.org data."""
    label: str | None = None
    label_spans: list[Span] = field(default_factory=list)
    """Where the label stands, then any other labels of the same value."""
    origin: str = "label"
    confidence: float = 0.9
    round: str = ""

    @property
    def position(self) -> int:
        return self.label_spans[0].start if self.label_spans else self.span.start if self.span else 0


class Reading:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.outline = Outline(document)
        self.labels = sorted([*unmarked_labels(self.outline), *self.outline.labels], key=lambda label: label.span.start)
        self.pairs: list[Pair] = pair_dates(self.outline, find_mentions(document))
        self.calendar = Calendar(document, self.pairs)

    @cached_property
    def lowered(self) -> str:
        return f"{self.document.title}\n{self.document.folded}".lower()

    @cached_property
    def banner_end(self) -> int:
        """Where the opening lines end and running text begins."""
        document = self.document
        shown = [
            block
            for block in document.blocks[:400]
            if block.node.chrome != "nav" and not document.is_linked(block.span)
        ]
        for number, block in enumerate(shown):
            if number >= 14 or (block.span.length > (110 if document.japanese else 260) and number):
                return block.start
        return len(document.text)

    def field(self, attribute: str, span: Span, label: Span | None = None, **details: Any) -> Field:
        words = self.document.words_of
        # A long remark in brackets is not part of the name.
        if label and 0 < (bracket := self.document.folded_of(label).find("(")) < label.length / 2:
            label = trimmed(self.document, Span(label.start, label.start + bracket))
        return Field(
            attribute,
            words(span),
            span=span,
            label=label and words(label),
            label_spans=[label] if label else [],
            **details,
        )
