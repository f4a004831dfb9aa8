"""Which attribute one date belongs to, by its label, heading or sentence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from extraction.fields.field import Origin
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.labels.pairing import Pair
from extraction.labels.reading import Reading
from extraction.labels.scorer import DEFAULT_SCORER, Scorer
from extraction.page.document import Span
from extraction.page.phrases import is_prose, without_asides
from extraction.page.words import label_words
from extraction.values.kinds import Kind
from extraction.values.place_names import Certainty
from extraction.values.places import is_located, read_place

NAMED = 0.92
"""The confidence of a date whose nearest label is one of the attribute's names."""
_DATES = (Kind.DATE,)
_SUBJECT = re.compile(
    r"^\W*(?:The )?([\w -]{6,50}?) (?:is|are|has been)\b|((?:[\u3400-\u9fff〆ァ-ー][しめりみの]?){2,12})は[、,\s]*$"
)


@dataclass(slots=True, eq=False)
class DateMatch:
    """A date on the page, and the attribute that it seems to belong to."""

    pair: Pair
    entry: Entry
    label: Span | None
    origin: Origin
    confidence: float
    """How direct the match is. It stands for a probability only where a theme has no model."""
    track: Span | None = None
    """A heading over it that a side attribute's cues match, such as "Posters"."""
    cued: float = 0
    """The confidence that names and cues gave it, before the model's took its place."""
    scorer: Scorer = DEFAULT_SCORER
    """The model's, if the confidence is."""


