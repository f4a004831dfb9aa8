"""Weighs a page's dates against one another: sections, lists, extensions and the event."""

import re
from collections import Counter
from dataclasses import replace
from datetime import date
from itertools import pairwise

from extraction.fields.date_attributes import DateMatch, DateMatcher
from extraction.fields.field import Field, Origin, field_at
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.labels.mentions import EXTENDED
from extraction.labels.pairing import Pair
from extraction.labels.reading import Reading
from extraction.page.document import Span
from extraction.page.phrases import is_prose
from extraction.page.words import fold
from extraction.values.date_grammar import find_dates
from extraction.values.dates import DateValue, Period, period_of, read_date
from extraction.values.kinds import Kind
from extraction.values.rounds import ROUND

_LONGEST_EXTENSION_DAYS = 45
_EDITION = re.compile(r"第 ?\d+ ?回|(?:19|20)\d\d|\d(?:st|nd|rd|th)\b")
_DAY_NUMBER = re.compile(r"(?i)day \d|第?\d日目?")


def date_in_context(reading: Reading, dictionary: Dictionary, pair: Pair, label: Span | None) -> DateValue | None:
    """The value of one of `reading.pairs`, with a missing year inferred from the page's event."""
    finder = DateFinder(reading, dictionary)
    return finder.context.value(finder.joined(pair), label)


def date_span_in_context(reading: Reading, dictionary: Dictionary, pair: Pair) -> Span:
    """The words of that value. For an event whose days are listed one by one, they run to its last day."""
    return DateFinder(reading, dictionary).joined(pair).mention.span


