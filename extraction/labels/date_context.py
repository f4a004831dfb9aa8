"""Infers what a page's dates leave out (year, order of day and month, zone) from the rest of the page."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from itertools import pairwise

from extraction.labels.pairing import Pair
from extraction.labels.years import Vote, likeliest
from extraction.page.document import Document, Span
from extraction.page.formats.forwarded import SENT_META
from extraction.page.phrases import sentences
from extraction.page.words import fold
from extraction.values.approximate import Approximate, approximate_date, first_day_meant
from extraction.values.date_grammar import era_year, full_year
from extraction.values.dates import DateValue, Period, date_value, has_year, period_of, read_date
from extraction.values.zones import TIME, ZONE, Zone, find_zone, minutes_of

# A list or a paragraph tells its dates in order.
_NEAR = 400
_YEAR = re.compile(r"(?<![\d/.©-])(?<!© )((?:19[89]|20[0-4])\d)(?![\d/]|-\d)|(?<=[A-Z])'(\d\d)\b|(令和|平成)(\d\d?)年")
_ACRONYM_BEFORE = re.compile(r"[A-Z]{2}[ -]?$")
_APPLIES_TO_ALL = re.compile(r"(?i)\b(?:all|every|deadlines|dates|times|time ?zone)\b|すべて|全て|いずれも|時刻|時間は")


def stated_year(document: Document) -> int | None:
    """The year in the page's title or first headings."""
    large = (block for block in document.blocks[:60] if block.heading_level or document.relative_size(block.span) > 1.2)
    for text in (document.title, *(document.folded_of(block.span) for block in large)):
        if years := [_year(match) for match in _YEAR.finditer(text)]:
            return Counter(years).most_common(1)[0][0]
    # Lower down, four digits count as the year only after an acronym ("MAPS 2027") or when repeated.
    opening = fold(document.unlinked[:3000])
    years = [
        _year(match)
        for match in _YEAR.finditer(opening)
        for _ in range(1 + bool(_ACRONYM_BEFORE.search(opening[: match.start()][-6:])))
    ]
    return next((year for year, count in Counter(years).most_common(1) if count > 1), None)


