"""Weighs a page's dates against one another: sections, lists, extensions and the event."""

import re
from collections import Counter
from dataclasses import replace
from datetime import date
from itertools import pairwise

from extraction.fields.date_attributes import Claim, Claimer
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
        self._claimer = Claimer(reading, self.dictionary)
        self.claims = self._claimer.claims()
        if not any(claim.entry.role == Role.MAIN for claim in self.claims) and self._claimer.side(self.document.title):
            # On a page that is all about posters, the posters' dates are the main ones.
            self.dictionary = dictionary.without_sides()
            self._claimer = Claimer(reading, self.dictionary)
            self.claims = self._claimer.claims()
        announcements = self._announcements()
        self._give_sides_their_sections()
        self._prefer_first_list()
        self.event_claims = self._settle_event()
        """Every place where the page states its headline date, likeliest first."""
        self._drop_other_editions()
        for claim, entry in announcements:
            self._follow_extension(claim, entry)

    def fields(self) -> list[Field]:
        others = [claim for claim in self.claims if claim.entry.role != Role.HEADLINE]
        claims = (*self.event_claims, *others, *self._unnamed_entries())
        return [*filter(None, map(self._field, claims)), *([] if self.event_claims else self._event_in_title())]

    def joined(self, pair: Pair) -> Pair:
        """The pair as `context` has it: the whole range, if it is the first of an event's separately listed days."""
        return self._joined.get(pair, pair)

    def _event_in_title(self) -> list[Field]:
        """Only a range counts: a single day in a title is as often a post's date."""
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

    def _give_sides_their_sections(self) -> None:
        """Dates under "Posters" or "News" are not the main ones, unless that heading is the whole page's."""
        moves: list[tuple[Claim, Span | None, Entry | None]] = []
        for claim in self.claims:
            if claim.entry.role in (Role.MAIN, Role.HEADLINE):
                pair = claim.pair
                near = pair.near if self._claimer.in_table(pair) else ()
                around = (span for span in (*near, *pair.above[:3]) if span != claim.label and span.length < 80)
                sides = (
                    (span, side)
                    for span in around
                    if not self._claimer.is_page_name(span) and (side := self._claimer.side(self._text(span)))
                )
                heading, found = next(sides, (None, None))
                moves.append((claim, heading, found))
        others_exist = any(
            not side and claim.entry.role == Role.MAIN and claim.origin == Origin.LABEL for claim, _, side in moves
        )
        for claim, heading, side in moves:
            heads_page = heading and (
                claim.pair.above[-1:] == (heading,)
                or self._text(heading) in self.document.title
                or self._text(heading).startswith("第")
            )
            is_all_there_is = (heads_page and not claim.pair.date_first) or self._is_dated_news(claim.pair)
            if not side or (is_all_there_is and not others_exist):
                continue
            if claim.entry.role == Role.HEADLINE and claim.origin == Origin.LABEL:
                claim.confidence -= 0.25
            elif claim.origin != Origin.BANNER:
                claim.entry = side

    def _prefer_first_list(self) -> None:
        """A page gives its main track's dates first. Later lists count for less, unless they are later rounds."""
        main = [
            claim
            for claim in self.claims
            if claim.entry.role == Role.MAIN and claim.origin == Origin.LABEL and claim.confidence > 0.85
        ]
        sections = Counter(claim.pair.above[:1] for claim in main)
        first = next((section for section, count in sections.items() if count > 1), None)
        starts = [claim.pair.mention.span.start for claim in main if claim.pair.above[:1] == first]
        for claim in main:
            if starts and claim.pair.mention.span.start > starts[-1] + 1500:
                claim.confidence -= 0.12

    def _announcements(self) -> list[tuple[Claim, Entry]]:
        return [
            (claim, claim.entry)
            for claim in self.claims
            if claim.origin == Origin.SENTENCE
            and claim.entry.role == Role.MAIN
            and claim.pair.clause
            and EXTENDED.search(self._text(claim.pair.clause)[:500])
        ][:20]

    def _follow_extension(self, claim: Claim, entry: Entry) -> None:
        """Organisers announce an extension in a sentence, and forget the list of dates."""
        period = self.context.period
        announced = period(claim.pair, is_event=False)
        labelled = (
            (other, period(other.pair, is_event=False)) for other in self.claims if other.origin == Origin.LABEL
        )
        listed = [(other, days[1]) for other, days in labelled if days]
        own = {day: other for other, day in listed if other.entry is entry}
        # Under a side's heading it is that side's, unless the section is a log of news.
        if not announced or len(own) != 1 or not (claim.entry is entry or self._is_dated_news(claim.pair)):
            return
        ((old_day, old),) = own.items()
        if 0 < (announced[1] - old_day).days <= _LONGEST_EXTENSION_DAYS and all(
            announced[1] != day for _, day in listed
        ):
            claim.entry, claim.origin, claim.label, claim.confidence = (
                entry,
                Origin.LABEL,
                old.label,
                old.confidence + 0.01,
            )

    def _is_dated_news(self, pair: Pair) -> bool:
        """Whether its sentence comes straight after a date with no label."""
        before = self._before.get(pair)
        return bool(pair.sentence and before and not before.own and pair.sentence.start - before.mention.extent.end < 4)

    def _settle_event(self) -> list[Claim]:
        stated = [
            period_of(c.pair.mention.written)
            for c in self.claims
            if c.entry.role == Role.MAIN and c.origin == Origin.LABEL
        ]
        first_deadline = min((period[1] for period in stated if period), default=None)
        periods: list[tuple[Claim, Period]] = []
        for claim in (claim for claim in self.claims if claim.entry.role == Role.HEADLINE):
            period = self.context.period(claim.pair, is_event=True)
            if not period or (period[1] - period[0]).days > 21:
                continue
            if first_deadline:
                plausible = 0 <= (period[1] - first_deadline).days < 550
            else:
                plausible = (
                    claim.origin != Origin.SENTENCE
                    or not self.context.stated_year
                    or 0 <= period[0].year - self.context.stated_year <= 1
                )
            if claim.origin == Origin.LABEL and not plausible:
                claim.confidence -= 0.25
            if plausible or claim.origin == Origin.LABEL:
                periods.append((claim, period))
        periods = self._join_days(periods)
        votes = Counter(period for _, period in periods)
        periods.sort(
            key=lambda item: (
                -round(item[0].confidence + 0.04 * min(votes[item[1]], 3) - 0.3 * item[0].pair.mention.struck, 2)
            )
        )
        if not periods:
            return [
                claim
                for claim in self.claims
                if claim.entry.role == Role.HEADLINE
                and claim.origin == Origin.LABEL
                and not claim.pair.mention.written.first
            ][:1]
        self.context = replace(self.context, event=periods[0][1])
        return [claim for claim, period in periods if period == self.context.event]

    def _drop_other_editions(self) -> None:
        """A series may list all its meetings on one page, each under a numbered heading with its own date."""
        chosen = set(self.event_claims)
        own = {heading for claim in chosen for heading in claim.pair.above}
        sections = {
            heading
            for claim in self.claims
            if claim.entry.role == Role.HEADLINE and claim.origin == Origin.LABEL and claim not in chosen
            for heading in claim.pair.above[:2]
            if own and heading not in own and _EDITION.search(self._text(heading))
        }
        self.claims = [claim for claim in self.claims if sections.isdisjoint(claim.pair.above)]

    def _join_days(self, periods: list[tuple[Claim, Period]]) -> list[tuple[Claim, Period]]:
        """Days listed one under another, or as "Start date" and "End date", are one period."""
        following = dict(pairwise(self.context.pairs))
        claims = {claim.pair: claim for claim in self.claims}
        joined, taken = [], set()
        for claim, days in periods:
            if claim.pair in taken:
                continue
            mention, pair = claim.pair.mention, following.get(claim.pair)
            while pair and not (pair.date_first and pair.own) and pair.mention.span.start - mention.span.end < 60:
                other, period = claims.get(pair), self.context.period(pair, is_event=True)
                # An excursion's own "Date:" has lost confidence to its heading.
                is_same = other and other.entry is claim.entry and other.confidence > claim.confidence - 0.2
                is_named = is_same and other and other.origin in (Origin.LABEL, Origin.HEADING)
                is_unlabelled = not pair.own or _DAY_NUMBER.fullmatch(self._text(pair.own))
                is_bare = is_unlabelled and not pair.clause and (not other or other.entry is claim.entry)
                most = 7 if is_named and period and days[0] == days[1] and period[0] == period[1] else 1
                if not (period and (is_named or is_bare) and 1 <= (period[0] - days[1]).days <= most):
                    break
                last = pair.mention.written.last or pair.mention.written.first
                written = replace(mention.written, last=last, minutes=None)
                mention = replace(mention, span=Span(mention.span.start, pair.mention.span.end), written=written)
                days = days[0], period[1]
                taken.add(pair)
                pair = following.get(pair)
            if mention is not claim.pair.mention:
                self._joined[claim.pair] = replace(claim.pair, mention=mention)
                claim.pair = self._joined[claim.pair]
            joined.append((claim, days))
        self.context = replace(self.context, pairs=tuple(map(self.joined, self.context.pairs)))
        return joined

    def _unnamed_entries(self) -> list[Claim]:
        """Unknown labels in a list of known ones are the theme's other dates."""
        sides = self.dictionary.with_role(Role.SIDE, Kind.DATE)
        known = {claim.pair: claim for claim in self.claims}
        pairs, found = self.context.pairs, []
        for index, pair in enumerate(pairs):
            label = pair.own or next(iter(pair.near), None)
            if sides and pair not in known and label and not pair.clause and not is_prose(self._text(label)):
                around = [
                    known[p]
                    for p in pairs[max(index - 1, 0) : index + 2]
                    if p in known and p.above[:1] == pair.above[:1]
                ]
                if any(claim.origin == Origin.LABEL and claim.entry.role == Role.MAIN for claim in around):
                    found.append(Claim(pair, sides[-1], label, Origin.LABEL, 0.6))
        return found

    def _field(self, claim: Claim) -> Field | None:
        pair = claim.pair
        is_event = claim.entry.role == Role.HEADLINE
        value = self.context.value(pair, claim.label, is_event=is_event)
        period = self.context.period(pair, is_event=is_event)
        if period and self.context.event and not -400 < (self.context.event[0] - period[1]).days < 550:
            return None
        if claim.origin == Origin.SENTENCE and claim.entry.role != Role.MAIN and not is_event and not claim.label:
            return None
        line = self.document.block_at(pair.mention.span.start).span
        confidence = claim.confidence - 0.1 * pair.mention.struck
        said = " ".join(self._text(Span(start, min(end, start + 300))) for start, end in (line, *(pair.crossing or ())))
        confidence += 0.03 * bool(pair.mention.replaced or EXTENDED.search(said))
        field = field_at(
            self.document,
            claim.entry.key,
            pair.mention.span,
            claim.label,
            value=value,
            origin=claim.origin,
            confidence=round(confidence, 2),
        )
        field.text = " ".join(self.document.unstruck_of(pair.mention.span).split())
        field.round = "" if is_event else self._round(claim)
        return field

    def _round(self, claim: Claim) -> str:
        pair = claim.pair
        line = self.document.block_at(pair.mention.span.start)
        trailing = Span(pair.mention.span.end, min(line.end, pair.mention.span.end + 20))
        for span in filter(None, (pair.own, *pair.near, trailing, *pair.above[:2])):
            if (
                span.length < 120
                and (match := ROUND.search(self._text(span)))
                and (span != trailing or "(" in self._text(span))
            ):
                return self.document.text[span.start + match.start() : span.start + match.end()]
        return ""