class DateFinder:
    """Matches a page's dates to attributes, and finds its event. The Reading is left as it is."""

    def __init__(self, reading: Reading, dictionary: Dictionary) -> None:
        self.reading, self.dictionary, self.document = reading, dictionary, reading.document
        self.context = reading.date_context
        """Replaced by a copy that knows the event, once that is found."""
        self._joined: dict[Pair, Pair] = {}
        self._before = {later: earlier for earlier, later in pairwise(reading.pairs)}
        self._matcher = DateMatcher(reading, self.dictionary)
        self.matches = self._matcher.matches()
        if not any(match.entry.role == Role.MAIN for match in self.matches) and self._matcher.side_entry(
            self.document.title
        ):
            # On a page that is all about posters, the posters' dates are the main ones.
            self.dictionary = dictionary.without_sides()
            self._matcher = DateMatcher(reading, self.dictionary)
            self.matches = self._matcher.matches()
        announcements = self._announced_extensions()
        self._reassign_side_sections()
        self._prefer_first_list()
        self.event_matches = self._find_event()
        """Every place where the page states its headline date, likeliest first."""
        self._drop_other_editions()
        for match, entry in announcements:
            self._apply_extension(match, entry)

    def fields(self) -> list[Field]:
        others = [match for match in self.matches if match.entry.role != Role.HEADLINE]
        matches = (*self.event_matches, *others, *self._other_listed_dates())
        return [*filter(None, map(self._field, matches)), *([] if self.event_matches else self._event_in_title())]

    def joined(self, pair: Pair) -> Pair:
        """The pair as `context` has it: the whole range, if it is the first of an event's separately listed days."""
        return self._joined.get(pair, pair)

    def _event_in_title(self) -> list[Field]:
        """The event from a range of days in the title. A single day there is as often the date of a post."""
        title, year = self.document.title[:300], self.context.stated_year
        found = find_dates(fold(title), japanese=self.document.japanese)
        if len(found) != 1 or not found[0].last:
            return []
        text = title[found[0].start : found[0].end]
        value = read_date(text, near=date(year, 7, 2) if year else None)
        entries = self.dictionary.with_role(Role.HEADLINE, Kind.DATE)[:1] if value else []
        return [Field(entry.key, text, value, origin=Origin.TITLE, confidence=0.55) for entry in entries]

    def _text(self, span: Span) -> str:
        return self.document.folded_of(span)

    def _reassign_side_sections(self) -> None:
        """Move dates under "Posters" or "News" to a side attribute, unless that heading covers the whole page."""
        moves: list[tuple[DateMatch, Span | None, Entry | None]] = []
        for match in self.matches:
            if match.entry.role in (Role.MAIN, Role.HEADLINE):
                pair = match.pair
                near = pair.near if self._matcher.in_table(pair) else ()
                around = (span for span in (*near, *pair.above[:3]) if span != match.label and span.length < 80)
                sides = (
                    (span, side)
                    for span in around
                    if not self._matcher.is_page_name(span) and (side := self._matcher.side_entry(self._text(span)))
                )
                heading, found = next(sides, (None, None))
                moves.append((match, heading, found))
        others_exist = any(
            not side and match.entry.role == Role.MAIN and match.origin == Origin.LABEL for match, _, side in moves
        )
        for match, heading, side in moves:
            heads_page = heading and (
                match.pair.above[-1:] == (heading,)
                or self._text(heading) in self.document.title
                or self._text(heading).startswith("第")
            )
            may_be_main = (heads_page and not match.pair.date_first) or self._is_dated_news(match.pair)
            if not side or (may_be_main and not others_exist):
                continue
            if match.entry.role == Role.HEADLINE and match.origin == Origin.LABEL:
                match.confidence -= 0.25
            elif match.origin != Origin.BANNER:
                match.entry = side

    def _prefer_first_list(self) -> None:
        """A page gives its main track's dates first. Later lists count for less, unless they are later rounds."""
        main = [
            match
            for match in self.matches
            if match.entry.role == Role.MAIN and match.origin == Origin.LABEL and match.confidence > 0.85
        ]
        sections = Counter(match.pair.above[:1] for match in main)
        first = next((section for section, count in sections.items() if count > 1), None)
        starts = [match.pair.mention.span.start for match in main if match.pair.above[:1] == first]
        for match in main:
            if starts and match.pair.mention.span.start > starts[-1] + 1500:
                match.confidence -= 0.12

    def _announced_extensions(self) -> list[tuple[DateMatch, Entry]]:
        return [
            (match, match.entry)
            for match in self.matches
            if match.origin == Origin.SENTENCE
            and match.entry.role == Role.MAIN
            and match.pair.clause
            and EXTENDED.search(self._text(match.pair.clause)[:500])
        ][:20]

    def _apply_extension(self, match: DateMatch, entry: Entry) -> None:
        """Let "the deadline is extended to 19 March" replace the listed date, which organisers forget to update."""
        period = self.context.period
        announced = period(match.pair, is_event=False)
        labelled = (
            (other, period(other.pair, is_event=False)) for other in self.matches if other.origin == Origin.LABEL
        )
        listed = [(other, days[1]) for other, days in labelled if days]
        own = {day: other for other, day in listed if other.entry is entry}
        # An extension under "Posters" is the posters' own, but one in a dated news item counts.
        if not announced or len(own) != 1 or not (match.entry is entry or self._is_dated_news(match.pair)):
            return
        ((old_day, old),) = own.items()
        if 0 < (announced[1] - old_day).days <= _LONGEST_EXTENSION_DAYS and all(
            announced[1] != day for _, day in listed
        ):
            match.entry, match.origin, match.label, match.confidence = (
                entry,
                Origin.LABEL,
                old.label,
                old.confidence + 0.01,
            )

    def _is_dated_news(self, pair: Pair) -> bool:
        """Whether its sentence comes straight after a date with no label."""
        before = self._before.get(pair)
        return bool(pair.sentence and before and not before.own and pair.sentence.start - before.mention.extent.end < 4)

    def _find_event(self) -> list[DateMatch]:
        """The matches that state the event's likeliest period, which is also put in `context`."""
        stated = [
            period_of(match.pair.mention.written)
            for match in self.matches
            if match.entry.role == Role.MAIN and match.origin == Origin.LABEL
        ]
        first_deadline = min((period[1] for period in stated if period), default=None)
        periods: list[tuple[DateMatch, Period]] = []
        for match in (match for match in self.matches if match.entry.role == Role.HEADLINE):
            period = self.context.period(match.pair, is_event=True)
            if not period or (period[1] - period[0]).days > 21:
                continue
            if first_deadline:
                plausible = 0 <= (period[1] - first_deadline).days < 550
            else:
                plausible = (
                    match.origin != Origin.SENTENCE
                    or not self.context.stated_year
                    or 0 <= period[0].year - self.context.stated_year <= 1
                )
            if match.origin == Origin.LABEL and not plausible:
                match.confidence -= 0.25
            if plausible or match.origin == Origin.LABEL:
                periods.append((match, period))
        periods = self._join_days(periods)
        votes = Counter(period for _, period in periods)
        periods.sort(
            key=lambda item: (
                -round(item[0].confidence + 0.04 * min(votes[item[1]], 3) - 0.3 * item[0].pair.mention.struck, 2)
            )
        )
        if not periods:
            return [
                match
                for match in self.matches
                if match.entry.role == Role.HEADLINE
                and match.origin == Origin.LABEL
                and not match.pair.mention.written.first
            ][:1]
        self.context = replace(self.context, event=periods[0][1])
        return [match for match, period in periods if period == self.context.event]

    def _drop_other_editions(self) -> None:
        """Drop the dates of other meetings, on a page that lists a series under headings such as 第3回."""
        chosen = set(self.event_matches)
        own = {heading for match in chosen for heading in match.pair.above}
        sections = {
            heading
            for match in self.matches
            if match.entry.role == Role.HEADLINE and match.origin == Origin.LABEL and match not in chosen
            for heading in match.pair.above[:2]
            if own and heading not in own and _EDITION.search(self._text(heading))
        }
        self.matches = [match for match in self.matches if sections.isdisjoint(match.pair.above)]

    def _join_days(self, periods: list[tuple[DateMatch, Period]]) -> list[tuple[DateMatch, Period]]:
        """Days listed one under another, or as "Start date" and "End date", are one period."""
        following = dict(pairwise(self.context.pairs))
        matches = {match.pair: match for match in self.matches}
        joined, taken = [], set()
        for match, days in periods:
            if match.pair in taken:
                continue
            mention, pair = match.pair.mention, following.get(match.pair)
            while pair and not (pair.date_first and pair.own) and pair.mention.span.start - mention.span.end < 60:
                other, period = matches.get(pair), self.context.period(pair, is_event=True)
                # A "Date:" under "Excursion" has a lower confidence, and is not a day of the event.
                is_same = other and other.entry is match.entry and other.confidence > match.confidence - 0.2
                is_named = is_same and other and other.origin in (Origin.LABEL, Origin.HEADING)
                is_unlabelled = not pair.own or _DAY_NUMBER.fullmatch(self._text(pair.own))
                is_bare = is_unlabelled and not pair.clause and (not other or other.entry is match.entry)
                most = 7 if is_named and period and days[0] == days[1] and period[0] == period[1] else 1
                if not (period and (is_named or is_bare) and 1 <= (period[0] - days[1]).days <= most):
                    break
                last = pair.mention.written.last or pair.mention.written.first
                written = replace(mention.written, last=last, minutes=None)
                mention = replace(mention, span=Span(mention.span.start, pair.mention.span.end), written=written)
                days = days[0], period[1]
                taken.add(pair)
                pair = following.get(pair)
            if mention is not match.pair.mention:
                self._joined[match.pair] = replace(match.pair, mention=mention)
                match.pair = self._joined[match.pair]
            joined.append((match, days))
        self.context = replace(self.context, pairs=tuple(map(self.joined, self.context.pairs)))
        return joined

    def _other_listed_dates(self) -> list[DateMatch]:
        """Dates with unknown labels beside a known one, such as "Rebuttal". They go to the last side attribute."""
        sides = self.dictionary.with_role(Role.SIDE, Kind.DATE)
        known = {match.pair: match for match in self.matches}
        pairs, found = self.context.pairs, []
        for index, pair in enumerate(pairs):
            label = pair.own or next(iter(pair.near), None)
            if sides and pair not in known and label and not pair.clause and not is_prose(self._text(label)):
                around = [
                    known[p]
                    for p in pairs[max(index - 1, 0) : index + 2]
                    if p in known and p.above[:1] == pair.above[:1]
                ]
                if any(match.origin == Origin.LABEL and match.entry.role == Role.MAIN for match in around):
                    found.append(DateMatch(pair, sides[-1], label, Origin.LABEL, 0.6))
        return found

    def _field(self, match: DateMatch) -> Field | None:
        pair = match.pair
        is_event = match.entry.role == Role.HEADLINE
        value = self.context.value(pair, match.label, is_event=is_event)
        period = self.context.period(pair, is_event=is_event)
        if period and self.context.event and not -400 < (self.context.event[0] - period[1]).days < 550:
            return None
        if match.origin == Origin.SENTENCE and match.entry.role != Role.MAIN and not is_event and not match.label:
            return None
        line = self.document.block_at(pair.mention.span.start).span
        confidence = match.confidence - 0.1 * pair.mention.struck
        line_text = " ".join(
            self._text(Span(start, min(end, start + 300))) for start, end in (line, *(pair.crossing or ()))
        )
        confidence += 0.03 * bool(pair.mention.replaced or EXTENDED.search(line_text))
        field = field_at(
            self.document,
            match.entry.key,
            pair.mention.span,
            match.label,
            value=value,
            origin=match.origin,
            confidence=round(confidence, 2),
        )
        field.text = " ".join(self.document.unstruck_of(pair.mention.span).split())
        field.round = "" if is_event else self._round(match)
        return field

    def _round(self, match: DateMatch) -> str:
        pair = match.pair
        line = self.document.block_at(pair.mention.span.start)
        trailing = Span(pair.mention.span.end, min(line.end, pair.mention.span.end + 20))
        for span in filter(None, (pair.own, *pair.near, trailing, *pair.above[:2])):
            if (
                span.length < 120
                and (named := ROUND.search(self._text(span)))
                and (span != trailing or "(" in self._text(span))
            ):
                return self.document.text[span.start + named.start() : span.start + named.end()]
        return ""