@dataclass(frozen=True, eq=False)
class DateContext:
    """What the page as a whole says about its dates."""

    document: Document
    pairs: tuple[Pair, ...]
    stated_year: int | None
    day_first: bool | None
    """Whether 03/04/2027 is the 3rd of April; None when the page does not show which, or has no such date."""
    default_time: tuple[int | None, Zone | None]
    """Minutes and zone from a line such as "All deadlines are 23:59 AoE"."""
    event: Period | None = None
    """The event's days, from which other dates take their year. Only DateFinder's copy has them."""

    @property
    def event_year(self) -> int | None:
        return self.event[0].year if self.event else None

    @property
    def own_years(self) -> set[int]:
        """The years that a text may name without being about another edition."""
        return {year for year in (self.stated_year, self.event_year) if year}

    @cached_property
    def _index(self) -> dict[Pair, int]:
        return {pair: index for index, pair in enumerate(self.pairs)}

    @cached_property
    def _sent(self) -> date | None:
        """The day of a mail. A forwarded one counts from its first sending."""
        texts = self.document.meta.get(SENT_META, "").split("|")
        return min((value.start for text in texts if (value := read_date(text))), default=None)

    @cached_property
    def _dated(self) -> list[tuple[int, date]]:
        """Where the page's own text gives a date with its year, and that date."""
        found = []
        for pair in self.pairs:
            written, start = pair.mention.written, pair.mention.span.start
            if written.is_rough and not written.first:
                written = replace(written, first=first_day_meant(self.document.folded_of(pair.mention.span)))
            period = period_of(written, day_first=self.day_first)
            if period and self.document.block_at(start).node.chrome != "aside":
                found.append((start, period[1]))
        return found

    def _day_before(self, pair: Pair) -> date | None:
        """The day of the entry before it, in a list that runs on from a date with a year."""
        chain = [pair]
        while len(chain) < 8 and (before := self._listed_before(chain[-1])) and before.mention.written.first:
            if period := period_of(before.mention.written, day_first=self.day_first):
                for each in reversed(chain[1:]):
                    period = period_of(each.mention.written, near=period[1] + timedelta(days=150)) or period
                return period[1]
            chain.append(before)
        return None

    def _listed_before(self, pair: Pair) -> Pair | None:
        """The date just before it, if that stands near and under the same heading."""
        index = self._index.get(pair, 0)
        before = self.pairs[max(index - 1, 0) : index]
        is_near = before and pair.mention.span.start - before[0].mention.span.end < _NEAR
        return before[0] if is_near and before[0].above[:1] == pair.above[:1] else None

    def period(self, pair: Pair, *, is_event: bool = False) -> Period | None:
        """The date's first and last day, or None if it has no day or no year is likeliest."""
        written, near = pair.mention.written, None
        if written.first and not has_year(written):
            near = likeliest(written.first, self._votes(pair, is_event))
        return period_of(written, near=near, day_first=self.day_first)

    def approximate(self, pair: Pair, *, is_event: bool = False) -> Approximate | None:
        """The value of a date with a month but no day."""
        words = self.document.folded_of(pair.mention.span)
        if not pair.mention.written.is_rough or not (day := first_day_meant(words)):
            return None
        first = date(day.year, day.month, day.day) if day.year else likeliest(day, self._votes(pair, is_event))
        return approximate_date(words, first) if first else None

    def value(self, pair: Pair, label: Span | None, *, is_event: bool = False) -> DateValue | None:
        period = self.period(pair, is_event=is_event)
        if period is None:
            return None
        written = pair.mention.written
        minutes, zone = written.minutes, written.zone
        if not zone:
            shared_minutes, zone = self._zone_around(pair, label, is_event)
            minutes = shared_minutes if minutes is None else minutes
        olds = (period_of(old, near=period[1], day_first=self.day_first) for old in pair.mention.replaced)
        value = date_value(period, minutes, zone, [old[1] for old in olds if old])
        return replace(value, tentative=True) if written.tentative else value

    def pair_at(self, span: Span) -> Pair | None:
        """The date whose words are exactly that span."""
        return next((pair for pair in self.pairs if pair.mention.span == span), None)

    def _votes(self, pair: Pair, is_event: bool) -> Iterator[Vote]:
        """What the page says of when a date with no year may fall."""
        for old in pair.mention.replaced:
            if period := period_of(old, day_first=self.day_first):
                yield Vote.around(period[1], 180, 180, 20)
        if self.event and not is_event:
            end = self._event_end_listed_before(pair)
            if end and self._follows_several_entries(pair):
                yield Vote.around(end, 12, 350, 10)
            else:
                # Only a later entry of a list may fall just after the event.
                is_later = bool(self._listed_before(pair)) and not end
                yield Vote.around(self.event[0], *((332, 32) if is_later else (360, 4)), 10)
        if year := self.stated_year:
            # 2026年度 runs on to March 2027. A title's year is the event's; other dates may fall in the autumn before.
            opening = date(year, 4 if "年度" in self.document.title else 1, 1)
            yield Vote.around(opening, 0, 364, 10) if is_event else Vote.around(opening, 92, 364, 1)
        if self._sent:
            yield Vote.around(self._sent, 32, 332, 3)
        start = pair.mention.span.start
        if not (self.event or is_event) and (before := self._day_before(pair)):
            yield Vote.around(before, 32, 332, 2.5)
        index = bisect_left(self._dated, (start,))
        for at, day in self._dated[max(index - 1, 0) : index]:
            # From afar, only a weekday bears the vote out.
            first = pair.mention.written.first
            is_borne_out = is_event or bool(first and first.weekday is not None)
            yield Vote.around(day, 32, 332, 2 if start - at < _NEAR else 0.5 * is_borne_out)
        for at, day in self._dated[index : index + 1]:
            if is_event or at - start < _NEAR:
                yield Vote.around(day, 32, 332, 0.4) if is_event else Vote.around(day, 332, 32, 1.5)

    def _event_end_listed_before(self, pair: Pair) -> date | None:
        """The event's day, where this date follows it closely in one list."""
        index = self._index[pair]
        for later, earlier in pairwise(reversed(self.pairs[max(index - 3, 0) : index + 1])):
            if later.mention.span.start - earlier.mention.span.end > 120 or earlier.above[:1] != pair.above[:1]:
                return None
            if self.event and period_of(earlier.mention.written, near=self.event[0]) == self.event:
                return self.event[1]
        return None

    def _follows_several_entries(self, pair: Pair) -> bool:
        """Whether several entries precede the date, as in a list in time order. Other lists open with the event."""
        index = self._index[pair]
        earlier = self.pairs[max(index - 8, 0) : index]
        return sum(other.above[:1] == pair.above[:1] and bool(other.own or other.near) for other in earlier) > 4

    def _zone_around(self, pair: Pair, label: Span | None, is_event: bool) -> tuple[int | None, Zone | None]:
        """The minutes and zone for a date with no zone of its own: from its line, labels, headings, or the page."""
        block = self.document.block_at(pair.mention.span.start)
        rest_of_line = Span(pair.mention.span.end, min(block.end, pair.mention.span.end + 50))
        spans = filter(None, (label, rest_of_line))
        own = [span for span in spans if not re.search(r"\d{4}|\d月", self.document.folded_of(span))]
        for span in own if is_event else (*own, *pair.near, *pair.above):
            if zone := find_zone(text := self.document.folded_of(span)):
                return _stated_minutes(text), zone
        return (None, None) if is_event else self.default_time


