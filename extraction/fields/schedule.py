"""Chooses a page's dates together: by their rivals, their rounds, their usual order and their weekdays."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

from extraction.fields.date_attributes import NAMED, DateMatch
from extraction.fields.field import LEAST_CONFIDENCE, Origin
from extraction.labels.date_context import DateContext
from extraction.labels.dictionary import Dictionary, Entry, Role
from extraction.labels.scorer import steps
from extraction.page.document import Document
from extraction.page.words import fold, label_words
from extraction.values.dates import DateValue
from extraction.values.rounds import round_key

_LONGEST_GUESSED_EXTENSION_DAYS = 45
_IN_DOUBT = 0.7


@dataclass(eq=False)
class Option:
    """One value for one attribute, with each mention of it, likeliest first."""

    entry: Entry
    value: DateValue
    matches: list[DateMatch] = field(default_factory=list)
    round: str = ""
    is_extension: bool = False
    is_news: bool = False
    """Whether it is announced in a dated news item, which speaks for the whole page."""
    features: set[str] = field(default_factory=set)
    confidence: float = 0

    @property
    def chance(self) -> float:
        """That of its best mention, taken alone."""
        return self.matches[0].confidence

    @property
    def mentions(self) -> list[DateMatch]:
        """Its matches, without another attribute's date that only falls on the same day."""
        return [match for match in self.matches if match.cued or match.confidence > self.chance / 2]

    @cached_property
    def standing(self) -> tuple[float, int]:
        """Its rank by names and cues alone: the most direct match, then the first on the page."""
        return max((round(match.cued, 1) * (not match.track), -match.pair.mention.span.start) for match in self.matches)

    @cached_property
    def named_at(self) -> float:
        """Where one of the attribute's names first labels it, outside any track."""
        named = (match for match in self.matches if match.cued >= NAMED and not match.track)
        return min((match.pair.mention.span.start for match in named), default=math.inf)

    def shares_round(self, other: "Option") -> bool:
        return not (self.round and other.round) or round_key(fold(self.round)) == round_key(fold(other.round))

    def is_rival(self, other: "Option") -> bool:
        return other is not self and other.entry is self.entry and self.shares_round(other)


def fold_extensions(options: list[Option]) -> list[Option]:
    """The options without those that were extended. Organisers add the new date and leave the old one standing."""
    gone = set()
    for new in sorted(options, key=lambda option: option.value.last_day):
        for old in options if new.chance > 0.25 or (new.is_news and new.matches[0].cued) else ():
            days = (new.value.last_day - old.value.last_day).days
            # An announcement of an earlier extension may outlast the next one.
            is_outdated = old.is_extension and not old.value.replaces and new.standing[0] >= 0.9
            is_struck = all(match.pair.mention.struck for match in old.matches)
            # A date that shows what it replaces may be of a later round.
            is_told = not new.value.replaces and (is_struck or (new.is_extension and new.standing[0] >= 0.9))
            is_moved = is_told or (
                (new.is_extension or is_outdated or is_struck) and days <= _LONGEST_GUESSED_EXTENSION_DAYS
            )
            is_alike = old.chance > 0.25 and (old.matches[0].track == new.matches[0].track or new.is_news)
            if new.is_rival(old) and is_moved and is_alike and days > 0:
                gone.add(old)
                replaces = {*new.value.replaces, *old.value.replaces, old.value.last_day}
                new.value = replace(new.value, replaces=tuple(sorted(replaces)))
                new.matches[0] = replace(new.matches[0], confidence=max(new.chance, old.chance))
                new.matches += [replace(match, confidence=new.chance / 2) for match in old.matches if match.label]
    return [option for option in options if option not in gone]


def weigh(
    options: list[Option],
    others: list[Option],
    dictionary: Dictionary,
    context: DateContext,
    on_page: Collection[str] = (),
) -> None:
    """Gives each option its confidence. `others` are the other attributes' options, and `on_page` attributes' keys."""
    likely = sorted((each for each in (*options, *others) if each.chance > 0.4), key=lambda each: -each.chance)
    for option in options:
        option.features = {*_evidence(option, options, context), *_order(option, likely)}
        is_vague = not option.matches[0].label or _has_short_label(option, context.document)
        option.features |= {"bias", dictionary.trained_key(option.entry), *(f"page {is_vague} {k}" for k in on_page)}
        if dictionary.scorers and dictionary.scorers.choice.weights and option.matches[0].is_scored:
            option.confidence = dictionary.scorers.choice.confidence(option.features)
        else:
            support = 0.03 * min(len(option.matches) - 1, 2) - 0.1 * ("out of order" in option.features)
            option.confidence = min(option.chance + support, 0.999)
        # What the page itself calls by the attribute's name is shown, if only as doubtful.
        if "first by name" in option.features:
            option.confidence = max(option.confidence, LEAST_CONFIDENCE)
        if "wrong weekday" in option.features:
            option.confidence = min(option.confidence, _IN_DOUBT)


def choose_options(options: list[Option]) -> list[Option]:
    """For each attribute, the likeliest date; or that of each round, where the page names several."""
    likely = [option for option in options if option.confidence >= LEAST_CONFIDENCE]
    chosen: list[Option] = []
    for option in sorted(likely, key=lambda each: (each.matches[0].is_scored, -each.confidence)):
        # Beside "Round 1" and "Round 2", a date with no round is a repeat or another track's.
        rounds = {round_key(fold(each.round)) for each in likely if each.round and each.entry is option.entry}
        if (option.round or len(rounds) < 2) and not any(map(option.is_rival, chosen)):
            chosen.append(option)
    return chosen


