"""What a finder hands to the choice: a value for an attribute, and the evidence for it."""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property

from extraction.fields.field import Field
from extraction.labels.dictionary import Entry
from extraction.labels.scorer import DEFAULT_SCORER, Scorer
from extraction.page.words import fold
from extraction.values.dates import DateValue
from extraction.values.places import Place
from extraction.values.rounds import round_key


@dataclass(eq=False)
class Proposal:
    entry: Entry
    best: Field
    """The mention to show, with the finder's own confidence."""
    mentions: list[Field] = field(default_factory=list)
    """Wherever the page states the value. Their labels become its links."""
    features: set[str] = field(default_factory=set)
    scorer: Scorer = DEFAULT_SCORER
    replaces: list["Proposal"] = field(default_factory=list)
    """The rivals that it puts out of date, as an extension does."""
    overrules: bool = False
    """Whether it wins over rivals that score higher, as a curator's name does."""
    is_spare: bool = False
    """Whether it is dropped when a leading attribute takes its words."""
    is_doubtful: bool = False
    confidence: float = 0
    """Set by the choice."""

    @property
    def day(self) -> date | None:
        return self.best.value.last_day if isinstance(self.best.value, DateValue) else None

    @property
    def days_replaced(self) -> set[date]:
        """The former days that its own words give, and those of the proposals that it replaces."""
        stated = (day for each in (self, *self.replaces) for day in getattr(each.best.value, "replaces", ()))
        return {*stated, *(old.day for old in self.replaces if old.day)}

    @property
    def all_mentions(self) -> list[Field]:
        """Its own, and those of the proposals that it replaces."""
        return [mention for each in (self, *self.replaces) for mention in each.mentions or [each.best]]

    @cached_property
    def round(self) -> str | None:
        return round_key(fold(self.best.round)) if self.best.round else None

    def shares_round(self, other: "Proposal") -> bool:
        return None in (self.round, other.round) or self.round == other.round

    def is_rival(self, other: "Proposal") -> bool:
        return other is not self and other.entry.key == self.entry.key and self.shares_round(other)

    def order(self, other: "Proposal") -> str:
        """How two dates of a round stand to the theme's order, or "" if it says nothing of them."""
        if self.entry.stage is None or other.entry.stage is None or not (self.day and other.day):
            return ""
        days = (other.day - self.day).days
        order = "out of order" if days * (other.entry.stage - self.entry.stage) < 0 else "in order"
        return (order if days else "same day") if self.shares_round(other) else ""

    def to_field(self) -> Field:
        """Its best mention, with its confidence and the labels of all its mentions."""
        mentions, value = sorted(self.all_mentions, key=lambda each: -each.confidence), self.best.value
        labelled = [*(each for each in mentions if each.label), self.best]
        if isinstance(value, DateValue):
            value = replace(value, replaces=tuple(sorted(self.days_replaced)))
        elif isinstance(value, Place) and any(getattr(each.value, "online", False) for each in mentions):
            value = replace(value, online=True)
        spans = list(dict.fromkeys(span for each in labelled for span in each.label_spans))
        return replace(self.best, value=value, label=labelled[0].label, label_spans=spans, confidence=self.confidence)
