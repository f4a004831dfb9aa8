"""Gives each of a page's dates to the attribute that its label, heading or sentence names."""

import re
from collections import Counter
from dataclasses import dataclass

from extraction.dictionary import Dictionary, Entry, Kind, Role
from extraction.document import Span
from extraction.mentions import EXTENDED
from extraction.pairing import Pair
from extraction.phrases import is_prose, without_asides
from extraction.reading import Field, Reading
from extraction.rounds import ROUND
from extraction.values.dates import Period, period_of
from extraction.values.places import read_place

_DATES = (Kind.DATE,)
_LONGEST_EXTENSION_DAYS = 45
_SUBJECT = re.compile(
    r"^\W*(?:The )?([\w -]{6,50}?) (?:is|are|has been)\b|((?:[\u3400-\u9fff〆ァ-ー][しめりみの]?){2,12})は[、,\s]*$"
)


@dataclass(slots=True)
class Claim:
    pair: Pair
    entry: Entry
    label: Span | None
    origin: str
    confidence: float


class DateFinder:
    def __init__(self, reading: Reading, dictionary: Dictionary) -> None:
        self.reading, self.dictionary, self.document = reading, dictionary, reading.document
        self.claims = [claim for pair in reading.pairs if (claim := self._claim(pair))]
        if not any(claim.entry.role == Role.MAIN for claim in self.claims) and self._side(self.document.title):
            # On a page that is all about posters, the posters' dates are the main ones.
            self.dictionary = dictionary.without_sides()
            self.claims = [claim for pair in reading.pairs if (claim := self._claim(pair))]
        announcements = self._announcements()
        self._give_sides_their_sections()
        self._prefer_first_list()
        self.event_claims = self._settle_event()
        """Every place where the page states its headline date, likeliest first."""
        for claim, entry in announcements:
            self._follow_extension(claim, entry)

    def fields(self) -> list[Field]:
        others = [claim for claim in self.claims if claim.entry.role != Role.HEADLINE]
        return [
            field for claim in (*self.event_claims, *others, *self._unnamed_entries()) if (field := self._field(claim))
        ]

    def _text(self, span: Span) -> str:
        return self.document.folded_of(span)

    def _side(self, heading: str) -> Entry | None:
        return self.dictionary.side_for(heading, Kind.DATE, self.reading.lowered)

    def _match(self, span: Span) -> Entry | None:
        text = self._text(span)
        return None if is_prose(text) else self.dictionary.match(text, _DATES, self.reading.lowered)

    def _claim(self, pair: Pair) -> Claim | None:
        chrome = self.document.block_at(pair.mention.span.start).node.chrome
        claim = self._labelled(pair) or self._spoken(pair) or self._headed(pair) or self._unlabelled(pair)
        if claim and chrome:
            claim.confidence -= 0.05 if chrome == "aside" else 0.15
        return claim

    def _labelled(self, pair: Pair) -> Claim | None:
        if pair.crossing and not pair.own and (claim := self._at_crossing(pair, *pair.crossing)):
            return claim
        labels = [pair.own] if pair.own else []
        if not pair.clause or self._in_table(pair):
            labels += pair.near
        for label in labels:
            if label != pair.own and self._is_page_name(label):
                continue
            if entry := self._completed(pair, label) or self._match(label) or self._event_by_name(label):
                is_name = bool(self.dictionary.named(self._text(label)))
                return Claim(pair, entry, label, "label", (0.9 if label == labels[0] else 0.8) + 0.02 * is_name)
        return None

    def _in_table(self, pair: Pair) -> bool:
        return bool(self.document.block_at(pair.mention.span.start).node.closest("td", "th"))

    def _joined(self, *spans: Span) -> Entry | None:
        text = " ".join(without_asides(self._text(span)) for span in spans)
        return self.dictionary.match(text, _DATES, self.reading.lowered)

    def _at_crossing(self, pair: Pair, row: Span, column: Span) -> Claim | None:
        """In a grid of dates, row and column name a cell together: "Research papers" and "Notification"."""
        entry = self._joined(row, column)
        if entry is None:
            return None
        return Claim(pair, entry, column if self._match(column) is entry is not self._match(row) else row, "label", 0.9)

    def _is_page_name(self, span: Span) -> bool:
        """A date under "Workshop on Maps 2027" stands in the banner; that line is not its label."""
        return span.start < self.reading.banner_end and bool(re.search(r"\d{4}| on\b|第\d+回", self._text(span)))

    def _event_by_name(self, label: Span) -> Entry | None:
        """A list of dates may label the event with its own short name."""
        text = self._text(label)
        is_own_name = 3 < len(text) < 24 and re.search(r"\d\d$", text) and text in self.document.title
        return next(iter(self.dictionary.with_role(Role.HEADLINE, Kind.DATE)), None) if is_own_name else None

    def _completed(self, pair: Pair, label: Span) -> Entry | None:
        """ "Deadline" alone takes its meaning from its row or heading; "Talks (9 May deadline)" from what follows."""
        text, alone = without_asides(self._text(label)), self._match(label)
        if not alone and label == pair.own and pair.trailing and (joined := self._joined(label, pair.trailing)):
            return joined if joined.role != Role.HEADLINE else None
        is_general = len(text.split()) == 1 and len(text) <= (9 if text.isascii() else 6)
        if not is_general or self.dictionary.named(text, _DATES) or (alone and alone.role != Role.MAIN):
            return None
        others = (*pair.near, *pair.above[:1]) if alone else pair.near[:1] if label == pair.own else ()
        joined_entries = (self._joined(other, label) for other in others if other != label and other.length < 60)
        return next((entry for entry in joined_entries if entry and entry.role != Role.HEADLINE), None)

    def _spoken(self, pair: Pair) -> Claim | None:
        clause = pair.clause
        if clause is None and pair.own:
            clause = self.document.block_at(pair.mention.span.start).span
        if clause is None or not pair.mention.written.first:
            return None
        start = max(clause.start, pair.mention.extent.start - 220)
        clause = Span(start, min(clause.end, pair.mention.extent.end + 120))
        before = Span(start, max(pair.mention.extent.start, start))
        # The words nearest to the date are asked first: those before it in English, around it in Japanese.
        nearest = self._last_clause(before)
        if self.document.japanese:
            comma = re.search("[、,]", self.document.folded[pair.mention.extent.end + 3 : clause.end])
            nearest = Span(nearest.start, pair.mention.extent.end + 3 + comma.start() if comma else clause.end)
        texts = [
            self._text(words) for words in ((nearest, clause) if self.document.japanese else (nearest, before, clause))
        ]
        # "The deadline is 9 May" leaves its subject to the heading.
        if (
            before.length < (8 if self.document.japanese else 25)
            and pair.above
            and pair.above[0].length < 40
            and pair.clause
        ):
            is_general = before.length < (7 if self.document.japanese else 18)
            texts.insert(0 if is_general else len(texts), f"{self._text(pair.above[0])} {self._text(before)}")
        for text in texts:
            if entry := self.dictionary.spoken_of(text, Kind.DATE, self.reading.lowered):
                found = self._subject(self._text(before), entry) if entry.role != Role.HEADLINE else None
                label = Span(start + found[0], start + found[1]) if found else None
                return Claim(pair, entry, label, "sentence", 0.7 if label or entry.role == Role.HEADLINE else 0.6)
        return None

    def _subject(self, text: str, entry: Entry) -> tuple[int, int] | None:
        """The words of a sentence that name its date, which become the link."""
        subject = _SUBJECT.search(text)
        if subject and self.dictionary.match(subject[subject.lastindex or 0], _DATES, self.reading.lowered) is entry:
            return subject.span(subject.lastindex or 0)
        return self.dictionary.name_within(text, entry)

    def _last_clause(self, span: Span) -> Span:
        cuts = [
            match.end() for match in re.finditer(r"[,;] (?:and|but|while|with) |(?<=[しがて])[、,]", self._text(span))
        ]
        return Span(span.start + cuts[-1], span.end) if cuts else span

    def _headed(self, pair: Pair) -> Claim | None:
        """A date with no known label of its own, just under a heading that names one."""
        headings = [*pair.near[:1], *pair.above[:1]] if pair.clause else pair.above[:1]
        for heading in headings:
            between = self.document.folded[heading.end : pair.mention.span.start]
            if len(between) > 120 or between.count("\n") > 3 or not (entry := self._match(heading)):
                continue
            # "Submission" heads a section on how to submit; "Submission deadline" heads its date.
            is_section = self.dictionary.named(self._text(heading), (Kind.TEXT,))
            has_label = pair.own or (pair.near and not pair.clause)
            if (pair.clause and is_section and entry.role == Role.MAIN) or (
                has_label and (is_section or not self.document.japanese)
            ):
                continue
            if (
                (pair.clause or has_label)
                and not self.dictionary.named(self._text(heading))
                and not (self.document.japanese and entry.role == Role.MAIN)
            ):
                continue
            return Claim(pair, entry, heading, "heading", 0.75)
        return None

    def _unlabelled(self, pair: Pair) -> Claim | None:
        """A date that stands by itself, or beside a place, in the banner."""
        entries = self.dictionary.with_role(Role.HEADLINE, Kind.DATE)
        written, block = pair.mention.written, self.document.block_at(pair.mention.span.start)
        if not entries or not written.first or pair.clause or block.span.length > 200 or pair.mention.struck:
            return None
        has_place = bool((place := read_place(self._text(block.span))) and (place["lat"] or place["online"]))
        in_banner = block.start < self.reading.banner_end
        if block.node.closest("dt", "time") and not (has_place or written.last):
            return None
        signs = in_banner * 2 + has_place + bool(written.last) + (not pair.own)
        if signs < 3 and not (signs == 2 and has_place and (written.last or block.node.chrome)):
            return None
        return Claim(pair, entries[0], None, "banner", 0.55 + 0.05 * signs)

    def _give_sides_their_sections(self) -> None:
        """Dates under "Posters" or "News" are not the main ones, unless that heading is the whole page's."""
        moves: list[tuple[Claim, Span | None, Entry | None]] = []
        for claim in self.claims:
            if claim.entry.role in (Role.MAIN, Role.HEADLINE):
                pair = claim.pair
                near = pair.near if self._in_table(pair) else []
                around = (span for span in (*near, *pair.above[:3]) if span != claim.label and span.length < 80)
                sides = (
                    (span, side)
                    for span in around
                    if not self._is_page_name(span) and (side := self._side(self._text(span)))
                )
                heading, found = next(sides, (None, None))
                moves.append((claim, heading, found))
        others_exist = any(
            not side and claim.entry.role == Role.MAIN and claim.origin == "label" for claim, _, side in moves
        )
        for claim, heading, side in moves:
            heads_page = heading and (claim.pair.above[-1:] == [heading] or self._text(heading) in self.document.title)
            if not side or (heads_page and not others_exist and not claim.pair.date_first):
                continue
            if claim.entry.role == Role.HEADLINE and claim.origin == "label":
                claim.confidence -= 0.25
            elif claim.origin != "banner":
                claim.entry = side

    def _prefer_first_list(self) -> None:
        """A page gives its main track's dates first. Later lists count for less, unless they are later rounds."""
        main = [
            claim
            for claim in self.claims
            if claim.entry.role == Role.MAIN and claim.origin == "label" and claim.confidence > 0.85
        ]
        sections = Counter(tuple(claim.pair.above[:1]) for claim in main)
        first = next((section for section, count in sections.items() if count > 1), None)
        starts = [claim.pair.mention.span.start for claim in main if tuple(claim.pair.above[:1]) == first]
        for claim in main:
            if starts and claim.pair.mention.span.start > starts[-1] + 1500:
                claim.confidence -= 0.12

    def _announcements(self) -> list[tuple[Claim, Entry]]:
        return [
            (claim, claim.entry)
            for claim in self.claims
            if claim.origin == "sentence"
            and claim.entry.role == Role.MAIN
            and claim.pair.clause
            and EXTENDED.search(self._text(claim.pair.clause)[:500])
        ][:20]

    def _follow_extension(self, claim: Claim, entry: Entry) -> None:
        """Organisers announce an extension in a sentence, and forget the list of dates."""
        period = self.reading.calendar.period
        announced = period(claim.pair, is_event=False)
        labelled = ((other, period(other.pair, is_event=False)) for other in self.claims if other.origin == "label")
        listed = [(other, days[1]) for other, days in labelled if days]
        own = {day: other for other, day in listed if other.entry is entry}
        # Under a side's heading it is that side's, unless the section is a log of news.
        if not announced or len(own) != 1 or not (claim.entry is entry or self._is_dated_news(claim.pair)):
            return
        ((old_day, old),) = own.items()
        if 0 < (announced[1] - old_day).days <= _LONGEST_EXTENSION_DAYS and all(
            announced[1] != day for _, day in listed
        ):
            claim.entry, claim.origin, claim.label, claim.confidence = entry, "label", old.label, old.confidence + 0.01

    def _is_dated_news(self, pair: Pair) -> bool:
        """Whether its sentence comes straight after a date with no label."""
        before = self.reading.pairs[max(self.reading.pairs.index(pair) - 1, 0)]
        return bool(
            pair.sentence
            and before is not pair
            and not before.own
            and pair.sentence.start - before.mention.extent.end < 4
        )

    def _settle_event(self) -> list[Claim]:
        calendar = self.reading.calendar
        stated = [
            period_of(c.pair.mention.written) for c in self.claims if c.entry.role == Role.MAIN and c.origin == "label"
        ]
        first_deadline = min((period[1] for period in stated if period), default=None)
        periods: list[tuple[Claim, Period]] = []
        for claim in (claim for claim in self.claims if claim.entry.role == Role.HEADLINE):
            period = calendar.period(claim.pair, is_event=True)
            if not period or (period[1] - period[0]).days > 21:
                continue
            if first_deadline:
                plausible = 0 <= (period[1] - first_deadline).days < 550
            else:
                plausible = claim.origin != "sentence" or not calendar.year or 0 <= period[0].year - calendar.year <= 1
            if claim.origin == "label" and not plausible:
                claim.confidence -= 0.25
            if plausible or claim.origin == "label":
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
                and claim.origin == "label"
                and not claim.pair.mention.written.first
            ][:1]
        calendar.event = periods[0][1]
        return [claim for claim, period in periods if period == calendar.event]

    def _join_days(self, periods: list[tuple[Claim, Period]]) -> list[tuple[Claim, Period]]:
        """Days listed one under another, or as "Start date" and "End date", are one period."""
        joined: list[tuple[Claim, Period]] = []
        for claim, period in periods:
            earlier, days = joined[-1] if joined else (claim, period)
            first, second = earlier.pair.mention, claim.pair.mention
            follows = 1 <= (period[0] - days[1]).days <= (7 if days[0] == days[1] and period[0] == period[1] else 1)
            if (
                follows
                and claim.origin in ("label", "heading")
                and not claim.pair.date_first
                and second.span.start - first.span.end < 60
            ):
                first.written.last, first.written.minutes = second.written.last or second.written.first, None
                first.span = Span(first.span.start, second.span.end)
                joined[-1] = earlier, (days[0], period[1])
            else:
                joined.append((claim, period))
        return joined

    def _unnamed_entries(self) -> list[Claim]:
        """Unknown labels in a list of known ones are the theme's other dates."""
        sides = self.dictionary.with_role(Role.SIDE, Kind.DATE)
        known = {claim.pair: claim for claim in self.claims}
        pairs, found = self.reading.pairs, []
        for index, pair in enumerate(pairs):
            label = pair.own or next(iter(pair.near), None)
            if sides and pair not in known and label and not pair.clause and not is_prose(self._text(label)):
                around = [
                    known[p]
                    for p in pairs[max(index - 1, 0) : index + 2]
                    if p in known and p.above[:1] == pair.above[:1]
                ]
                if any(claim.origin == "label" and claim.entry.role == Role.MAIN for claim in around):
                    found.append(Claim(pair, sides[-1], label, "label", 0.6))
        return found

    def _field(self, claim: Claim) -> Field | None:
        pair, calendar = claim.pair, self.reading.calendar
        is_event = claim.entry.role == Role.HEADLINE
        value = calendar.value(pair, claim.label, is_event=is_event)
        period = calendar.period(pair, is_event=is_event)
        if period and calendar.event and not -400 < (calendar.event[0] - period[1]).days < 550:
            return None
        if claim.origin == "sentence" and claim.entry.role != Role.MAIN and not is_event and not claim.label:
            return None
        line = self.document.block_at(pair.mention.span.start).span
        confidence = claim.confidence - 0.1 * pair.mention.struck
        said = " ".join(self._text(Span(start, min(end, start + 300))) for start, end in (line, *(pair.crossing or ())))
        confidence += 0.03 * bool(pair.mention.replaced or EXTENDED.search(said))
        field = self.reading.field(
            claim.entry.key,
            pair.mention.span,
            claim.label,
            value=value,
            origin=claim.origin,
            confidence=round(confidence, 2),
        )
        field.text = self._live_words(pair)
        field.round = "" if is_event else self._round(claim)
        return field

    def _live_words(self, pair: Pair) -> str:
        span = pair.mention.span
        runs = [run for run in self.document.runs_in(span) if pair.mention.struck or not run.style.struck]
        if len(runs) == len(self.document.runs_in(span)):
            return self.document.words_of(span)
        parts = (self.document.text[max(run.start, span.start) : min(run.end, span.end)] for run in runs)
        return re.sub("  +", " ", "".join(parts)).strip()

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