class DateMatcher:
    """Matches each date by itself. DateFinder then weighs the matches against one another."""

    def __init__(self, reading: Reading, dictionary: Dictionary) -> None:
        self.reading, self.dictionary, self.document = reading, dictionary, reading.document
        self._text = reading.document.folded_of
        self._entry_for = cache(lambda text: dictionary.match(text, _DATES, reading.lowered))
        self.side_entry = cache(lambda heading: dictionary.side_for(heading, Kind.DATE, reading.lowered))

    def matches(self) -> dict[Pair, DateMatch]:
        return {pair: match for pair in self.reading.pairs if (match := self._match_date(pair))}

    def entry_at(self, span: Span) -> Entry | None:
        text = self._text(span)
        return None if is_prose(text) else self._entry_for(text)

    def _match_date(self, pair: Pair) -> DateMatch | None:
        match = (
            self._match_by_label(pair)
            or self._match_by_sentence(pair)
            or self._match_by_heading(pair)
            or self._match_in_banner(pair)
        )
        if match:
            around = (*(pair.near if self.in_table(pair) else ()), *pair.above[:3])
            tracks = (
                span for span in around if span != match.label and span.length < 80 and not self.is_page_name(span)
            )
            match.track = next((span for span in tracks if self.side_entry(self._text(span))), None)
        return match

    def _match_by_label(self, pair: Pair) -> DateMatch | None:
        if pair.crossing and not pair.own and (match := self._match_by_row_and_column(pair, *pair.crossing)):
            return match
        labels = [pair.own] if pair.own else []
        if not pair.clause or self.in_table(pair):
            labels += pair.near
        for label in labels:
            if label != pair.own and self.is_page_name(label):
                continue
            if entry := self._entry_from_surroundings(pair, label) or self.entry_at(label):
                is_name = bool(self.dictionary.named(self._text(label)))
                confidence = 0.8 if label != labels[0] else NAMED if is_name else 0.9
                return DateMatch(pair, entry, label, Origin.LABEL, confidence)
        return None

    def in_table(self, pair: Pair) -> bool:
        return bool(self.document.block_at(pair.mention.span.start).node.closest("td", "th"))

    def _entry_for_joined(self, *spans: Span) -> Entry | None:
        return self._entry_for(" ".join(without_asides(self._text(span)) for span in spans))

    def _match_by_row_and_column(self, pair: Pair, row: Span, column: Span) -> DateMatch | None:
        """In a grid of dates, row and column name a cell together: "Research papers" and "Notification"."""
        entry = self._entry_for_joined(row, column)
        label = column if self.entry_at(column) is entry is not self.entry_at(row) else row
        return DateMatch(pair, entry, label, Origin.LABEL, 0.9) if entry else None

    def is_page_name(self, span: Span) -> bool:
        """Whether a line is the page's name, such as "Workshop on Maps 2027", and so not the label of a date below."""
        return span.start < self.reading.banner_end and bool(re.search(r"\d{4}| on\b|第\d+回", self._text(span)))

    def _entry_from_surroundings(self, pair: Pair, label: Span) -> Entry | None:
        """The entry for a label that is too vague alone.

        "Deadline" is read with its row or heading, and "Talks (9 May deadline)" with the word after the date.
        """
        text, alone = without_asides(self._text(label)), self.entry_at(label)
        # In "受付: 1日開始、9日締切" each date has a word of its own.
        if label == pair.own and pair.trailing and (joined := self._entry_for_joined(label, pair.trailing)):
            return joined if joined.role != Role.HEADLINE else None
        is_short = len(text.split()) == 1 and len(text) <= (9 if text.isascii() else 6)
        # "Period" under "How to apply" is not the event's.
        is_vague = not alone or alone.role == Role.MAIN or (alone.role == Role.HEADLINE and pair.mention.written.last)
        if not (is_short and is_vague) or self.dictionary.named(text, _DATES):
            return None
        others = (*pair.near, *pair.above[:1]) if alone else pair.near[:1] if label == pair.own else ()
        entries = [self._entry_for_joined(other, label) for other in others if other != label and other.length < 60]
        # Under 各種締切, the bare 原稿 is a 原稿締切.
        heading = label_words(self._text(pair.above[0])) if pair.above and not alone and not text.isascii() else ()
        if heading and self._entry_for(heading[-1]):
            entries.append(self._entry_for(text + heading[-1]))
        # Any word before "Deadline" gives the default entry, so ignore a heading such as "Overview" that gives it.
        default = alone and self._entry_for(f"x {text}")
        return next(
            (entry for entry in entries if entry and entry is not default and entry.role != Role.HEADLINE), None
        )

    def _match_by_sentence(self, pair: Pair) -> DateMatch | None:
        clause = pair.clause or (self.document.block_at(pair.mention.span.start).span if pair.own else None)
        if clause is None or not pair.mention.written.first:
            return None
        start = max(clause.start, pair.mention.extent.start - 220)
        clause = Span(start, min(clause.end, pair.mention.extent.end + 120))
        before = Span(start, max(pair.mention.extent.start, start))
        for text, confidence in self._phrases_around(pair, clause, before):
            if entry := self.dictionary.match_sentence(text, Kind.DATE, self.reading.lowered):
                is_headline = entry.role == Role.HEADLINE
                if is_headline and confidence < 0.6:
                    return None
                found = None if is_headline else self._subject(self._text(before), entry)
                label = Span(start + found[0], start + found[1]) if found else None
                return DateMatch(pair, entry, label, Origin.SENTENCE, 0.7 if label or is_headline else confidence)
        return None

    def _phrases_around(self, pair: Pair, clause: Span, before: Span) -> Iterator[tuple[str, float]]:
        """The words that may say what a date is, nearest first: before it in English, around it in Japanese."""
        japanese, end = self.document.japanese, pair.mention.extent.end
        nearest = before
        if japanese:
            # "9日、京都で開催" reads on past a comma, unless another date follows.
            end += not pair.sentence or clause.end >= pair.sentence.end
            comma = re.search("[、,]", self.document.folded[end : clause.end])
            nearest = Span(nearest.start, end + comma.start() if comma else clause.end)
        headings = [self._text(span) for span in pair.above[:2] if span.length < 40] if pair.clause else []
        # "The deadline is 9 May" leaves its subject to the heading.
        if headings and before.length < (7 if japanese else 18):
            yield f"{headings[0]} {self._text(before)}", 0.6
        for words in (nearest, clause):
            yield self._text(words), 0.6
        if not japanese and headings and before.length < 25:
            yield f"{headings[0]} {self._text(before)}", 0.6
        # Japanese omits a subject that the sentence before, or a heading, has given.
        if japanese:
            for context in ([self._text(pair.lead_in)] if pair.lead_in else []) + headings:
                yield f"{context} {self._text(clause)}", 0.55

    def _subject(self, text: str, entry: Entry) -> tuple[int, int] | None:
        """The words of a sentence that name its date, which become the link."""
        subject = _SUBJECT.search(text)
        if subject and self._entry_for(subject[subject.lastindex or 0]) is entry:
            return subject.span(subject.lastindex or 0)
        return self.dictionary.name_within(text, entry)

    def _match_by_heading(self, pair: Pair) -> DateMatch | None:
        """A date with no known label of its own, just under a heading that names one."""
        for heading in (*pair.near[:1], *pair.above[:1]) if pair.clause else pair.above[:1]:
            between = self.document.folded[heading.end : pair.mention.span.start]
            if len(between) > 120 or between.count("\n") > 3 or not (entry := self.entry_at(heading)):
                continue
            text, japanese = self._text(heading), self.document.japanese
            is_venue_beside = entry.role == Role.HEADLINE and pair.near and self._is_place(pair.near[0])
            has_label = pair.own or (pair.near and not pair.clause and not is_venue_beside)
            # "Submission" heads a section on how to submit; "Submission deadline" heads its date.
            if has_label and (not japanese or self.dictionary.named(text, (Kind.TEXT,))):
                continue
            if not (pair.clause or has_label) or self.dictionary.named(text) or (japanese and entry.role == Role.MAIN):
                return DateMatch(pair, entry, heading, Origin.HEADING, 0.75)
        return None

    def _is_place(self, span: Span) -> bool:
        return is_located(read_place(self._text(span), at_least=Certainty.PART_OF_NAME))

    def _match_in_banner(self, pair: Pair) -> DateMatch | None:
        """A date that stands by itself, or beside a place, in the banner."""
        entries = self.dictionary.with_role(Role.HEADLINE, Kind.DATE)
        written, block = pair.mention.written, self.document.block_at(pair.mention.span.start)
        if not entries or not written.first or pair.clause or block.span.length > 200 or pair.mention.struck:
            return None
        has_place = is_located(read_place(self._text(block.span)))
        if block.node.closest("dt", "time") and not (has_place or written.last):
            return None
        signs = (block.start < self.reading.banner_end) * 2 + has_place + bool(written.last) + (not pair.own)
        if signs < 3 and not (signs == 2 and has_place and written.last):
            return None
        return DateMatch(pair, entries[0], None, Origin.BANNER, 0.55 + 0.05 * signs)
