"""Scores what the finders and learners propose, and decides between rivals."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

from extraction.fields.field import LEAST_CONFIDENCE, Origin
from extraction.fields.proposal import Proposal
from extraction.labels.dictionary import Role
from extraction.values.kinds import Kind, is_definite

P = TypeVar("P", bound=Proposal)
_IN_DOUBT = 0.7


def choose(proposals: Sequence[P]) -> list[P]:
    """One consistent set of the proposals, each with its confidence and the mentions of the rivals that agree."""
    replaced = {old for proposal in proposals for old in proposal.replaces}
    for proposal in proposals:
        # What the page itself calls by the attribute's name is shown, if only as doubtful.
        least = LEAST_CONFIDENCE * ("first by name" in proposal.features)
        proposal.confidence = max(proposal.scorer.confidence(proposal.features, proposal.best.confidence), least)
    by_attribute: dict[str, list[P]] = defaultdict(list)
    for proposal in sorted(proposals, key=lambda each: (-_precedence(each), -each.confidence)):
        if proposal.entry.enabled and proposal.confidence >= LEAST_CONFIDENCE and proposal not in replaced:
            by_attribute[proposal.entry.key].append(proposal)
    leading = [each for rivals in by_attribute.values() if rivals[0].entry.is_leading for each in _one_a_round(rivals)]
    leading = [each for each in leading if not any(_takes_words(other, each) for other in leading)]
    for proposal in leading:
        if proposal.is_doubtful or _is_misplaced(proposal, leading):
            proposal.confidence = min(proposal.confidence, _IN_DOUBT)
    taken = {mention.span for winner in leading for mention in winner.all_mentions}
    rest = (
        [each for each in rivals if not (each.entry.is_leading or (each.is_spare and each.best.span in taken))]
        for rivals in by_attribute.values()
    )
    return [*leading, *(each for rivals in rest for each in _all_distinct(rivals))]


def _takes_words(winner: Proposal, guess: Proposal) -> bool:
    """Whether a mere guess loses its date to another attribute, which the page names or which is likelier."""
    is_better = "first by name" in winner.features or winner.confidence > guess.confidence
    is_shared = winner.entry.key != guess.entry.key and winner.best.span == guess.best.span
    return "no cue" in guess.features and is_shared and is_better


def _precedence(proposal: Proposal) -> int:
    """What counts before the score. The learner is first, since it is on only where it did no worse in testing."""
    entry, field = proposal.entry, proposal.best
    if field.origin == Origin.LEARNER and proposal.confidence > (0.9 if entry.is_leading else 0.6):
        return 2
    if not entry.is_leading:
        # Grown values and schema.org data only fill blanks.
        return {Origin.GROWN: -1, Origin.SCHEMA_ORG: -2}.get(field.origin, 0)
    return int(proposal.overrules) if is_definite(field.value) else -1 - (not field.value)


def _one_a_round(rivals: list[P]) -> list[P]:
    """The first of the rivals, or the first of each round, in page order."""
    rounds = {each.round for each in rivals if each.day} - {None}
    chosen: list[P] = []
    for proposal in rivals:
        winner, value = next(filter(proposal.is_rival, chosen), None), proposal.best.value
        is_vague = proposal.entry.kind == Kind.PLACE and _precedence(proposal) < 0 <= _precedence(rivals[0])
        if winner and (is_vague or (value and value.agrees(winner.best.value))):
            winner.mentions = [*(winner.mentions or [winner.best]), *proposal.all_mentions]
        # Beside "Round 1" and "Round 2", a date with no round is a repeat or another track's.
        is_repeat = len(rounds) > 1 and proposal.round is None and _precedence(proposal) < 2
        if not (winner or is_repeat or (chosen and not value)):
            chosen.append(proposal)
    return sorted(chosen, key=lambda each: each.best.span or (0, 0))


def _all_distinct(rivals: list[P]) -> list[P]:
    """Of those with the highest precedence, one for each text and label, likeliest first."""
    kept: dict[tuple[str, str | None], P] = {}
    firsts: dict[str, P] = {}
    in_order = sorted(rivals, key=lambda p: (not p.best.value, not p.best.text, -p.confidence, p.best.position))
    for proposal in in_order:
        field, top = proposal.best, rivals[0]
        if _precedence(proposal) == _precedence(top):
            first = firsts.setdefault(field.text, proposal)
            kept.setdefault((field.text, field.label or first.best.label), proposal).mentions.append(field)
        elif field.span and top.best.span and field.span.overlaps(top.best.span):
            top.mentions.append(field)
    return list(kept.values())


def _is_misplaced(proposal: Proposal, chosen: Sequence[Proposal]) -> bool:
    """Whether a main date breaks the theme's order."""

    def is_answer(other: Proposal) -> bool:
        # A second deadline may follow the decision on the first, as 原稿締切 does that on 発表申込.
        before = (each for each in chosen if each.day and each.day < min(filter(None, (proposal.day, other.day))))
        return other.entry.role == Role.MAIN and any(e.order(proposal) == e.order(other) == "in order" for e in before)

    clashes = (other for other in chosen if proposal.order(other) == "out of order")
    return proposal.entry.role == Role.MAIN and not all(map(is_answer, clashes))