def doubt_contradicted(chosen: list[Option], options: list[Option], document: Document) -> None:
    """However well a date scores, it is not sure where the page contradicts it or gives it an unknown label."""

    def labels(option: Option) -> set[str]:
        return {document.folded_of(m.label) for m in option.matches if m.label and m.cued and not m.track}

    def clash(first: Option, second: Option) -> bool:
        # A second deadline may follow the decision on the first, as 原稿締切 does that on 発表申込.
        early, late = sorted((first, second), key=lambda each: each.value.last_day)
        before = (each for each in chosen if each.value.last_day < early.value.last_day)
        is_answer = early.entry.role == late.entry.role == Role.MAIN and any(
            _order_of(each, early) == _order_of(each, late) == "in order" for each in before
        )
        return _order_of(first, second) == "out of order" and not is_answer

    for option in (each for each in chosen if each.entry.role == Role.MAIN):
        is_unknown = option.matches[0].label and not any(match.cued for match in option.matches)
        has_twin = any(option.is_rival(other) and labels(option) & labels(other) for other in options)
        is_misplaced = any(clash(option, other) for other in chosen)
        if is_unknown or has_twin or is_misplaced:
            option.confidence = min(option.confidence, _IN_DOUBT)


def _has_short_label(option: Option, document: Document) -> bool:
    """申込締切 and "Deadline" do not say what is due."""
    best = option.matches[0]
    return bool(best.label and best.cued < NAMED and len(label_words(document.folded_of(best.label))) < 3)


def _log_odds(chance: float) -> float:
    return math.log(max(chance, 1e-4) / max(1 - chance, 1e-4))


def _evidence(option: Option, options: list[Option], context: DateContext) -> Iterator[str]:
    best, value, role = option.matches[0], option.value, option.entry.role
    yield from steps("odds", _log_odds(option.chance), range(-2, 6))
    yield from {f"cue {match.origin} {bool(match.track)}" for match in option.matches if match.cued} or ["no cue"]
    if option.standing[0] and all(option.standing > each.standing for each in options if option.is_rival(each)):
        yield from ("first by cues", f"first by cues {role} {context.document.japanese}")
    if all(option.named_at < each.named_at for each in options if option.is_rival(each)) and option.named_at < math.inf:
        yield "first by name"
    if role == Role.MAIN and best.label and best.cued < NAMED:
        yield f"short label {_has_short_label(option, context.document)} {context.document.japanese}"
    yield from steps("mentions", sum(match.confidence for match in option.matches[1:]), (0.1, 0.5, 1.5))
    yield from (f"{role} {best.origin}", f"japanese {context.document.japanese}", f"round {bool(option.round)}")
    yield from (f"extension {option.is_extension}", f"{role} range {bool(value.end)}", f"track {bool(best.track)}")
    if rival := max(filter(option.is_rival, options), key=lambda each: each.chance, default=None):
        yield from steps("behind", rival.chance - option.chance, (-0.6, -0.3, -0.1, 0, 0.1, 0.3, 0.6))
        if rival.chance > 0.3:
            yield f"{role} rival above {rival.matches[0].pair.mention.span < best.pair.mention.span}"
            yield f"extension {option.is_extension} {rival.is_extension} {rival.value.last_day < value.last_day}"
            yield f"tracks {bool(best.track)} {bool(rival.matches[0].track)}"
            yield f"origins {best.origin == Origin.LABEL} {rival.matches[0].origin == Origin.LABEL}"
            yield f"{role} rival earlier {rival.value.last_day < value.last_day}"
            if role == Role.HEADLINE and rival.value.start <= value.start and value.last_day <= rival.value.last_day:
                yield "inside rival"
    if context.event:
        yield from steps("days before", (context.event[0] - value.last_day).days, (-1, 0, 6, 300))
    elif context.stated_year:
        yield f"{role} years {max(min(value.start.year - context.stated_year, 1), -2)}"
    day = best.pair.mention.written.last or best.pair.mention.written.first
    if day and day.weekday not in (None, value.last_day.weekday()):
        yield "wrong weekday"


def _order_of(option: Option, other: Option) -> str:
    if option.entry.stage is None or other.entry.stage is None or not option.shares_round(other):
        return ""
    days = (other.value.last_day - option.value.last_day).days
    if not days:
        return "same day"
    return "out of order" if days * (other.entry.stage - option.entry.stage) < 0 else "in order"


def _order(option: Option, likely: list[Option]) -> Iterator[str]:
    """How it stands to the likeliest date of each other attribute in its round."""
    seen = {option.entry.key}
    for other in likely:
        if other.entry.key in seen or not (order := _order_of(option, other)):
            continue
        seen.add(other.entry.key)
        yield order
        yield from steps("apart", abs((other.value.last_day - option.value.last_day).days), (365,))
        if other.matches[0].pair is option.matches[0].pair:
            yield "same mention"
        elif option.entry.role == other.entry.role == Role.MAIN:
            yield f"same section {other.matches[0].pair.above[:1] == option.matches[0].pair.above[:1]}"
