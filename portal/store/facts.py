"""What a page, a list or a person says of an attribute, and when two say the same."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol, Self

from extraction.values.kinds import Kind, Value, value_from_json
from extraction.values.places import Place

FACT_KINDS = (Kind.QUANTITY, Kind.CHOICE)
"""The kinds of a call's short facts, such as its page limit."""


class GivenBy(StrEnum):
    """The origin of a value that no finder proposed."""

    CORRECTION = "correction"
    CCF_DEADLINES = "ccf-deadlines"
    AI_DEADLINES = "ai-deadlines"
    EARLIER_EDITION = "earlier edition"
    HAND = "hand"
    DERIVED = "derived"
    """Counted back from another date, which is shown beside it."""
    PAGE = "page"
    """Of a value that is shown beside a correction, or beside that of another page."""
    OTHER_READING = "other reading"
    """Of a value that is shown beside another reading of the same page."""


@dataclass(frozen=True)
class Fact:
    text: str
    value: Value | None
    origin: GivenBy | None = None
    doubtful: bool = field(default=False, compare=False)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        origin = GivenBy(data["origin"]) if "origin" in data else None
        return cls(data["text"], value_from_json(data["value"]), origin, "doubtful" in data)

    def to_json(self) -> dict[str, Any]:
        data = {"text": self.text, "value": self.value and self.value.to_json()}
        return data | {key: mark for key, mark in (("origin", self.origin), ("doubtful", self.doubtful)) if mark}


class _Worded(Protocol):
    @property
    def text(self) -> Any: ...

    @property
    def value(self) -> Any: ...


def fact_of(source: _Worded, origin: GivenBy | None = None) -> Fact:
    """The text and value of a field, a statement or a correction."""
    return Fact(source.text, source.value, origin)


def same_fact(first: Fact | None, second: Fact | None) -> bool:
    """Whether two say the same, however they are worded."""
    if not first or not second:
        return not first and not second
    if isinstance(first.value, Place) and isinstance(second.value, Place):
        return first.value.is_same_town(second.value)
    if first.value:
        return first.value.agrees(second.value)
    return not second.value and first.text.split() == second.text.split()
