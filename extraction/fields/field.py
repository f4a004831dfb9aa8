"""A field: one attribute's value on one page, and the words that it came from."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Self

from extraction.labels.announcements import News
from extraction.page.document import Document, Span
from extraction.page.phrases import trimmed
from extraction.values.choices import Choice
from extraction.values.kinds import Value, value_from_json

LEAST_CONFIDENCE = 0.5
"""A value that is likelier wrong than right is left out."""
DOUBT_BELOW = 0.9
"""A field with a lower confidence is shown as doubtful."""


class Origin(StrEnum):
    """How a field was found."""

    LABEL = "label"
    SENTENCE = "sentence"
    HEADING = "heading"
    BANNER = "banner"
    """With no label, in the page's opening lines or beside the event's date."""
    TITLE = "title"
    SCHEMA_ORG = "schema.org"
    TEMPLATE = "template"
    """With no label, in the place where its site's pages have it."""
    LEARNER = "learner"
    """By the model that was trained on people's corrections."""
    GROWN = "grown"
    """By the values and templates that BootCross grew from seeds."""
    QUOTE = "quote"
    """By its words, which something other than the finders pointed at."""


@dataclass(slots=True)
class Field:
    attribute: str
    text: str
    value: Value | None = None
    span: Span | None = None
    """Where the text stands; None for a title or schema.org data."""
    label: str | None = None
    label_spans: list[Span] = field(default_factory=list)
    """Where the label stands, then any other labels of the same value."""
    origin: Origin = Origin.LABEL
    confidence: float = 0.9
    round: str = ""
    news: News | None = None
    """Whether it is announced as a change."""
    is_vague: bool = False
    """Its words do not say which of the deadlines it is."""
    said: datetime | None = None
    """The date of the mail that says it."""
    rival: "Field | None" = None
    """Another reading of the same page, which differs. It is not stored."""

    @property
    def position(self) -> int:
        return self.label_spans[0].start if self.label_spans else self.span.start if self.span else 0

    @property
    def has_own_value(self) -> bool:
        """Whether it has a value that does not merely follow from the record's name."""
        return bool(self.value) and not (self.origin == Origin.TITLE and isinstance(self.value, Choice))

    def to_json(self) -> dict[str, Any]:
        marks = {"news": self.news, "is_vague": self.is_vague, "said": self.said and self.said.isoformat()}
        return {
            "attribute": self.attribute,
            "text": self.text,
            "value": self.value.to_json() if self.value else None,
            "span": list(self.span) if self.span else None,
            "label": self.label,
            "label_spans": [list(span) for span in self.label_spans],
            "origin": self.origin.value,
            "confidence": self.confidence,
            "round": self.round,
        } | {name: mark for name, mark in marks.items() if mark}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            attribute=data["attribute"],
            text=data["text"],
            value=value_from_json(data["value"]),
            span=Span(*data["span"]) if data["span"] else None,
            label=data["label"],
            label_spans=[Span(*span) for span in data["label_spans"]],
            origin=Origin(data["origin"]),
            confidence=data["confidence"],
            round=data["round"],
            news=News(data["news"]) if "news" in data else None,
            is_vague="is_vague" in data,
            said=datetime.fromisoformat(data["said"]) if "said" in data else None,
        )


def field_at(
    document: Document,
    attribute: str,
    span: Span,
    label: Span | None = None,
    *,
    value: Value | None = None,
    origin: Origin = Origin.LABEL,
    confidence: float = 0.9,
) -> Field:
    """A field whose text and label are the page's words at those spans."""
    # A long remark in brackets is not part of the label: "Deadline (for papers of up to six pages)".
    if label and 0 < (bracket := document.folded_of(label).find("(")) < label.length / 2:
        label = trimmed(document, Span(label.start, label.start + bracket))
    return Field(
        attribute,
        document.words_of(span),
        value,
        span,
        label=document.words_of(label) if label else None,
        label_spans=[label] if label else [],
        origin=origin,
        confidence=confidence,
    )
