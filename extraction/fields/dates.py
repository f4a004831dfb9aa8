"""Proposes each of a page's dates for the attributes that it may belong to."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from itertools import islice, pairwise

from extraction.fields.choice import choose
from extraction.fields.date_attributes import DateMatch, DateMatcher
from extraction.fields.features import date_features
from extraction.fields.field import Field, Origin, field_at
from extraction.fields.proposal import Proposal
from extraction.fields.schedule import DateProposal, add_evidence, mark_extensions
from extraction.labels.announcements import is_only_asked, news_in
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.labels.mentions import EXTENDED
from extraction.labels.pairing import Pair
from extraction.labels.reading import Reading
from extraction.labels.scorer import DEFAULT_SCORER
from extraction.labels.subjects import is_of_something_else
from extraction.page.document import Span
from extraction.page.phrases import is_prose
from extraction.page.words import fold
from extraction.values.date_grammar import find_dates
from extraction.values.dates import DateValue, read_date
from extraction.values.editions import read_name
from extraction.values.kinds import Kind, Value
from extraction.values.rounds import ROUND, monthly_days

_LEAST_CHANCE = 0.03
_MOST_OPTIONS = 60
_HEADED = 0.95
_PUT_OFF = re.compile(r"(?i)[ (※-]{0,4}(?:postponed|延期).{0,24}(?:to be announced|TB[AD]|further notice|未定)")
_EDITION = re.compile(r"第 ?\d+ ?回|(?:19|20)\d\d|\d(?:st|nd|rd|th)\b")
_DAY_NUMBER = re.compile(r"(?i)day \d|第?\d日目?")


def date_in_context(
    reading: Reading, dictionary: Dictionary, pair: Pair, label: Span | None
) -> tuple[DateValue | None, Span]:
    """The value of one of `reading.pairs`, with a missing year inferred from the page's event, and its words.

    For an event whose days are listed one by one, the words run to its last day.
    """
    finder = DateFinder(reading, dictionary)
    joined = finder.joined(pair)
    return finder.context.value(joined, label), joined.mention.span


def _order_of_showing(match: DateMatch) -> tuple[bool, bool, float, Span]:
    mention = match.pair.mention
    return match.origin != Origin.LABEL, not mention.replaced, -round(match.confidence, 1), mention.span


class DateFinder:
    """Proposes a page's dates. It chooses the event when it is made, because other dates take their year from that."""

    def __init__(self, reading: Reading, dictionary: Dictionary, *, is_row: bool = False) -> None:
        self.reading, self.dictionary, self.document = reading, dictionary, reading.document
        self._text, self.context = reading.document.folded_of, reading.date_context
        """The context is replaced by a copy that knows the event, once that is found."""
        self._matcher = DateMatcher(reading, dictionary)
        self.matches = self._matcher.matches()
        has_main = any(match.entry.role == Role.MAIN for match in self.matches.values())
        if not has_main and self._matcher.side_entry(self.document.title):
            # On a page that is all about posters, the posters' dates are the main ones.
            self._matcher = DateMatcher(reading, dictionary.without_sides)
            self.matches = self._matcher.matches()
        self._headed = dict(self._headed_dates()) if is_row else {}
        self._joined: dict[Pair, Pair] = {}
        self._join_days()
        self._news = {
            pair
            for before, pair in pairwise(reading.pairs)
            if pair.sentence and not before.own and pair.sentence.start - before.mention.extent.end < 4
            if EXTENDED.search(self._text(pair.sentence)[:500])
        }
        """Extensions that are announced straight after a date with no label."""
        self.features = date_features(reading, self._matcher, self.matches) if dictionary.scorers else []
        self._guesses = sorted(self._guess(), key=lambda match: -match.confidence)
        self.events = self._gathered(self._guesses, Role.HEADLINE)
        if self.events:
            others = self._gathered([match for match in self._guesses if match.confidence > 0.4], Role.MAIN)
            add_evidence(self.events, others, dictionary, self.context)
        self._chosen = sorted(choose(self.events), key=lambda each: -each.confidence)
        self.event_matches = self._chosen[0].matches if self._chosen else []
        """Every mention of the page's headline date, likeliest first."""
        for event in self._chosen[:1]:
            self.context = replace(self.context, event=(event.value.start, event.value.last_day))

    def proposals(self) -> list[Proposal]:
        """The chosen event, the dates of the main attributes, and each labelled date as a spare for the others."""
        main = self._gathered(self._of_this_edition(self._guesses), Role.MAIN)
        mark_extensions(main)
        add_evidence(main, self._chosen, self.dictionary, self.context, self._attributes_on_page())
        spares = filter(None, map(self._spare, (*self.matches.values(), *self._listed_dates())))
        return [*self._chosen, *main, *spares, *self._event_in_title()]

    def joined(self, pair: Pair) -> Pair:
        """The pair as `context` has it: the whole range, if it is the first of an event's separately listed days."""
        return self._joined.get(pair, pair)

    def _attributes_on_page(self) -> set[str]:
        """The keys of the page's sections and dates. They tell a call for work from an invitation to come."""
        named = (self.dictionary.named(self._text(label.span)) for label in self.reading.labels)
        sections = {entry.key for entry in named if entry and entry.kind == Kind.TEXT}
        return sections | {self.dictionary.trained_key(match.entry) for match in self.matches.values()}

    def _event_in_title(self) -> Iterator[Proposal]:
        """The event from a range of days in the title. A single day there is as often the date of a post."""
        title, year = self.document.title[:300], self.context.stated_year
        found = find_dates(fold(title), japanese=self.document.japanese)
        text = title[found[0].start : found[0].end] if len(found) == 1 and found[0].last else ""
        if text and (value := read_date(text, near=date(year, 7, 2) if year else None)):
            for entry in self.dictionary.with_role(Role.HEADLINE, Kind.DATE)[:1]:
                yield Proposal(entry, Field(entry.key, text, value, origin=Origin.TITLE, confidence=0.55))

    def _headed_dates(self) -> Iterator[tuple[Pair, DateMatch]]:
        """On a row's page, a cell's only date is what its head says. The model, trained on whole pages, has no say."""
        cells = {pair: self.document.block_at(pair.mention.span.start).node for pair in self.reading.pairs}
        counts = Counter(cells.values())
        for pair, cell in cells.items():
            head = cell.parent.children[0].span if cell.tag == "td" and cell.parent and counts[cell] == 1 else None
            if head and (entry := self.dictionary.match(self._text(head), [Kind.DATE])):
                yield pair, DateMatch(pair, entry, head, Origin.LABEL, _HEADED, cued=_HEADED)

    def _guess(self) -> Iterator[DateMatch]:
        """Each date with each leading attribute that it may belong to, and the chance that it does."""
        dictionary, scored, model = self.dictionary, self.dictionary.scored, self.dictionary.scorers
        curated = DateMatcher(self.reading, dictionary.curated).matches() if dictionary.curated.entries else {}
        has_main = any(m.entry.role == Role.MAIN and m.label and not m.track for m in self.matches.values())
        for index, pair in enumerate(self.reading.pairs):
            match, own, joined = self.matches.get(pair), curated.get(pair), self.joined(pair)
            is_curated = bool(match and own and own.entry.key == match.entry.key and own.origin != Origin.BANNER)
            if head := self._headed.get(pair):
                yield head
            elif match and (is_curated or (match.entry.is_leading and match.entry not in scored.values())):
                if not (match.track and has_main) or pair in self._news:
                    is_claimed = match.label and dictionary.is_claimed(self._text(match.label))
                    chance = 0.99 if is_claimed else match.confidence - 0.1 * pair.mention.struck
                    yield replace(match, pair=joined, confidence=chance, cued=match.confidence)
            elif model and pair.mention.written.first:
                chances: dict[Entry, float] = defaultdict(float)
                for key, chance in model.dates.chances(self.features[index]).items():
                    if key in scored:
                        chances[scored[key]] += chance
                for entry, chance in chances.items():
                    is_matched = match and match.entry is entry
                    if is_matched or (chance >= _LEAST_CHANCE and self._may_guess(pair, entry, match)):
                        m = match if match and is_matched else self._unmatched(pair, entry)
                        yield DateMatch(joined, entry, m.label, m.origin, chance, m.track, m.confidence, model.choice)

    def _may_guess(self, pair: Pair, entry: Entry, match: DateMatch | None) -> bool:
        """Whether the model may go beyond the dictionary. It may not against a name, or against a person's edit."""
        labels = [self._text(label) for label in (pair.own, *pair.near[:1]) if label]
        holders = self.dictionary.holders(labels[0]) if labels and "(" not in labels[0] else []
        return not (
            entry.key in self.dictionary.reworded
            or (match and not match.entry.enabled)
            or any(self.dictionary.is_claimed(label) for label in labels[:1])
            or any(holder.kind == Kind.DATE and not holder.is_leading for holder in holders)
            or not all(self.dictionary.allows(entry, label) for label in labels)
        )

    def _unmatched(self, pair: Pair, entry: Entry) -> DateMatch:
        """A date that no name or cue gives to the entry, with the words that stand as its label."""
        label = pair.own or (pair.near[0] if pair.near and entry.role != Role.HEADLINE else None)
        if pair.clause or not label or is_prose(self._text(label)) or self._matcher.is_page_name(label):
            return DateMatch(pair, entry, None, Origin.SENTENCE if pair.clause else Origin.BANNER, 0)
        return DateMatch(pair, entry, label, Origin.LABEL, 0)

    def _of_this_edition(self, proposals: list[DateMatch]) -> list[DateMatch]:
        """Without the dates of other meetings, on a page that lists a series under headings such as 第3回."""
        own = {heading for match in self.event_matches for heading in match.pair.above}
        events = (m.pair for m in self.matches.values() if m.entry.role == Role.HEADLINE and m.origin == Origin.LABEL)
        others = {span for pair in events for span in pair.above[:2] if own and _EDITION.search(self._text(span))} - own
        return [match for match in proposals if others.isdisjoint(match.pair.above)]

    def _gathered(self, guesses: list[DateMatch], role: Role) -> list[DateProposal]:
        """The guesses for a role, as one proposal for each attribute and value."""
        groups: dict[object, list[tuple[DateMatch, DateValue]]] = defaultdict(list)
        for match in guesses:
            if match.entry.role == role and len(groups) < _MOST_OPTIONS and (value := self._value(match)):
                groups[match.entry.key, value.last_day, role == Role.HEADLINE and value.start].append((match, value))
        return list(islice((each for group in groups.values() for each in self._proposed(dict(group))), _MOST_OPTIONS))

    def _proposed(self, values: dict[DateMatch, DateValue]) -> Iterator[DateProposal]:
        """One proposal from the mentions of a date, likeliest first; or one a month, if the date recurs."""
        first = next(iter(values))
        # Another attribute's date may only fall on the same day.
        likely = [match for match in values if match.confidence > first.confidence / 2]
        mentions = sorted((m for m in values if m.cued or m in likely), key=lambda m: m.label or (0, 0))
        shown = min(likely, key=_order_of_showing)
        value = values[shown]
        if former := {*value.replaces, *values[first].replaces}:
            value = replace(value, replaces=tuple(sorted(former)))
        rounds = (self.round_of(match.pair) for match in values if first.entry.role == Role.MAIN)
        days = monthly_days(self._words_around(shown.pair), value.start, value.last_day)
        months = {
            f"{day:%Y-%m}": replace(value, start=day, end=None, utc=value.utc and value.utc - (value.last_day - day))
            for day in days
        }
        mentioned = [match.pair for match in values]
        is_extension = any(pair.mention.replaced or EXTENDED.search(self._words_around(pair)) for pair in mentioned)
        for round_name, each in (months or {next(filter(None, rounds), ""): value}).items():
            yield DateProposal(
                first.entry,
                self._field(shown, each, first.confidence, round_name),
                [self._field(match, each, match.cued) for match in mentions],
                scorer=first.scorer,
                overrules=bool(self.dictionary.scorers) and first.scorer is DEFAULT_SCORER,
                value=each if months else values[first],
                matches=list(values),
                is_extension=is_extension,
                is_news=not self._news.isdisjoint(mentioned),
            )

    def _words_around(self, pair: Pair) -> str:
        line = pair.clause or self.document.block_at(pair.mention.span.start).span
        return " ".join(self._text(Span(start, min(end, start + 300))) for start, end in (line, *pair.near[:2]))

    def _value(self, match: DateMatch) -> DateValue | None:
        """Its value, unless that is implausible for the attribute, only asked for, or put off with no new day."""
        entry, event, mention = match.entry, self.context.event, match.pair.mention
        if not mention.replaced and _PUT_OFF.match(self.document.folded, mention.extent.end):
            return None
        if self._is_asked_or_anothers(match):
            return None
        value = self.context.value(match.pair, match.label, is_event=entry.role == Role.HEADLINE)
        if not value or match.pair in self._headed:
            return value
        days, apart = (value.last_day - value.start).days, abs((event[0] - value.last_day).days) if event else 0
        limits = (days, entry.longest_days), (apart, entry.within_days)
        return value if all(most is None or number <= most for number, most in limits) else None

    def _is_asked_or_anothers(self, match: DateMatch) -> bool:
        """Whether the date is in a change that is only asked for, or in that of another thing's deadline."""
        sentence, start = match.pair.sentence, match.pair.mention.extent.start
        line = sentence or self.document.block_at(start).span
        words, before = self._text(line)[:600], self._text(Span(max(line.start, start - 200), start))
        if sentence and match.entry.role == Role.MAIN and news_in(words):
            return is_of_something_else(before, read_name(self.document.title), self.dictionary)
        return is_only_asked(words) and not before.rstrip().endswith(":")

    def _join_days(self) -> None:
        """An event's days listed one under another, or as "Start date" and "End date", are one period."""
        following, taken = dict(pairwise(self.context.pairs)), set()
        for match in self.matches.values():
            is_event = match.entry.role == Role.HEADLINE and match.pair not in taken
            if not (days := is_event and self.context.period(match.pair, is_event=True)):
                continue
            mention, pair = match.pair.mention, following.get(match.pair)
            while pair and not (pair.date_first and pair.own) and pair.mention.span.start - mention.span.end < 60:
                other, period = self.matches.get(pair), self.context.period(pair, is_event=True)
                # A "Date:" under "Excursion" is not a day of the event.
                is_named = other and other.label and other.entry is match.entry and other.track == match.track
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
        if self._joined:
            self.context = replace(self.context, pairs=tuple(map(self.joined, self.context.pairs)))
        self.matches = {pair: match for pair, match in self.matches.items() if pair not in taken or match.label}

    def _listed_dates(self) -> Iterator[DateMatch]:
        """Dates with unknown labels beside a known one, such as "Rebuttal". They go to the last side attribute."""
        pairs = self.reading.pairs
        known = {pair for pair, m in self.matches.items() if m.origin == Origin.LABEL and m.entry.role == Role.MAIN}
        for side in self.dictionary.with_role(Role.SIDE, Kind.DATE)[-1:]:
            for index, pair in enumerate(pairs):
                beside = pairs[max(index - 1, 0) : index + 2]
                is_listed = any(other in known and other.above[:1] == pair.above[:1] for other in beside)
                match = self._unmatched(pair, side) if is_listed and pair not in self.matches else None
                if match and match.label and not self.dictionary.named(self._text(match.label)):
                    yield replace(match, confidence=0.6)

    def _spare(self, match: DateMatch) -> Proposal | None:
        """A date for when no leading attribute takes it. One of another track is kept under that track's name."""
        if not match.label:
            return None
        match = replace(match, pair=self.joined(match.pair))
        is_dated = self.context.period(match.pair, is_event=match.entry.role == Role.HEADLINE)
        if match.entry.is_leading and (is_dated or match.track):
            sides = self.dictionary.with_role(Role.SIDE, Kind.DATE)
            if not sides or (match.entry.role == Role.HEADLINE and not match.track) or match.origin == Origin.SENTENCE:
                return None
            match.entry = (match.track and self._matcher.side_entry(self._text(match.track))) or sides[-1]
        value = self._value(match) or self.context.approximate(match.pair, is_event=match.entry.role == Role.HEADLINE)
        track = self.document.words_of(match.track) if match.track and match.entry.role == Role.SIDE else ""
        field = self._field(match, value, match.confidence, f"{track} {self.round_of(match.pair)}".strip())
        return Proposal(match.entry, field, is_spare=True) if value or not is_dated else None

    def _field(self, match: DateMatch, value: Value | None, confidence: float, round_name: str = "") -> Field:
        span, key = match.pair.mention.span, match.entry.key
        field = field_at(self.document, key, span, match.label, value=value, origin=match.origin, confidence=confidence)
        field.text, field.round = " ".join(self.document.unstruck_of(span).split()), round_name
        return field

    def round_of(self, pair: Pair) -> str:
        """Returns the page's words for the date's round, such as "Round 2", or "" if it has none."""
        line = self.document.block_at(pair.mention.span.start)
        trailing = Span(pair.mention.span.end, min(line.end, pair.mention.span.end + 20))
        for span in filter(None, (pair.own, *pair.near, trailing, *pair.above[:2])):
            named = ROUND.search(self._text(span)) if span.length < 120 else None
            if named and (span != trailing or "(" in self._text(span)):
                return self.document.text[span.start + named.start() : span.start + named.end()]
        return ""