def find_date_context(document: Document, pairs: tuple[Pair, ...]) -> DateContext:
    written = (each for pair in pairs for each in (pair.mention.written, *pair.mention.replaced))
    is_ambiguous = any(day and day.either_order for each in written for day in (each.first, each.last))
    day_first = _is_day_first(document) if is_ambiguous else None
    return DateContext(document, pairs, stated_year(document), day_first, _default_time(document, pairs))


def _is_day_first(document: Document) -> bool | None:
    """Whether the day comes first, where the page's other numeric dates agree on it."""
    found = re.findall(r"(?<![\d/.-])(\d\d?)([-/.])(\d\d?)\2(?:\d{4}|\d\d)(?![\d/]|\.\d)", document.folded)
    orders = {int(first) > 12 for first, _, second in found if (int(first) > 12) != (int(second) > 12)}
    return orders.pop() if len(orders) == 1 else None


def _default_time(document: Document, pairs: tuple[Pair, ...]) -> tuple[int | None, Zone | None]:
    """A time and zone that the page gives for all its dates. Two that differ give none."""
    dated = {document.block_at(pair.mention.span.start) for pair in pairs if pair.mention.written.zone}
    statements = []
    for block in document.blocks if pairs else ():
        if block not in dated and ZONE.search(document.folded, block.start, block.end):
            for text in map(document.folded_of, sentences(document, block.span)):
                zone = find_zone(text)
                if zone and (_APPLIES_TO_ALL.search(text) or (zone.name == "AoE" and len(text) < 60)):
                    statements.append((_stated_minutes(text), zone))
    if len({zone.clock for _, zone in statements}) != 1:
        return None, None
    return next((statement for statement in statements if statement[0] is not None), statements[0])


def _stated_minutes(text: str) -> int | None:
    time = TIME.search(ZONE.sub("", text))
    return minutes_of(time) if time else None


def _year(match: re.Match[str]) -> int:
    return era_year(match[3], match[4]) if match[3] else full_year(match[1] or match[2])
