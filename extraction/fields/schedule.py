"""What a page's dates say of one another: which extends which, and the evidence of their rivals and their order."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from extraction.fields.date_attributes import NAMED, DateMatch
from extraction.fields.field import Origin
from extraction.fields.proposal import Proposal
from extraction.labels.date_context import DateContext
from extraction.labels.dictionary import Dictionary, Role
from extraction.labels.scorer import log_odds, steps
from extraction.page.document import Document
from extraction.page.words import label_words
from extraction.values.dates import DateValue

_MOST_DAYS_UNSTATED = 45
_MOST_LABEL_WORDS = 6


@dataclass(eq=False, kw_only=True)
class DateProposal(Proposal):
    value: DateValue
    matches: list[DateMatch]
    """Likeliest first."""
    is_extension: bool
    is_news: bool
    """Whether it is announced in a dated news item, which speaks for the whole page."""

    @property
    def chance(self) -> float:
        """That of its best mention, taken alone."""
        return self.matches[0].confidence

    @cached_property
    def rank_by_cues(self) -> tuple[float, int]:
        """Its rank by names and cues alone: the most direct match, then the first on the page."""
        return max((round(match.cued, 1) * (not match.track), -match.pair.mention.span.start) for match in self.matches)

    @cached_property
    def named_at(self) -> float:
        """Where one of the attribute's names first labels it, outside any track."""
        named = (match for match in self.matches if match.cued >= NAMED and not match.track)
        return min((match.pair.mention.span.start for match in named), default=math.inf)


def mark_extensions(options: list[DateProposal]) -> None:
    """Notes which dates each one replaces. Organisers add the new date and leave the old one standing."""
    for new in sorted(options, key=lambda option: option.value.last_day):
        for old in options if new.chance > 0.25 or (new.is_news and new.matches[0].cued) else ():
            days = (new.value.last_day - old.value.last_day).days
            is_sure = any(match.cued >= 0.9 and not match.track for match in new.matches)
            # An announcement of an earlier extension may outlast the next one.
            is_outdated = old.is_extension and not old.days_replaced and is_sure
            is_struck = all(match.pair.mention.struck for match in old.matches)
            # A date that shows what it replaces may be of a later round.
            is_stated = not new.days_replaced and (is_struck or (new.is_extension and is_sure))
            is_moved = is_stated or (days <= _MOST_DAYS_UNSTATED and (new.is_extension or is_outdated or is_struck))
            is_alike = old.chance > 0.25 and (old.matches[0].track == new.matches[0].track or new.is_news)
            if new.is_rival(old) and is_moved and is_alike and days > 0:
                new.replaces = list(dict.fromkeys([*new.replaces, old, *old.replaces]))
                new.best.confidence = max(new.chance, old.chance)
                new.matches[0] = replace(new.matches[0], confidence=new.best.confidence)
                new.matches += [replace(match, confidence=new.chance / 2) for match in old.matches if match.label]


def add_evidence(
    proposals: list[DateProposal],
    others: list[DateProposal],
    dictionary: Dictionary,
    context: DateContext,
    on_page: Collection[str] = (),
) -> None:
    """Gives each date its features and doubts. `others` are other attributes' dates, and `on_page` attributes' keys."""

    def labels(option: DateProposal) -> set[str]:
        return {context.document.folded_of(m.label) for m in option.matches if m.label and m.cued and not m.track}

    replaced = {old for each in proposals for old in each.replaces}
    options = [each for each in proposals if each not in replaced]
    likely = sorted((each for each in (*options, *others) if each.chance > 0.4), key=lambda each: -each.chance)
    for option in options:
        rivals = list(filter(option.is_rival, options))
        option.features = {*_evidence(option, rivals, context), *_order(option, likely)}
        is_vague = not option.matches[0].label or _has_short_label(option, context.document)
        option.features |= {"bias", dictionary.trained_key(option.entry), *(f"page {is_vague} {k}" for k in on_page)}
        is_unknown = bool(option.matches[0].label) and not any(match.cued for match in option.matches)
        has_twin = any(labels(option) & labels(rival) for rival in rivals)
        is_unweighed = not dictionary.scorers and _is_unsettled(option, rivals, context.document)
        is_unsure = option.entry.role == Role.MAIN and (is_unknown or has_twin or is_unweighed)
        option.is_doubtful = is_unsure or "wrong weekday" in option.features


def _is_unsettled(option: DateProposal, rivals: list[DateProposal], document: Document) -> bool:
    """With no model to weigh it, a date is in doubt beside any rival, or if its cues only hold within a long label."""
    labels = (document.folded_of(match.label) for match in option.matches if match.label)
    is_named = option.named_at < math.inf or any(len(label_words(label)) <= _MOST_LABEL_WORDS for label in labels)
    return not is_named or any(rival.round == option.round or not option.round for rival in rivals)


def _has_short_label(option: DateProposal, document: Document) -> bool:
    """申込締切 and "Deadline" do not say what is due."""
    best = option.matches[0]
    return bool(best.label and best.cued < NAMED and len(label_words(document.folded_of(best.label))) < 3)


def _evidence(option: DateProposal, rivals: list[DateProposal], context: DateContext) -> Iterator[str]:
    """The features that the choice's scorer sees: how the date was found, and how it stands to its rivals."""
    best, value, role = option.matches[0], option.value, option.entry.role
    yield from steps("odds", log_odds(option.chance), range(-2, 6))
    yield from {f"cue {match.origin} {bool(match.track)}" for match in option.matches if match.cued} or ["no cue"]
    if option.rank_by_cues[0] and all(option.rank_by_cues > each.rank_by_cues for each in rivals):
        yield from ("first by cues", f"first by cues {role} {context.document.japanese}")
    if all(option.named_at < each.named_at for each in rivals) and option.named_at < math.inf:
        yield "first by name"
    if role == Role.MAIN and best.label and best.cued < NAMED:
        yield f"short label {_has_short_label(option, context.document)} {context.document.japanese}"
    yield from steps("mentions", sum(match.confidence for match in option.matches[1:]), (0.1, 0.5, 1.5))
    yield from (f"{role} {best.origin}", f"japanese {context.document.japanese}", f"round {bool(option.round)}")
    yield from (f"extension {option.is_extension}", f"{role} range {bool(value.end)}", f"track {bool(best.track)}")
    if rival := max(rivals, key=lambda each: each.chance, default=None):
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


def _order(option: DateProposal, likely: list[DateProposal]) -> Iterator[str]:
    """How it stands to the likeliest date of each other attribute in its round."""
    seen = {option.entry.key}
    for other in likely:
        if other.entry.key in seen or not (order := option.order(other)):
            continue
        seen.add(other.entry.key)
        yield order
        yield from steps("apart", abs((other.value.last_day - option.value.last_day).days), (365,))
        if other.matches[0].pair is option.matches[0].pair:
            yield "same mention"
        elif option.entry.role == other.entry.role == Role.MAIN:
            yield f"same section {other.matches[0].pair.above[:1] == option.matches[0].pair.above[:1]}"
